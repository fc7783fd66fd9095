//===- InputStream.cpp - Numbers as people type them ----------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//
//
// The input is split a line at a time, because whether a comma separates two
// numbers or sits inside one can only be judged from the whole line.
//
//===----------------------------------------------------------------------===//

#include "Limbs.h"
#include "Numbers.h"
#include "espalier/Target/Host/Errors.h"
#include "espalier/Target/Host/Streams.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/ConvertUTF.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Regex.h"

#include <algorithm>
#include <array>

using namespace llvm;
using namespace espalier::host;

static constexpr StringLiteral blanks = " \t\v\f";
static constexpr StringLiteral separators = " \t\v\f,;";
static constexpr StringLiteral byteOrderMark = "\xEF\xBB\xBF";

static constexpr size_t maxLineBytes = 1 << 28;

static std::string quote(StringRef word) {
  constexpr size_t longest = 40;
  std::string quoted = "'";
  raw_string_ostream os(quoted);
  printEscapedString(word.take_front(longest), os);
  os << (word.size() > longest ? "...'" : "'");
  return quoted;
}

/// Returns a word of `line` whose commas may belong to one number, as in "1,5"
/// or "1,000", unless the line shows that its commas are separators.
static std::optional<StringRef> findAmbiguousComma(StringRef line,
                                                   bool wantsFloat) {
  if (!line.contains(','))
    return std::nullopt;
  static const Regex decimal("^[-+]?[0-9]+,[0-9]+([eE][-+]?[0-9]+)?$");
  static const Regex grouped("^[-+]?[0-9]{1,3}(,[0-9]{3})+(\\.[0-9]+)?$");
  static const Regex paddedGroup(",0[0-9]");

  SmallVector<StringRef> words;
  SplitString(line, words, " \t\v\f;");
  std::optional<StringRef> suspect;
  for (StringRef word : words) {
    if (!word.contains(','))
      continue;
    if (!decimal.match(word) && !grouped.match(word))
      return std::nullopt;
    bool mayBeOneFloat = wantsFloat && word.count(',') == 1;
    if (!suspect && (words.size() > 1 || line.contains(';') || mayBeOneFloat ||
                     paddedGroup.match(word)))
      suspect = word;
  }
  return suspect;
}

/// Cuts off a comment. A spreadsheet's "#N/A" or "#DIV/0!" is not one: it
/// stands for a number, and skipping it would shift all that follow.
static StringRef dropComment(StringRef line) {
  static const Regex cellError("^#(N/A|[A-Z][A-Z/0]+[!?])");
  size_t hash = line.find('#');
  return hash != StringRef::npos && cellError.match(line.substr(hash))
             ? line
             : line.take_front(hash);
}

/// Adds the likely cause to the complaint about a field.
static std::string explain(StringRef field, Error error, bool isFirst) {
  std::string text = quote(field) + " " + toString(std::move(error));
  if (isNumber(field))
    return text;
  if (field.starts_with('#'))
    return text + "; it is a spreadsheet's mark for a failed formula";
  if (!isASCII(field) && any_of(field, isDigit))
    return text + "; use only ASCII digits, signs and spaces";
  if (isFirst)
    return text + "; if this line is a header, start it with '#'";
  return text;
}

Error Message::toError() const {
  return make_error<espalier::TextError>(
      espalier::TextPosition{file, line, column}, text);
}

InputStream::InputStream(std::string text, std::string name)
    : name(std::move(name)), text(std::move(text)) {}

InputStream::InputStream(const InputLine &line)
    : name(line.file), text(line.text), onlyLine(line.number) {}

InputStream::InputStream(Source source, std::string name)
    : name(std::move(name)), source(std::move(source)) {}

InputStream InputStream::fromStandardInput() {
  return {std::bind_front(sys::fs::readNativeFile, sys::fs::getStdinHandle()),
          "<stdin>"};
}

Expected<InputStream> InputStream::open(StringRef path) {
  Expected<sys::fs::file_t> file =
      sys::fs::is_directory(path)
          ? errorCodeToError(make_error_code(std::errc::is_a_directory))
          : sys::fs::openNativeFileForRead(path);
  if (!file)
    return createStringError("cannot read '" + path +
                             "': " + toString(file.takeError()));
  return InputStream(std::bind_front(sys::fs::readNativeFile, *file),
                     path.str());
}

Message InputStream::describe(StringRef place, const Twine &what) const {
  auto column = unsigned(place.data() - text.data() - lineBegin + 1);
  return {name, std::max({lineNumber, onlyLine, 1U}), column, what.str()};
}

/// Appends more of the source to the text. Returns false at its end.
bool InputStream::fetch() {
  if (!source)
    return false;
  std::array<char, 65536> chunk;
  Expected<size_t> size = source(chunk);
  if (size)
    text.append(chunk.data(), *size);
  else
    failure = {name, lineNumber + 1, 1,
               "cannot read: " + toString(size.takeError())};
  if (failure || *size == 0)
    source = nullptr;
  return bool(source);
}

bool InputStream::splitLine(StringRef line, bool wantsFloat) {
  line = dropComment(line).rtrim(" \t\v\f,").ltrim(blanks);
  if (std::optional<StringRef> word = findAmbiguousComma(line, wantsFloat)) {
    failure = describe(
        *word, quote(*word) +
                   " is ambiguous: write one number with a decimal point and "
                   "no commas, or put a space after a comma that separates");
    return false;
  }
  line = line.rtrim(separators);
  while (!line.empty()) {
    StringRef field = line.take_front(line.find_first_of(separators));
    if (field.empty()) {
      failure = describe(line, "a number is missing before this separator");
      return false;
    }
    line = line.drop_front(field.size()).ltrim(blanks);
    if (field.size() > 2 && field.starts_with('"') && field.ends_with('"'))
      field = field.drop_front().drop_back();
    fields.push_back({size_t(field.data() - text.data()), field.size()});
    if (line.consume_front(",") || line.consume_front(";"))
      line = line.ltrim(blanks);
  }
  std::ranges::reverse(fields);
  return true;
}

/// Gives nothing at the end or on failure.
std::optional<StringRef> InputStream::readLine() {
  // Waiting until half of the text is past keeps the copying linear.
  if (!keepsPastLines && lineBegin > text.size() / 2) {
    text.erase(0, lineBegin);
    nextLineBegin -= std::exchange(lineBegin, 0);
  }
  size_t begin = nextLineBegin;
  // The LF of a CRLF may arrive later than its CR, so it is skipped here.
  if (begin == text.size())
    fetch();
  if (begin > 0 && StringRef(text).substr(begin - 1).starts_with("\r\n"))
    ++begin;
  size_t end = begin;
  do
    end = std::min(text.find_first_of("\r\n", end), text.size());
  while (end == text.size() && end - begin <= maxLineBytes && fetch());
  if (end - begin > maxLineBytes)
    failure = {name, lineNumber + 1, 1,
               "the line is longer than " + utostr(maxLineBytes >> 20) +
                   " MiB; break it between numbers"};
  if (failure || begin == text.size())
    return std::nullopt;

  lineBegin = begin;
  nextLineBegin = std::min(end + 1, text.size());
  ++lineNumber;
  StringRef line = StringRef(text).slice(begin, end);
  if (begin == 0 && hasUTF16ByteOrderMark({line.data(), line.size()})) {
    failure = describe(line, "the input is UTF-16; save it as UTF-8");
    return std::nullopt;
  }
  line.consume_front(byteOrderMark);
  return line;
}

std::optional<InputLine> InputStream::takeLine() {
  while (std::optional<StringRef> line = readLine())
    if (!dropComment(*line).trim(separators).empty())
      return {{name, lineNumber, line->str()}};
  return std::nullopt;
}

std::optional<StringRef> InputStream::readField(bool wantsFloat) {
  while (!failure && fields.empty()) {
    std::optional<StringRef> line = readLine();
    if ((line && splitLine(*line, wantsFloat)) || failure)
      continue;
    exhausted = true;
    failure = describe(StringRef(text).substr(lineBegin),
                       Twine(onlyLine ? "the line" : "the input") +
                           " ends after " + Twine(numbersRead) +
                           (numbersRead == 1 ? " number" : " numbers") +
                           ", but the program reads more");
  }
  if (failure)
    return std::nullopt;
  Field field = fields.back();
  fields.pop_back();
  ++numbersRead;
  return StringRef(text).substr(field.begin, field.size);
}

std::optional<APInt> InputStream::readInteger(unsigned width) {
  if (!wideBits)
    return readWhole(width);
  if (limbs.empty()) {
    std::optional<APInt> number = readWhole(wideBits);
    if (!number)
      return std::nullopt;
    for (unsigned bit = alignTo(wideBits, limbBits); bit; bit -= limbBits)
      limbs.push_back(
          number->lshr(bit - limbBits).trunc(limbBits).getZExtValue());
  }
  APInt limb(limbBits, limbs.back());
  limbs.pop_back();
  return limb.zextOrTrunc(width);
}

std::optional<APInt> InputStream::readWhole(unsigned width) {
  std::optional<StringRef> field = readField(/*wantsFloat=*/false);
  if (!field)
    return std::nullopt;
  Expected<APInt> value = parseInteger(*field, width);
  if (value)
    return *value;
  failure =
      describe(*field, explain(*field, value.takeError(), numbersRead == 1));
  return std::nullopt;
}

std::optional<APFloat> InputStream::readFloat(const fltSemantics &semantics) {
  std::optional<StringRef> field = readField(/*wantsFloat=*/true);
  if (!field)
    return std::nullopt;
  Expected<APFloat> value = parseFloat(*field, semantics);
  if (value)
    return *value;
  failure =
      describe(*field, explain(*field, value.takeError(), numbersRead == 1));
  return std::nullopt;
}

std::optional<Message> InputStream::findLeftover() {
  if (failure)
    return std::nullopt;
  source = nullptr;
  std::string complaint = "the program read only " + utostr(numbersRead) +
                          (numbersRead == 1 ? " number" : " numbers") +
                          "; the input from here on is left over";
  if (std::optional<StringRef> field = readField(/*wantsFloat=*/false))
    return describe(*field, complaint);
  if (exhausted)
    return std::nullopt;
  return Message{name, std::max(lineNumber, onlyLine), 1, complaint};
}

void InputStream::skipRest() {
  source = nullptr;
  nextLineBegin = text.size();
  fields.clear();
}

void InputStream::rewind() {
  lineBegin = nextLineBegin = numbersRead = lineNumber = 0;
  fields.clear();
  failure.reset();
  exhausted = false;
  wideBits = 0;
  limbs.clear();
}
