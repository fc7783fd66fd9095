//===- PortOps.h - Processes as programs of their own ---------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_DIALECTS_SPATIAL_PORTOPS_H
#define ESPALIER_DIALECTS_SPATIAL_PORTOPS_H

#include "espalier/Dialect/Spatial/SpatialOps.h"

namespace espalier::spatial {

/// The ports that `op` itself uses.
llvm::SmallVector<unsigned> getPorts(mlir::Operation *op);

} // namespace espalier::spatial

#define GET_OP_CLASSES
#include "espalier/Dialect/Spatial/PortOps.h.inc"

#endif // ESPALIER_DIALECTS_SPATIAL_PORTOPS_H
