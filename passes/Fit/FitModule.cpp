//===- FitModule.cpp - What the passes that map a module share ------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "passes/Fit/FitModule.h"
#include "dialects/Spatial/PortOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "passes/Common/Residual.h"
#include "passes/Fit/Decomposition.h"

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

FailureOr<Attempt> espalier::fitModule(ModuleOp module,
                                       const FitOptions &options,
                                       BackEnds backEnds, FittingBudget &budget,
                                       unsigned acceptedCores) {
  using enum Fitter::Outcome;
  Decomposition decomposition(module, options);
  while (true) {
    FailureOr<ProgramGraph> graph = decomposition.buildGraph();
    if (failed(graph) || failed(graph->checkTotalSize()) ||
        failed(checkPlaces(graph->main->getParentOfType<ModuleOp>())))
      return failure();
    Fitter fitter(*graph, options, backEnds, budget);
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

void espalier::addFittingDialects(DialectRegistry &registry,
                                  ArrayRef<OpPassManager> quick,
                                  ArrayRef<OpPassManager> full) {
  registry.insert<arith::ArithDialect, memref::MemRefDialect, scf::SCFDialect,
                  spatial::SpatialDialect>();
  for (const OpPassManager &pipeline :
       llvm::concat<const OpPassManager>(quick, full))
    pipeline.getDependentDialects(registry);
}

LogicalResult espalier::replaceByMapping(
    ModuleOp module, MutableArrayRef<OpPassManager> quick,
    MutableArrayRef<OpPassManager> full,
    function_ref<LogicalResult(OpPassManager &, Operation *)> runPipeline,
    function_ref<FailureOr<OwningOpRef<ModuleOp>>(BackEnds)> map) {
  if (quick.size() > 1 || full.size() > 1)
    return emitError(module.getLoc(),
                     "espalier-fit takes only one pipeline as its back-end");
  FailureOr<func::FuncOp> main = getResidualMain(module);
  if (failed(main) || failed(requireFabric(module)) ||
      failed(makeStorageStatic(*main)))
    return failure();
  // What the full back end makes of a core depends on the rest of the chip.
  if (isa_and_present<spatial::ProcessOp>(module->getParentOp()))
    full = {};
  // A nested pipeline can only run on an op inside the pass's own.
  auto bind = [&](MutableArrayRef<OpPassManager> pipelines) {
    return [=](ModuleOp clone) {
      ModuleOp(module).push_back(clone);
      LogicalResult result = runPipeline(pipelines.front(), clone);
      clone->remove();
      return result;
    };
  };
  auto runQuick = bind(quick), runFull = bind(full);
  FailureOr<OwningOpRef<ModuleOp>> routed =
      map({quick.empty() ? BackEnd() : BackEnd(runQuick),
           full.empty() ? BackEnd() : BackEnd(runFull)});
  if (failed(routed))
    return failure();
  module.getBodyRegion().takeBody((*routed)->getBodyRegion());
  return success();
}
