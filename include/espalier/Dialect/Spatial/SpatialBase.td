//===- SpatialBase.td - Base class of spatial ops -------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_DIALECT_SPATIAL_SPATIALBASE_TD
#define ESPALIER_DIALECT_SPATIAL_SPATIALBASE_TD

include "espalier/Dialect/Spatial/SpatialTypes.td"
include "mlir/IR/SymbolInterfaces.td"
include "mlir/Interfaces/InferIntRangeInterface.td"
include "mlir/Interfaces/InferTypeOpInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

class Spatial_Op<string mnemonic, list<Trait> traits = []>
    : Op<Spatial_Dialect, mnemonic, traits>;

def Spatial_PartitionNumber : ConfinedAttr<I32Attr, [IntNonNegative]>;

#endif // ESPALIER_DIALECT_SPATIAL_SPATIALBASE_TD
