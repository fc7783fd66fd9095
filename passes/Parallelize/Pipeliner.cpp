//===- Pipeliner.cpp - Mapping a program as a pipeline --------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "passes/Parallelize/Pipeliner.h"
#include "passes/Common/Residual.h"
#include "passes/Parallelize/FlowOrder.h"
#include "passes/Place/Track.h"
#include "passes/Route/Route.h"
#include "passes/Timing/Reorder.h"
#include "passes/Timing/Timelines.h"

using namespace mlir;
using namespace espalier;

std::unique_ptr<Pipeliner> Pipeliner::create(ModuleOp module,
                                             const FitOptions &options) {
  std::unique_ptr<Pipeliner> self(new Pipeliner(module, options));
  self->graph = self->decomposition.buildGraph();
  if (!self->graph || self->graph->problem.nodes.empty())
    return nullptr;
  Timeline timeline = getTimeline(*self->graph);
  if (countSteps(timeline) > maxSimulatedSteps)
    return nullptr;
  // The estimates allow for stack traffic, of which a stage has little.
  self->partitioning = self->graph->problem;
  for (auto [node, data] :
       llvm::zip(self->partitioning.nodes, self->graph->dataSizes))
    node.size = data + (node.size - data) * 3 / 4;
  FlowOrder order(*self->graph);
  self->problem.emplace(self->partitioning, timeline, order.nodes,
                        order.recurrences);
  return self;
}

/// Puts the partitions `stages` of `main`, and their banks, along a track.
static std::optional<Track> placeStages(func::FuncOp main,
                                        ArrayRef<unsigned> stages) {
  auto getStage = [&](unsigned partition) {
    return llvm::find(stages, partition) - stages.begin();
  };
  std::vector<TrackStop> stops(stages.size());
  main.walk([&](Operation *op) {
    if (usesHost(op))
      stops[getStage(op->getParentOfType<spatial::ComputeOp>().getPartition())]
          .needsEdge = true;
  });
  std::multimap<size_t, spatial::StorageOp> banks;
  for (auto array : main.getOps<spatial::StorageOp>()) {
    if (array.getBank()) {
      size_t stage = getStage(*spatial::getPartition(array.getType()));
      banks.emplace(stage, array);
      ++stops[stage].numBanks;
    }
  }

  Mesh mesh = getMesh(spatial::getFabric(main->getParentOp()));
  std::optional<Track> track = findTrack(mesh, stops);
  if (!track)
    return std::nullopt;
  for (auto [partition, core] : llvm::zip(stages, track->cores))
    addPlace(main, partition, core);
  for (auto [bank, core] : llvm::zip(banks, track->banks))
    bank.second.setCoordAttr(getCoord(main.getContext(), mesh, core));
  return track;
}

std::optional<Attempt> Pipeliner::map(const PipelineProblem::Plan &plan) const {
  Attempt attempt{graph->main->getParentOfType<ModuleOp>().clone(), {}};
  FailureOr<ProgramGraph> copy =
      ProgramGraph::build(*attempt.routed, options.maxCores, options.weighted);
  func::FuncOp main = copy->main;
  emitPartitions(*copy, plan.assignment);
  DenseMap<unsigned, unsigned> ids = graph->getPartitionIds(plan.assignment);
  SmallVector<unsigned> stages;
  for (unsigned stage : llvm::seq<unsigned>(plan.sizes.size()))
    stages.push_back(ids.at(stage));
  std::optional<Track> track = placeStages(main, stages);
  if (!track || spatial::getPartitions(main).size() != stages.size())
    return std::nullopt;

  // There is one way for each value, so routing has no room to negotiate for.
  RoutingLimits limits{
      .room = {}, .freshRoom = INT32_MAX, .track = track->cores};
  if (llvm::errorToBool(routeMoves(main, limits).takeError()))
    return std::nullopt;
  reorderMessages(main, {options.timed, stages});

  Mesh mesh = getMesh(spatial::getFabric(*attempt.routed));
  for (auto [stage, core] : llvm::enumerate(track->cores))
    attempt.cores.push_back(
        {getCoord(main.getContext(), mesh, core), stage, 0, 0});
  attempt.layout.banks = track->banks;
  for (Core core : track->banks)
    attempt.cores.push_back(
        {getCoord(main.getContext(), mesh, core), {}, 0, 0});
  return attempt;
}

std::optional<Attempt> Pipeliner::fit(unsigned share, BackEnd backEnd) const {
  PipelineProblem corrected = *problem;
  Assignment last;
  for (unsigned left = 2 + 2 * options.timed; left > 0; --left) {
    PipelineProblem::Plan plan = corrected.cut(share);
    std::optional<Attempt> attempt =
        plan.assignment == last ? std::nullopt : map(plan);
    if (!attempt || failed(attempt->measure(backEnd)))
      break;
    last = plan.assignment;
    Size largest = 0;
    for (const MeasuredCore &core : attempt->cores) {
      largest = std::max(largest, core.size);
      if (core.size > partitioning.capacity)
        corrected.learn(plan, *core.partition, core.size);
    }
    if (largest <= partitioning.capacity)
      return attempt;
    if (largest > 2 * partitioning.capacity)
      break;
  }
  return std::nullopt;
}
