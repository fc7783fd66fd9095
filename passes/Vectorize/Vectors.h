//===- Vectors.h - Between scalars and lanes ------------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_VECTORIZE_VECTORS_H
#define ESPALIER_PASSES_VECTORIZE_VECTORS_H

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

namespace espalier::packing {

/// Makes vectors from scalars and back, and in the end cancels the two.
class Vectors {
public:
  /// A vector that starts with `scalars`. Spare lanes repeat the last, so that
  /// they compute nothing that is slow, as subnormal junk would be.
  mlir::Value gather(mlir::OpBuilder &builder, mlir::ValueRange scalars);

  /// Replaces `scalars` by the lanes of `vector`.
  void scatter(mlir::OpBuilder &builder, mlir::Value vector,
               mlir::ValueRange scalars);

  /// Lets `loop` carry a vector for each group of arguments of one of its
  /// blocks, and erases the old loop.
  void carry(mlir::scf::WhileOp loop,
             llvm::ArrayRef<llvm::SmallVector<mlir::Value>> groups);

  /// Turns what was gathered into shuffles, and drops unused lanes.
  void finish();

private:
  mlir::Value shuffle(mlir::vector::FromElementsOp op) const;

  llvm::SmallVector<mlir::vector::FromElementsOp> gathers;
  llvm::SmallVector<mlir::vector::ExtractOp> extracts;
  /// The last lane of each vector that is not spare.
  llvm::DenseMap<mlir::Value, int64_t> lastLanes;
};

} // namespace espalier::packing

#endif // ESPALIER_PASSES_VECTORIZE_VECTORS_H
