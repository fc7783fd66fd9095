//===- Waveform.cpp - Stimulus files and value change dumps ---------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "Pins.h"
#include "espalier/Target/Host/Errors.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/Format.h"

#include <cmath>
#include <map>

using namespace espalier;
using namespace espalier::ga144;
using llvm::Error;
using llvm::Expected;
using llvm::StringRef;
using llvm::Twine;

/// Well within what the emulator's clock holds: more than a day.
static constexpr double latestTime = 1e15;

/// A number that is not negative, without white space or a name such as `inf`.
static std::optional<double> parseAmount(StringRef text) {
  double amount = 0;
  if (text.empty() || !(llvm::isDigit(text[0]) || text[0] == '.') ||
      !llvm::to_float(text, amount) || !std::isfinite(amount))
    return std::nullopt;
  return amount;
}

/// In ticks, which need not be whole.
static std::optional<double> parseDuration(StringRef text) {
  size_t length = text.find_last_of("0123456789.") + 1;
  std::optional<double> amount = parseAmount(text.take_front(length));
  double nanoseconds =
      llvm::StringSwitch<double>(text.drop_front(length).trim())
          .CaseLower("fs", 1e-6)
          .CaseLower("ps", 1e-3)
          .CasesLower({"ns", ""}, 1)
          .CasesLower({"us", "\u00B5s", "\u03BCs"}, 1e3)
          .CaseLower("ms", 1e6)
          .CaseLower("s", 1e9)
          .Default(0);
  if (!amount || nanoseconds == 0)
    return std::nullopt;
  return *amount * nanoseconds * ticksPerNanosecond;
}

static std::optional<Ticks> roundToTicks(std::optional<double> ticks) {
  if (!ticks || *ticks > latestTime)
    return std::nullopt;
  return std::llround(*ticks);
}

std::optional<Ticks> ga144::parseTime(StringRef text) {
  return roundToTicks(parseDuration(text));
}

namespace {
class StimulusReader {
public:
  explicit StimulusReader(StringRef text) : text(text), rest(text) {}

  Error readLines();
  Error readDump();

  Waveform changes;

private:
  Error fail(StringRef at, const Twine &message) const;
  Error readLine(llvm::ArrayRef<StringRef> fields);
  StringRef takeWord();
  Error readCommand(StringRef keyword);
  Error declare(llvm::ArrayRef<StringRef> words);
  Error readChange(StringRef word);

  StringRef text, rest;
  /// The pins of each of a dump's signals, by its code.
  llvm::StringMap<llvm::SmallVector<Pin, 1>> signals;
  bool namesPin = false;
  std::optional<double> timescale;
  Ticks now = 0;
};
} // namespace

Error StimulusReader::fail(StringRef at, const Twine &message) const {
  StringRef before = text.take_front(at.data() - text.data());
  size_t lineStart = before.rfind('\n') + 1;
  return llvm::make_error<TextError>(
      TextPosition{"", unsigned(before.count('\n') + 1),
                   unsigned(before.size() - lineStart + 1)},
      message);
}

//===----------------------------------------------------------------------===//
// Lines of time, pin and value
//===----------------------------------------------------------------------===//

Error StimulusReader::readLine(llvm::ArrayRef<StringRef> fields) {
  if (fields.size() != 3)
    return fail(fields[0],
                "expected a time, a pin and a value, as in '2.5us 705.17 1'");
  std::optional<Ticks> time = parseTime(fields[0]);
  if (!time)
    return fail(fields[0], "'" + fields[0] +
                               "' is not a time, such as '250ns' or '2.5ms'");
  std::optional<Pin> pin = Pin::parse(fields[1]);
  if (!pin || pin->kind == Pin::AnalogOut)
    return fail(fields[1],
                "the chip has no input '" + fields[1] +
                    "'; write a node and 17, 1, 3, 5 or ai, as in '705.17'");
  StringRef value = fields[2];
  std::optional<double> volts =
      llvm::StringSwitch<std::optional<double>>(value)
          .CaseLower("low", 0)
          .CaseLower("high", supplyVolts)
          .Default(
              parseAmount(value.drop_back(value.ends_with_insensitive("v"))));
  if (!volts && !value.equals_insensitive("z"))
    return fail(value, "expected 0, 1, z or a number of volts, but found '" +
                           value + "'");
  if (!pin->isDigital() && volts > supplyVolts)
    return fail(value, "'" + value + "' is more than the supply's 1.8 volts");
  changes.push_back({*time, *pin, volts});
  return Error::success();
}

Error StimulusReader::readLines() {
  llvm::SmallVector<StringRef> lines;
  llvm::SplitString(text, lines, "\r\n");
  for (StringRef line : lines) {
    llvm::SmallVector<StringRef, 3> fields;
    llvm::SplitString(line.split('#').first, fields, " \t,;\"");
    // A spreadsheet begins with its headings.
    if (fields.empty() || (changes.empty() && fields.size() == 3 &&
                           fields[0].equals_insensitive("time")))
      continue;
    if (Error error = readLine(fields))
      return error;
  }
  llvm::stable_sort(changes, [](const PinChange &lhs, const PinChange &rhs) {
    return lhs.time < rhs.time;
  });
  return Error::success();
}

//===----------------------------------------------------------------------===//
// Value change dumps
//===----------------------------------------------------------------------===//

/// A viewer would take a dot for a level of scopes.
static std::string getSignalName(Pin pin) {
  std::string name = "pin_" + pin.str();
  llvm::replace(name, '.', '_');
  return name;
}

StringRef StimulusReader::takeWord() {
  rest = rest.ltrim();
  StringRef word = rest.take_until(llvm::isSpace);
  rest = rest.drop_front(word.size());
  return word;
}

Error StimulusReader::declare(llvm::ArrayRef<StringRef> words) {
  StringRef name = words[3].ltrim('\\');
  llvm::SmallVector<Pin, 1> &pins = signals[words[2]];
  bool hasPrefix = name.consume_front_insensitive("pin_");
  std::string dotted = name.str();
  llvm::replace(dotted, '_', '.');
  std::optional<Pin> pin = Pin::parse(dotted);
  if (!pin && hasPrefix && name.find_if(llvm::isDigit) == 0)
    return fail(words[3], "the chip has no pin '" + dotted + "'");
  if (!pin || pin->kind == Pin::AnalogOut)
    return Error::success();
  if (words[1] != "1" && !words[0].starts_with("real"))
    return fail(words[1],
                "a pin's signal must be one bit or a real number of volts");
  pins.push_back(*pin);
  namesPin = true;
  return Error::success();
}

Error StimulusReader::readCommand(StringRef keyword) {
  // These only bracket changes.
  if (keyword == "$end" || keyword.starts_with("$dump"))
    return Error::success();
  llvm::SmallVector<StringRef> words;
  for (StringRef word; (word = takeWord()) != "$end"; words.push_back(word))
    if (word.empty())
      return fail(keyword, "'" + keyword + "' has no '$end'");
  if (keyword == "$timescale") {
    timescale = parseDuration(llvm::join(words, ""));
    if (!timescale)
      return fail(keyword, "expected a unit of time, such as '1 ns'");
  }
  if (keyword != "$var")
    return Error::success();
  if (words.size() < 4)
    return fail(keyword, "expected a type, a width, a code and a name");
  return declare(words);
}

Error StimulusReader::readChange(StringRef word) {
  char kind = llvm::toLower(word.front());
  bool isScalar = !StringRef("brs").contains(kind);
  StringRef value = isScalar ? word.take_front() : word.drop_front();
  auto signal = signals.find(isScalar ? word.drop_front() : takeWord());
  if (signal == signals.end())
    return fail(word, "'" + word + "' changes no signal that is declared");
  if (signal->second.empty())
    return Error::success();
  double volts = value == "1" ? supplyVolts : 0;
  bool isDriven = kind == 'r' || !llvm::is_contained({"x", "z"}, value.lower());
  if (kind == 'r' ? !llvm::to_float(value, volts) || !std::isfinite(volts)
                  : isDriven && value != "0" && value != "1")
    return fail(word, "'" + value + "' is not a value that a pin can have");
  for (Pin pin : signal->second)
    changes.push_back(
        {now, pin, isDriven ? std::optional(volts) : std::nullopt});
  return Error::success();
}

Error StimulusReader::readDump() {
  for (StringRef word; !(word = takeWord()).empty();) {
    if (!word.starts_with('#')) {
      if (Error error =
              word.starts_with('$') ? readCommand(word) : readChange(word))
        return error;
      continue;
    }
    if (!timescale)
      return fail(word, "expected '$timescale' before the first time");
    std::optional<double> count = parseAmount(word.drop_front());
    std::optional<Ticks> time =
        count ? roundToTicks(*count * *timescale) : std::nullopt;
    if (!time || *time < now)
      return fail(word, "'" + word + "' is not a time from the last one on");
    now = *time;
  }
  if (!namesPin)
    return fail(
        text,
        "no signal is named after a pin, as 'pin_705_17' and 'pin_709_ai' are");
  return Error::success();
}

Expected<Waveform> ga144::readStimulus(StringRef text) {
  text.consume_front("\xEF\xBB\xBF");
  if (text.contains('\0'))
    return llvm::make_error<TextError>(
        TextPosition{"", 1, 1}, "the file is not text in UTF-8 or ASCII");
  StimulusReader reader(text);
  if (Error error = text.ltrim().starts_with('$') ? reader.readDump()
                                                  : reader.readLines())
    return error;
  return std::move(reader.changes);
}

static void writeValue(const PinChange &change, char code,
                       llvm::raw_ostream &os) {
  if (change.pin.isDigital()) {
    os << (!change.value ? 'z' : *change.value > 0 ? '1' : '0');
  } else if (change.pin.kind == Pin::AnalogIn) {
    os << llvm::format("r%.9g ", *change.value);
  } else {
    os << 'b'
       << llvm::toString(llvm::APInt(wordBits, Word(*change.value)), 2,
                         /*Signed=*/false)
       << ' ';
  }
  os << code << '\n';
}

void ga144::writeVCD(const Waveform &waveform, Ticks end,
                     llvm::raw_ostream &os) {
  // The chip has few enough pins for a letter each.
  std::map<Pin, char> codes;
  for (const PinChange &change : waveform)
    codes[change.pin];
  os << "$timescale " << 1000 / ticksPerNanosecond
     << " ps $end\n$scope module ga144 $end\n";
  char next = 'A';
  for (auto &[pin, code] : codes) {
    code = next++;
    os << "$var "
       << (pin.isDigital()             ? "wire 1 "
           : pin.kind == Pin::AnalogIn ? "real 64 "
                                       : "wire 9 ")
       << code << ' ' << getSignalName(pin) << " $end\n";
  }
  os << "$upscope $end\n$enddefinitions $end\n#0\n$dumpvars\n";
  // After reset each is zero.
  for (auto [pin, code] : codes)
    writeValue({0, pin, 0}, code, os);
  os << "$end\n";
  Ticks written = 0;
  auto advance = [&](Ticks time) {
    if (time > written)
      os << '#' << (written = time) << '\n';
  };
  for (const PinChange &change : waveform) {
    advance(change.time);
    writeValue(change, codes.at(change.pin), os);
  }
  advance(end);
}
