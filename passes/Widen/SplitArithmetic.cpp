//===- SplitArithmetic.cpp - Arithmetic on wide integers ------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "espalier/Dialect/Dataflow/DataflowOps.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/IR/Matchers.h"
#include "passes/Widen/Splitter.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace espalier;
using namespace espalier::widen;
using arith::CmpIPredicate;

void Splitter::runOnWords(Operation *op) {
  Words operands;
  for (Value operand : op->getOperands())
    operands.push_back(getBits(operand) > wordBits ? getWords(operand).front()
                                                   : narrow.lookup(operand));
  Value result = op->getResult(0);
  // The flags of the op promise nothing about a word, so it is built anew.
  TypeSwitch<Operation *>(op)
      .Case([&](arith::CmpIOp op) {
        narrow.map(result, b.test(b.compare(op.getPredicate(), operands[0],
                                            operands[1], wordBits)));
      })
      .Case([&](arith::SelectOp) {
        define(result, Words{b.make<arith::SelectOp>(operands[0], operands[1],
                                                     operands[2])});
      })
      .Case<arith::AddIOp, arith::SubIOp, arith::MulIOp, arith::AndIOp,
            arith::OrIOp, arith::XOrIOp, arith::ShLIOp, arith::ShRSIOp,
            arith::ShRUIOp, arith::DivSIOp, arith::DivUIOp, arith::RemSIOp,
            arith::RemUIOp, arith::MinSIOp, arith::MinUIOp, arith::MaxSIOp,
            arith::MaxUIOp>([&](auto op) {
        // The range of a quotient may be wider than that of its dividend.
        define(result, {b.make<decltype(op)>(operands[0], operands[1])},
               layouts.get(op.getLhs()));
      });
}

void Splitter::splitCast(Operation *op) {
  Value source = op->getOperand(0), result = op->getResult(0);
  bool isSigned = !isa<arith::ExtUIOp, arith::IndexCastUIOp>(op);
  if (!layouts.runsOnWords(op))
    return define(result, b.resize(getNumber(source, isSigned), getBits(result),
                                   isSigned));
  if (getBits(source) > wordBits)
    return define(result, getWords(source));
  define(result, Words{getExtended(source, isSigned)});
}

Number Splitter::getShortest(Value value, bool isSigned) {
  Layout layout = layouts.get(value);
  unsigned bits = isSigned                 ? layout.getSignedBits()
                  : layout.isNonNegative() ? layout.getSignedBits() - 1
                                           : layout.bits;
  // A limb that is not full would need a mask of its own.
  bits = std::min(countLimbs(std::max(bits, 1U)) * limbBits, layout.bits);
  return b.resize(getNumber(value), bits, isSigned);
}

WordCondition Splitter::compare(CmpIPredicate predicate, Value lhs, Value rhs) {
  using enum CmpIPredicate;
  bool isSigned =
      !layouts.get(lhs).isNonNegative() || !layouts.get(rhs).isNonNegative();
  if (!isSigned && predicate >= slt && predicate <= sge)
    predicate = CmpIPredicate(int(predicate) - int(slt) + int(ult));
  // Extension keeps both kinds of order.
  unsigned bits = std::max(getShortest(lhs, isSigned).bits,
                           getShortest(rhs, isSigned).bits);
  Number left = b.resize(getNumber(lhs), bits, isSigned);
  return b.compare(predicate, left, b.resize(getNumber(rhs), bits, isSigned));
}

Number Splitter::multiply(Operation *op, unsigned bits, bool isSigned) {
  Value lhs = op->getOperand(0), rhs = op->getOperand(1);
  Layout left = layouts.get(lhs), right = layouts.get(rhs);
  bool isNonNegative = left.isNonNegative() && right.isNonNegative();
  if (left.fitsWord() && right.fitsWord() && (isSigned || isNonNegative)) {
    Value word = getWords(lhs).front();
    return b.multiply(word, getWords(rhs).front(), bits);
  }
  isSigned &= !isNonNegative;
  Number x = getShortest(lhs, isSigned), y = getShortest(rhs, isSigned);
  // Correcting for signs pays only if it saves products.
  if (isSigned && bits == left.bits &&
      x.limbs.size() + y.limbs.size() > countLimbs(bits)) {
    x = getNumber(lhs);
    y = getNumber(rhs);
  }
  return b.multiply(x, y, bits, isSigned);
}

Number Splitter::shift(Operation *op) {
  Number number = getNumber(op->getOperand(0));
  Value amount = getLowWord(op->getOperand(1));
  bool isLeft = isa<arith::ShLIOp>(op), isSigned = isa<arith::ShRSIOp>(op);
  if (APInt constant; matchPattern(amount, m_ConstantInt(&constant))) {
    unsigned bits = constant.getLimitedValue(number.bits - 1);
    return isLeft ? b.shiftLeft(number, bits)
                  : b.shiftRight(number, bits, isSigned);
  }
  return isLeft ? b.shiftLeft(number, amount)
                : b.shiftRight(number, amount, isSigned);
}

/// The only result of `op`.
Number Splitter::compute(Operation *op) {
  unsigned bits = getBits(op->getResult(0));
  Value lhs = op->getOperands().take_back(2).front(),
        rhs = op->getOperands().back();
  auto apply = [&](auto function) {
    Number left = getNumber(lhs);
    return function(left, getNumber(rhs));
  };
  auto choose = [&](CmpIPredicate predicate) {
    WordCondition condition = compare(predicate, lhs, rhs);
    return apply([&](const Number &x, const Number &y) {
      return b.select(condition, x, y);
    });
  };
  return TypeSwitch<Operation *, Number>(op)
      .Case([&](arith::AddIOp) {
        return apply(
            [&](const Number &x, const Number &y) { return b.add(x, y); });
      })
      .Case([&](arith::SubIOp) {
        return apply(
            [&](const Number &x, const Number &y) { return b.subtract(x, y); });
      })
      .Case<arith::AndIOp, arith::OrIOp, arith::XOrIOp>([&](auto op) {
        return apply([&](const Number &x, const Number &y) {
          return b.combine<decltype(op)>(x, y);
        });
      })
      .Case<arith::ShLIOp, arith::ShRSIOp, arith::ShRUIOp>(
          [&](Operation *op) { return shift(op); })
      .Case(
          [&](arith::MulIOp) { return multiply(op, bits, /*isSigned=*/true); })
      .Case([&](dataflow::MulShiftOp op) {
        Number product = multiply(op, bits + op.getShift(), /*isSigned=*/true);
        return b.resize(b.shiftRight(product, op.getShift(), false), bits,
                        false);
      })
      .Case<arith::DivSIOp, arith::DivUIOp, arith::RemSIOp, arith::RemUIOp>(
          [&](Operation *op) {
            bool isSigned = isa<arith::DivSIOp, arith::RemSIOp>(op) &&
                            !(layouts.get(lhs).isNonNegative() &&
                              layouts.get(rhs).isNonNegative());
            Number dividend = getShortest(lhs, isSigned);
            return b.divide(dividend, getShortest(rhs, isSigned), bits,
                            isSigned, isa<arith::RemSIOp, arith::RemUIOp>(op));
          })
      .Case([&](arith::MinSIOp) { return choose(CmpIPredicate::sle); })
      .Case([&](arith::MinUIOp) { return choose(CmpIPredicate::ule); })
      .Case([&](arith::MaxSIOp) { return choose(CmpIPredicate::sge); })
      .Case([&](arith::MaxUIOp) { return choose(CmpIPredicate::uge); })
      .Case([&](arith::SelectOp op) {
        return apply([&](Number x, const Number &y) {
          for (auto [limb, other] : llvm::zip(x.limbs, y.limbs))
            limb = b.make<arith::SelectOp>(narrow.lookup(op.getCondition()),
                                           limb, other);
          return x;
        });
      });
}

void Splitter::splitArithmetic(Operation *op) {
  Value result = op->getResult(0);
  unsigned bits = getBits(result);
  TypeSwitch<Operation *>(op)
      .Case([&](arith::ConstantOp) { define(result, getNumber(result)); })
      .Case([&](ub::PoisonOp) {
        define(result, b.constant(APInt::getZero(bits)));
      })
      .Case<arith::ExtSIOp, arith::ExtUIOp, arith::TruncIOp, arith::IndexCastOp,
            arith::IndexCastUIOp, arith::BitcastOp>(
          [&](Operation *op) { splitCast(op); })
      .Case<spatial::AtOp, spatial::OnOp>([&](auto op) {
        Words words = getWords(op.getValue(), layouts.get(result));
        for (Value &word : words)
          word = b.make<decltype(op)>(op.getPartition(), word);
        define(result, words);
      })
      .Case([&](dataflow::AssumeOp op) {
        Layout layout = layouts.get(result);
        Words words = getWords(op.getValue(), layout);
        if (layout.fitsWord() && layout.usedBits >= wordBits)
          words = {b.make<dataflow::AssumeOp>(
              words[0], layout.range.smin().getSExtValue(),
              layout.range.smax().getSExtValue())};
        define(result, words);
      })
      .Case([&](arith::AddUIExtendedOp op) {
        Number lhs = getNumber(op.getLhs());
        Number sum = b.add(lhs, getNumber(op.getRhs()));
        define(result, sum);
        narrow.map(op.getOverflow(),
                   b.test(b.compare(CmpIPredicate::ult, sum, lhs)));
      })
      .Case<arith::MulSIExtendedOp, arith::MulUIExtendedOp>([&](Operation *op) {
        Number product =
            multiply(op, 2 * bits, isa<arith::MulSIExtendedOp>(op));
        define(result, b.resize(product, bits, false));
        define(op->getResult(1),
               b.resize(b.shiftRight(product, bits, false), bits, false));
      })
      .Default([&](Operation *op) {
        if (layouts.runsOnWords(op))
          runOnWords(op);
        else if (auto comparison = dyn_cast<arith::CmpIOp>(op))
          narrow.map(result,
                     b.test(compare(comparison.getPredicate(),
                                    comparison.getLhs(), comparison.getRhs())));
        else
          define(result, compute(op));
      });
}
