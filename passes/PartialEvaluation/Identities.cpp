//===- Identities.cpp - Algebra beyond the folders ------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//
//
// These are the identities that inlining and unrolling call for, and that a
// folder cannot apply because they need a new op.
//
//===----------------------------------------------------------------------===//

#include "Identities.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace espalier;
using namespace espalier::pe;

static std::optional<APInt> getConstant(Value value) {
  IntegerAttr constant;
  if (!matchPattern(value, m_Constant(&constant)) ||
      !value.getType().isIntOrIndex())
    return std::nullopt;
  return constant.getValue();
}

template <typename Op>
static PartialValue emitWithConstant(ResidualBuilder &builder, Location loc,
                                     Value lhs, const APInt &rhs) {
  return builder.emit<Op>(
      loc, lhs, builder.materialize(IntegerAttr::get(lhs.getType(), rhs), loc));
}

/// (x op a) op b = x op (a op b).
template <typename Op, typename Combine>
static PartialValue reassociate(Op op, ResidualBuilder &builder,
                                Combine combine) {
  auto inner = op.getLhs().template getDefiningOp<Op>();
  if (!inner)
    return {};
  auto first = getConstant(inner.getRhs()), second = getConstant(op.getRhs());
  if (!first || !second)
    return {};
  return emitWithConstant<Op>(builder, op.getLoc(), inner.getLhs(),
                              combine(*first, *second));
}

/// x - a = x + -a, which reassociates.
static PartialValue simplify(arith::SubIOp op, ResidualBuilder &builder) {
  auto constant = getConstant(op.getRhs());
  if (!constant)
    return {};
  return emitWithConstant<arith::AddIOp>(builder, op.getLoc(), op.getLhs(),
                                         -*constant);
}

/// A negated comparison is the opposite comparison.
static PartialValue simplify(arith::XOrIOp op, ResidualBuilder &builder) {
  auto comparison = op.getLhs().getDefiningOp<arith::CmpIOp>();
  if (!comparison || !matchPattern(op.getRhs(), m_One()))
    return reassociate(op, builder, std::bit_xor<APInt>());
  return builder.emit<arith::CmpIOp>(
      comparison.getLoc(), arith::invertPredicate(comparison.getPredicate()),
      comparison.getLhs(), comparison.getRhs());
}

namespace {
/// A number that is one of two constants.
struct Choice {
  Value condition;
  APInt ifTrue, ifFalse;
};
} // namespace

static std::optional<Choice> matchChoice(Value value) {
  if (auto select = value.getDefiningOp<arith::SelectOp>()) {
    auto ifTrue = getConstant(select.getTrueValue());
    auto ifFalse = getConstant(select.getFalseValue());
    if (ifTrue && ifFalse)
      return Choice{select.getCondition(), *ifTrue, *ifFalse};
  }
  Operation *op = value.getDefiningOp();
  if (!isa_and_present<arith::ExtUIOp, arith::ExtSIOp>(op) ||
      !op->getOperand(0).getType().isInteger(1))
    return std::nullopt;
  APInt zero = APInt::getZero(value.getType().getIntOrFloatBitWidth());
  return Choice{op->getOperand(0),
                isa<arith::ExtUIOp>(op) ? zero + 1 : zero - 1, zero};
}

/// Testing a number that was made from a condition tests that condition.
static PartialValue simplify(arith::CmpIOp op, ResidualBuilder &builder) {
  auto choice = matchChoice(op.getLhs());
  auto rhs = getConstant(op.getRhs());
  if (!choice || !rhs)
    return {};
  bool ifTrue = applyCmpPredicate(op.getPredicate(), choice->ifTrue, *rhs);
  if (ifTrue == applyCmpPredicate(op.getPredicate(), choice->ifFalse, *rhs))
    return BoolAttr::get(op.getContext(), ifTrue);
  return emitWithConstant<arith::XOrIOp>(builder, op.getLoc(),
                                         choice->condition, APInt(1, !ifTrue));
}

/// An integer survives a round trip through an index that is no narrower.
static PartialValue simplify(arith::IndexCastOp op, ResidualBuilder &) {
  constexpr unsigned narrowestIndex = 32;
  auto inner = op.getIn().getDefiningOp<arith::IndexCastOp>();
  auto type = dyn_cast<IntegerType>(op.getType());
  if (!inner || inner.getIn().getType() != type ||
      type.getWidth() > narrowestIndex)
    return {};
  return inner.getIn();
}

PartialValue pe::applyIdentities(Operation *op, ResidualBuilder &builder) {
  return TypeSwitch<Operation *, PartialValue>(op)
      .Case([&](arith::AddIOp add) {
        return reassociate(add, builder, std::plus<APInt>());
      })
      .Case([&](arith::MulIOp multiply) {
        return reassociate(multiply, builder, std::multiplies<APInt>());
      })
      .Case([&](arith::AndIOp mask) {
        return reassociate(mask, builder, std::bit_and<APInt>());
      })
      .Case([&](arith::OrIOp set) {
        return reassociate(set, builder, std::bit_or<APInt>());
      })
      .Case<arith::SubIOp, arith::XOrIOp, arith::CmpIOp, arith::IndexCastOp>(
          [&](auto typed) { return simplify(typed, builder); })
      .Default(PartialValue());
}
