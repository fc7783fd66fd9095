//===- Lifetimes.h - Fewer values in registers at a time ------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_VECTORIZE_LIFETIMES_H
#define ESPALIER_PASSES_VECTORIZE_LIFETIMES_H

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace espalier {

/// Finishes one result of `block` after another, where its source may have
/// advanced them all in turn. Divisions and square roots start first.
void orderByDemand(mlir::Block &block);

/// The loads and stores of a function that can run at any time. They have
/// constant indices, and their array is an `llvm.noalias` argument that is only
/// loaded from, or of which each element is only stored once.
class FreeAccesses {
public:
  explicit FreeAccesses(mlir::func::FuncOp function);

  bool contains(mlir::Operation *op) const { return accesses.contains(op); }

  /// Moves each load down to its first use, and each store up to its value.
  void shortenLifetimes() const;

private:
  llvm::SetVector<mlir::Operation *> accesses;
};

} // namespace espalier

#endif // ESPALIER_PASSES_VECTORIZE_LIFETIMES_H
