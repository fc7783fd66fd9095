//===- Lanes.h - Vector ops, lane by lane -----------------------*- C++ -*-===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_ENTRY_LANES_H
#define ESPALIER_PASSES_ENTRY_LANES_H

#include "mlir/IR/Builders.h"

namespace espalier::input {

/// The numbers of a vector in row-major order, or the two of a complex number.
/// A scalar is its own only lane.
using Lanes = llvm::SmallVector<mlir::Value>;

/// Builds what the `vector` op `op` does from the lanes of its operands, and
/// returns those of its results, one after the other. Fails, having built
/// nothing, if the op is not known.
mlir::FailureOr<Lanes>
buildVectorLanes(mlir::ImplicitLocOpBuilder &builder, mlir::Operation *op,
                 llvm::ArrayRef<mlir::ValueRange> operands);

} // namespace espalier::input

#endif // ESPALIER_PASSES_ENTRY_LANES_H
