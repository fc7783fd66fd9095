//===- Shifts.cpp - Shifts and rotations ----------------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "GraphBuilder.h"

using namespace espalier;
using namespace espalier::f18a::codegen;
using ga144::wordBits;
using ga144::wordMask;

ValueId GraphBuilder::getLoopCount(ValueId amount) {
  // The one is taken off a constant that was added anyway.
  if (const Node *sum = getProducer(amount, Primitive::Add);
      sum && isConstant(sum->operands[1]))
    return compute(Term(sum->operands[0]) + getWord(sum->operands[1]) + -1);
  return compute(Term(amount) + -1);
}

ValueId GraphBuilder::shiftLeft(ValueId value, ValueId amount) {
  if (isVariable(amount)) {
    BitFacts known = getFacts(amount);
    if (known.getMin() > 0)
      return applyOne(Primitive::ShiftLeftByMore,
                      {value, getLoopCount(amount)});
    if (known.isNonNegative() &&
        known.getMax() + 1 < getFacts(value).getSignBits())
      return applyOne(Primitive::ShiftRight,
                      {applyOne(Primitive::ShiftLeftByMore, {value, amount})},
                      1);
    return applyOne(Primitive::ShiftLeftBy, {value, amount});
  }
  unsigned bits = std::min(getWord(amount), wordBits);
  if (isConstant(value) || bits == wordBits)
    return constant(int64_t(getWord(value)) << bits);
  return bits ? applyOne(Primitive::ShiftLeft, {value}, bits) : value;
}

ValueId GraphBuilder::shiftRight(ValueId value, ValueId amount, bool isSigned) {
  BitFacts known = getFacts(value);
  bool keepsSign = isSigned || known.isNonNegative();
  if (isVariable(amount)) {
    if (!keepsSign)
      return applyOne(Primitive::ShiftRightUnsignedBy, {value, amount});
    if (getFacts(amount).getMin() > 0)
      return applyOne(Primitive::ShiftRightByMore,
                      {value, getLoopCount(amount)});
    if (known.getSignBits() > 1)
      return applyOne(Primitive::ShiftRightByMore,
                      {shiftLeft(value, constant(1)), amount});
    return applyOne(Primitive::ShiftRightBy, {value, amount});
  }
  unsigned bits = std::min(getWord(amount), wordBits - 1);
  if (bits == 0)
    return value;
  if (isConstant(value))
    return constant(isSigned ? ga144::toSigned(getWord(value)) >> bits
                             : int32_t(getWord(value) >> bits));

  // What a long shift leaves may be just the sign, or one carry.
  constexpr unsigned longShift = 8;
  bool isSign = isSigned && !known.isNonNegative() &&
                bits + known.getSignBits() >= wordBits;
  bool isBit =
      (!isSigned || known.isNonNegative()) && known.getWidth() == bits + 1;
  if (bits >= longShift && (isSign || isBit) &&
      style.has(Style::BranchingShifts, origin)) {
    // An addition takes less time than many shifts.
    constexpr unsigned maxShifts = 4;
    Term sign = value;
    if (isBit)
      sign = wordBits - 1 - bits > maxShifts
                 ? ~(sign + -(1 << bits))
                 : Term(shiftLeft(value, constant(wordBits - 1 - bits)));
    return compute(branch(
        isNegative(sign), [&] { return Terms{constant(isSign ? -1 : 1)}; },
        [&] { return Terms{constant(0)}; })[0]);
  }

  ValueId shifted = applyOne(Primitive::ShiftRight, {value}, bits);
  return keepsSign ? shifted : bitAnd(shifted, constant(wordMask >> bits));
}

ValueId GraphBuilder::shiftPair(ValueId high, ValueId low, ValueId amount,
                                unsigned width) {
  Word top = 1U << width;
  if (amount == constant(0))
    return low;
  if (isConstant(amount))
    return apply({Primitive::ShiftPair, uint8_t(getWord(amount)), top},
                 {low, high})[0];
  Values operands = {low, high, amount};
  if (getFacts(amount).getMin() > 0)
    operands.back() = getLoopCount(amount);
  else
    operands = {shiftLeft(low, constant(1)), shiftLeft(high, constant(1)),
                amount};
  return apply({Primitive::ShiftPairByMore, 0, top}, operands)[0];
}
