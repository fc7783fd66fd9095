//===- Expand.cpp - The singleton, serial and parallel rules --------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "Expander.h"
#include "Footprint.h"
#include "Runs.h"
#include "espalier/Dialect/Dataflow/DataflowOps.h"
#include "espalier/Passes/Skeleton/Passes.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

namespace espalier {
#define GEN_PASS_DEF_EXPANDSKELETONS
#include "espalier/Passes/Skeleton/Passes.h.inc"
} // namespace espalier

using namespace mlir;
using namespace espalier;
using namespace espalier::skeleton;

Process &Expander::spawnStage(Steps steps, Channel input) {
  Operation *stage = getStages(steps).front();
  return network.spawn(getCallee(stage, symbols).getSymName(), stage->getLoc(),
                       input);
}

void Expander::applyToStream(Process &process, Steps steps, Channel input,
                             function_ref<void(ValueRange)> use) {
  process.forEach(input, Sequencer::getInitialState(steps),
                  [&](ValueRange item, ValueRange state) {
                    Flow flow{item};
                    Values next =
                        Sequencer(process, symbols).advance(steps, state, flow);
                    use(flow.item);
                    process.release(flow.owned);
                    return next;
                  });
}

Channel Expander::expandInTurn(Steps steps, Channel input) {
  Process &process = spawnStage(steps, input);
  Channel output =
      network.open(process, getItemAfter(steps, input.getMessage()));
  applyToStream(process, steps, input,
                [&](ValueRange item) { process.send(output, item); });
  process.end(output);
  return output;
}

Channel Expander::expand(Steps steps, Channel input, bool isOrdered) {
  for (Operation *step : steps) {
    if (auto farm = dyn_cast<FarmOp>(step))
      input = expandFarm(
          {farm, farm.getWorkers(), isOrdered || farm.getOrdered()}, input);
    else if (auto map = dyn_cast<MapOp>(step))
      input = expandDataParallel(map, map.getWorkers(), input);
    else if (auto reduce = dyn_cast<ReduceOp>(step))
      input = expandDataParallel(reduce, reduce.getWorkers(), input);
    else
      input = expandInTurn(step, input);
  }
  return input;
}

Process &Expander::expandStream(Steps lane, Process &source) {
  Sequencer sequencer(source, symbols);
  if (lane.size() == 1) {
    sequencer.drain(lane, [](ValueRange) {});
    return source;
  }
  Channel items = network.open(source, getItemAfter(lane.front(), {}));
  sequencer.drain(lane.front(),
                  [&](ValueRange item) { source.send(items, item); });
  source.end(items);

  // Cores that select cannot sleep, so they would outlast the input.
  bool isOrdered = fanOut && isEndless(cast<SeqOp>(lane.front()), symbols);
  Channel results = expand(lane.drop_front().drop_back(), items, isOrdered);
  Process &sink = spawnStage(lane.back(), results);
  applyToStream(sink, lane.back(), results, [](ValueRange) {});
  return sink;
}

/// Three links can be laid in either order by mirroring, but four cannot. So on
/// a mesh @main leaves several streams to others if it can.
bool Expander::runsFirstSourceInMain(RunOp run) const {
  SmallVector<Lane, 1> lanes = getLanesReaderFirst(run, symbols);
  return !fanOut || lanes.size() == 1 ||
         Footprint(lanes.front().front(), symbols).read;
}

void Expander::expand(ArrayRef<RunOp> runs) {
  for (RunOp run : runs) {
    Operation *inMain = runsFirstSourceInMain(run)
                            ? getLanesReaderFirst(run, symbols).front().front()
                            : nullptr;
    for (Operation *stage : getStages(run.getOperation()))
      isolateStages(stage, /*joinsMain=*/stage == inMain, symbols);
  }
  for (RunOp run : runs) {
    Process &main = network.beginRun(run);
    SmallVector<Process *> sinks;
    bool isAnyEndless = false;
    Process *source = &main;
    for (const Lane &lane : getLanesReaderFirst(run, symbols)) {
      // Where cores have few ports, each source starts the next.
      if (!sinks.empty() || !runsFirstSourceInMain(run))
        source = &network.spawnSource(
            getCallee(lane.front(), symbols).getSymName(),
            lane.front()->getLoc(), fanOut ? *source : main);
      sinks.push_back(&expandStream(lane, *source));
      isAnyEndless |= isEndless(cast<SeqOp>(lane.front()), symbols);
    }
    network.endRun(sinks, isAnyEndless);
  }
  network.finish();
}

namespace {
struct ExpandSkeletonsPass
    : espalier::impl::ExpandSkeletonsBase<ExpandSkeletonsPass> {
  using Base::Base;

  void runOnOperation() override {
    if (splitMasters == 1) {
      emitError(getOperation().getLoc(),
                "split-masters must be 0, or at least 2");
      return signalPassFailure();
    }
    FailureOr<SmallVector<RunOp>> runs = gatherRuns(getOperation());
    if (failed(runs))
      return signalPassFailure();
    if (runs->empty())
      return;
    SymbolTable symbols(getOperation());
    Expander(symbols, splitMasters).expand(*runs);
  }
};
} // namespace
