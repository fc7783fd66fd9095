//===- Fit.cpp - Fitting by measurement -----------------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "passes/Fit/FitModule.h"

namespace espalier {
#define GEN_PASS_DEF_FIT
#include "espalier/Passes/Fit/Passes.h.inc"
} // namespace espalier

using namespace mlir;
using namespace espalier;

namespace {
struct FitPass : espalier::impl::FitBase<FitPass> {
  using Base::Base;

  void getDependentDialects(DialectRegistry &registry) const final {
    addFittingDialects(registry, llvm::to_vector(backEnd),
                       llvm::to_vector(fullBackEnd));
  }

  FailureOr<OwningOpRef<ModuleOp>> fit(BackEnds backEnds) {
    FitOptions options{{},    {},     exact, thorough, weighted, plainPlacement,
                       timed, strict, 0,     seed,     remarks};
    // A limit that the best mapping does not reach must not change it.
    unsigned limit = maxCores != 0 ? maxCores : ~0U;
    FittingBudget budget;
    FailureOr<Attempt> result =
        fitModule(getOperation(), options, backEnds, budget, limit);
    if (succeeded(result) && result->cores.size() > limit) {
      options.maxCores = limit;
      budget = {};
      result = fitModule(getOperation(), options, backEnds, budget, limit);
    }
    if (failed(result))
      return failure();
    return std::move(result->routed);
  }

  void runOnOperation() final {
    auto run = [&](OpPassManager &pipeline, Operation *op) {
      return runPipeline(pipeline, op);
    };
    auto map = [&](BackEnds backEnds) { return fit(backEnds); };
    if (failed(
            replaceByMapping(getOperation(), *backEnd, *fullBackEnd, run, map)))
      signalPassFailure();
  }
};
} // namespace
