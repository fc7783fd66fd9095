//===- Cost.cpp - Estimates for residual code -----------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "Cost.h"

#include "espalier/Dialect/Dataflow/DataflowOps.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "passes/Common/Residual.h"

using namespace mlir;
using namespace espalier;

unsigned select::estimateOperations(Operation *op) {
  constexpr unsigned withRounding = 10, wideProduct = 16;
  if (op->hasTrait<OpTrait::ConstantLike>() ||
      op->hasTrait<OpTrait::IsTerminator>() ||
      isa<memref::GetGlobalOp, memref::DimOp, arith::IndexCastOp,
          arith::TruncIOp, arith::ExtFOp, arith::BitcastOp>(op))
    return 0;
  if (isa<arith::MulSIExtendedOp, arith::MulUIExtendedOp>(op))
    return wideProduct;
  if (isa<arith::AddFOp, arith::SubFOp, arith::MulFOp, arith::DivFOp,
          arith::TruncFOp>(op) &&
      !op->getResult(0).getType().isF64())
    return withRounding;
  if (isa<scf::IfOp>(op))
    return op->getNumResults();
  if (isa<func::CallOp>(op))
    return 1 + (op->getNumOperands() + op->getNumResults()) / 2;
  return isa<memref::StoreOp>(op) ? 2 : 1;
}

size_t select::estimateAll(Operation *op) {
  size_t sum = 0;
  op->walk([&](Operation *inner) { sum += estimateOperations(inner); });
  return sum;
}

std::optional<unsigned> select::getGuardedCost(Region &region, unsigned limit) {
  unsigned cost = 0;
  WalkResult result = region.walk<WalkOrder::PreOrder>([&](Operation *op) {
    bool canGuard =
        isa<scf::IfOp, memref::LoadOp, memref::StoreOp, cf::AssertOp>(op) ||
        (op->getNumRegions() == 0 && isMemoryEffectFree(op));
    cost += estimateOperations(op);
    // Stores and checks wait for each other, however many processors there are.
    if (isa<memref::StoreOp, cf::AssertOp>(op))
      limit = std::min(limit, getGuardLimit(1));
    return canGuard && cost <= limit ? WalkResult::advance()
                                     : WalkResult::interrupt();
  });
  return result.wasInterrupted() ? std::nullopt : std::optional(cost);
}

bool select::mayUseStreams(Operation *op) {
  return op
      ->walk([](Operation *inner) {
        return usesHost(inner) || isa<func::CallOp>(inner)
                   ? WalkResult::interrupt()
                   : WalkResult::advance();
      })
      .wasInterrupted();
}

std::optional<uint64_t> select::getStaticTrips(Operation *loop) {
  auto counted = dyn_cast<scf::ForOp>(loop);
  if (!counted || getConstantIntValue(counted.getStep()).value_or(0) <= 0 ||
      !getConstantIntValue(counted.getLowerBound()) ||
      !getConstantIntValue(counted.getUpperBound()))
    return std::nullopt;
  std::optional<APInt> trips = counted.getStaticTripCount();
  return trips ? std::optional(trips->getLimitedValue()) : std::nullopt;
}
