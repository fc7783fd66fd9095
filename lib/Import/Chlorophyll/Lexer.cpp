//===- Lexer.cpp - Chlorophyll tokens -------------------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "Lexer.h"

#include "mlir/IR/BuiltinAttributes.h"
#include "mlir/IR/Diagnostics.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/ConvertUTF.h"
#include "llvm/Support/MemoryBuffer.h"

using namespace mlir;

namespace espalier::chlorophyll {

static constexpr StringLiteral keywords[] = {
    "actor",   "any",   "assume", "cluster", "else",   "for",
    "from",    "ghost", "if",     "int",     "module", "new",
    "noroute", "place", "return", "to",      "void",   "while"};

/// Longest first, so that the first match is the longest.
static constexpr StringLiteral punctuation[] = {
    "*/16", "*/17", ">>:2", "**2", "*:2", ">>>", "-->", "<<=", ">>=", "/%",
    "::",   "~>",   "<<",   ">>",  "<=",  ">=",  "==",  "!=",  "&&",  "||",
    "++",   "--",   "+=",   "-=",  "*=",  "/=",  "%=",  "&=",  "|=",  "^=",
    "+",    "-",    "*",    "/",   "%",   "&",   "|",   "^",   "~",   "!",
    "<",    ">",    "=",    "?",   ":",   ";",   ",",   ".",   "@",   "#",
    "(",    ")",    "[",    "]",   "{",   "}"};

/// Below this, a double holds every integer.
static constexpr double largestNumber = 0x1p53;

static bool isWordCharacter(char c) { return llvm::isAlnum(c) || c == '_'; }

std::optional<unsigned> getFixedPointIntegerBits(StringRef word) {
  unsigned bits = 0;
  if (!word.consume_front("fix") || !word.consume_back("_t") ||
      word.getAsInteger(10, bits))
    return std::nullopt;
  return bits;
}

namespace {
class Lexer {
public:
  Lexer(const llvm::MemoryBuffer &source, MLIRContext *context)
      : file(StringAttr::get(context, source.getBufferIdentifier())),
        rest(source.getBuffer()) {
    rest.consume_front("\xEF\xBB\xBF");
  }

  FailureOr<Token> next();

private:
  Location here() const { return FileLineColLoc::get(file, line, column); }
  StringRef advance(size_t length);
  Token take(Token::Kind kind, size_t length);
  LogicalResult skipSpaceAndComments();
  Token lexWord();
  FailureOr<Token> lexNumber();
  FailureOr<Token> lexString();
  LogicalResult rejectCharacter() const;

  StringAttr file;
  StringRef rest;
  unsigned line = 1;
  unsigned column = 1;
  /// Only the name of a file after `extern` is a string.
  bool followsExtern = false;
};
} // namespace

StringRef Lexer::advance(size_t length) {
  StringRef text = rest.take_front(length);
  rest = rest.drop_front(text.size());
  for (char c : text) {
    line += c == '\n';
    column = c == '\n' ? 1 : column + 1;
  }
  return text;
}

Token Lexer::take(Token::Kind kind, size_t length) {
  Location loc = here();
  return {kind, advance(length), loc};
}

LogicalResult Lexer::skipSpaceAndComments() {
  // Code copied from a web page or a PDF is full of these.
  constexpr StringLiteral noBreakSpace = "\u00A0";
  while (true) {
    advance(rest.take_while(llvm::isSpace).size());
    if (rest.starts_with(noBreakSpace)) {
      advance(noBreakSpace.size());
    } else if (rest.starts_with("//")) {
      advance(rest.find_first_of("\r\n"));
    } else if (rest.starts_with("/*")) {
      size_t end = rest.find("*/", 2);
      if (end == StringRef::npos)
        return emitError(here(), "this comment has no closing '*/'");
      advance(end + 2);
    } else {
      return success();
    }
  }
}

Token Lexer::lexWord() {
  StringRef word = rest.take_while(isWordCharacter);
  bool isKeyword =
      llvm::is_contained(keywords, word) || getFixedPointIntegerBits(word);
  followsExtern = word == "extern";
  return take(isKeyword ? Token::Kind::Keyword : Token::Kind::Identifier,
              word.size());
}

FailureOr<Token> Lexer::lexNumber() {
  bool hasRadix =
      rest.starts_with_insensitive("0x") || rest.starts_with_insensitive("0b");
  // Take letters too, so that `12ab` is one bad number and not two tokens.
  char previous = 0;
  StringRef text = rest.take_while([&](char c) {
    bool inExponent =
        llvm::toLower(std::exchange(previous, c)) == 'e' && !hasRadix;
    return isWordCharacter(c) || c == '.' ||
           (inExponent && (c == '+' || c == '-'));
  });

  Token token = take(Token::Kind::Number, text.size());
  token.isReal = !hasRadix && !llvm::all_of(text, llvm::isDigit);
  APInt integer;
  if (hasRadix ? text.getAsInteger(0, integer)
               : !llvm::to_float(text, token.value))
    return emitError(token.loc) << "'" << text << "' is not a number";
  if (hasRadix)
    token.value = static_cast<double>(integer.getLimitedValue());
  if (token.value >= largestNumber)
    return emitError(token.loc, "this number is far too large for a word");
  return token;
}

FailureOr<Token> Lexer::lexString() {
  size_t end = rest.find_first_of("\"\r\n", 1);
  if (end == StringRef::npos || rest[end] != '"')
    return emitError(here(), "this name has no closing '\"'");
  return take(Token::Kind::String, end + 1);
}

LogicalResult Lexer::rejectCharacter() const {
  char c = rest.front();
  if (c == '"' || c == '\'')
    return emitError(here(), "Chlorophyll has no strings or characters; write "
                             "their codes as numbers");
  if (llvm::isPrint(c))
    return emitError(here()) << "unexpected character '" << Twine(c) << "'";

  const llvm::UTF8 *start = rest.bytes_begin();
  llvm::UTF32 codePoint = 0;
  if (c == 0 || llvm::convertUTF8Sequence(&start, rest.bytes_end(), &codePoint,
                                          llvm::strictConversion))
    return emitError(here(), "this is not UTF-8 text; save the file as UTF-8");
  return emitError(here()) << "unexpected character U+"
                           << llvm::utohexstr(codePoint, false, 4)
                           << "; only comments may go beyond printable ASCII";
}

FailureOr<Token> Lexer::next() {
  if (failed(skipSpaceAndComments()))
    return failure();
  if (std::exchange(followsExtern, false) && rest.starts_with('"'))
    return lexString();
  if (rest.empty())
    return take(Token::Kind::End, 0);
  if (llvm::isDigit(rest.front()) ||
      (rest.size() > 1 && rest[0] == '.' && llvm::isDigit(rest[1])))
    return lexNumber();
  if (isWordCharacter(rest.front()))
    return lexWord();
  if (rest.starts_with("#") &&
      rest.drop_front().ltrim(' ').find_if(llvm::isAlpha) == 0)
    return emitError(here(), "Chlorophyll has no preprocessor; keep the "
                             "program in one file, and name a number with "
                             "'const int n = 8;'");
  for (StringRef text : punctuation)
    if (rest.starts_with(text))
      return take(Token::Kind::Punctuation, text.size());
  return rejectCharacter();
}

FailureOr<std::vector<Token>> tokenize(const llvm::MemoryBuffer &source,
                                       MLIRContext *context,
                                       uint64_t mostTokens) {
  Lexer lexer(source, context);
  std::vector<Token> tokens;
  do {
    FailureOr<Token> token = lexer.next();
    if (failed(token))
      return failure();
    if (tokens.size() == mostTokens)
      return emitError(token->loc)
             << "by here the program has more than " << mostTokens
             << " tokens; --max-ops raises the limit";
    tokens.push_back(*token);
  } while (tokens.back().kind != Token::Kind::End);
  return tokens;
}

} // namespace espalier::chlorophyll
