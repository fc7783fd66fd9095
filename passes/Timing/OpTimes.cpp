//===- OpTimes.cpp - Estimates of the time that ops take ------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "passes/Timing/OpTimes.h"
#include "espalier/Dialect/Dataflow/DataflowOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Matchers.h"
#include "passes/Common/CostModel.h"
#include "passes/Common/Scopes.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace espalier;

/// An instruction that works on the stacks, and one that uses memory or a port.
constexpr double slotTime = 1.5, accessTime = 5;

static std::optional<APInt> getConstantOperand(Operation *op) {
  Value operand = op->getOperands().back();
  // In partitioned code it may come from a compute region of its own.
  auto compute = dyn_cast<spatial::ComputeOp>(op->getParentOp());
  if (auto argument = dyn_cast<BlockArgument>(operand);
      argument && compute && argument.getOwner() == compute.getBody()) {
    auto input =
        dyn_cast<OpResult>(compute.getInputs()[argument.getArgNumber()]);
    if (input && isa<spatial::ComputeOp>(input.getOwner()))
      operand = input.getOwner()->getRegion(0).front().back().getOperand(
          input.getResultNumber());
  }
  APInt number;
  return matchPattern(operand, m_ConstantInt(&number)) ? std::optional(number)
                                                       : std::nullopt;
}

static double estimateOwnTime(Operation *op) {
  if (op->hasTrait<OpTrait::ConstantLike>() ||
      op->hasTrait<OpTrait::IsTerminator>())
    return 0;
  if (isLoopOrBranch(op))
    return 2 * accessTime;
  if (op->getNumRegions() != 0)
    return 0;
  if (accessesBank(op))
    return 8 * accessTime;
  std::optional<APInt> constant =
      op->getNumOperands() == 2 ? getConstantOperand(op) : std::nullopt;
  return llvm::TypeSwitch<Operation *, double>(op)
      .Case<arith::IndexCastOp, arith::CmpIOp, dataflow::AssumeOp,
            spatial::StorageOp, spatial::AtOp, spatial::OnOp>(
          [](Operation *) { return 0; })
      .Case<memref::LoadOp, memref::StoreOp, arith::SelectOp>(
          [](Operation *) { return 3 * accessTime; })
      .Case<arith::ShLIOp, arith::ShRSIOp, arith::ShRUIOp>([&](Operation *) {
        return constant ? slotTime * (1 + constant->getLimitedValue(32))
                        : 10 * accessTime;
      })
      .Case([&](arith::MulIOp) {
        return constant ? slotTime * (constant->abs().getActiveBits() +
                                      4 * constant->abs().popcount())
                        : 18 * accessTime;
      })
      .Case<dataflow::MulShiftOp, arith::MulSIExtendedOp,
            arith::MulUIExtendedOp>(
          [&](Operation *) { return (constant ? 14 : 20) * accessTime; })
      .Case<arith::DivSIOp, arith::DivUIOp, arith::RemSIOp, arith::RemUIOp>(
          [&](Operation *) { return (constant ? 30 : 100) * accessTime; })
      .Default(3 * slotTime + (constant ? accessTime : 0));
}

double espalier::estimatePasses(Operation *control) {
  constexpr double unknown = 16;
  if (isa<scf::IfOp, spatial::IfOp>(control))
    return 0.5;
  if (auto loop = dyn_cast<spatial::ForOp>(control))
    return loop.getStaticCount().value_or(unknown);
  if (auto loop = dyn_cast<scf::ForOp>(control))
    if (std::optional<APInt> count = loop.getStaticTripCount())
      return count->getLimitedValue();
  auto spanning = dyn_cast<spatial::WhileOp>(control);
  if (dataflow::isEndlessLoop(control) ||
      (spanning &&
       spanning.getConditionOp().getTest() == spatial::Test::Always))
    return unknown * unknown;
  return isLoopOrBranch(control) ? unknown : 1;
}

double espalier::estimateTime(Operation *op) {
  double inside = 0;
  for (Region &region : op->getRegions())
    for (Operation &nested : region.getOps())
      inside += estimateTime(&nested);
  if (isLoopOrBranch(op))
    inside += accessTime + op->getNumResults() * variableTime;
  return estimateOwnTime(op) + (inside == 0 ? 0 : inside * estimatePasses(op));
}
