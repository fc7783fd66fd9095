//===- Reader.cpp - From text to Scheme forms -----------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "Numbers.h"
#include "Syntax.h"

#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/ConvertUTF.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace espalier;
using namespace espalier::scheme;

const Identifier *SyntaxPool::getIdentifier(StringRef text) {
  return &identifiers
              .try_emplace(text,
                           Identifier{constants.intern(Kind::Symbol, text)})
              .first->second;
}

const Identifier *SyntaxPool::rename(const Identifier *original, Scope *scope) {
  return new (memory) Identifier{original->symbol, original, scope};
}

const Syntax *SyntaxPool::create(const Syntax &syntax) {
  auto *copy = new (memory) Syntax(syntax);
  copy->items = Forms(syntax.items).copy(memory);
  return copy;
}

const Syntax *SyntaxPool::createList(LocationAttr loc, Forms items,
                                     const Syntax *tail) {
  if (tail && items.empty())
    return tail;
  SmallVector<const Syntax *> all(items);
  if (tail && tail->form == Syntax::List) {
    llvm::append_range(all, tail->items);
    tail = tail->tail;
  }
  return create({.form = Syntax::List, .loc = loc, .items = all, .tail = tail});
}

namespace {
class FormReader {
public:
  FormReader(llvm::MemoryBufferRef file, SyntaxPool &pool, MLIRContext *context,
             bool isPrelude)
      : pool(pool),
        fileName(StringAttr::get(context, file.getBufferIdentifier())),
        isPrelude(isPrelude), rest(file.getBuffer()), lineStart(rest.data()) {}

  FailureOr<std::vector<const Syntax *>> readAll();

private:
  struct Place {
    unsigned line, column;
  };
  Place getPlace() const {
    return {line, unsigned(rest.data() - lineStart + 1)};
  }
  LocationAttr locate(Place place) const {
    if (isPrelude)
      return {};
    return FileLineColLoc::get(fileName, place.line, place.column);
  }
  std::nullptr_t fail(Place place, const Twine &message) {
    emitError(FileLineColLoc::get(fileName, place.line, place.column), message);
    return nullptr;
  }

  char take();
  StringRef takeToken();
  bool skipBlanks();
  bool skipBlockComment();
  const Syntax *read();
  const Syntax *readList(Place start, Syntax::Form form, char close);
  const Syntax *readQuoted(Place start, char quote);
  const Syntax *readCharacter(Place start);
  const Syntax *readToken(Place start);
  const Syntax *makeConstant(Place start, Val value) {
    return pool.create({Syntax::Constant, locate(start), value});
  }
  const Syntax *makeName(Place start, StringRef text) {
    return pool.create(
        {Syntax::Name, locate(start), nullptr, pool.getIdentifier(text)});
  }

  SyntaxPool &pool;
  uint64_t numForms = 0;
  StringAttr fileName;
  bool isPrelude;
  StringRef rest;
  const char *lineStart;
  unsigned line = 1, depth = 0;
  bool foldsCase = false;
};
} // namespace

static constexpr StringLiteral delimiters = " \t\n\r\f\v()[]\";'`,";

/// Takes a character. Every kind of line end is a line feed.
char FormReader::take() {
  char c = rest.front();
  rest = rest.drop_front(rest.starts_with("\r\n") ? 2 : 1);
  if (c != '\r' && c != '\n')
    return c;
  ++line;
  lineStart = rest.data();
  return '\n';
}

StringRef FormReader::takeToken() {
  StringRef token = rest.take_front(rest.find_first_of(delimiters));
  rest = rest.drop_front(token.size());
  return token;
}

bool FormReader::skipBlockComment() {
  Place start = getPlace();
  unsigned open = 0;
  do {
    if (rest.empty()) {
      fail(start, "this comment is never closed");
      return false;
    }
    if (rest.consume_front("#|"))
      ++open;
    else if (rest.consume_front("|#"))
      --open;
    else
      take();
  } while (open != 0);
  return true;
}

bool FormReader::skipBlanks() {
  while (!rest.empty()) {
    if (llvm::isSpace(rest.front())) {
      take();
    } else if (rest.starts_with(";") || rest.starts_with("#!/") ||
               rest.starts_with("#lang ")) {
      rest = rest.substr(rest.find_first_of("\r\n"));
    } else if (rest.starts_with("#|")) {
      if (!skipBlockComment())
        return false;
    } else if (rest.consume_front("#;")) {
      if (!read())
        return false;
    } else if (rest.consume_front("#!fold-case")) {
      foldsCase = true;
    } else if (rest.consume_front("#!no-fold-case")) {
      foldsCase = false;
    } else if (!rest.consume_front("\xC2\xA0")) {
      break;
    }
  }
  return true;
}

const Syntax *FormReader::readList(Place start, Syntax::Form form, char close) {
  SmallVector<const Syntax *> items;
  const Syntax *tail = nullptr;
  while (true) {
    if (!skipBlanks())
      return nullptr;
    if (rest.empty())
      return fail(start, "this parenthesis is never closed");
    if (rest.front() == close)
      break;
    if (tail)
      return fail(getPlace(), "only one form may follow a dot");
    bool isDot = form == Syntax::List && !items.empty() && rest.size() > 1 &&
                 rest[0] == '.' && delimiters.contains(rest[1]);
    if (isDot)
      take();
    const Syntax *item = read();
    if (!item)
      return nullptr;
    if (isDot)
      tail = item;
    else
      items.push_back(item);
  }
  take();
  if (form == Syntax::List)
    return pool.createList(locate(start), items, tail);
  return pool.create({.form = form, .loc = locate(start), .items = items});
}

static bool appendCodePoint(StringRef digits, std::string &text) {
  unsigned code = 0;
  std::array<char, UNI_MAX_UTF8_BYTES_PER_CODE_POINT> bytes;
  char *end = bytes.data();
  if (digits.getAsInteger(16, code) || !llvm::ConvertCodePointToUTF8(code, end))
    return false;
  text.append(bytes.data(), end);
  return true;
}

/// Reads a string, or a name between bars.
const Syntax *FormReader::readQuoted(Place start, char quote) {
  std::string text;
  while (!rest.empty() && rest.front() != quote) {
    Place here = getPlace();
    char c = take();
    if (c != '\\' || rest.empty()) {
      text += c;
      continue;
    }
    if (StringRef after = rest.ltrim(" \t"); after.find_first_of("\r\n") == 0) {
      rest = after;
      take();
      rest = rest.ltrim(" \t");
      continue;
    }
    c = take();
    StringRef digits = rest.take_while(llvm::isHexDigit);
    if (size_t at = StringRef("abtnr\"\\|").find(c); at != StringRef::npos)
      text += "\a\b\t\n\r\"\\|"[at];
    else if (c == 'x' && rest.substr(digits.size()).starts_with(";") &&
             appendCodePoint(digits, text))
      rest = rest.drop_front(digits.size() + 1);
    else
      return fail(here, "unknown escape sequence");
  }
  if (rest.empty())
    return fail(start, "this " + Twine(quote) + " is never closed");
  take();
  if (quote == '|')
    return makeName(start, text);
  return makeConstant(start, pool.constants.intern(Kind::String, text));
}

const Syntax *FormReader::readCharacter(Place start) {
  if (rest.empty())
    return fail(start, "a character is missing");
  std::string name(1, take());
  if (!delimiters.contains(name.front()))
    name += takeToken();
  std::string text = llvm::StringSwitch<std::string>(name)
                         .Case("space", " ")
                         .Cases({"newline", "linefeed"}, "\n")
                         .Case("tab", "\t")
                         .Case("return", "\r")
                         .Case("alarm", "\a")
                         .Case("backspace", "\b")
                         .Case("delete", "\x7f")
                         .Case("escape", "\x1b")
                         .Case("null", std::string(1, '\0'))
                         .Default("");
  if (name.size() == llvm::getNumBytesForUTF8(name.front()))
    text = name;
  if (text.empty() &&
      !(name.front() == 'x' && appendCodePoint(name.substr(1), text)))
    return fail(start, "unknown character '#\\" + name + "'");
  return makeConstant(start, pool.constants.intern(Kind::Character, text));
}

const Syntax *FormReader::readToken(Place start) {
  StringRef token = takeToken();
  if (Val number = parseNumber(token, pool.constants))
    return makeConstant(start, number);
  if (llvm::is_contained({"#t", "#true", "#f", "#false"}, token.lower()))
    return makeConstant(
        start, pool.constants.getBoolean(llvm::toLower(token[1]) == 't'));
  if (token == "#!optional")
    return makeName(start, token);
  if (token == "#!default" || token == "#!unspecific" || token == "#!eof")
    return makeConstant(start, pool.constants.intern(Kind::Marker, token));
  if (token == "#u8")
    return fail(start, "bytevectors are not supported");
  if (token.starts_with("#") || token == ".")
    return fail(start, "unexpected '" + token + "'");
  if (llvm::any_of(token, [](unsigned char c) { return c < ' '; }))
    return fail(start, "unexpected control character");
  if (token.ends_with("i") && token.find_first_of("+-") != StringRef::npos &&
      token.drop_back().find_first_not_of("0123456789+-./e") == StringRef::npos)
    return fail(start, "complex numbers are not supported");
  return makeName(start, foldsCase ? token.lower() : token.str());
}

const Syntax *FormReader::read() {
  llvm::SaveAndRestore deeper(depth, depth + 1);
  if (!isPrelude && pool.isTooDeep(depth))
    return fail(getPlace(), "forms are nested more than " +
                                Twine(pool.getMaxDepth()) +
                                " deep; --max-nesting raises the limit");
  if (!isPrelude && ++numForms > pool.limits.ops)
    return fail(getPlace(), "by here the file has more than " +
                                Twine(pool.limits.ops) +
                                " forms; --max-ops raises the limit");
  if (!skipBlanks())
    return nullptr;
  Place start = getPlace();
  if (rest.empty())
    return fail(start, "the file ends where a form should be");
  if (rest.front() == ')' || rest.front() == ']')
    return fail(start, "unexpected '" + rest.take_front() + "'");
  if (rest.front() == '(' || rest.front() == '[')
    return readList(start, Syntax::List, take() == '(' ? ')' : ']');
  if (rest.front() == '"' || rest.front() == '|')
    return readQuoted(start, take());
  if (rest.consume_front("#("))
    return readList(start, Syntax::Vector, ')');
  if (rest.consume_front("#\\"))
    return readCharacter(start);
  for (auto [mark, name] : {std::pair{"'", "quote"},
                            {"`", "quasiquote"},
                            {",@", "unquote-splicing"},
                            {",", "unquote"}}) {
    if (!rest.consume_front(mark))
      continue;
    const Syntax *quoted = read();
    return quoted
               ? pool.createList(locate(start), {makeName(start, name), quoted})
               : nullptr;
  }
  return readToken(start);
}

FailureOr<std::vector<const Syntax *>> FormReader::readAll() {
  if (llvm::hasUTF16ByteOrderMark({rest.data(), rest.size()})) {
    fail(getPlace(), "the file is UTF-16; save it as UTF-8");
    return failure();
  }
  rest.consume_front("\xEF\xBB\xBF");
  std::vector<const Syntax *> forms;
  while (skipBlanks()) {
    if (rest.empty())
      return forms;
    if (!forms.emplace_back(read()))
      break;
  }
  return failure();
}

FailureOr<std::vector<const Syntax *>>
scheme::readForms(llvm::MemoryBufferRef file, SyntaxPool &pool,
                  MLIRContext *context, bool isPrelude) {
  return FormReader(file, pool, context, isPrelude).readAll();
}
