//===- WordBuilder.cpp - Chlorophyll's operators as arith ops -------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "WordBuilder.h"

#include "espalier/Dialect/Spatial/SpatialOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;

namespace espalier::chlorophyll {

using arith::CmpIPredicate;

static std::optional<uint64_t> getUnsignedConstant(Value value) {
  APInt bits;
  if (!matchPattern(value, m_ConstantInt(&bits)))
    return std::nullopt;
  return bits.getZExtValue();
}

Value WordBuilder::createWord(int64_t value) {
  return arith::ConstantIntOp::create(*this, wrap(value), wordBits);
}

Value WordBuilder::createBool(bool value) {
  return arith::ConstantOp::create(*this, getBoolAttr(value));
}

Value WordBuilder::createIndex(Value word) {
  return arith::IndexCastOp::create(*this, getIndexType(), word);
}

Value WordBuilder::deliverTo(int64_t partition, Value value) {
  if (partition == unplaced)
    return value;
  return spatial::AtOp::create(*this, partition, value);
}

Value WordBuilder::computeIn(int64_t partition, Value value) {
  if (partition == unplaced)
    return value;
  return spatial::OnOp::create(*this, partition, value);
}

Value WordBuilder::createProduct(Value lhs, Value rhs, unsigned shift) {
  if (shift == 0)
    return arith::MulIOp::create(*this, lhs, rhs);
  Type wide = getIntegerType(2 * wordBits);
  Value wideLhs = arith::ExtSIOp::create(*this, wide, lhs);
  Value wideRhs = arith::ExtSIOp::create(*this, wide, rhs);
  Value product = arith::MulIOp::create(*this, wideLhs, wideRhs);
  Value count = arith::ConstantIntOp::create(*this, wide, shift);
  Value shifted = arith::ShRSIOp::create(*this, product, count);
  return arith::TruncIOp::create(*this, getWordType(), shifted);
}

Value WordBuilder::createDivision(Operator op, Value lhs, Value rhs) {
  // arith leaves the smallest word divided by -1 undefined.
  if (getUnsignedConstant(rhs) == wordValues - 1) {
    Value zero = createWord(0);
    return op == Operator::Rem ? zero : arith::SubIOp::create(*this, zero, lhs);
  }
  if (op == Operator::Rem)
    return arith::RemSIOp::create(*this, lhs, rhs);
  return arith::DivSIOp::create(*this, lhs, rhs);
}

Value WordBuilder::createShiftLeft(Value value, Value count) {
  if (std::optional<uint64_t> known = getUnsignedConstant(count))
    return *known < wordBits ? arith::ShLIOp::create(*this, value, count)
                             : createWord(0);
  Value inRange = arith::CmpIOp::create(*this, CmpIPredicate::ult, count,
                                        createWord(wordBits));
  Value shifted = arith::ShLIOp::create(*this, value, count);
  return arith::SelectOp::create(*this, inRange, shifted, createWord(0));
}

Value WordBuilder::createShiftRight(Value value, Value count) {
  std::optional<uint64_t> known = getUnsignedConstant(count);
  if (!known)
    count = arith::MinUIOp::create(*this, count, createWord(wordBits - 1));
  else if (*known >= wordBits)
    count = createWord(wordBits - 1);
  return arith::ShRSIOp::create(*this, value, count);
}

Value WordBuilder::createArithmetic(Operator op, Value lhs, Value rhs,
                                    unsigned fractionBits) {
  switch (op) {
  case Operator::Add:
    return arith::AddIOp::create(*this, lhs, rhs);
  case Operator::Sub:
    return arith::SubIOp::create(*this, lhs, rhs);
  case Operator::Mul:
    return createProduct(lhs, rhs, fractionBits);
  case Operator::MulShift16:
    return createProduct(lhs, rhs, 16);
  case Operator::MulShift17:
    return createProduct(lhs, rhs, 17);
  case Operator::Div:
  case Operator::Rem: {
    Value result = createDivision(op, lhs, rhs);
    return fractionBits ? createShiftLeft(result, createWord(fractionBits))
                        : result;
  }
  case Operator::And:
    return arith::AndIOp::create(*this, lhs, rhs);
  case Operator::Or:
    return arith::OrIOp::create(*this, lhs, rhs);
  case Operator::Xor:
    return arith::XOrIOp::create(*this, lhs, rhs);
  case Operator::ShiftLeft:
    return createShiftLeft(lhs, rhs);
  case Operator::ShiftRight:
    return createShiftRight(lhs, rhs);
  default:
    llvm_unreachable("not an operator that gives one word");
  }
}

std::array<Value, 2> WordBuilder::createPair(Operator op, Value lhs,
                                             Value rhs) {
  if (op == Operator::DivRem)
    return {createDivision(Operator::Rem, lhs, rhs),
            createDivision(Operator::Div, lhs, rhs)};
  if (op == Operator::MulWide) {
    auto product = arith::MulSIExtendedOp::create(*this, lhs, rhs);
    return {product.getHigh(), product.getLow()};
  }
  Value rest = createOrFold<arith::SubIOp>(createWord(wordBits), rhs);
  return {createShiftRight(lhs, rhs), createShiftLeft(lhs, rest)};
}

Value WordBuilder::createComparison(Operator op, Value lhs, Value rhs,
                                    int64_t partition) {
  CmpIPredicate predicate = CmpIPredicate::sge;
  if (op == Operator::Less || op == Operator::Greater)
    predicate = CmpIPredicate::slt;
  if (op == Operator::Equal || op == Operator::NotEqual) {
    predicate = op == Operator::Equal ? CmpIPredicate::eq : CmpIPredicate::ne;
    if (partition == unplaced)
      return arith::CmpIOp::create(*this, predicate, lhs, rhs);
  }
  if (op == Operator::Greater || op == Operator::LessEqual)
    std::swap(lhs, rhs);
  Value difference =
      computeIn(partition, arith::SubIOp::create(*this, lhs, rhs));
  return arith::CmpIOp::create(*this, predicate, difference, createWord(0));
}

} // namespace espalier::chlorophyll
