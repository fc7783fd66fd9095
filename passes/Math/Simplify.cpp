//===- Simplify.cpp - Math ops that need little or no library -------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "Library.h"

#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace espalier;

static Value emitFloat(ImplicitLocOpBuilder &b, FloatType type,
                       APFloat (*get)(const llvm::fltSemantics &, bool)) {
  return arith::ConstantFloatOp::create(
      b, type, get(type.getFloatSemantics(), /*Negative=*/false));
}

/// Squares and multiplies, in the order that defines `math.fpowi`.
static Value emitWholePower(ImplicitLocOpBuilder &b, Value square,
                            const APInt &exponent) {
  Value one = emitFloat(b, cast<FloatType>(square.getType()), APFloat::getOne);
  Value product;
  for (APInt rest = exponent.abs(); !rest.isZero(); rest.lshrInPlace(1)) {
    if (rest[0])
      product = product ? arith::MulFOp::create(b, product, square) : square;
    if (rest.ugt(1))
      square = arith::MulFOp::create(b, square, square);
  }
  if (exponent.isNegative())
    return arith::DivFOp::create(b, one, product);
  return product ? product : one;
}

static Value emitClassTest(ImplicitLocOpBuilder &b, Operation *op) {
  using arith::CmpFPredicate;
  Value x = op->getOperand(0);
  if (isa<math::IsNaNOp>(op))
    return arith::CmpFOp::create(b, CmpFPredicate::UNE, x, x);
  auto type = cast<FloatType>(x.getType());
  Value size = math::AbsFOp::create(b, x);
  Value test = arith::CmpFOp::create(
      b, isa<math::IsInfOp>(op) ? CmpFPredicate::OEQ : CmpFPredicate::OLT, size,
      emitFloat(b, type, APFloat::getInf));
  if (!isa<math::IsNormalOp>(op))
    return test;
  return arith::AndIOp::create(
      b, test,
      arith::CmpFOp::create(
          b, CmpFPredicate::OGE, size,
          emitFloat(b, type, APFloat::getSmallestNormalized)));
}

/// Returns null if `op` needs the library.
static Value emitDirectly(ImplicitLocOpBuilder &b, Operation *op) {
  if (isa<math::IsNaNOp, math::IsInfOp, math::IsFiniteOp, math::IsNormalOp>(op))
    return emitClassTest(b, op);
  APInt whole;
  if (isa<math::FPowIOp>(op) &&
      matchPattern(op->getOperand(1), m_ConstantInt(&whole)))
    return emitWholePower(b, op->getOperand(0), whole);
  // These powers round at most twice.
  APFloat real(0.0);
  if (isa<math::PowFOp>(op) &&
      matchPattern(op->getOperand(1), m_ConstantFloat(&real)))
    for (int exponent : {-1, 0, 1, 2, 3})
      if (real.isExactlyValue(exponent))
        return emitWholePower(b, op->getOperand(0),
                              APInt(8, exponent, /*isSigned=*/true));
  return {};
}

static Value widenTo64(ImplicitLocOpBuilder &b, Value value) {
  if (value.getType().getIntOrFloatBitWidth() == 64)
    return value;
  if (isa<FloatType>(value.getType()))
    return arith::ExtFOp::create(b, b.getF64Type(), value);
  return arith::ExtSIOp::create(b, b.getI64Type(), value);
}

FailureOr<Operation *> espalier::simplifyMath(Operation *op) {
  for (Type type : op->getOperandTypes())
    if (!type.isIntOrFloat() || type.getIntOrFloatBitWidth() > 64)
      return op->emitOpError("works on ")
             << type
             << ", but the math library takes only scalars of at most 64 bits";

  ImplicitLocOpBuilder b(op->getLoc(), op);
  Operation *wide = nullptr;
  Value result = emitDirectly(b, op);
  if (!result) {
    auto operands = llvm::map_to_vector(op->getOperands(), [&](Value operand) {
      return widenTo64(b, operand);
    });
    wide = b.OpBuilder::create(op->getLoc(), op->getName().getIdentifier(),
                               operands, operands.front().getType());
    result = wide->getResult(0);
  }
  if (Type type = op->getResult(0).getType(); type != result.getType())
    result = isa<FloatType>(type)
                 ? arith::TruncFOp::create(b, type, result).getResult()
                 : arith::TruncIOp::create(b, type, result).getResult();
  op->getResult(0).replaceAllUsesWith(result);
  op->erase();
  return wide;
}
