//===- CleanUp.h - Tidying the residual program ---------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_PARTIALEVALUATION_CLEANUP_H
#define ESPALIER_PASSES_PARTIALEVALUATION_CLEANUP_H

#include "Specializer.h"

namespace espalier::pe {

/// Removes ops, results of `scf` ops, loop arguments and arrays that have no
/// bearing on the function's effects and results. Endless loops stay.
void removeDeadCode(ResidualFunction &residual);

/// Removes the stores to arrays of the function's own that no load can see, and
/// tells whether there were any.
bool removeDeadStores(ResidualFunction &residual);

/// Turns the constants that are stored in an array before its first use into
/// the initial data of a global or, failing that, into a loop if they are more
/// than `maxStores`. Moves the allocas that remain out of loops and branches.
void placeArrays(mlir::func::FuncOp function, bool isWholeProgram,
                 int64_t maxStores, SymbolGraph &symbols);

/// Where an `scf.while` ends its first region with a branch that decides
/// whether it goes on, moves one arm into the body and the other behind the
/// loop.
void rotateLoops(mlir::func::FuncOp function);

/// Reports, and removes, what `ResidualBuilder::explain` attached to ops.
void emitRemarks(mlir::func::FuncOp function);

/// Marks the private globals that are never written as constant.
void markConstantGlobals(mlir::ModuleOp module);

/// The memref that `op` stores into or frees, if that is all that it does.
mlir::Value getOverwrittenArray(mlir::Operation *op);

/// Whether `memref` is only loaded from, stored into and freed.
bool isOnlyAccessed(mlir::Value memref);

/// Whether `op` is one of those that the evaluator builds for control flow.
bool isStructuredControl(mlir::Operation *op);

} // namespace espalier::pe

#endif // ESPALIER_PASSES_PARTIALEVALUATION_CLEANUP_H
