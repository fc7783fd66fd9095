//===- Fitter.cpp - Mapping one program until it fits ---------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//
//
// Estimates start low, so that a program that can do with few cores gets few.
// The first attempts partition afresh. Later ones only mend what overflowed and
// keep the placement, because a new mapping would have new errors.
//
//===----------------------------------------------------------------------===//

#include "passes/Fit/Fitter.h"
#include "passes/Common/Residual.h"
#include "passes/Timing/Balance.h"

using namespace mlir;
using namespace espalier;

/// Up to this many partitions, attempts are cheap and one core more is much.
constexpr unsigned fewPartitions = 6;
/// Up to this many can mostly do without relays.
constexpr unsigned neighbourlyPartitions = 4;

Fitter::Fitter(const ProgramGraph &graph, const FitOptions &options,
               BackEnds backEnds, FittingBudget &budget)
    : graph(graph), options(options), backEnds(backEnds), budget(budget),
      problem(graph.problem), capacity(problem.capacity),
      reserves(problem.nodes.size()), freshRoom(capacity) {
  if (!backEnds.quick)
    return;
  for (auto [node, data] : llvm::zip(problem.nodes, graph.dataSizes))
    node.size = data + (node.size - data) / 2;
}

SmallVector<unsigned> Fitter::getNodes(unsigned partition) const {
  return llvm::filter_to_vector(
      llvm::seq<unsigned>(assignment.size()),
      [&](unsigned node) { return assignment[node] == partition; });
}

Size Fitter::getReserve(unsigned partition) const {
  return llvm::sum_of(llvm::map_range(
      getNodes(partition), [&](unsigned node) { return reserves[node]; }));
}

void Fitter::partition() {
  size_t numPartitions = std::set(assignment.begin(), assignment.end()).size();
  isMending |= numAttempts >= (numPartitions > fewPartitions ? 2 : 4);
  // Many partitions cannot all be neighbours. One that can relay a little saves
  // a detour through several cores.
  if (numPartitions > neighbourlyPartitions && options.maxCores == 0 &&
      3 * numPartitions < problem.maxPartitions)
    problem.capacity = capacity * 7 / 8;
  uint64_t seed = options.seed + numAttempts;
  assignment = isMending ? repairPartitions(problem, assignment, seed)
                         : partitionHeuristically(problem, seed);
  if (isMending)
    return;
  if (options.timed != 0)
    assignment =
        balancePartitions(graph, problem, assignment, options.timed, seed);
  else if (options.exact)
    partitionExactly(problem, assignment);
}

MappingRequest Fitter::makeRequest(const PartitionReport &report) const {
  MappingRequest request{
      assignment,
      {},
      freshRoom,
      {.weighted = options.weighted && !options.plainPlacement,
       .seed = options.seed + numAttempts},
      /*numTries=*/options.thorough ? 12U : 6U};
  for (unsigned partition : std::set(assignment.begin(), assignment.end()))
    request.room[partition] =
        capacity - report.sizes[partition] + getReserve(partition);
  if (attempt)
    request.style.spacing = attempt->spacing;
  if (attempt && isMending && !obstacle)
    request.style.previous = attempt->layout;
  return request;
}

/// Adds `amount` to the nodes of `partition`, in proportion to their code.
void Fitter::spread(Size amount, unsigned partition, bool isReserve) {
  auto getShare = [&](unsigned node) {
    return graph.problem.nodes[node].size - graph.dataSizes[node] +
           wordSize / 4;
  };
  SmallVector<unsigned> nodes = getNodes(partition);
  Size shares = llvm::sum_of(llvm::map_range(nodes, getShare));
  for (unsigned node : nodes) {
    Size part = amount * getShare(node) / shares;
    problem.nodes[node].size += part;
    reserves[node] += isReserve ? part : 0;
    amount -= part;
    shares -= getShare(node);
  }
}

bool Fitter::isIndivisible(unsigned partition) const {
  SmallVector<unsigned> nodes = getNodes(partition);
  return nodes.size() == 1 || problem.maxPartitions == 1 ||
         llvm::all_of(nodes, [&](unsigned node) {
           return problem.nodes[node].pin.has_value();
         });
}

bool Fitter::releasePins(unsigned partition) {
  if (partition >= problem.numPinned)
    return false;
  auto module = graph.main->getParentOfType<ModuleOp>();
  spatial::ConfineOp confine =
      findConfinement(module, graph.pinnedIds[partition]);
  if (options.strict && !(confine && confine.getDivisible()))
    return false;
  auto nodes = llvm::filter_to_vector(getNodes(partition), [&](unsigned node) {
    return problem.nodes[node].pin.has_value();
  });
  unsigned anchor = std::ranges::max(nodes, {}, [&](unsigned node) {
    return std::pair(graph.boundNodes.contains(node), problem.nodes[node].size);
  });
  llvm::erase_if(nodes, [&](unsigned node) {
    return node == anchor || graph.boundNodes.contains(node);
  });
  for (unsigned node : nodes) {
    problem.nodes[node].pin.reset();
    for (unsigned other : llvm::seq(confine ? problem.numPinned : 0))
      if (other != partition)
        problem.nodes[node].avoid.push_back(other);
  }
  return !nodes.empty();
}

void Fitter::learnFrom(const MeasuredCore &core, Size estimate) {
  unsigned partition = *core.partition;
  Size reserve = getReserve(partition);
  bool wasOverfull = estimate > capacity;
  estimate -= reserve;
  Size error = core.size - core.relaying - estimate;
  // The estimate of relaying may be what was too high.
  if (error < 0)
    error = isMending ? std::min<Size>(core.size - estimate, 0) : 0;
  spread(error, partition, /*isReserve=*/false);
  if (core.size <= capacity) {
    if (wasOverfull)
      spread(-reserve, partition, /*isReserve=*/true);
    return;
  }

  // One that overflows again and again is given a margin.
  unsigned count = isMending ? ++strikes[partition] : 0;
  spread(count / 2 * wordSize, partition, /*isReserve=*/false);
  // Routing could not avoid this core, so it must hold less of its own.
  if (core.relaying > 0 && estimate + core.relaying > capacity)
    spread(std::max(std::min(core.relaying, capacity / 3) - reserve, wordSize),
           partition, /*isReserve=*/true);

  bool isOwnFault = core.size - core.relaying > capacity;
  bool isSolid = isIndivisible(partition);
  if (!(isSolid || wasOverfull) || !(isOwnFault || count >= 3) ||
      releasePins(partition))
    return;
  stuck.push_back(getNodes(partition));
  llvm::stable_sort(stuck.back(), [&](unsigned a, unsigned b) {
    return problem.nodes[a].size > problem.nodes[b].size;
  });
  constexpr unsigned maxStrikes = 10;
  hopeless |= (isSolid && core.relaying <= 0) || count >= maxStrikes;
}

void Fitter::learn(const PartitionReport &report) {
  stuck.clear();
  Size total = 0;
  for (const MeasuredCore &core : attempt->cores) {
    total += core.size;
    if (core.partition)
      learnFrom(core, report.sizes[*core.partition]);
    else if (core.size > capacity && core.relaying <= freshRoom)
      freshRoom =
          std::max(core.relaying * capacity / core.size, freshRoom * 7 / 8);
  }
  // No more attempts can make up for a lack of cores.
  Mesh mesh = getMesh(spatial::getFabric(graph.main->getParentOp()));
  if (stuck.empty() && total > mesh.getNumAlive() * capacity * 9 / 8)
    budget.attempts = 0;
}

void Fitter::estimate(const PartitionReport &report) {
  for (MeasuredCore &core : attempt->cores) {
    core.size = core.relaying;
    if (core.partition)
      core.size += report.sizes[*core.partition] - getReserve(*core.partition);
  }
}

bool Fitter::fits() const {
  return llvm::all_of(attempt->cores, [&](const MeasuredCore &core) {
    return core.size <= capacity;
  });
}

bool Fitter::fitsWhenOptimized() {
  SmallVector<MeasuredCore> quick = attempt->cores;
  // An optimizer seldom saves more than an eighth.
  if (!backEnds.full || std::ssize(quick) > budget.fullCores ||
      llvm::any_of(quick, [&](const MeasuredCore &core) {
        return core.size > capacity * 9 / 8;
      }))
    return false;
  budget.fullCores -= quick.size();
  if (succeeded(attempt->measure(backEnds.full)) && fits())
    return true;
  // The next attempts learn from the back end that measures them.
  attempt->cores = quick;
  return false;
}

void Fitter::remark(const PartitionReport &report) const {
  if (!options.remarks)
    return;
  Size overflow = 0;
  for (const MeasuredCore &core : attempt->cores)
    overflow += std::max<Size>(core.size - capacity, 0);
  InFlightDiagnostic diag = emitRemark(graph.main->getLoc());
  diag << "attempt " << numAttempts << ": " << report.numPartitions
       << " partitions on " << attempt->cores.size() << " cores, "
       << toWords(overflow) << " words too many";
  for (const MeasuredCore &core : attempt->cores)
    if (core.size > capacity)
      diag.attachNote() << core.coord << " has " << toWords(core.size)
                        << ", estimated as "
                        << toWords(core.partition
                                       ? report.sizes[*core.partition]
                                       : 0)
                        << " and " << toWords(core.relaying) << " for relaying";
}

Fitter::Outcome Fitter::run() {
  // Placement and routing fail mostly for reasons that no retry removes.
  constexpr unsigned maxObstaclesInARow = 5;
  Location loc = graph.main->getLoc();
  for (unsigned numObstacles = 0;
       !budget.isSpent() && numObstacles < maxObstaclesInARow;) {
    --budget.attempts;
    partition();
    llvm::Expected<PartitionReport> report = check(problem, assignment);
    if (!report) {
      lacksCores = true;
      obstacle = LocatedError::take(report.takeError(), loc);
      break;
    }
    llvm::Expected<Attempt> next =
        Attempt::map(graph, makeRequest(*report), options);
    ++numAttempts;
    if (!next) {
      obstacle = LocatedError::take(next.takeError(), loc);
      ++numObstacles;
      continue;
    }
    numObstacles = 0;
    obstacle.reset();
    attempt = std::move(*next);
    measured = assignment;
    if (!backEnds.quick)
      estimate(*report);
    else if (failed(attempt->measure(backEnds.quick)))
      return Outcome::Failed;
    budget.cores -= attempt->cores.size();
    remark(*report);
    if (fits() || fitsWhenOptimized())
      return Outcome::Fits;
    learn(*report);
    if (!stuck.empty())
      return Outcome::Stuck;
  }
  return Outcome::GivenUp;
}

std::map<unsigned, unsigned> Fitter::findSplitPartitions() const {
  std::map<unsigned, unsigned> split;
  for (auto [number, node] : llvm::enumerate(graph.problem.nodes))
    if (node.pin && measured[number] != *node.pin)
      split.try_emplace(graph.pinnedIds[*node.pin], number);
  return split;
}

LogicalResult Fitter::emitFailure() const {
  if (lacksCores) {
    InFlightDiagnostic diag = emitError(graph.main->getLoc())
                              << "the program does not fit: "
                              << obstacle->message();
    diag.attachNote() << "its code and data take about "
                      << toWords(graph.getTotalSize()) << " words";
    graph.noteLargest(diag, Assignment(problem.nodes.size()), 0);
    return diag;
  }
  if (obstacle)
    return obstacle->emit();
  auto rank = [&](const MeasuredCore &core) {
    return std::pair(core.size > capacity && core.partition &&
                         isIndivisible(*core.partition),
                     core.size);
  };
  const MeasuredCore &core =
      *std::ranges::max_element(attempt->cores, {}, rank);
  InFlightDiagnostic diag = emitError(graph.main->getLoc());
  diag << "the program does not fit: the core in row " << core.coord.getRow()
       << ", column " << core.coord.getColumn();
  if (core.partition && *core.partition < problem.numPinned)
    diag << " (partition " << graph.pinnedIds[*core.partition] << ")";
  diag << " needs " << toWords(core.size) << " words, but holds "
       << toWords(capacity);
  if (core.partition)
    graph.noteLargest(diag, measured, *core.partition);
  if (core.relaying > 0)
    diag.attachNote() << "relaying other cores' messages takes about "
                      << toWords(std::min(core.relaying, core.size))
                      << " of them";
  if (options.maxCores != 0)
    diag.attachNote() << "max-cores allows only " << options.maxCores;
  if (attempt->cores.size() > 1)
    diag.attachNote() << "in all it takes "
                      << toWords(llvm::sum_of(llvm::map_range(
                             attempt->cores, std::mem_fn(&MeasuredCore::size))))
                      << " words on " << attempt->cores.size() << " cores";
  return diag;
}
