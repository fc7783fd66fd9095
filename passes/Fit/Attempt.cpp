//===- Attempt.cpp - One mapping of a program, and its real sizes ---------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "passes/Fit/Attempt.h"
#include "passes/Common/Residual.h"
#include "passes/Route/Route.h"
#include "passes/Timing/Reorder.h"
#include "passes/Timing/Timelines.h"

using namespace mlir;
using namespace espalier;

/// Beyond this, partitions are as far apart as they get.
constexpr unsigned maxSpacing = 4;

using PartitionIds = DenseMap<unsigned, unsigned>;

static func::FuncOp getMain(ModuleOp module) {
  return module.lookupSymbol<func::FuncOp>("main");
}

/// Confines the parts that were split from a partition as that one is.
static void inheritRegions(ModuleOp module, const ProgramGraph &graph,
                           const Assignment &assignment,
                           const PartitionIds &ids) {
  std::set<unsigned> named = getNamedPartitions(module);
  for (auto confine : llvm::to_vector(module.getOps<spatial::ConfineOp>())) {
    OpBuilder builder(confine);
    for (auto [node, partition] : llvm::zip(graph.problem.nodes, assignment))
      if (node.pin && graph.pinnedIds[*node.pin] == confine.getPartition() &&
          named.insert(ids.at(partition)).second)
        cast<spatial::ConfineOp>(builder.clone(*confine))
            .setPartition(ids.at(partition));
  }
}

static llvm::Expected<Attempt> placeAndRoute(ModuleOp partitioned,
                                             const MappingRequest &request,
                                             PlacementStyle style,
                                             const PartitionIds &ids,
                                             unsigned maxCores) {
  Attempt attempt{partitioned.clone(), {}, style.spacing};
  func::FuncOp main = getMain(*attempt.routed);
  std::map<unsigned, Core> previous;
  for (auto [partition, core] : style.previous.partitions)
    if (ids.contains(partition))
      previous[ids.at(partition)] = core;
  style.previous.partitions = previous;
  if (llvm::Error error = placePartitions(main, style))
    return error;

  Layout layout = getLayout(main);
  attempt.layout.banks = layout.banks;
  RoutingLimits limits{{}, request.freshRoom, maxCores};
  std::map<Core, unsigned> partitionOn;
  for (auto [partition, room] : request.room) {
    // A partition can turn out to have nothing to do.
    auto place = layout.partitions.find(ids.at(partition));
    if (place == layout.partitions.end())
      continue;
    attempt.layout.partitions[partition] = place->second;
    partitionOn[place->second] = partition;
    limits.room[place->second] = room;
  }
  llvm::Expected<RoutingReport> report = routeMoves(main, limits);
  if (!report)
    return report.takeError();

  attempt.congestion = report->overflow;
  attempt.traffic = report->traffic;
  Mesh mesh = getMesh(spatial::getFabric(partitioned));
  std::set<Core> used(layout.banks.begin(), layout.banks.end());
  for (auto [partition, core] : getPlaces(*attempt.routed))
    used.insert(core);
  if (llvm::Error error = checkExits(*attempt.routed, used))
    return error;
  for (Core core : used) {
    attempt.cores.push_back({getCoord(main.getContext(), mesh, core),
                             std::nullopt, 0, report->loads[core]});
    if (partitionOn.contains(core))
      attempt.cores.back().partition = partitionOn[core];
  }
  return attempt;
}

/// In cores; less is better.
static double rate(const Attempt &attempt, const FitOptions &options) {
  // Twice the traffic is as bad as twice the cores, and mending two words of
  // congestion takes about one more.
  double cores = attempt.cores.size() + 0.5 * attempt.congestion / wordSize;
  if (attempt.time > 0)
    return (std::sqrt(cores) + attempt.congestion / (4.0 * wordSize)) *
           attempt.time;
  return cores * (options.weighted && !options.plainPlacement
                      ? 1 + attempt.traffic
                      : 1);
}

llvm::Expected<Attempt> Attempt::map(const ProgramGraph &graph,
                                     const MappingRequest &request,
                                     const FitOptions &options) {
  OwningOpRef<ModuleOp> loose = graph.main->getParentOfType<ModuleOp>().clone();
  emitPartitions(
      *ProgramGraph::build(*loose, options.maxCores, options.weighted),
      request.assignment);
  PartitionIds ids = graph.getPartitionIds(request.assignment);
  PlacementStyle style = request.style;
  bool weighsTime = options.timed != 0 && !options.plainPlacement;
  if (weighsTime) {
    reorderMessages(getMain(*loose), {options.timed});
    style.urgencies = findUrgencies(getMain(*loose));
  }
  OwningOpRef<ModuleOp> confined = loose->clone();
  inheritRegions(*confined, graph, request.assignment, ids);

  // Routing is far cheaper than measuring, so it chooses among placements.
  std::optional<Attempt> best;
  for (unsigned number = 1;; ++number) {
    llvm::Expected<Attempt> attempt =
        placeAndRoute(*confined, request, style, ids, options.maxCores);
    if (!attempt && !confined->getOps<spatial::ConfineOp>().empty()) {
      llvm::consumeError(attempt.takeError());
      attempt = placeAndRoute(*loose, request, style, ids, options.maxCores);
    }
    if (attempt && weighsTime)
      attempt->time = estimateRunTime(getMain(*attempt->routed)).value_or(0);
    bool isLast = number >= request.numTries;
    if (!attempt && isLast && !best)
      return attempt;
    if (!attempt)
      llvm::consumeError(attempt.takeError());
    else if (!best || rate(*attempt, options) < rate(*best, options))
      best = std::move(*attempt);
    // A mended placement is the most likely to fit, since it has been measured.
    bool isMended = !style.previous.partitions.empty();
    if (best &&
        (isLast || (best->congestion == 0 &&
                    (isMended || best->cores.size() ==
                                     ids.size() + best->layout.banks.size()))))
      break;

    style.seed += 1000;
    style.previous = {};
    style.spacing = options.maxCores != 0 ? 0
                    : best                ? best->spacing
                                          : style.spacing;
    if (!best || best->congestion > 0)
      style.spacing = options.maxCores != 0
                          ? 0
                          : (style.spacing + number) % (maxSpacing + 1);
  }
  if (options.timed != 0)
    reorderMessages(getMain(*best->routed), {options.timed});
  return std::move(*best);
}

LogicalResult Attempt::measure(BackEnd backEnd) {
  compiled = routed->clone();
  if (failed(backEnd(*compiled)))
    return failure();
  DenseMap<spatial::CoordAttr, spatial::CoreCodeOpInterface> codeAt;
  compiled->walk([&](spatial::CoreCodeOpInterface code) {
    codeAt[code.getCoreCoord()] = code;
  });
  Mesh mesh = getMesh(spatial::getFabric(*routed));
  for (MeasuredCore &core : cores) {
    spatial::CoreCodeOpInterface code = codeAt.lookup(core.coord);
    // The back end may find that nothing reads a bank.
    if (!code && llvm::is_contained(layout.banks, getCore(mesh, core.coord)))
      continue;
    if (!code)
      return emitError(getMain(*routed).getLoc())
             << "the back end gave code for only " << codeAt.size() << " of "
             << cores.size() << " cores";
    FailureOr<unsigned> words = code.measureWords();
    if (failed(words))
      return failure();
    core.size = *words * wordSize;
  }
  return success();
}
