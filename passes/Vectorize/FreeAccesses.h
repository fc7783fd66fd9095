//===- FreeAccesses.h - Loads and stores that can move --------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_VECTORIZE_FREEACCESSES_H
#define ESPALIER_PASSES_VECTORIZE_FREEACCESSES_H

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace espalier::packing {

/// The loads and stores of a function's entry block that can run at any time.
/// They have constant indices, and their array is an `llvm.noalias` argument
/// that is only loaded from, or of which each element is only stored once.
class FreeAccesses {
public:
  struct Place {
    mlir::Value array;
    int64_t offset;
  };

  explicit FreeAccesses(mlir::func::FuncOp function);

  bool empty() const { return places.empty(); }
  /// Nothing for any other op.
  std::optional<Place> getPlace(mlir::Operation *op) const;

  /// Builds the access of a vector that stands for `lanes`, which are about to
  /// be erased. It stores `stored`, unless that is null.
  mlir::Operation *merge(mlir::OpBuilder &builder,
                         llvm::ArrayRef<mlir::Operation *> lanes,
                         mlir::Value stored);

  /// Moves each load down to its first use, and each store up to its value.
  void shortenLifetimes() const;

private:
  mlir::Value getFlatView(mlir::Value array);

  llvm::DenseMap<mlir::Operation *, Place> places;
  llvm::DenseMap<mlir::Value, mlir::Value> flatViews;
};

} // namespace espalier::packing

#endif // ESPALIER_PASSES_VECTORIZE_FREEACCESSES_H
