//===- Rewrites.h - Steps that upstream has no pass for ---------*- C++ -*-===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_ENTRY_REWRITES_H
#define ESPALIER_PASSES_ENTRY_REWRITES_H

#include "mlir/IR/BuiltinOps.h"

namespace espalier::input {

/// Breaks up the tensor ops that bufferization does not know, and makes loops
/// update their tensors in place.
mlir::LogicalResult prepareTensors(mlir::ModuleOp module);

/// Rewrites `index` ops, parallel loops and atomic updates to plain ones.
void lowerScalarOps(mlir::ModuleOp module);

/// Replaces each vector and complex number by the numbers that it is made of,
/// and each array of them by one array for each such lane.
mlir::LogicalResult splitIntoLanes(mlir::ModuleOp module);

} // namespace espalier::input

#endif // ESPALIER_PASSES_ENTRY_REWRITES_H
