//===- Actors.h - Partitions that follow no control -------------*- C++ -*-===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_COMMON_ACTORS_H
#define ESPALIER_PASSES_COMMON_ACTORS_H

#include "espalier/Dialect/Spatial/SpatialOps.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace espalier {

/// The operands by which each partition follows a control of partitioned code.
/// There are none if it needs no message to do so.
mlir::MutableOperandRange getCopies(mlir::Operation *control);

/// Whether `partition` waits for a message before it does anything in `block`
/// that could be observed.
bool beginsWithReceive(mlir::Block &block, unsigned partition);

/// Adds a `spatial.actor` to `block`.
void addActor(mlir::Block &block, unsigned partition);

/// Fails if an actor or a wire of `main` does not keep to its part.
mlir::LogicalResult checkActorsAndWires(mlir::func::FuncOp main);

} // namespace espalier

#endif // ESPALIER_PASSES_COMMON_ACTORS_H
