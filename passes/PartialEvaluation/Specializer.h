//===- Specializer.h - Partial evaluation of an MLIR function -------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_PARTIALEVALUATION_SPECIALIZER_H
#define ESPALIER_PASSES_PARTIALEVALUATION_SPECIALIZER_H

#include "SymbolGraph.h"
#include "espalier/Passes/PartialEvaluation/Evaluator.h"

namespace espalier::pe {

/// What the functions of a module share while they are specialised.
struct Specialization {
  SymbolGraph &symbols;
  Budget budget;
  bool keepComputation;
  bool explain;
  /// Set once inlining has made too much code; calls stay from then on.
  bool inliningStopped = false;
  /// For the functions called so far, whether their calls must stay.
  llvm::DenseMap<mlir::Operation *, bool> boundaries{0};
};

struct ResidualFunction {
  /// Has the name of the source function, but is in no module.
  mlir::OwningOpRef<mlir::func::FuncOp> function;
  /// The memrefs of globals that no other code reads, now or later.
  llvm::DenseSet<mlir::Value> exclusiveGlobals;
};

/// Whether the body of `function` is one block that returns.
bool canSpecialize(mlir::func::FuncOp function);

/// Runs `source` on unknown arguments, and changes nothing in its module.
mlir::FailureOr<ResidualFunction> specialize(mlir::func::FuncOp source,
                                             Specialization &shared);

} // namespace espalier::pe

#endif // ESPALIER_PASSES_PARTIALEVALUATION_SPECIALIZER_H
