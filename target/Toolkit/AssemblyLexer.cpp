//===- AssemblyLexer.cpp - Splits .tk text into tokens --------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "AssemblyLexer.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/ConvertUTF.h"

using namespace llvm;
using namespace espalier;
using namespace espalier::toolkit;

/// Pairs of a letter after a backslash, and the character that it stands for.
constexpr std::pair<char, char> escapes[] = {
    {'n', '\n'}, {'t', '\t'}, {'"', '"'}, {'\\', '\\'}};

static bool isWordCharacter(char c) {
  return isAlnum(c) || c == '_' || c == '.' || c == '$';
}

static bool startsNumber(StringRef text) {
  text.consume_front(".");
  return !text.empty() && isDigit(text.front());
}

bool toolkit::isWord(StringRef text) {
  return !text.empty() && !startsNumber(text) && all_of(text, isWordCharacter);
}

void toolkit::printString(StringRef text, raw_ostream &os) {
  os << '"';
  for (char c : text) {
    const auto *escape =
        find_if(escapes, [&](auto pair) { return pair.second == c; });
    if (escape != std::end(escapes))
      os << '\\' << escape->first;
    else if (isPrint(c))
      os << c;
    else
      os << '\\' << toHex(StringRef(&c, 1));
  }
  os << '"';
}

/// A number goes on through the sign of its exponent.
static size_t measureNumber(StringRef text) {
  size_t size = text.take_while(isWordCharacter).size();
  StringRef rest = text.drop_front(size);
  if (toLower(text[size - 1]) == 'e' && !text.starts_with_insensitive("0x") &&
      (rest.consume_front("+") || rest.consume_front("-")))
    size += 1 + rest.take_while(isWordCharacter).size();
  return size;
}

/// Takes the rest of a string from `line`, and returns what is wrong with it.
static StringRef takeString(StringRef &line, std::string &text) {
  while (!line.consume_front("\"")) {
    bool isEscaped = line.consume_front("\\");
    if (line.empty())
      return "this string does not end on its line";
    const auto *escape =
        find_if(escapes, [&](auto pair) { return pair.first == line.front(); });
    if (!isEscaped) {
      text += line.front();
    } else if (escape != std::end(escapes)) {
      text += escape->second;
    } else if (line.size() >= 2 && isHexDigit(line[0]) && isHexDigit(line[1])) {
      text += char(hexFromNibbles(line[0], line[1]));
      line = line.drop_front();
    } else {
      return R"(this string has an unknown escape; use \n, \t, \", \\ or two hexadecimal digits)";
    }
    line = line.drop_front();
  }
  return {};
}

/// Takes a token from `line`, and returns what is wrong with it.
static StringRef takeToken(StringRef &line, Token &token) {
  bool isName = line.consume_front("@\"");
  if (isName || line.consume_front("\"")) {
    token.kind = isName ? Token::Kind::Name : Token::Kind::String;
    return takeString(line, token.text);
  }
  size_t size = 1;
  if (startsNumber(line)) {
    token.kind = Token::Kind::Number;
    size = measureNumber(line);
  } else if (isWordCharacter(line.front())) {
    token.kind = Token::Kind::Word;
    size = line.take_while(isWordCharacter).size();
  } else if (!isPrint(line.front())) {
    return "only strings and comments may hold characters beyond printable "
           "ASCII";
  }
  token.text = line.take_front(size);
  line = line.drop_front(size);
  return {};
}

/// Code copied from a web page or a PDF is full of no-break spaces.
static StringRef dropBlanks(StringRef text) {
  do
    text = text.ltrim();
  while (text.consume_front("\u00A0"));
  return text;
}

Expected<std::vector<Token>> toolkit::tokenize(StringRef text, StringRef file) {
  if (hasUTF16ByteOrderMark({text.data(), text.size()}))
    return make_error<TextError>(TextPosition{file.str(), 1, 1},
                                 "the file is UTF-16; save it as UTF-8");
  text.consume_front("\xEF\xBB\xBF");
  std::vector<Token> tokens;
  auto endsWith = [&](Token::Kind kind, StringRef spelling) {
    return !tokens.empty() && tokens.back().kind == kind &&
           tokens.back().text == spelling;
  };
  unsigned number = 1;
  for (; !text.empty(); ++number) {
    StringRef whole = text.take_front(text.find_first_of("\r\n"));
    text = text.drop_front(whole.size());
    text = text.substr(text.starts_with("\r\n") ? 2 : 1);
    StringRef line = dropBlanks(whole);
    auto getColumn = [&] { return unsigned(whole.size() - line.size() + 1); };
    if (line.starts_with('|') && endsWith(Token::Kind::Newline, ""))
      tokens.pop_back();
    for (; !line.empty() && !line.starts_with('#'); line = dropBlanks(line)) {
      Token token{Token::Kind::Mark, "", number, getColumn()};
      if (StringRef problem = takeToken(line, token); !problem.empty())
        return make_error<TextError>(
            TextPosition{file.str(), number, token.column}, problem);
      tokens.push_back(std::move(token));
    }
    if (!endsWith(Token::Kind::Newline, "") &&
        !endsWith(Token::Kind::Mark, ","))
      tokens.push_back({Token::Kind::Newline, "", number, getColumn()});
  }
  tokens.push_back({Token::Kind::Newline, "", number, 1});
  tokens.push_back({Token::Kind::End, "", number, 1});
  return tokens;
}
