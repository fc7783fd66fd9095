//===- SpatialTypes.h - Spatial types and attributes ----------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_DIALECT_SPATIAL_SPATIALTYPES_H
#define ESPALIER_DIALECT_SPATIAL_SPATIALTYPES_H

#include "mlir/IR/BuiltinAttributes.h"
#include "mlir/IR/Dialect.h"
#include "mlir/IR/OpImplementation.h"

#include "espalier/Dialect/Spatial/SpatialEnums.h.inc"

#define GET_ATTRDEF_CLASSES
#include "espalier/Dialect/Spatial/SpatialAttrs.h.inc"

#define GET_TYPEDEF_CLASSES
#include "espalier/Dialect/Spatial/SpatialTypes.h.inc"

#include "espalier/Dialect/Spatial/SpatialDialect.h.inc"
#include "espalier/Dialect/Spatial/SpatialInterfaces.h.inc"

namespace espalier::spatial {

/// The partition of a placed type, or of a memref that lives in one.
std::optional<unsigned> getPartition(mlir::Type type);

/// The fabric that `module` is mapped to, or null.
FabricAttr getFabric(mlir::Operation *module);
void setFabric(mlir::Operation *module, FabricAttr fabric);

} // namespace espalier::spatial

#endif // ESPALIER_DIALECT_SPATIAL_SPATIALTYPES_H
