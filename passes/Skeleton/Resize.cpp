//===- Resize.cpp - Fits skeletons to a number of ranks -------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "Flatten.h"
#include "Footprint.h"
#include "Fusion.h"
#include "Plan.h"
#include "Runs.h"
#include "StageCost.h"
#include "espalier/Dialect/Dataflow/DataflowOps.h"
#include "espalier/Dialect/Spatial/SpatialOps.h"
#include "espalier/Passes/Skeleton/Passes.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

namespace espalier {
#define GEN_PASS_DEF_FUSESTAGES
#define GEN_PASS_DEF_SIZEFARMS
#include "espalier/Passes/Skeleton/Passes.h.inc"
} // namespace espalier

using namespace mlir;
using namespace espalier;
using namespace espalier::skeleton;

static Item getWorkerItem(Operation *op, const Item &item) {
  return isa<MapOp>(op) ? getElements(item) : item;
}

static PlannedLane describe(const Lane &lane, Item item,
                            const SymbolTable &symbols) {
  using Kind = PlannedStep::Kind;
  PlannedLane steps;
  for (Operation *op : lane) {
    PlannedStep &step = steps.emplace_back();
    if (auto farm = dyn_cast<FarmOp>(op)) {
      step.kind = Kind::Farm;
      step.workers = farm.getWorkers();
    } else if (auto map = dyn_cast<MapOp>(op)) {
      step.kind = takesStretches(map) ? Kind::MapByStretch : Kind::MapByElement;
      step.workers = map.getWorkers();
    } else if (auto reduce = dyn_cast<ReduceOp>(op)) {
      step.kind = Kind::Reduce;
      step.workers = reduce.getWorkers();
    }
    if (isa<MapOp, ReduceOp>(op))
      step.length = cast<MemRefType>(item.front()).getDimSize(0);
    if (isa<FarmOp, MapOp>(op)) {
      step.worker = describe(getWorker(op), getWorkerItem(op, item), symbols);
      step.mayGrow = !keepsState(op, symbols);
    } else {
      step.cost = getCallCost(op, symbols);
    }
    item = getItemAfter(op, item);
  }
  return steps;
}

static void realize(ArrayRef<PlannedStep> steps, ArrayRef<Operation *> lane,
                    Item item, SymbolTable &symbols) {
  while (!steps.empty()) {
    const PlannedStep &step = steps.front();
    size_t count = 1 + steps.drop_front()
                           .take_while(std::mem_fn(&PlannedStep::joinsPrevious))
                           .size();
    Item next = getItemAfter(lane.take_front(count), item);
    Operation *op = lane.front();
    if (step.workers && !isa<ReduceOp>(op)) {
      op->setAttr("workers", Builder(op).getI32IntegerAttr(step.workers));
      realize(step.worker, getWorker(op), getWorkerItem(op, item), symbols);
    } else if (!step.workers && (count > 1 || !isa<SeqOp>(op))) {
      double work = 0;
      for (const PlannedStep &part : steps.take_front(count))
        work += part.getWork();
      fuse(lane.take_front(count), item, symbols)
          .setCost(uint64_t(std::min(work, 1e18)));
    }
    item = next;
    steps = steps.drop_front(count);
    lane = lane.drop_front(count);
  }
}

/// Describes the skeletons of `module`, lets `change` edit that, and follows
/// it.
static LogicalResult
replan(ModuleOp module, ArrayRef<double> speeds,
       function_ref<LogicalResult(Plan &, Location)> change) {
  if (!llvm::all_of(speeds, [](double speed) {
        return speed > 0 && std::isfinite(speed);
      }))
    return emitError(module.getLoc(),
                     "the speed of a rank must be a positive number");
  FailureOr<SmallVector<RunOp>> runs = gatherRuns(module);
  if (failed(runs) || runs->empty())
    return runs;
  SymbolTable symbols(module);
  Plan plan(speeds);
  for (RunOp run : *runs) {
    flattenPipes(run);
    std::vector<PlannedLane> &lanes = plan.runs.emplace_back();
    for (const Lane &lane : getLanesReaderFirst(run, symbols))
      lanes.push_back(describe(lane, {}, symbols));
  }
  if (failed(change(plan, runs->front().getLoc())))
    return failure();
  for (auto [run, planned] : llvm::zip_equal(*runs, plan.runs)) {
    for (auto [lane, steps] :
         llvm::zip_equal(getLanesReaderFirst(run, symbols), planned))
      realize(steps, lane, {}, symbols);
    flattenPipes(run);
  }
  return success();
}

namespace {
struct FuseStagesPass : espalier::impl::FuseStagesBase<FuseStagesPass> {
  using Base::Base;

  void runOnOperation() override {
    auto shrink = [&](Plan &plan, Location loc) -> LogicalResult {
      if (plan.shrink(ranks))
        return success();
      return emitError(loc) << "independent streams need a rank each, "
                            << plan.estimate().processes
                            << " in all, but are offered " << ranks.getValue();
    };
    if (failed(replan(getOperation(), speeds, shrink)))
      signalPassFailure();
  }
};

struct SizeFarmsPass : espalier::impl::SizeFarmsBase<SizeFarmsPass> {
  using Base::Base;

  void runOnOperation() override {
    auto grow = [&](Plan &plan, Location) {
      plan.grow(std::min(ranks.getValue(), maxStages));
      return success();
    };
    if (failed(replan(getOperation(), speeds, grow)))
      signalPassFailure();
  }
};
} // namespace
