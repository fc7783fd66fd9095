//===- RawArrays.h - Numbers and arrays as bytes --------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_NATIVE_RAWARRAYS_H
#define ESPALIER_PASSES_NATIVE_RAWARRAYS_H

#include "mlir/IR/Builders.h"

namespace espalier::native {

bool isNativeNumber(mlir::Type type);
/// Whether `type` is an array of native numbers in row-major order.
bool isContiguousArray(mlir::Type type);

/// The distance between two numbers of `type` in an array.
int64_t getNumberBytes(mlir::Type type);

/// The dimensions of `array` that its type leaves open, as `i64`.
llvm::SmallVector<mlir::Value> getOpenSizes(mlir::ImplicitLocOpBuilder &builder,
                                            mlir::Value array);

/// The `!llvm.ptr` to the elements of a contiguous array.
mlir::Value getElements(mlir::ImplicitLocOpBuilder &builder, mlir::Value array);

/// The inverse of those two.
mlir::Value makeArray(mlir::ImplicitLocOpBuilder &builder,
                      mlir::MemRefType type, mlir::Value elements,
                      mlir::ValueRange openSizes);

} // namespace espalier::native

#endif // ESPALIER_PASSES_NATIVE_RAWARRAYS_H
