//===- Division.cpp - Quotients in terms of primitives --------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "GraphBuilder.h"

using namespace espalier;
using namespace espalier::f18a::codegen;
using ga144::toSigned;
using ga144::wordBits;

/// The quotient by a positive constant, if something beats long division.
std::optional<Term> GraphBuilder::findQuotientByConstant(ValueId dividend,
                                                         Word divisor,
                                                         bool isSigned) {
  unsigned bits = llvm::Log2_32_Ceil(divisor);
  if (divisor == 1)
    return dividend;
  if (llvm::isPowerOf2_32(divisor)) {
    if (isSigned)
      dividend = changeIfNegative(
          dividend, dividend, [&](Term term) { return term + (divisor - 1); });
    return shiftRight(dividend, constant(bits), isSigned);
  }
  BitFacts known = getFacts(dividend);
  if (!(isSigned || known.isNonNegative()) ||
      !style.has(Style::Reciprocals, origin))
    return std::nullopt;

  // Granlund and Montgomery, "Division by invariant integers using
  // multiplication", section 5, with the shortest reciprocal whose error the
  // largest dividend does not show. It is at most an unsigned word.
  int64_t most = std::max(known.getMax() + 1, -known.getMin());
  unsigned shift = bits;
  auto getReciprocal = [&] { return (int64_t(1) << shift) / divisor + 1; };
  while ((getReciprocal() * divisor - (int64_t(1) << shift)) * most >
         int64_t(1) << shift)
    ++shift;
  return changeIfNegative(dividend, scale(dividend, getReciprocal(), shift),
                          [](Term floor) { return floor + 1; });
}

/// Divides if the quotient can only be 0 or 1, as in stepping round a ring.
std::optional<GraphBuilder::Division>
GraphBuilder::divideBySubtracting(ValueId dividend, ValueId divisor) {
  BitFacts known = getFacts(dividend);
  if (!known.isNonNegative() ||
      known.getMax() >= 2 * getFacts(divisor).getMin())
    return std::nullopt;
  if (known.getMax() < getFacts(divisor).getMin())
    return Division{dividend, constant(0)};
  Term rest = add(dividend, -Term(divisor));
  Values results = computeAll(branch(
      isNegative(rest), [&] { return Terms{dividend, constant(0)}; },
      [&] { return Terms{rest, constant(1)}; }));
  return Division{results[0], results[1]};
}

GraphBuilder::Division GraphBuilder::divideMagnitudes(ValueId dividend,
                                                      Term negatedDivisor,
                                                      bool isNarrow,
                                                      bool needsQuotient) {
  Values results =
      apply({needsQuotient ? Primitive::Divide : Primitive::Remainder,
             uint8_t(wordBits - isNarrow)},
            {dividend, compute(negatedDivisor)});
  return {results.front(), results.back()};
}

GraphBuilder::Division GraphBuilder::divideSigned(ValueId dividend,
                                                  ValueId divisor,
                                                  bool needsQuotient) {
  auto negate = [](Term term) { return -term; };
  ValueId negated =
      getFacts(divisor).isNonNegative()
          ? compute(-Term(divisor))
          : compute(branch(
                isNegative(divisor), [&] { return Terms{divisor}; },
                [&] { return Terms{-Term(divisor)}; })[0]);
  Division magnitudes =
      divideMagnitudes(changeIfNegative(dividend, dividend, negate), negated,
                       true, needsQuotient);

  ValueId sign = dividend;
  if (getFacts(dividend).isNonNegative())
    sign = divisor;
  else if (!getFacts(divisor).isNonNegative())
    sign = compute(bitXor(dividend, divisor));
  return {changeIfNegative(dividend, magnitudes.remainder, negate),
          changeIfNegative(sign, magnitudes.quotient, negate)};
}

GraphBuilder::Division GraphBuilder::divideUnsigned(ValueId dividend,
                                                    ValueId divisor,
                                                    bool needsQuotient) {
  bool isNarrow = getFacts(dividend).isNonNegative();
  auto bySmall = [&] {
    Division result =
        divideMagnitudes(dividend, -Term(divisor), isNarrow, needsQuotient);
    return Terms{result.remainder, result.quotient};
  };
  // A divisor with its top bit set goes in once or not at all.
  auto byLarge = [&] {
    ValueId rest = compute(add(dividend, -Term(divisor)));
    return branch(
        isNegative(bitAnd(dividend, compute(~Term(rest)))),
        [&] { return Terms{rest, constant(1)}; },
        [&] { return Terms{dividend, constant(0)}; });
  };

  Terms results;
  if (getFacts(divisor).isNonNegative())
    results = bySmall();
  else if (getFacts(divisor).known.isNegative())
    results = byLarge();
  else
    results = branch(isNegative(divisor), byLarge, bySmall);
  return {compute(results[0]), compute(results[1])};
}

GraphBuilder::Division GraphBuilder::divide(ValueId dividend, ValueId divisor,
                                            bool isSigned, bool needsQuotient) {
  auto [entry, isNew] =
      divided.try_emplace({block, dividend, divisor, isSigned, needsQuotient});
  Division &result = entry->second;
  if (!isNew)
    return result;

  std::optional<Term> quotient;
  Word word = getWord(divisor);
  if (!(isConstant(divisor) && llvm::isPowerOf2_32(word)))
    if (std::optional<Division> once = divideBySubtracting(dividend, divisor))
      return result = *once;
  if (isConstant(divisor) && toSigned(word) > 0)
    quotient = findQuotientByConstant(dividend, word, isSigned);
  if (!quotient)
    return result = isSigned ? divideSigned(dividend, divisor, needsQuotient)
                             : divideUnsigned(dividend, divisor, needsQuotient);

  result.quotient = compute(*quotient);
  if (llvm::isPowerOf2_32(word) &&
      (!isSigned || getFacts(dividend).isNonNegative()))
    result.remainder = bitAnd(dividend, constant(word - 1));
  else
    result.remainder =
        compute(add(dividend, -multiply(result.quotient, divisor)));
  return result;
}
