//===- Arrays.h - Loops over arrays, and their lifetimes --------*- C++ -*-===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_COMMON_ARRAYS_H
#define ESPALIER_PASSES_COMMON_ARRAYS_H

#include "mlir/Dialect/MemRef/IR/MemRef.h"

namespace espalier {

/// The dimensions of `array`, a ranked memref or tensor.
llvm::SmallVector<mlir::Value>
getArraySizes(mlir::OpBuilder &builder, mlir::Location loc, mlir::Value array);

/// Builds loops that visit the indices below `sizes` in row-major order.
void forEachIndex(
    mlir::OpBuilder &builder, mlir::Location loc, mlir::ValueRange sizes,
    llvm::function_ref<void(mlir::OpBuilder &, mlir::ValueRange)> visit);

/// Builds loops that store what `compute` gives for each position of `array`.
void fillArray(
    mlir::OpBuilder &builder, mlir::Location loc, mlir::Value array,
    llvm::function_ref<mlir::Value(mlir::OpBuilder &, mlir::ValueRange)>
        compute);

/// Replaces `copy`, if its arrays have a rank, by loops and `cf.assert`.
void expandCopy(mlir::memref::CopyOp copy);

/// Whether `array` may still be used after control has left its block.
bool outlivesItsBlock(mlir::Value array);

/// Whether `array` may reach a `memref.dealloc`.
bool isEverFreed(mlir::Value array);

} // namespace espalier

#endif // ESPALIER_PASSES_COMMON_ARRAYS_H
