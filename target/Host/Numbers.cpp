//===- Numbers.cpp - The spelling of one input number ---------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "Numbers.h"

#include "llvm/ADT/StringExtras.h"

#include <algorithm>
#include <charconv>

using namespace llvm;
using namespace espalier;

namespace {
/// A finite number, split into its parts.
struct Numeral {
  bool negative = false;
  unsigned radix = 10;
  StringRef whole;
  StringRef fraction;
  int64_t exponent = 0;
};
} // namespace

/// Far beyond any type's range, yet safe to add lengths to.
static constexpr uint64_t largestExponent = 1'000'000'000;

static bool consumeSign(StringRef &text) {
  if (text.consume_front("-"))
    return true;
  text.consume_front("+");
  return false;
}

static StringRef consumeDigits(StringRef &text) {
  StringRef digits = text.take_while(isDigit);
  text = text.drop_front(digits.size());
  return digits;
}

static std::optional<Numeral> splitNumeral(StringRef text) {
  Numeral numeral;
  numeral.negative = consumeSign(text);
  if (text.consume_front_insensitive("0x")) {
    if (text.empty() || !all_of(text, isHexDigit))
      return std::nullopt;
    numeral.radix = 16;
    numeral.whole = text;
    return numeral;
  }
  numeral.whole = consumeDigits(text);
  if (text.consume_front("."))
    numeral.fraction = consumeDigits(text);
  if (numeral.whole.empty() && numeral.fraction.empty())
    return std::nullopt;
  if (text.consume_front_insensitive("e")) {
    bool negative = consumeSign(text);
    StringRef digits = consumeDigits(text);
    if (digits.empty())
      return std::nullopt;
    uint64_t size = 0;
    if (digits.getAsInteger(10, size) || size > largestExponent)
      size = largestExponent;
    numeral.exponent = negative ? -int64_t(size) : int64_t(size);
  }
  if (!text.empty())
    return std::nullopt;
  return numeral;
}

static bool isInfinity(StringRef text) {
  consumeSign(text);
  return text.equals_insensitive("inf") || text.equals_insensitive("infinity");
}

static bool isNaN(StringRef text) {
  consumeSign(text);
  return text.equals_insensitive("nan");
}

bool host::isNumber(StringRef text) {
  return splitNumeral(text) || isInfinity(text) || isNaN(text);
}

static Error outOfRange(unsigned width) {
  return createStringError(
      "is out of range for i" + Twine(width) + ", which takes " +
      toString(APInt::getSignedMinValue(width), 10, /*Signed=*/true) + " to " +
      toString(APInt::getMaxValue(width), 10, /*Signed=*/false));
}

Expected<APInt> host::parseInteger(StringRef text, unsigned width) {
  auto notWhole = [&] {
    return createStringError("is not a whole number, but the program reads an "
                             "i" +
                             Twine(width));
  };
  std::optional<Numeral> numeral = splitNumeral(text);
  if (!numeral)
    return isNumber(text) ? notWhole() : createStringError("is not a number");

  // The value is `digits` followed by `zeros` zeros, with no rounding anywhere.
  std::string allDigits = (numeral->whole + numeral->fraction).str();
  StringRef significant = StringRef(allDigits).ltrim('0');
  StringRef digits = significant.rtrim('0');
  if (digits.empty())
    return APInt::getZero(width);
  int64_t zeros = numeral->exponent - int64_t(numeral->fraction.size()) +
                  int64_t(significant.size() - digits.size());
  if (zeros < 0)
    return notWhole();
  if (digits.size() + zeros > width)
    return outOfRange(width);

  std::string spelled = digits.str() + std::string(zeros, '0');
  APInt value(std::max<unsigned>(4 * spelled.size(), width) + 1, spelled,
              numeral->radix);
  if (numeral->negative)
    value.negate();
  if (numeral->negative ? !value.isSignedIntN(width) : !value.isIntN(width))
    return outOfRange(width);
  return value.trunc(width);
}

Expected<APFloat> host::parseFloat(StringRef text,
                                   const fltSemantics &semantics) {
  bool negative = text.starts_with("-");
  if (isInfinity(text) && APFloat::semanticsHasInf(semantics))
    return APFloat::getInf(semantics, negative);
  if (isNaN(text) && APFloat::semanticsHasNaN(semantics))
    return APFloat::getQNaN(semantics, negative);
  std::optional<Numeral> numeral = splitNumeral(text);
  if (!numeral)
    return createStringError("is not a number");

  // APFloat is some twenty times slower, which a batch of short runs notices.
  if (double number = 0; &semantics == &APFloat::IEEEdouble() &&
                         std::from_chars(text.begin(), text.end(), number) ==
                             std::from_chars_result{text.end(), std::errc()})
    return APFloat(number);

  APFloat value(semantics);
  Expected<APFloat::opStatus> status =
      value.convertFromString((text + (numeral->radix == 16 ? "p0" : "")).str(),
                              APFloat::rmNearestTiesToEven);
  if (!status)
    return status.takeError();
  if (*status & APFloat::opOverflow)
    return createStringError("is out of range for a " +
                             Twine(APFloat::getSizeInBits(semantics)) +
                             "-bit float");
  return value;
}
