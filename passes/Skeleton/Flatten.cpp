//===- Flatten.cpp - The normal form of skeletons -------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "Flatten.h"

#include "espalier/Dialect/Dataflow/DataflowOps.h"
#include "espalier/Dialect/Spatial/SpatialOps.h"
#include "espalier/Passes/Skeleton/Passes.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

namespace espalier {
#define GEN_PASS_DEF_FLATTENSKELETONS
#include "espalier/Passes/Skeleton/Passes.h.inc"
} // namespace espalier

using namespace mlir;
using namespace espalier;
using namespace espalier::skeleton;

/// Returns `parts` as one skeleton, which has no parent.
template <typename Composition>
static Operation *compose(ArrayRef<Operation *> parts, Location loc) {
  if (parts.size() == 1)
    return parts.front();
  OpBuilder builder(loc.getContext());
  auto whole = Composition::create(builder, loc);
  Block &body = whole.getRegion().emplaceBlock();
  for (Operation *part : parts)
    body.push_back(part);
  return whole;
}

static void flattenBody(Operation *owner) {
  Block &body = owner->getRegion(0).front();
  Location loc = body.front().getLoc();
  SmallVector<Operation *> pipes;
  for (const Lane &lane : getLanes(&body.front())) {
    for (Operation *step : lane)
      step->remove();
    pipes.push_back(compose<PipeOp>(lane, loc));
  }
  body.clear();
  body.push_back(compose<PardoOp>(pipes, loc));
}

void skeleton::flattenPipes(RunOp run) {
  run.walk([](Operation *op) {
    if (isa<RunOp, FarmOp, MapOp>(op))
      flattenBody(op);
  });
}

static void mergeFarms(FarmOp outer) {
  auto inner = dyn_cast<FarmOp>(outer.getBody()->front());
  if (!inner ||
      !llvm::isInt<32>(int64_t(outer.getWorkers()) * inner.getWorkers()))
    return;
  outer.setWorkers(outer.getWorkers() * inner.getWorkers());
  inner.getBody()->front().moveBefore(inner);
  inner.erase();
}

namespace {
struct FlattenSkeletonsPass
    : espalier::impl::FlattenSkeletonsBase<FlattenSkeletonsPass> {
  void runOnOperation() override {
    getOperation().walk([](RunOp run) {
      flattenPipes(run);
      run.walk(mergeFarms);
    });
  }
};
} // namespace
