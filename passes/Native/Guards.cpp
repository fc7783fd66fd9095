//===- Guards.cpp - Arithmetic and control that cannot trap ---------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//
//
// LLVM may turn any use of poison into a trap or a wild jump, so every source
// of it is closed here.
//
//===----------------------------------------------------------------------===//

#include "RuntimeCalls.h"

#include "mlir/Conversion/LLVMCommon/TypeConverter.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace espalier;
using namespace espalier::native;
using arith::CmpIPredicate;

static unsigned getWidth(Value value) {
  return value.getType().isIndex() ? IndexType::kInternalStorageBitWidth
                                   : value.getType().getIntOrFloatBitWidth();
}

static Value getConstant(ImplicitLocOpBuilder &builder, Value like,
                         int64_t value) {
  APInt bits = APInt(64, value).sextOrTrunc(getWidth(like));
  return arith::ConstantOp::create(
      builder, builder.getIntegerAttr(like.getType(), bits));
}

static Value compare(ImplicitLocOpBuilder &builder, CmpIPredicate predicate,
                     Value lhs, int64_t rhs) {
  return arith::CmpIOp::create(builder, predicate, lhs,
                               getConstant(builder, lhs, rhs));
}

static bool isPositiveConstant(Value value) {
  APInt bits;
  return matchPattern(value, m_ConstantInt(&bits)) && bits.isStrictlyPositive();
}

static void guardDivision(ImplicitLocOpBuilder &builder, Operation *op,
                          RuntimeCalls &calls) {
  Value divisor = op->getOperand(1);
  if (isPositiveConstant(divisor))
    return;
  calls.require(builder, compare(builder, CmpIPredicate::ne, divisor, 0),
                "division by zero");
  if (isa<arith::DivUIOp, arith::RemUIOp, arith::CeilDivUIOp>(op))
    return;
  // x / -1 becomes -x / 1, which wraps where the processor would trap.
  Value dividend = op->getOperand(0);
  Value flips = compare(builder, CmpIPredicate::eq, divisor, -1);
  Value negated = arith::SubIOp::create(
      builder, getConstant(builder, dividend, 0), dividend);
  Value one = getConstant(builder, divisor, 1);
  op->setOperands({arith::SelectOp::create(builder, flips, negated, dividend),
                   arith::SelectOp::create(builder, flips, one, divisor)});
}

static void guardShift(ImplicitLocOpBuilder &builder, Operation *op) {
  Value amount = op->getOperand(1);
  Value most = getConstant(builder, amount, getWidth(amount) - 1);
  op->setOperand(1, builder.createOrFold<arith::MinUIOp>(amount, most));
}

static void freezeResult(ImplicitLocOpBuilder &builder, Operation *op) {
  builder.setInsertionPointAfter(op);
  auto frozen = LLVM::FreezeOp::create(builder, op->getResult(0));
  op->getResult(0).replaceAllUsesExcept(frozen, frozen);
}

static Value getNullArray(ImplicitLocOpBuilder &builder, MemRefType type) {
  Type descriptor = LLVMTypeConverter(builder.getContext()).convertType(type);
  Value zeros = LLVM::ZeroOp::create(builder, descriptor);
  return UnrealizedConversionCastOp::create(builder, type, zeros).getResult(0);
}

static void guardSteps(ImplicitLocOpBuilder &builder, ValueRange steps,
                       bool isUnsigned, RuntimeCalls &calls) {
  CmpIPredicate above = isUnsigned ? CmpIPredicate::ugt : CmpIPredicate::sgt;
  for (Value step : steps)
    if (!isPositiveConstant(step))
      calls.require(builder, compare(builder, above, step, 0),
                    "the step of a loop must be positive");
}

static void lowerAssertion(ImplicitLocOpBuilder &builder, cf::AssertOp op,
                           RuntimeCalls &calls) {
  calls.require(builder, op.getArg(), escapeMessage(op.getMsg()));
  op.erase();
}

void native::guardComputation(Operation *op, RuntimeCalls &calls) {
  using namespace arith;
  if (auto flagged = dyn_cast<ArithIntegerOverflowFlagsInterface>(op))
    op->setAttr(flagged.getIntegerOverflowAttrName(),
                IntegerOverflowFlagsAttr::get(op->getContext(),
                                              IntegerOverflowFlags::none));
  ImplicitLocOpBuilder builder(op->getLoc(), op);
  TypeSwitch<Operation *>(op)
      .Case<DivSIOp, DivUIOp, RemSIOp, RemUIOp, CeilDivSIOp, CeilDivUIOp,
            FloorDivSIOp>([&](auto) { guardDivision(builder, op, calls); })
      .Case<ShLIOp, ShRSIOp, ShRUIOp>([&](auto) { guardShift(builder, op); })
      .Case<FPToSIOp, FPToUIOp>([&](auto) { freezeResult(builder, op); })
      .Case([&](ub::PoisonOp poison) {
        Type type = poison.getType();
        poison.replaceAllUsesWith(
            isa<MemRefType>(type)
                ? getNullArray(builder, cast<MemRefType>(type))
                : ConstantOp::create(builder, builder.getZeroAttr(type)));
        poison.erase();
      })
      .Case([&](scf::ForOp loop) {
        guardSteps(builder, loop.getStep(), loop.getUnsignedCmp(), calls);
      })
      .Case([&](scf::ParallelOp loop) {
        guardSteps(builder, loop.getStep(), /*isUnsigned=*/false, calls);
      })
      .Case([&](cf::AssertOp check) { lowerAssertion(builder, check, calls); });
}
