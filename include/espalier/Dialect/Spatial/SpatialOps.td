//===- SpatialOps.td - Spatial ops ----------------------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_DIALECT_SPATIAL_SPATIALOPS_TD
#define ESPALIER_DIALECT_SPATIAL_SPATIALOPS_TD

include "espalier/Dialect/Spatial/NetworkOps.td"
include "espalier/Dialect/Spatial/PartitionOps.td"

#endif // ESPALIER_DIALECT_SPATIAL_SPATIALOPS_TD
