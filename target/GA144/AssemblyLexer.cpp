//===- AssemblyLexer.cpp - Splits assembly text into tokens ---------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "AssemblyLexer.h"

#include "target/Host/Files.h"
#include "llvm/ADT/APInt.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/Support/Path.h"

using namespace espalier;
using namespace espalier::ga144;
using llvm::Error;
using llvm::StringRef;

/// Bounds the work and the recursion when files include each other.
constexpr unsigned maxIncludeDepth = 16;
constexpr unsigned maxIncludes = 4096;

static bool isSpace(char c) { return static_cast<unsigned char>(c) <= ' '; }
static bool isNewline(char c) { return c == '\n' || c == '\r'; }

/// Code copied from a web page or a PDF is full of these.
constexpr llvm::StringLiteral noBreakSpace = "\u00A0";

static StringRef dropSpace(StringRef text) {
  do
    text = text.drop_while(isSpace);
  while (text.consume_front(noBreakSpace));
  return text;
}

/// Removes the next word from `text` and returns it.
static StringRef takeWord(StringRef &text) {
  text = dropSpace(text);
  StringRef word = text.take_until(isSpace).split(noBreakSpace).first;
  text = text.drop_front(word.size());
  return word;
}

namespace {

struct Lexer {
  Error readBuffer(unsigned buffer, unsigned depth);
  Error include(const Token &token, StringRef name, unsigned buffer,
                unsigned depth);
  Token makeToken(StringRef word, unsigned buffer, bool startsLine);

  llvm::SourceMgr &sources;
  std::vector<TextPosition> &positions;
  std::vector<Token> tokens = {};
};

} // namespace

Token Lexer::makeToken(StringRef word, unsigned buffer, bool startsLine) {
  auto [line, column] = sources.getLineAndColumn(
      llvm::SMLoc::getFromPointer(word.begin()), buffer);
  positions.push_back(
      {sources.getMemoryBuffer(buffer)->getBufferIdentifier().str(), line,
       column});
  return {word.lower(), Origin(positions.size() - 1), startsLine};
}

Error Lexer::include(const Token &token, StringRef name, unsigned buffer,
                     unsigned depth) {
  if (name.empty())
    return token.fail("expected a file name after 'include'");
  if (depth == maxIncludeDepth || sources.getNumBuffers() > maxIncludes)
    return token.fail("too many includes; does '" + name + "' include itself?");
  llvm::SmallString<128> path;
  if (!llvm::sys::path::is_absolute(name))
    path = llvm::sys::path::parent_path(
        sources.getMemoryBuffer(buffer)->getBufferIdentifier());
  llvm::sys::path::append(path, name);
  auto file = host::readFile(path);
  if (!file)
    return token.fail(toString(file.takeError()));
  return readBuffer(sources.AddNewSourceBuffer(std::move(*file), llvm::SMLoc()),
                    depth + 1);
}

Error Lexer::readBuffer(unsigned buffer, unsigned depth) {
  StringRef text = sources.getMemoryBuffer(buffer)->getBuffer();
  text.consume_front("\xEF\xBB\xBF");
  bool startsLine = true;
  while (true) {
    startsLine |=
        llvm::any_of(text.drop_back(dropSpace(text).size()), isNewline);
    StringRef word = takeWord(text);
    if (word.empty())
      return Error::success();
    Token token = makeToken(word, buffer, startsLine);
    if (text.starts_with(StringRef("\0", 1)))
      return token.fail("the file is not text in UTF-8 or ASCII");
    if (word == "(") {
      if (!text.contains(')'))
        return token.fail("the comment has no closing ')'");
      text = text.split(')').second;
    } else if (word == "\\") {
      StringRef comment = text.take_until(isNewline);
      if (takeWord(comment) != pragmaMarker)
        text = text.drop_until(isNewline);
    } else if (token.text == "include") {
      if (Error error = include(token, takeWord(text), buffer, depth))
        return error;
    } else {
      tokens.push_back(std::move(token));
      startsLine = false;
    }
  }
}

llvm::Expected<std::vector<Token>>
ga144::tokenize(llvm::SourceMgr &sources,
                std::vector<TextPosition> &positions) {
  Lexer lexer{sources, positions};
  if (Error error = lexer.readBuffer(sources.getMainFileID(), 0))
    return error;
  return std::move(lexer.tokens);
}

Error ga144::locateInText(Error error, llvm::ArrayRef<TextPosition> positions) {
  return handleErrors(std::move(error), [&](const ProgramError &failure) {
    const auto &[origin, message] = failure.error;
    return llvm::make_error<TextError>(
        origin == noOrigin ? TextPosition() : positions[origin], message);
  });
}

std::optional<int64_t> ga144::parseNumber(StringRef text) {
  bool negative = text.consume_front("-");
  // A leading zero does not mean octal: node 010 is node 10.
  unsigned radix = text.consume_front("0x")   ? 16
                   : text.consume_front("0b") ? 2
                                              : 10;
  llvm::APInt digits;
  if (text.getAsInteger(radix, digits))
    return std::nullopt;
  auto magnitude = int64_t(digits.getLimitedValue(INT64_MAX));
  return negative ? -magnitude : magnitude;
}
