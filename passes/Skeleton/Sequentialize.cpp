//===- Sequentialize.cpp - Skeletons as ordinary loops --------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "Footprint.h"
#include "Runs.h"
#include "Sequencer.h"
#include "espalier/Dialect/Dataflow/DataflowOps.h"
#include "espalier/Dialect/Spatial/SpatialOps.h"
#include "espalier/Passes/Skeleton/Passes.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

namespace espalier {
#define GEN_PASS_DEF_SEQUENTIALIZESKELETONS
#include "espalier/Passes/Skeleton/Passes.h.inc"
} // namespace espalier

using namespace mlir;
using namespace espalier;
using namespace espalier::skeleton;

namespace {
struct SequentializeSkeletonsPass
    : espalier::impl::SequentializeSkeletonsBase<SequentializeSkeletonsPass> {
  void runOnOperation() override {
    FailureOr<SmallVector<RunOp>> runs = gatherRuns(getOperation());
    if (failed(runs))
      return signalPassFailure();
    SymbolTable symbols(getOperation());
    for (RunOp run : *runs)
      isolateStages(run.getOperation(), /*joinsMain=*/true, symbols);
    for (RunOp run : *runs) {
      SmallVector<Lane, 1> lanes = getLanes(run);
      // No stream gets a turn after an endless one.
      std::stable_partition(lanes.begin(), lanes.end(), [&](const Lane &lane) {
        return !isEndless(cast<SeqOp>(lane.front()), symbols);
      });
      LoopBuilder builder(run.getLoc(), run);
      for (const Lane &lane : lanes)
        Sequencer(builder, symbols).drain(lane, [](ValueRange) {});
      run.erase();
    }
  }
};
} // namespace
