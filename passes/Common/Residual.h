//===- Residual.h - The residual program ----------------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_COMMON_RESIDUAL_H
#define ESPALIER_PASSES_COMMON_RESIDUAL_H

#include "espalier/Dialect/Spatial/SpatialOps.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "passes/Common/Mesh.h"

namespace espalier {

/// The module's `@main`, which must be one block that neither takes nor gives
/// values. Otherwise says which pass should have run.
mlir::FailureOr<mlir::func::FuncOp> getResidualMain(mlir::ModuleOp module);

/// Likewise, and all that `@main` holds must be partitioned code.
mlir::FailureOr<mlir::func::FuncOp> getPartitionedMain(mlir::ModuleOp module);

/// The module's fabric, or an error that says how to give it one.
mlir::FailureOr<spatial::FabricAttr> requireFabric(mlir::ModuleOp module);

inline Mesh getMesh(spatial::FabricAttr fabric) {
  return {fabric.getRows(), fabric.getColumns()};
}
inline Core getCore(const Mesh &mesh, spatial::CoordAttr coord) {
  return mesh.at(coord.getRow(), coord.getColumn());
}

/// Makes every `scf.for` in `root` count from 0, unsigned, in steps of 1.
void normalizeLoops(mlir::Operation *root);

/// Turns each array of `root`, a function or a core, into a one-dimensional
/// `spatial.storage` that only loads, stores and `dataflow.keep` use. Fails on
/// an array whose size or identity is known only at run time.
mlir::LogicalResult makeStorageStatic(mlir::Operation *root);

/// Erases the ops in `root` that have no effect and no users.
void eraseDeadOps(mlir::Operation *root);

} // namespace espalier

#endif // ESPALIER_PASSES_COMMON_RESIDUAL_H
