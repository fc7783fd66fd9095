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

Mesh getMesh(spatial::FabricAttr fabric);
inline Core getCore(const Mesh &mesh, spatial::CoordAttr coord) {
  return mesh.at(coord.getRow(), coord.getColumn());
}
inline spatial::CoordAttr getCoord(mlir::MLIRContext *context, const Mesh &mesh,
                                   Core core) {
  return spatial::CoordAttr::get(context, mesh.rowOf(core),
                                 mesh.columnOf(core));
}

/// The op that confines `partition`, or null.
spatial::ConfineOp findConfinement(mlir::ModuleOp module, unsigned partition);

/// The cores that each placed or confined partition may be on.
std::map<unsigned, std::set<Core>> getRegions(mlir::ModuleOp module);

/// Whether `op` reads the program's input or adds to its output.
bool usesHost(mlir::Operation *op);

/// The core that `fabric` sets aside for the stream of `op`, or null.
spatial::CoordAttr getHostCoord(spatial::FabricAttr fabric,
                                mlir::Operation *op);

/// Makes every `scf.for` in `root` count from 0, unsigned, in steps of 1.
void normalizeLoops(mlir::Operation *root);

/// Builds a subroutine whose body is what `buildBody` makes of the arguments.
spatial::SubroutineOp createSubroutine(
    mlir::OpBuilder &builder, mlir::Location loc, mlir::TypeRange types,
    llvm::function_ref<llvm::SmallVector<mlir::Value>(mlir::ValueRange)>
        buildBody);

/// Turns the functions that `main` calls into its subroutines, or inlines them.
/// Recursive calls stay.
void adoptFunctions(mlir::func::FuncOp main);

/// Turns each array of `root`, a function or a core, into a one-dimensional
/// `spatial.storage` that only loads, stores and `dataflow.keep` use. Fails on
/// an array whose size or identity is known only at run time. A function
/// first adopts those that it calls.
mlir::LogicalResult makeStorageStatic(mlir::Operation *root);

/// Erases the ops in `root` that have no effect and no users.
void eraseDeadOps(mlir::Operation *root);

} // namespace espalier

#endif // ESPALIER_PASSES_COMMON_RESIDUAL_H
