//===- IntegerMath.cpp - The integer ops of the math dialect --------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "mlir/Dialect/Math/IR/Math.h"
#include "passes/Widen/LimbBuilder.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace espalier;
using namespace espalier::widen;
using arith::CmpIPredicate;

namespace {
/// Builds the replacement of one op. Loops are the smallest code.
class MathExpander {
public:
  explicit MathExpander(Operation *op)
      : b(op->getLoc(), op), type(op->getResult(0).getType()),
        bits(getBits(op->getResult(0))) {}

  Value expand(Operation *op);

private:
  using Step = function_ref<SmallVector<Value>(ValueRange)>;

  Value constant(int64_t value) {
    return arith::ConstantOp::create(
        b, IntegerAttr::get(type, APInt(64, value, true).sextOrTrunc(bits)));
  }
  Value test(CmpIPredicate predicate, Value value, int64_t bound = 0) {
    return arith::CmpIOp::create(b, predicate, value, constant(bound));
  }
  Value halve(Value value) {
    return bits == 1 ? constant(0)
                     : arith::ShRUIOp::create(b, value, constant(1));
  }
  /// Steps until the first of the values is zero, and returns the last.
  Value untilZero(ValueRange initial, Step step);
  /// Adds `change` to `first` for each step that takes `value` towards zero.
  Value count(Value value, int64_t first, int64_t change,
              function_ref<Value(Value)> step);
  Value power(Value base, Value exponent);
  Value divideDown(Value lhs, Value rhs);

  ImplicitLocOpBuilder b;
  Type type;
  unsigned bits;
};
} // namespace

Value MathExpander::untilZero(ValueRange initial, Step step) {
  auto within = [&](OpBuilder &inner, function_ref<void()> body) {
    OpBuilder::InsertionGuard guard(b);
    b.restoreInsertionPoint(inner.saveInsertionPoint());
    body();
  };
  auto loop = scf::WhileOp::create(
      b, initial.getTypes(), initial,
      [&](OpBuilder &inner, Location, ValueRange values) {
        within(inner, [&] {
          scf::ConditionOp::create(b, test(CmpIPredicate::ne, values[0]),
                                   values);
        });
      },
      [&](OpBuilder &inner, Location, ValueRange values) {
        within(inner, [&] { scf::YieldOp::create(b, step(values)); });
      });
  return loop.getResults().back();
}

Value MathExpander::count(Value value, int64_t first, int64_t change,
                          function_ref<Value(Value)> step) {
  Type word = b.getIntegerType(wordBits);
  Value total =
      untilZero({value, arith::ConstantIntOp::create(b, word, first)},
                [&](ValueRange values) -> SmallVector<Value> {
                  return {step(values[0]),
                          arith::AddIOp::create(
                              b, values[1],
                              arith::ConstantIntOp::create(b, word, change))};
                });
  if (type.isIndex())
    return arith::IndexCastOp::create(b, type, total);
  if (bits > wordBits)
    return arith::ExtSIOp::create(b, type, total);
  return bits < wordBits ? arith::TruncIOp::create(b, type, total) : total;
}

Value MathExpander::power(Value base, Value exponent) {
  Value result =
      untilZero({exponent, base, constant(1)},
                [&](ValueRange values) -> SmallVector<Value> {
                  Value isOdd =
                      test(CmpIPredicate::ne,
                           arith::AndIOp::create(b, values[0], constant(1)));
                  Value factor =
                      arith::SelectOp::create(b, isOdd, values[1], constant(1));
                  return {halve(values[0]),
                          arith::MulIOp::create(b, values[1], values[1]),
                          arith::MulIOp::create(b, values[2], factor)};
                });
  // A negative power rounds to zero, unless the base is 1 or -1.
  Value vanishes = test(CmpIPredicate::slt, exponent);
  for (int64_t unit : {1, -1})
    vanishes =
        arith::AndIOp::create(b, vanishes, test(CmpIPredicate::ne, base, unit));
  return arith::SelectOp::create(b, vanishes, constant(0), result);
}

/// Upstream's expansion has a -1 that is right only up to 64 bits.
Value MathExpander::divideDown(Value lhs, Value rhs) {
  Value quotient = arith::DivSIOp::create(b, lhs, rhs);
  Value isInexact = arith::CmpIOp::create(
      b, CmpIPredicate::ne, arith::MulIOp::create(b, quotient, rhs), lhs);
  Value isNegative =
      test(CmpIPredicate::slt, arith::XOrIOp::create(b, lhs, rhs));
  Value isTooHigh = arith::AndIOp::create(b, isInexact, isNegative);
  return arith::SelectOp::create(
      b, isTooHigh, arith::SubIOp::create(b, quotient, constant(1)), quotient);
}

Value MathExpander::expand(Operation *op) {
  Value value = op->getOperand(0);
  return TypeSwitch<Operation *, Value>(op)
      .Case([&](math::AbsIOp) {
        Value negated = arith::SubIOp::create(b, constant(0), value);
        return arith::SelectOp::create(b, test(CmpIPredicate::slt, value),
                                       negated, value);
      })
      .Case([&](math::CountLeadingZerosOp) {
        return count(value, bits, -1, [&](Value rest) { return halve(rest); });
      })
      .Case([&](math::CountTrailingZerosOp) {
        return count(value, bits, -1, [&](Value rest) {
          return arith::AddIOp::create(b, rest, rest);
        });
      })
      .Case([&](math::CtPopOp) {
        return count(value, 0, 1, [&](Value rest) {
          return arith::AndIOp::create(
              b, rest, arith::SubIOp::create(b, rest, constant(1)));
        });
      })
      .Case([&](arith::FloorDivSIOp op) {
        return divideDown(value, op.getRhs());
      })
      .Case([&](math::IPowIOp op) { return power(value, op.getRhs()); });
}

void widen::expandIntegerMath(Operation *root) {
  root->walk([](Operation *op) {
    if (!isa<math::AbsIOp, math::CountLeadingZerosOp,
             math::CountTrailingZerosOp, math::CtPopOp, math::IPowIOp,
             arith::FloorDivSIOp>(op) ||
        !getBits(op->getResult(0)))
      return;
    op->getResult(0).replaceAllUsesWith(MathExpander(op).expand(op));
    op->erase();
  });
}
