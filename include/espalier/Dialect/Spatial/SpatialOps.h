//===- SpatialOps.h - Spatial ops -----------------------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_DIALECT_SPATIAL_SPATIALOPS_H
#define ESPALIER_DIALECT_SPATIAL_SPATIALOPS_H

#include "espalier/Dialect/Spatial/SpatialTypes.h"
#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/SymbolTable.h"
#include "mlir/Interfaces/InferIntRangeInterface.h"
#include "mlir/Interfaces/InferTypeOpInterface.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

#include <set>

namespace espalier::spatial {

/// All channels. They are one resource, because reordering a core's transfers
/// on different channels can deadlock.
struct LinkResource : mlir::SideEffects::Resource::Base<LinkResource> {
  llvm::StringRef getName() final { return "Link"; }
};

/// The partitions that have work or values in `op` or anywhere inside it.
std::set<unsigned> getParticipants(mlir::Operation *op);

} // namespace espalier::spatial

#define GET_OP_CLASSES
#include "espalier/Dialect/Spatial/SpatialOps.h.inc"

#endif // ESPALIER_DIALECT_SPATIAL_SPATIALOPS_H
