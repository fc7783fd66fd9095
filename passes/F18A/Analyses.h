//===- Analyses.h - What a network's words hold, and where they go --------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_F18A_ANALYSES_H
#define ESPALIER_PASSES_F18A_ANALYSES_H

#include "BitFacts.h"
#include "espalier/Dialect/Spatial/SpatialOps.h"

namespace espalier::f18a::codegen {

/// For each word that is sent, the results of receives that it may become. One
/// that has none leaves the network.
using Deliveries =
    llvm::DenseMap<mlir::OpOperand *, llvm::SmallVector<mlir::Value, 1>>;

/// Pairs sends with receives, by counting the messages of each channel.
Deliveries findDeliveries(spatial::NetworkOp network);

/// A word that is missing is unknown.
using BitFactMap = llvm::DenseMap<mlir::Value, BitFacts>;

/// Follows words through the loops, arrays and channels of a network of word
/// code.
BitFactMap findBitFacts(spatial::NetworkOp network);

/// Whether the contents of an array never change.
bool isTable(spatial::StorageOp array);

/// The facts of a result that depends only on neighbouring entries of tables,
/// such as their difference, found by trying every index.
BitFacts tabulate(mlir::Operation *op);

/// The bits `width + amount - 1` to `amount` of `high` and `low` side by side,
/// provided that `low` has only `width` bits. A rotation is one.
struct Funnel {
  mlir::Value high;
  mlir::Value low;
  mlir::Value amount;
  unsigned width;

  /// A step's sum must not reach the sign.
  static constexpr unsigned maxWidth = ga144::wordBits - 2;
  /// Whether steps are likely to beat two shifts and a mask.
  bool isQuick() const;
};
std::optional<Funnel> matchFunnel(mlir::Operation *op);

/// Removes the masks that change no bit, or only bits that nothing looks at,
/// and puts the others where they cost least.
void dropNeedlessMasks(spatial::NetworkOp network);

} // namespace espalier::f18a::codegen

#endif // ESPALIER_PASSES_F18A_ANALYSES_H
