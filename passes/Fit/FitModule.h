//===- FitModule.h - What the passes that map a module share --------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_FIT_FITMODULE_H
#define ESPALIER_PASSES_FIT_FITMODULE_H

#include "passes/Fit/Fitter.h"

namespace espalier {

/// Gives the fitted form of `module`. Warns of split annotations, unless it
/// takes more than `acceptedCores`.
mlir::FailureOr<Attempt> fitModule(mlir::ModuleOp module,
                                   const FitOptions &options, BackEnds backEnds,
                                   FittingBudget &budget,
                                   unsigned acceptedCores = 0);

void addFittingDialects(mlir::DialectRegistry &registry,
                        llvm::ArrayRef<mlir::OpPassManager> quick,
                        llvm::ArrayRef<mlir::OpPassManager> full);

/// Checks `module`, and gives it the body of what `map` makes of it. The back
/// ends are a pass's options, and `runPipeline` is that pass's.
mlir::LogicalResult replaceByMapping(
    mlir::ModuleOp module, llvm::MutableArrayRef<mlir::OpPassManager> quick,
    llvm::MutableArrayRef<mlir::OpPassManager> full,
    llvm::function_ref<mlir::LogicalResult(mlir::OpPassManager &,
                                           mlir::Operation *)>
        runPipeline,
    llvm::function_ref<
        mlir::FailureOr<mlir::OwningOpRef<mlir::ModuleOp>>(BackEnds)>
        map);

} // namespace espalier

#endif // ESPALIER_PASSES_FIT_FITMODULE_H
