//===- Fit.cpp - Fitting by measurement -----------------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//
//
// Partitioning cannot divide a node. When one alone overfills a core, the
// program itself is changed, and fitting starts again.
//
//===----------------------------------------------------------------------===//

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "passes/Common/Residual.h"
#include "passes/Decompose/Relieve.h"
#include "passes/Fit/Fitter.h"

namespace espalier {
#define GEN_PASS_DEF_FIT
#include "espalier/Passes/Fit/Passes.h.inc"
} // namespace espalier

using namespace mlir;
using namespace espalier;

/// Where each annotated partition that had to be split is named.
using SplitPartitions = std::map<unsigned, Location>;

/// The array of `node`, or the subroutine whose argument or result it is.
static Operation *findShared(const ProgramGraph &graph, unsigned node) {
  for (Operation &op : graph.main->getRegion(0).front()) {
    auto isNode = [&](Value value) {
      return graph.nodeOfValue.at(value) == node;
    };
    auto subroutine = dyn_cast<spatial::SubroutineOp>(op);
    if (subroutine
            ? llvm::any_of(subroutine.getBody()->getArguments(), isNode) ||
                  llvm::any_of(op.user_begin()->getResults(), isNode)
            : isa<spatial::StorageOp>(op) && isNode(op.getResult(0)))
      return &op;
  }
  return nullptr;
}

/// Changes the program so that one of the nodes of each stuck core is smaller.
/// False if nothing was changed; otherwise the graph is no longer valid.
static bool relieve(const ProgramGraph &graph,
                    ArrayRef<SmallVector<unsigned>> stuck, bool isStrict,
                    SplitPartitions &split) {
  // Every cure takes another core.
  if (graph.problem.maxPartitions == 1)
    return false;
  // Smaller nodes are not what fills the core.
  constexpr size_t maxCulprits = 3;
  SmallVector<SmallVector<Operation *>> culprits(stuck.size());
  for (auto [nodes, ops] : llvm::zip(stuck, culprits))
    for (unsigned node : ArrayRef(nodes).take_front(maxCulprits))
      if (Operation *op = findShared(graph, node))
        ops.push_back(op);

  auto cure = [&](Operation *op) {
    auto array = dyn_cast<spatial::StorageOp>(op);
    if (!array)
      return divideCalls(cast<spatial::SubroutineOp>(op));
    std::optional<unsigned> id = spatial::getPartition(array.getType());
    if ((id && isStrict) || !relieveArray(array))
      return false;
    if (id)
      split.try_emplace(*id, array.getLoc());
    return true;
  };
  return llvm::count_if(culprits, [&](ArrayRef<Operation *> ops) {
           return llvm::any_of(ops, cure);
         }) != 0;
}

static void warnOfSplits(const ProgramGraph &graph, const Fitter &fitter,
                         SplitPartitions split) {
  std::map<unsigned, unsigned> nodes = fitter.findSplitPartitions();
  for (auto [id, moved] : nodes)
    for (auto [op, node] : graph.nodeOfOp)
      if (node == moved)
        split.try_emplace(id, op->getLoc());
  auto module = graph.main->getParentOfType<ModuleOp>();
  for (auto [id, loc] : split) {
    spatial::ConfineOp confine = findConfinement(module, id);
    if (!confine || !confine.getDivisible())
      emitWarning(loc) << "partition " << id << " is too large for a core, so "
                       << "this part of it is put on another";
  }
}

/// Gives the fitted form of `module`, which is changed on the way.
static FailureOr<Attempt> fitModule(ModuleOp module, const FitOptions &options,
                                    BackEnd backEnd, unsigned acceptedCores) {
  FittingBudget budget;
  SplitPartitions split;
  while (true) {
    FailureOr<ProgramGraph> graph =
        ProgramGraph::build(module, options.maxCores, options.weighted);
    if (failed(graph) || failed(graph->checkTotalSize()) ||
        failed(checkPlaces(module)))
      return failure();
    Fitter fitter(*graph, options, backEnd, budget);
    Fitter::Outcome outcome = fitter.run();
    while (outcome == Fitter::Outcome::Stuck && !budget.isSpent() &&
           !relieve(*graph, fitter.getStuck(), options.strict, split))
      outcome =
          fitter.isHopeless() ? Fitter::Outcome::OutOfBudget : fitter.run();

    if (outcome == Fitter::Outcome::Failed)
      return failure();
    if (outcome == Fitter::Outcome::Fits) {
      if (fitter.getAttempt().cores.size() <= acceptedCores)
        warnOfSplits(*graph, fitter, split);
      return std::move(fitter.getAttempt());
    }
    if (outcome == Fitter::Outcome::OutOfBudget || budget.isSpent())
      return fitter.emitFailure();
  }
}

namespace {
struct FitPass : espalier::impl::FitBase<FitPass> {
  using Base::Base;

  void getDependentDialects(DialectRegistry &registry) const final {
    registry.insert<arith::ArithDialect, memref::MemRefDialect, scf::SCFDialect,
                    spatial::SpatialDialect>();
    for (const OpPassManager &pipeline : backEnd)
      pipeline.getDependentDialects(registry);
  }

  LogicalResult fit(ModuleOp module) {
    if (backEnd.size() != 1)
      return emitError(module.getLoc(),
                       "espalier-fit needs one pipeline as its back-end");
    auto compile = [&](ModuleOp clone) {
      return runPipeline(backEnd.front(), clone);
    };
    FitOptions options{{}, exact, thorough, weighted, strict, 0, seed, remarks};
    // A limit that the best mapping does not reach must not change it.
    unsigned limit = maxCores != 0 ? maxCores : ~0U;
    OwningOpRef<ModuleOp> original = module.clone();
    FailureOr<Attempt> result = fitModule(module, options, compile, limit);
    if (succeeded(result) && result->cores.size() > limit) {
      options.maxCores = limit;
      module.getBodyRegion().takeBody(original->getBodyRegion());
      result = fitModule(module, options, compile, limit);
    }
    if (failed(result))
      return failure();
    module.getBodyRegion().takeBody(result->routed->getBodyRegion());
    return success();
  }

  void runOnOperation() final {
    if (failed(fit(getOperation())))
      signalPassFailure();
  }
};
} // namespace
