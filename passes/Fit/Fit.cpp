//===- Fit.cpp - Mapping until the real sizes fit -------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//
//
// Estimates start low, so that a program that can do with few cores gets few.
// They only ever rise, to what was measured, so the attempts cannot cycle.
//
//===----------------------------------------------------------------------===//

#include "espalier/Passes/Fit/Passes.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "passes/Common/Residual.h"
#include "passes/Partition/ProgramGraph.h"
#include "passes/Place/Place.h"
#include "passes/Route/Route.h"

namespace espalier {
#define GEN_PASS_DEF_FIT
#include "espalier/Passes/Fit/Passes.h.inc"
} // namespace espalier

using namespace mlir;
using namespace espalier;

constexpr unsigned maxAttempts = 40;
/// Later attempts mend the last partitioning, because a new one would have new
/// errors in its estimates.
constexpr unsigned freshAttempts = 4;

namespace {
/// One core of an attempt.
struct MeasuredCore {
  spatial::CoordAttr coord;
  /// As the solver numbers it; nothing for a core that only relays.
  std::optional<unsigned> partition;
  Size size;
  /// The part of the size that is put down to relaying.
  Size relaying;
};

struct Attempt {
  OwningOpRef<ModuleOp> routed;
  SmallVector<MeasuredCore> cores;
};

using BackEnd = function_ref<LogicalResult(ModuleOp)>;

class Fitter {
public:
  Fitter(ModuleOp module, const ProgramGraph &graph, const FitOptions &options,
         BackEnd backEnd);

  LogicalResult run();

private:
  void partition(unsigned attempt);
  FailureOr<Attempt> map(unsigned attempt, const PartitionReport &report);
  /// Raises the estimates to the measured sizes. False if no other attempt can
  /// do better, because a core is overfilled by what cannot be divided.
  bool learn(const Attempt &attempt, const PartitionReport &report);
  void spread(Size amount, unsigned partition, bool isReserve);
  bool isIndivisible(unsigned partition) const;
  LogicalResult emitOverflow(const Attempt &attempt) const;

  ModuleOp module;
  const ProgramGraph &graph;
  const FitOptions &options;
  BackEnd backEnd;

  PartitionProblem problem;
  Assignment assignment;
  /// The part of each node's size that is only room kept free for relaying.
  std::vector<Size> reserves;
  Size freshRoom;
};
} // namespace

Fitter::Fitter(ModuleOp module, const ProgramGraph &graph,
               const FitOptions &options, BackEnd backEnd)
    : module(module), graph(graph), options(options), backEnd(backEnd),
      problem(graph.problem), reserves(problem.nodes.size()),
      freshRoom(problem.capacity) {
  for (auto [node, data] : llvm::zip(problem.nodes, graph.dataSizes))
    node.size = data + (node.size - data) / 2;
}

void Fitter::partition(unsigned attempt) {
  uint64_t seed = options.seed + attempt;
  assignment = attempt < freshAttempts
                   ? partitionHeuristically(problem, seed)
                   : repairPartitions(problem, assignment, seed);
  if (options.exact && attempt < freshAttempts)
    partitionExactly(problem, assignment);
}

FailureOr<Attempt> Fitter::map(unsigned attempt,
                               const PartitionReport &report) {
  Attempt result{module.clone(), {}};
  emitPartitions(
      *ProgramGraph::build(*result.routed, options.maxCores, options.weighted),
      assignment);
  RoutingLimits limits{{}, freshRoom, options.maxCores};
  DenseMap<unsigned, unsigned> ids = graph.getPartitionIds(assignment);
  DenseMap<unsigned, unsigned> partitionOfId;
  for (auto [partition, reserve] : llvm::zip(assignment, reserves)) {
    Size room = problem.capacity - report.sizes[partition];
    limits.room.try_emplace(ids.at(partition), room).first->second += reserve;
    partitionOfId[ids.at(partition)] = partition;
  }
  if (failed(placePartitions(*result.routed, options.weighted,
                             options.seed + attempt)))
    return failure();
  FailureOr<std::map<unsigned, Size>> loads =
      routeMoves(*result.routed, limits);
  if (failed(loads))
    return failure();

  DenseMap<spatial::CoordAttr, unsigned> idAt;
  for (auto place : result.routed->getOps<spatial::PlaceOp>())
    idAt[place.getCoord()] = place.getPartition();
  // A nested pipeline can only run on an op inside the pass's own.
  OwningOpRef<ModuleOp> compiled = result.routed->clone();
  module.push_back(*compiled);
  if (failed(backEnd(*compiled)))
    return failure();
  WalkResult measured = compiled->walk([&](spatial::CoreCodeOpInterface code) {
    FailureOr<unsigned> words = code.measureWords();
    if (failed(words))
      return WalkResult::interrupt();
    MeasuredCore core{code.getCoreCoord(), std::nullopt, *words * wordSize, 0};
    if (auto id = idAt.find(core.coord); id != idAt.end()) {
      core.relaying = loads->at(id->second);
      if (partitionOfId.contains(id->second))
        core.partition = partitionOfId.at(id->second);
    }
    result.cores.push_back(core);
    return WalkResult::advance();
  });
  if (measured.wasInterrupted())
    return failure();
  if (result.cores.size() < idAt.size())
    return emitError(graph.main->getLoc())
           << "the back end gave code for only " << result.cores.size()
           << " of " << idAt.size() << " cores";
  return result;
}

/// Adds `amount` to the nodes of `partition`, in proportion to their code.
void Fitter::spread(Size amount, unsigned partition, bool isReserve) {
  auto getShare = [&](unsigned node) {
    return problem.nodes[node].size - graph.dataSizes[node] + wordSize / 4;
  };
  auto nodes = llvm::filter_to_vector(
      llvm::seq<unsigned>(assignment.size()),
      [&](unsigned node) { return assignment[node] == partition; });
  Size shares = llvm::sum_of(llvm::map_range(nodes, getShare));
  for (unsigned node : nodes) {
    Size share = getShare(node), part = amount * share / shares;
    problem.nodes[node].size += part;
    reserves[node] += isReserve ? part : 0;
    amount -= part;
    shares -= share;
  }
}

bool Fitter::isIndivisible(unsigned partition) const {
  unsigned numPinned = 0, numFree = 0;
  for (auto [node, chosen] : llvm::zip(problem.nodes, assignment))
    if (chosen == partition)
      ++(node.pin ? numPinned : numFree);
  return numFree == 0 || numFree + numPinned == 1 || problem.maxPartitions == 1;
}

bool Fitter::learn(const Attempt &attempt, const PartitionReport &report) {
  for (const MeasuredCore &core : attempt.cores) {
    bool overflows = core.size > problem.capacity;
    if (!core.partition) {
      if (overflows && core.relaying <= freshRoom)
        freshRoom = core.relaying * problem.capacity / core.size;
      continue;
    }
    if (overflows && core.relaying <= 0 && isIndivisible(*core.partition))
      return false;
    Size reserve = 0;
    for (auto [partition, part] : llvm::zip(assignment, reserves))
      reserve += partition == *core.partition ? part : 0;
    Size estimate = report.sizes[*core.partition] - reserve;
    Size own = std::max(core.size - core.relaying, estimate);
    spread(own - estimate, *core.partition, /*isReserve=*/false);
    // Routing could not avoid this core, so it must hold less of its own.
    if (overflows && estimate + core.relaying > problem.capacity)
      spread(std::max(std::min(core.relaying, problem.capacity / 3) - reserve,
                      wordSize),
             *core.partition, /*isReserve=*/true);
  }
  return true;
}

LogicalResult Fitter::emitOverflow(const Attempt &attempt) const {
  auto rank = [&](const MeasuredCore &core) {
    return std::pair(core.size > problem.capacity && core.partition &&
                         isIndivisible(*core.partition),
                     core.size);
  };
  const MeasuredCore &core = *std::ranges::max_element(attempt.cores, {}, rank);
  InFlightDiagnostic diag = emitError(graph.main->getLoc());
  diag << "the program does not fit: the core in row " << core.coord.getRow()
       << ", column " << core.coord.getColumn();
  if (core.partition && *core.partition < problem.numPinned)
    diag << " (partition " << graph.pinnedIds[*core.partition] << ")";
  diag << " needs " << toWords(core.size) << " words, but holds "
       << toWords(problem.capacity);
  if (core.partition)
    graph.noteLargest(diag, assignment, *core.partition);
  if (core.relaying > 0)
    diag.attachNote() << "relaying other cores' messages takes about "
                      << toWords(std::min(core.relaying, core.size))
                      << " of them";
  if (options.maxCores != 0)
    diag.attachNote() << "max-cores allows only " << options.maxCores;
  return diag;
}

LogicalResult Fitter::run() {
  for (unsigned number = 0;; ++number) {
    partition(number);
    llvm::Expected<PartitionReport> report = check(problem, assignment);
    if (!report)
      return emitError(graph.main->getLoc(),
                       llvm::toString(report.takeError()));
    FailureOr<Attempt> attempt = map(number, *report);
    if (failed(attempt))
      return failure();

    Size overflow = 0;
    for (const MeasuredCore &core : attempt->cores)
      overflow += std::max<Size>(core.size - problem.capacity, 0);
    if (options.remarks)
      emitRemark(graph.main->getLoc())
          << "attempt " << number + 1 << ": " << report->numPartitions
          << " partitions on " << attempt->cores.size() << " cores, "
          << toWords(overflow) << " words too many";
    if (overflow == 0) {
      module.getBodyRegion().takeBody(attempt->routed->getBodyRegion());
      return success();
    }
    if (number + 1 == maxAttempts || !learn(*attempt, *report))
      return emitOverflow(*attempt);
  }
}

namespace {
struct FitPass : espalier::impl::FitBase<FitPass> {
  using Base::Base;

  void getDependentDialects(DialectRegistry &registry) const final {
    registry.insert<arith::ArithDialect, scf::SCFDialect,
                    spatial::SpatialDialect>();
    for (const OpPassManager &pipeline : backEnd)
      pipeline.getDependentDialects(registry);
  }

  LogicalResult fit(ModuleOp module) {
    if (backEnd.size() != 1)
      return emitError(module.getLoc(),
                       "espalier-fit needs one pipeline as its back-end");
    FailureOr<ProgramGraph> graph =
        ProgramGraph::build(module, maxCores, weighted);
    if (failed(graph) || failed(graph->checkTotalSize()))
      return failure();
    FitOptions options{{}, exact, weighted, maxCores, seed, remarks};
    auto compile = [&](ModuleOp clone) {
      return runPipeline(backEnd.front(), clone);
    };
    return Fitter(module, *graph, options, compile).run();
  }

  void runOnOperation() final {
    if (failed(fit(getOperation())))
      signalPassFailure();
  }
};
} // namespace
