//===- Fit.cpp - Fitting by measurement -----------------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "passes/Common/Residual.h"
#include "passes/Fit/Decomposition.h"
#include "passes/Fit/Fitter.h"

namespace espalier {
#define GEN_PASS_DEF_FIT
#include "espalier/Passes/Fit/Passes.h.inc"
} // namespace espalier

using namespace mlir;
using namespace espalier;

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

/// Gives the fitted form of `module`, and warns unless it takes more than
/// `acceptedCores`.
static FailureOr<Attempt> fitModule(ModuleOp module, const FitOptions &options,
                                    BackEnd backEnd, unsigned acceptedCores) {
  using enum Fitter::Outcome;
  FittingBudget budget;
  Decomposition decomposition(module, options);
  while (true) {
    FailureOr<ProgramGraph> graph = decomposition.buildGraph();
    if (failed(graph) || failed(graph->checkTotalSize()) ||
        failed(checkPlaces(graph->main->getParentOfType<ModuleOp>())))
      return failure();
    Fitter fitter(*graph, options, backEnd, budget);
    Fitter::Outcome outcome = fitter.run();
    while (outcome == Stuck && !budget.isSpent() &&
           !decomposition.relieve(*graph, fitter.getStuck()))
      outcome = fitter.isHopeless() ? GivenUp : fitter.run();

    if (outcome == Failed)
      return failure();
    if (outcome == Fits) {
      if (fitter.getAttempt().cores.size() <= acceptedCores)
        warnOfSplits(*graph, fitter, decomposition.getSplitPartitions());
      return std::move(fitter.getAttempt());
    }
    if (budget.isSpent() || (outcome == GivenUp && !decomposition.dropBanks()))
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
    if (backEnd.size() > 1)
      return emitError(module.getLoc(),
                       "espalier-fit takes only one pipeline as its back-end");
    FailureOr<func::FuncOp> main = getResidualMain(module);
    if (failed(main) || failed(requireFabric(module)) ||
        failed(makeStorageStatic(*main)))
      return failure();
    // A nested pipeline can only run on an op inside the pass's own.
    auto compile = [&](ModuleOp clone) {
      module.push_back(clone);
      LogicalResult result = runPipeline(backEnd.front(), clone);
      clone->remove();
      return result;
    };
    BackEnd measure = backEnd.empty() ? BackEnd() : BackEnd(compile);
    FitOptions options{{}, exact, thorough, weighted, strict, 0, seed, remarks};
    // A limit that the best mapping does not reach must not change it.
    unsigned limit = maxCores != 0 ? maxCores : ~0U;
    FailureOr<Attempt> result = fitModule(module, options, measure, limit);
    if (succeeded(result) && result->cores.size() > limit) {
      options.maxCores = limit;
      result = fitModule(module, options, measure, limit);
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
