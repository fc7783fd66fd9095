//===- WordBuilder.cpp - Word arithmetic with ranges ----------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "passes/Legalize/WordBuilder.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace espalier;
using arith::CmpIPredicate;

Value WordBuilder::constant(int64_t value) {
  return inferRange(arith::ConstantIntOp::create(
      *this, word, llvm::SignExtend64(value, getWordBits())));
}

Value WordBuilder::inferRange(Value value) {
  auto op = value.getDefiningOp<InferIntRangeInterface>();
  if (!op || ranges.contains(value))
    return value;
  op.inferResultRanges(
      llvm::map_to_vector(op->getOperands(),
                          [&](Value operand) { return getRange(operand); }),
      [&](Value result, const ConstantIntRanges &range) {
        setRange(result, range);
      });
  std::optional<APInt> only = getRange(value).getConstantValue();
  if (only && !matchPattern(value, m_Constant()))
    return constant(only->getSExtValue());
  return value;
}

ConstantIntRanges WordBuilder::getRange(Value value) const {
  auto known = ranges.find(value);
  if (known != ranges.end())
    return known->second;
  return ConstantIntRanges::maxRange(
      ConstantIntRanges::getStorageBitwidth(value.getType()));
}

void WordBuilder::setRange(Value value, const ConstantIntRanges &range) {
  ranges.insert_or_assign(value, range);
}

bool WordBuilder::isNonNegative(Value value) const {
  return getRange(value).smin().isNonNegative();
}

bool WordBuilder::fitsSigned(Value value, unsigned bits) const {
  ConstantIntRanges range = getRange(value);
  return range.smin().isSignedIntN(bits) && range.smax().isSignedIntN(bits);
}

Value WordBuilder::zeroExtend(Value value, unsigned bits) {
  if (getRange(value).umax().isIntN(bits))
    return value;
  return make<arith::AndIOp>(value, constant(llvm::maxUIntN(bits)));
}

Value WordBuilder::signExtend(Value value, unsigned bits) {
  if (fitsSigned(value, bits))
    return value;
  Value flipped = make<arith::XOrIOp>(zeroExtend(value, bits),
                                      constant(-llvm::minIntN(bits)));
  return make<arith::AddIOp>(flipped, constant(llvm::minIntN(bits)));
}

Value WordBuilder::signOfLessThan(Value lhs, Value rhs, bool isSigned) {
  if (isSigned && matchPattern(rhs, m_Zero()))
    return lhs;
  Value difference = make<arith::SubIOp>(lhs, rhs);
  ConstantIntRanges left = getRange(lhs), right = getRange(rhs);
  bool mayUnderflow = false, mayOverflow = false;
  (void)left.smin().ssub_ov(right.smax(), mayUnderflow);
  (void)left.smax().ssub_ov(right.smin(), mayOverflow);
  if (isSigned ? !mayUnderflow && !mayOverflow
               : isNonNegative(lhs) && isNonNegative(rhs))
    return difference;

  // When the top bits differ the difference may wrap, but then one operand's
  // top bit is the answer.
  Value decider = isSigned ? lhs : rhs, other = isSigned ? rhs : lhs;
  if (isNonNegative(other))
    return make<arith::OrIOp>(difference, decider);
  if (isNonNegative(decider))
    return make<arith::AndIOp>(difference,
                               make<arith::XOrIOp>(other, constant(-1)));
  Value differ = make<arith::XOrIOp>(lhs, rhs);
  Value correction = make<arith::XOrIOp>(difference, decider);
  return make<arith::XOrIOp>(difference,
                             make<arith::AndIOp>(differ, correction));
}

WordCondition WordBuilder::lessThan(Value lhs, Value rhs, unsigned bits,
                                    bool isSigned) {
  if (isSigned && fitsSigned(lhs, bits) && fitsSigned(rhs, bits))
    return {signOfLessThan(lhs, rhs, isSigned), CmpIPredicate::slt};
  if (isSigned) {
    Value signBit = constant(-llvm::minIntN(bits));
    if (matchPattern(rhs, m_Zero()))
      return {make<arith::AndIOp>(lhs, signBit), CmpIPredicate::ne};
    // Flipping the sign bits turns signed order into unsigned order.
    lhs = make<arith::XOrIOp>(lhs, signBit);
    rhs = make<arith::XOrIOp>(rhs, signBit);
  }
  lhs = zeroExtend(lhs, bits);
  rhs = zeroExtend(rhs, bits);
  return {signOfLessThan(lhs, rhs, /*isSigned=*/false), CmpIPredicate::slt};
}

WordCondition WordBuilder::compare(CmpIPredicate predicate, Value lhs,
                                   Value rhs, unsigned bits) {
  switch (predicate) {
  case CmpIPredicate::eq:
  case CmpIPredicate::ne:
    return {zeroExtend(make<arith::XOrIOp>(lhs, rhs), bits), predicate};
  case CmpIPredicate::slt:
  case CmpIPredicate::ult:
    return lessThan(lhs, rhs, bits, predicate == CmpIPredicate::slt);
  case CmpIPredicate::sgt:
  case CmpIPredicate::ugt:
    return lessThan(rhs, lhs, bits, predicate == CmpIPredicate::sgt);
  default:
    return !compare(arith::invertPredicate(predicate), lhs, rhs, bits);
  }
}

std::optional<bool> WordBuilder::decide(WordCondition condition) const {
  ConstantIntRanges range = getRange(condition.word);
  bool isInverted = condition.test == CmpIPredicate::sge ||
                    condition.test == CmpIPredicate::eq;
  bool testsSign = condition.test == CmpIPredicate::slt ||
                   condition.test == CmpIPredicate::sge;
  if (testsSign ? range.smax().isNegative() : !range.umin().isZero())
    return !isInverted;
  if (testsSign ? range.smin().isNonNegative() : range.umax().isZero())
    return isInverted;
  return std::nullopt;
}

Value WordBuilder::test(WordCondition condition) {
  return arith::CmpIOp::create(*this, condition.test, condition.word,
                               constant(0));
}

Value WordBuilder::select(WordCondition condition, Value ifTrue,
                          Value ifFalse) {
  if (std::optional<bool> outcome = decide(condition))
    return *outcome ? ifTrue : ifFalse;
  return make<arith::SelectOp>(test(condition), ifTrue, ifFalse);
}
