//===- BatchItems.cpp - Sends small items many at a time ------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "Footprint.h"
#include "Fusion.h"
#include "Runs.h"
#include "espalier/Dialect/Dataflow/DataflowOps.h"
#include "espalier/Dialect/Spatial/SpatialOps.h"
#include "espalier/Passes/Skeleton/Passes.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

namespace espalier {
#define GEN_PASS_DEF_BATCHITEMS
#include "espalier/Passes/Skeleton/Passes.h.inc"
} // namespace espalier

using namespace mlir;
using namespace espalier;
using namespace espalier::skeleton;

static bool canBatch(Sequencer::Steps lane, const SymbolTable &symbols) {
  // The end of the input would lose the batch that is being gathered.
  auto source = cast<SeqOp>(lane.front());
  if (lane.size() == 1 ||
      (isEndless(source, symbols) && Footprint(source, symbols).read))
    return false;
  Item item;
  return llvm::all_of(getStages(lane.drop_back()), [&](Operation *stage) {
    item = getItemAfter(stage, item);
    return !item.empty() && llvm::none_of(item, llvm::IsaPred<MemRefType>);
  });
}

/// The state of the new source begins with whether the old one may have more.
static SeqOp batchSource(SeqOp source, unsigned size, SymbolTable &symbols) {
  Operation *steps[] = {source};
  Item item = getItemAfter(steps, {});
  auto run = source->getParentOfType<RunOp>();
  Values start =
      join(LoopBuilder(run.getLoc(), run).boolean(true), source.getState());
  auto body = [&](LoopBuilder &b, ValueRange state, ValueRange) {
    auto buffers = llvm::map_to_vector(
        item, [&](Type type) { return b.allocate(b.index(size), type); });
    auto gatherOne = [&](ValueRange carried) {
      Values next = Sequencer(b, symbols)
                        .produce(
                            steps, carried.drop_front(2),
                            [&](Flow &flow) {
                              b.setElements(buffers, carried[0], flow.item);
                              return Values{b.add(carried[0], b.index(1))};
                            },
                            [&] { return Values{carried[0]}; });
      Value count = next.pop_back_val();
      return join(b.both(next[0], b.compare(LoopBuilder::Predicate::ne, count,
                                            b.index(size))),
                  count, next);
    };
    Values empty = join(b.index(0), state);
    Values after = b.branch(
        state[0], [&] { return b.repeat(empty, gatherOne); },
        [&] { return empty; });

    Value count = after.front();
    Values results =
        join(ArrayRef(after).drop_front(),
             b.compare(LoopBuilder::Predicate::ne, count, b.index(0)));
    for (Value buffer : buffers)
      results.push_back(b.slice(buffer, b.index(0), count));
    b.release(buffers);
    return results;
  };
  return replaceByStage(steps, ".batch", start, {}, symbols, body);
}

static Operation *wrapInMap(Operation *stage) {
  OpBuilder builder(stage);
  auto map = MapOp::create(builder, stage->getLoc(), /*workers=*/1);
  Block &body = map.getRegion().emplaceBlock();
  stage->moveBefore(&body, body.end());
  return map;
}

static void batch(Sequencer::Steps lane, unsigned size, SymbolTable &symbols) {
  Item last = llvm::map_to_vector<4>(
      getItemAfter(lane.drop_back(), {}), [](Type type) -> Type {
        return MemRefType::get(ShapedType::kDynamic, type);
      });
  batchSource(cast<SeqOp>(lane.front()), size, symbols);
  for (Operation *stage : getStages(lane.drop_front().drop_back()))
    wrapInMap(stage);
  fuse(wrapInMap(lane.back()), last, symbols);
}

namespace {
struct BatchItemsPass : espalier::impl::BatchItemsBase<BatchItemsPass> {
  using Base::Base;

  void runOnOperation() override {
    FailureOr<SmallVector<RunOp>> runs = gatherRuns(getOperation());
    if (failed(runs))
      return signalPassFailure();
    SymbolTable symbols(getOperation());
    for (RunOp run : *runs)
      for (const Lane &lane : getLanes(run))
        if (size > 1 && canBatch(lane, symbols))
          batch(lane, size, symbols);
  }
};
} // namespace
