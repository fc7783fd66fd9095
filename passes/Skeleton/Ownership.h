//===- Ownership.h - Who frees the arrays that a stage returns ------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_SKELETON_OWNERSHIP_H
#define ESPALIER_PASSES_SKELETON_OWNERSHIP_H

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace espalier::skeleton {

/// For each result of `function`, whether it is a new array that the caller
/// must free. An array that is returned twice counts once. Fails, with an
/// error, if that depends on the run.
mlir::FailureOr<llvm::SmallVector<bool>>
findOwnedResults(mlir::func::FuncOp function, const mlir::SymbolTable &symbols);

} // namespace espalier::skeleton

#endif // ESPALIER_PASSES_SKELETON_OWNERSHIP_H
