//===- Numbers.cpp - Static numbers ---------------------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "Numbers.h"

#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace espalier;
using namespace espalier::scheme;

mpq_class scheme::toRational(Val number) {
  if (const auto *exact = dyn_cast<Exact>(number))
    return *exact->number;
  const auto *scalar = cast<Scalar>(number);
  return number->kind == Kind::Float ? mpq_class(scalar->real)
                                     : mpq_class(scalar->integer);
}

static long countDigits(const mpz_class &number) {
  return long(mpz_sizeinbase(number.get_mpz_t(), 2));
}

size_t scheme::countBits(const mpq_class &number) {
  return countDigits(number.get_num()) + countDigits(number.get_den());
}

/// GMP's own conversion truncates. This takes a quotient with bits to spare,
/// sets the last if there is a remainder, and has APFloat round it once.
static double roundToDouble(const mpq_class &number) {
  constexpr long quotientBits = 64;
  mpz_class numerator = abs(number.get_num()), denominator = number.get_den();
  long shift = quotientBits + countDigits(denominator) - countDigits(numerator);
  (shift > 0 ? numerator : denominator) <<= std::abs(shift);
  mpz_class quotient = numerator / denominator;
  if (numerator % denominator != 0)
    quotient |= 1;
  APFloat result(APFloat::IEEEdouble(),
                 "0x" + quotient.get_str(16) + "p" + std::to_string(-shift));
  return sgn(number) * result.convertToDouble();
}

double scheme::toDouble(Val number) {
  if (const auto *exact = dyn_cast<Exact>(number))
    return roundToDouble(*exact->number);
  const auto *scalar = cast<Scalar>(number);
  return number->kind == Kind::Float ? scalar->real : double(scalar->integer);
}

std::optional<mpq_class> scheme::findExactRoot(const mpq_class &number,
                                               unsigned long degree) {
  mpq_class root;
  if (sgn(number) < 0 ||
      !mpz_root(root.get_num_mpz_t(), number.get_num_mpz_t(), degree) ||
      !mpz_root(root.get_den_mpz_t(), number.get_den_mpz_t(), degree))
    return std::nullopt;
  return root;
}

static std::optional<mpz_class> parseDigits(StringRef text, unsigned radix) {
  if (text.empty() || !llvm::all_of(text, [&](char c) {
        return llvm::hexDigitValue(c) < radix;
      }))
    return std::nullopt;
  return mpz_class(text.str(), int(radix));
}

/// Parses digits with a point or an exponent.
static std::optional<mpq_class> parseDecimal(StringRef text) {
  // Beyond this, every flonum is zero or infinite.
  constexpr long maxExponent = 100'000;
  size_t marker = text.find_first_of("eEdDfFsSlL");
  long exponent = 0;
  if (marker != StringRef::npos) {
    StringRef digits = text.substr(marker + 1);
    digits.consume_front("+");
    if (digits.getAsInteger(10, exponent))
      return std::nullopt;
  }
  auto [whole, fraction] = text.take_front(marker).split('.');
  std::optional<mpz_class> digits = parseDigits((whole + fraction).str(), 10);
  if (!digits)
    return std::nullopt;
  exponent =
      std::clamp(exponent, -maxExponent, maxExponent) - long(fraction.size());
  mpz_class scale;
  mpz_ui_pow_ui(scale.get_mpz_t(), 10, std::abs(exponent));
  return exponent < 0 ? mpq_class(mpq_class(*digits) / scale)
                      : mpq_class(*digits * scale);
}

static std::optional<mpq_class> parseRatio(StringRef text, unsigned radix) {
  auto [above, below] = text.split('/');
  std::optional<mpz_class> numerator = parseDigits(above, radix);
  std::optional<mpz_class> denominator =
      parseDigits(text.contains('/') ? below : "1", radix);
  if (!numerator || !denominator || *denominator == 0)
    return std::nullopt;
  return mpq_class(mpq_class(*numerator) / *denominator);
}

Val scheme::parseNumber(StringRef text, Arena &arena) {
  unsigned radix = 10;
  std::optional<bool> isExact;
  for (; text.size() > 2 && text.front() == '#'; text = text.drop_front(2)) {
    char prefix = llvm::toLower(text[1]);
    if (prefix == 'e' || prefix == 'i')
      isExact = prefix == 'e';
    else if (size_t at = StringRef("bodx").find(prefix); at != StringRef::npos)
      radix = std::array{2, 8, 10, 16}[at];
    else
      return nullptr;
  }
  bool isNegative = text.consume_front("-");
  bool hasSign = isNegative || text.consume_front("+");
  double sign = isNegative ? -1 : 1;
  if (hasSign && text == "inf.0")
    return arena.getFloat(sign * std::numeric_limits<double>::infinity());
  if (hasSign && text == "nan.0")
    return arena.getFloat(std::numeric_limits<double>::quiet_NaN());

  std::optional<mpq_class> number = parseRatio(text, radix);
  if (!number && radix == 10) {
    number = parseDecimal(text);
    isExact = isExact.value_or(false);
  }
  if (!number)
    return nullptr;
  if (isExact.value_or(true))
    return arena.getExact(isNegative ? mpq_class(-*number) : *number);
  return arena.getFloat(sign * roundToDouble(*number));
}
