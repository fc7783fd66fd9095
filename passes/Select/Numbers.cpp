//===- Numbers.cpp - Narrow numbers in words ------------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "Numbers.h"

#include <cmath>

using namespace espalier;
using namespace espalier::select;
using llvm::APFloat;

static constexpr unsigned fractionBits = 52;
static constexpr int maxExponent = 1023;
static constexpr int64_t signBit = std::numeric_limits<int64_t>::min();
static constexpr int64_t exponentBits = int64_t(0x7FF) << fractionBits;

static Word lowBits(unsigned count) {
  return int64_t(llvm::maskTrailingOnes<uint64_t>(count));
}

static Word powerOfTwo(int exponent) {
  return Word::real(std::ldexp(1.0, exponent));
}

Word select::signExtend(CodeBuilder &code, Word word, unsigned width) {
  if (code.getRange(word).getMinSignedBits() <= width)
    return word;
  return code.compute(Opcode::Sar, code.compute(Opcode::Shl, word, 64 - width),
                      64 - width);
}

Word select::zeroExtend(CodeBuilder &code, Word word, unsigned width) {
  return code.bitAnd(word, lowBits(width));
}

Word select::multiplyHigh(CodeBuilder &code, Word a, Word b, bool isSigned) {
  auto upper = [&](Word word) {
    return code.compute(isSigned ? Opcode::Sar : Opcode::Shr, word, 32);
  };
  auto lower = [&](Word word) { return zeroExtend(code, word, 32); };
  if (isSigned && code.getRange(a).getMinSignedBits() +
                          code.getRange(b).getMinSignedBits() <=
                      64)
    return code.compute(Opcode::Sar, code.multiply(a, b), 63);
  Word carry = code.compute(Opcode::Shr, code.multiply(lower(a), lower(b)), 32);
  Word first = code.add(code.multiply(upper(a), lower(b)), carry);
  Word second = code.add(code.multiply(lower(a), upper(b)), lower(first));
  return code.add(code.add(code.multiply(upper(a), upper(b)), upper(first)),
                  upper(second));
}

Word select::countOnes(CodeBuilder &code, Word word) {
  // Sums of 2, 4 and 8 bits, and then of the bytes.
  for (unsigned field : {1, 2, 4}) {
    Word mask = int64_t(~uint64_t(0) / ((1U << field) + 1));
    word = code.add(code.bitAnd(word, mask),
                    code.bitAnd(code.compute(Opcode::Shr, word, field), mask));
  }
  return code.compute(Opcode::Shr, code.multiply(word, 0x0101010101010101), 56);
}

Word select::countLeadingZeros(CodeBuilder &code, Word word, unsigned width) {
  for (unsigned shift = 1; shift < width; shift *= 2)
    word = code.bitOr(word, code.compute(Opcode::Shr, word, shift));
  return code.subtract(width, countOnes(code, word));
}

static unsigned getDroppedBits(const llvm::fltSemantics &format) {
  return fractionBits + 1 - APFloat::semanticsPrecision(format);
}

/// A binary64 has more than twice the digits of the narrow formats, so rounding
/// its sum, product, quotient or root again gives the correctly rounded one.
Word select::roundFloat(CodeBuilder &code, Word value,
                        const llvm::fltSemantics &format, bool isBounded) {
  unsigned dropped = getDroppedBits(format);
  if (dropped == 0)
    return value;
  int highest = APFloat::semanticsMaxExponent(format);
  Word binade = code.compute(Opcode::FMax, code.bitAnd(value, exponentBits),
                             powerOfTwo(APFloat::semanticsMinExponent(format)));
  if (!isBounded)
    binade = code.compute(Opcode::FMin, binade, powerOfTwo(highest + 1));
  // Adding 1.5 * 2^dropped times the binade pushes the extra bits out.
  Word magic = binade + (int64_t(2 * dropped + 1) << (fractionBits - 1));
  Word rounded = code.compute(Opcode::FSub,
                              code.compute(Opcode::FAdd, value, magic), magic);
  // What is too large for the format overflows on this round trip.
  for (int exponent : {maxExponent - highest, highest - maxExponent})
    rounded = code.compute(Opcode::FMul, rounded, powerOfTwo(exponent));
  return code.bitOr(rounded, code.bitAnd(value, signBit));
}

Word select::convertToFloat(CodeBuilder &code, Word integer, bool isSigned,
                            const llvm::fltSemantics &format) {
  ConstantRange range = code.getRange(integer);
  isSigned |= range.isAllNonNegative();
  unsigned bits = isSigned ? range.getMinSignedBits() - 1 : 64;
  if (getDroppedBits(format) != 0 && bits > fractionBits) {
    // Rounding to odd first makes the conversion exact, and so avoids a double
    // rounding.
    constexpr int64_t sticky = 0x7FF, exact = int64_t(1) << 53;
    Word odd = code.bitAnd(
        code.bitOr(integer, code.bitAnd(integer, sticky) + sticky), ~sticky);
    Word isSmall = isSigned
                       ? code.compute(Opcode::ULt, integer + exact, 2 * exact)
                       : code.compute(Opcode::ULt, integer, exact);
    integer = code.select(isSmall, integer, odd);
  }
  Word value = code.compute(Opcode::IToF, integer);
  if (!isSigned) {
    Word upper =
        code.compute(Opcode::IToF, code.compute(Opcode::Shr, integer, 32));
    value = code.compute(
        Opcode::FAdd, code.compute(Opcode::FMul, upper, powerOfTwo(32)),
        code.compute(Opcode::IToF, zeroExtend(code, integer, 32)));
  }
  if (bits <= APFloat::semanticsPrecision(format))
    return value;
  return roundFloat(code, value, format, /*isBounded=*/true);
}

Word select::encodeFloat(CodeBuilder &code, Word value,
                         const llvm::fltSemantics &format) {
  unsigned width = APFloat::getSizeInBits(format);
  if (width == 64)
    return value;
  Word scaled = code.compute(
      Opcode::FMul, value,
      powerOfTwo(APFloat::semanticsMaxExponent(format) - maxExponent));
  Word magnitude = zeroExtend(
      code, code.compute(Opcode::Shr, scaled, getDroppedBits(format)),
      width - 1);
  Word sign =
      code.compute(Opcode::Sar, code.bitAnd(value, signBit), 64 - width);
  return code.bitOr(magnitude, sign);
}

Word select::decodeFloat(CodeBuilder &code, Word bits,
                         const llvm::fltSemantics &format) {
  unsigned width = APFloat::getSizeInBits(format);
  if (width == 64)
    return bits;
  Word magnitude = zeroExtend(code, bits, width - 1);
  Word aligned = code.compute(Opcode::Shl, magnitude, getDroppedBits(format));
  Word finite = code.compute(
      Opcode::FMul, aligned,
      powerOfTwo(maxExponent - APFloat::semanticsMaxExponent(format)));
  Word infinity = APFloat::getInf(format).bitcastToAPInt().getSExtValue();
  Word value = code.select(code.compute(Opcode::ULt, magnitude, infinity),
                           finite, code.bitOr(aligned, exponentBits));
  return code.bitOr(
      value, code.bitAnd(code.compute(Opcode::Shl, bits, 64 - width), signBit));
}
