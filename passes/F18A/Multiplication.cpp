//===- Multiplication.cpp - Products in terms of primitives ---------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "GraphBuilder.h"

using namespace espalier;
using namespace espalier::f18a::codegen;
using ga144::toSigned;
using ga144::wordBits;

namespace {
/// A number as a sum of powers of two, lowest first, some of them negated.
struct SignedDigits {
  struct Digit {
    unsigned position;
    bool isNegative;
  };
  llvm::SmallVector<Digit> digits;

  /// With `borrows`, a run of ones becomes the difference of two powers.
  SignedDigits(int32_t number, bool borrows) {
    int32_t rest = std::abs(number);
    for (unsigned position = 0; rest; rest >>= 1, ++position) {
      if (rest % 2 == 0)
        continue;
      bool subtracts = borrows && rest % 4 == 3;
      digits.push_back({position, subtracts != (number < 0)});
      rest += subtracts;
    }
  }

  /// About how many slots Horner's rule takes.
  unsigned getSlots() const {
    return digits.back().position + 3 * (digits.size() - 1) +
           2 * llvm::count_if(digits,
                              [](Digit digit) { return digit.isNegative; });
  }
};
} // namespace

std::optional<Term> GraphBuilder::multiplyByShifts(ValueId value,
                                                   int32_t factor) {
  // The size of a multiply loop, and the slots that run in its time.
  constexpr unsigned shortChain = 14, longChain = 48;
  if (factor == 0 || isConstant(value))
    return constant(int64_t(getWord(value)) * factor);
  SignedDigits plain(factor, false), borrowed(factor, true);
  const SignedDigits &best =
      plain.getSlots() <= borrowed.getSlots() ? plain : borrowed;
  if (best.digits.size() > 1 && best.getSlots() > shortChain &&
      (best.getSlots() > longChain ||
       !style.has(Style::LongShiftChains, origin)))
    return std::nullopt;

  Term product = constant(0);
  unsigned previous = best.digits.back().position;
  for (auto [position, isNegative] : llvm::reverse(best.digits)) {
    product = add(shiftLeft(compute(product), constant(previous - position)),
                  isNegative ? -Term(value) : Term(value));
    previous = position;
  }
  return previous ? shiftLeft(compute(product), constant(previous)) : product;
}

Term GraphBuilder::multiply(ValueId lhs, ValueId rhs, unsigned unusedBits) {
  if (isConstant(lhs))
    std::swap(lhs, rhs);
  if (isConstant(rhs))
    if (std::optional<Term> product =
            multiplyByShifts(lhs, toSigned(getWord(rhs))))
      return *product;

  // A narrow multiplier needs few steps, if the other factor has room to be
  // shifted left by as many first. Bits that nobody uses need no room.
  if (getFacts(lhs).getWidth() < getFacts(rhs).getWidth())
    std::swap(lhs, rhs);
  constexpr unsigned maxNarrowSteps = 11;
  unsigned steps = getFacts(rhs).getWidth();
  unsigned after = std::min(steps, unusedBits), before = steps - after;
  if (steps <= maxNarrowSteps && before < getFacts(lhs).getSignBits() &&
      style.has(Style::ExactSteps, origin))
    return shiftLeft(applySteps(Primitive::MultiplyFraction,
                                shiftLeft(lhs, constant(before)), rhs, steps),
                     constant(after));
  return applyOne(Primitive::Multiply, {lhs, rhs}, wordBits);
}

/// The steps read only the low bits of the multiplier, so they are its mask.
ValueId GraphBuilder::applySteps(Primitive::Kind kind, ValueId value,
                                 ValueId multiplier, unsigned steps) {
  if (const Node *mask = getProducer(multiplier, Primitive::And);
      mask && mask->operands[1] == constant((1 << steps) - 1))
    multiplier = mask->operands[0];
  return applyOne(kind, {value, multiplier}, steps);
}

/// For a `fraction` below 2^shift. Its leading zeros take shifts, not steps.
ValueId GraphBuilder::multiplyFraction(ValueId value, ValueId fraction,
                                       unsigned shift) {
  unsigned steps = std::max(getFacts(fraction).getWidth(), 1U);
  if (steps < shift && !style.has(Style::ExactSteps, origin))
    steps = std::min(shift, wordBits);
  return shiftRight(
      applySteps(Primitive::MultiplyFraction, value, fraction, steps),
      constant(shift - steps), true);
}

ValueId GraphBuilder::multiplyShiftSigned(ValueId lhs, ValueId rhs,
                                          unsigned shift) {
  if (getFacts(lhs).getSignBits() > getFacts(rhs).getSignBits())
    std::swap(lhs, rhs);
  // If the whole result ends up in T, nothing need be pieced together from A.
  unsigned steps = std::max(wordBits - getFacts(rhs).getSignBits(), shift);
  if (shift >= wordBits - 1 || steps - shift >= getFacts(lhs).getSignBits() ||
      !style.has(Style::NarrowFactors, origin))
    return applyOne(Primitive::MultiplyShift, {lhs, rhs}, shift);
  return applyOne(Primitive::MultiplySignedFraction,
                  {shiftLeft(lhs, constant(steps - shift)), rhs}, steps);
}

/// For a constant `fraction` below 2^shift, which may exceed a word's width.
ValueId GraphBuilder::scale(ValueId value, Word fraction, unsigned shift) {
  if (isConstant(value))
    return constant(int64_t(toSigned(getWord(value))) * fraction >> shift);
  unsigned zeros = llvm::countr_zero(fraction);
  if (fraction >> zeros == 1)
    return shiftRight(value, constant(shift - zeros), true);
  if (style.has(Style::UnrolledProducts, origin))
    return apply({Primitive::Scale, uint8_t(shift - zeros), fraction >> zeros},
                 {value})[0];
  if (zeros && !style.has(Style::ExactSteps, origin))
    zeros = 0;
  return multiplyFraction(value, constant(fraction >> zeros), shift - zeros);
}

Term GraphBuilder::multiplyShiftByConstant(ValueId value, int32_t factor,
                                           unsigned shift) {
  // The whole part of the factor contributes exactly, so it can be split off.
  Word fraction = factor & ((1U << shift) - 1);
  Term whole = multiply(value, constant(factor >> shift));
  return fraction ? add(scale(value, fraction, shift), whole) : whole;
}

Term GraphBuilder::multiplyShift(ValueId lhs, ValueId rhs, unsigned shift) {
  if (isConstant(lhs))
    std::swap(lhs, rhs);
  int64_t factor = toSigned(getWord(rhs));
  if (isConstant(lhs) || rhs == constant(0))
    return constant(toSigned(getWord(lhs)) * factor >> shift);
  constexpr int64_t maxWholePart = 16;
  if (isConstant(rhs) && std::abs(factor >> shift) <= maxWholePart &&
      !style.has(Style::GeneralProducts, origin))
    return multiplyShiftByConstant(lhs, factor, shift);

  if (getFacts(lhs).getWidth() < getFacts(rhs).getWidth())
    std::swap(lhs, rhs);
  BitFacts multiplier = getFacts(rhs);
  if (!multiplier.isNonNegative() || !style.has(Style::UnsignedFactors, origin))
    return multiplyShiftSigned(lhs, rhs, shift);
  unsigned steps = std::max(multiplier.getWidth(), shift);
  if (shift >= wordBits - 1 || (steps - shift < getFacts(lhs).getSignBits() &&
                                style.has(Style::NarrowFactors, origin)))
    return multiplyFraction(shiftLeft(lhs, constant(steps - shift)), rhs,
                            steps);
  return applyOne(Primitive::MultiplyShiftPositive, {lhs, rhs}, shift);
}

std::pair<Term, Term> GraphBuilder::multiplyWide(ValueId lhs, ValueId rhs,
                                                 bool isSigned) {
  // The steps take one factor as signed and the other as unsigned. The one that
  // they misread had better not be negative.
  if (getFacts(isSigned ? lhs : rhs).isNonNegative())
    std::swap(lhs, rhs);
  Values words = apply({Primitive::MultiplyWide, wordBits}, {lhs, rhs});
  ValueId high =
      changeIfNegative(isSigned ? rhs : lhs, words[0], [&](Term high) {
        return add(high, isSigned ? -Term(lhs) : Term(rhs));
      });
  return {words[1], high};
}
