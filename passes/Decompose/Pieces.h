//===- Pieces.h - Arrays that are cut over several cores --------*- C++ -*-===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_DECOMPOSE_PIECES_H
#define ESPALIER_PASSES_DECOMPOSE_PIECES_H

#include "espalier/Dialect/Spatial/SpatialOps.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "passes/Decompose/LinearIndex.h"

namespace espalier {

/// The elements from `begin` up to `end` of an array.
struct Piece {
  int64_t begin;
  int64_t end;
  /// The piece's memory space, or null to infer it.
  mlir::Attribute space = {};
  bool isBank = false;
  mlir::Value storage = {};
};

using Pieces = llvm::SmallVector<Piece>;
using PiecesOfArrays = llvm::MapVector<mlir::Value, Pieces>;

/// The loads and stores of `array`.
llvm::SmallVector<mlir::Operation *> getAccesses(mlir::Value array);
inline mlir::Value getIndex(mlir::Operation *access) {
  return access->getOperands().back();
}

/// The type to compute indices of `accesses` in: the elements' if the code is
/// in words already, so that all messages are of one type.
mlir::Type getIndexType(llvm::ArrayRef<mlir::Operation *> accesses,
                        mlir::MemRefType type);
mlir::Value castIndex(mlir::ImplicitLocOpBuilder &b, mlir::Value index,
                      mlir::Type type);

/// The numbers of the first and the last piece that `index` can lie in.
std::pair<size_t, size_t> findPieces(llvm::ArrayRef<Piece> pieces,
                                     const LinearIndex &index);

/// Cuts the normalized loops of `main` so that as many accesses to `arrays` as
/// possible stay within one piece. It adds no more than `maxOps` ops.
void splitLoops(mlir::func::FuncOp main, const PiecesOfArrays &arrays,
                int64_t maxOps);

/// Replaces `accesses` by ones to the `pieces` of their array, which are
/// chosen at run time.
void dispatchAccesses(llvm::ArrayRef<mlir::Operation *> accesses,
                      llvm::ArrayRef<Piece> pieces, mlir::Type indexType);

/// Creates `pieces` and erases `array`. With `allowsDirect`, an access whose
/// piece is known goes straight there. That piece's core can then be no actor,
/// which pays where the work is meant to follow the data.
void replaceByPieces(spatial::StorageOp array,
                     llvm::MutableArrayRef<Piece> pieces, bool allowsDirect);

} // namespace espalier

#endif // ESPALIER_PASSES_DECOMPOSE_PIECES_H
