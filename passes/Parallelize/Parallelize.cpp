//===- Parallelize.cpp - Keeping the best of many mappings ----------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "passes/Common/Silence.h"
#include "passes/Parallelize/Explorer.h"
#include "passes/Timing/Reorder.h"

namespace espalier {
#define GEN_PASS_DEF_PARALLELIZE
#include "espalier/Passes/Parallelize/Passes.h.inc"
} // namespace espalier

using namespace mlir;
using namespace espalier;

namespace {
struct ParallelizePass : espalier::impl::ParallelizeBase<ParallelizePass> {
  using Base::Base;

  void getDependentDialects(DialectRegistry &registry) const final {
    addFittingDialects(registry, llvm::to_vector(backEnd),
                       llvm::to_vector(fullBackEnd));
  }

  FitOptions getFitOptions() const {
    FitOptions fitting;
    fitting.exact = exact;
    fitting.thorough = effort > 1;
    fitting.strict = strict;
    fitting.plainPlacement = plainPlacement;
    fitting.seed = seed;
    return fitting;
  }

  FailureOr<OwningOpRef<ModuleOp>> choose(BackEnds backEnds);
  void runOnOperation() final;
};
} // namespace

FailureOr<OwningOpRef<ModuleOp>> ParallelizePass::choose(BackEnds backEnds) {
  ModuleOp module = getOperation();
  unsigned limit = maxCores != 0 ? maxCores : ~0U;
  FitOptions fitting = getFitOptions();
  FittingBudget budget;
  FailureOr<Attempt> plain =
      fitModule(module, fitting, backEnds, budget, limit);
  if (failed(plain))
    return failure();

  std::optional<ScopedSilence> silence(&getContext());
  std::optional<Trial> trial;
  if (backEnds.quick && hasOnlyPlainEffects(module))
    trial = Trial::create(module, *plain->compiled);
  ParallelizeOptions options{{}, {}, effort, forEnergy, tradeOff};
  options.maxCores = maxCores;
  options.seed = seed;
  std::optional<Explorer> explorer;
  if (trial) {
    explorer.emplace(module, options, fitting, backEnds, std::move(*trial));
    explorer->explore(std::move(*plain));
  }
  silence.reset();

  if (explorer ? !chooseMapping(explorer->getFigures(), limit, forEnergy)
               : plain->cores.size() > limit) {
    fitting.maxCores = maxCores;
    budget = {};
    plain = fitModule(module, fitting, backEnds, budget, limit);
    if (failed(plain))
      return failure();
    if (!explorer || !tradeOff)
      return std::move(plain->routed);
    explorer->add(std::move(*plain), "fewest messages on fewer cores");
  }
  std::optional<size_t> best =
      explorer ? chooseMapping(explorer->getFigures(), limit, forEnergy)
               : std::nullopt;
  if (!best && tradeOff)
    return emitError(module.getLoc(),
                     "cannot measure a trade-off: the program must give output "
                     "on made-up input, and have no other effect");
  if (!best)
    return std::move(plain->routed);

  if (remarks) {
    InFlightDiagnostic diag =
        emitRemark(module.getLoc())
        << "chose the mapping '" << explorer->getFigures()[*best].method
        << "' on " << explorer->getFigures()[*best].cores << " cores";
    for (const std::string &line : explorer->getLog())
      diag.attachNote(UnknownLoc::get(&getContext())) << line;
  }
  if (tradeOff)
    module->setAttr(
        tradeOffAttrName,
        StringAttr::get(&getContext(),
                        tabulateTradeOff(explorer->getFigures(), limit)));
  return OwningOpRef<ModuleOp>(explorer->getRouted(*best).clone());
}

void ParallelizePass::runOnOperation() {
  auto run = [&](OpPassManager &pipeline, Operation *op) {
    return runPipeline(pipeline, op);
  };
  auto map = [&](BackEnds backEnds) { return choose(backEnds); };
  if (failed(
          replaceByMapping(getOperation(), *backEnd, *fullBackEnd, run, map)))
    signalPassFailure();
}
