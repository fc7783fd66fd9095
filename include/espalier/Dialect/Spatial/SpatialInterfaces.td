//===- SpatialInterfaces.td - Spatial op interfaces -----------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_DIALECT_SPATIAL_SPATIALINTERFACES_TD
#define ESPALIER_DIALECT_SPATIAL_SPATIALINTERFACES_TD

include "mlir/IR/OpBase.td"

def Spatial_CoreCodeOpInterface : OpInterface<"CoreCodeOpInterface"> {
  let cppNamespace = "::espalier::spatial";
  let description = [{
    A back end's finished code for one core. Fitting reads real sizes through
    this interface, and so works with any back end.
  }];
  let methods = [
    InterfaceMethod<"The core that the code is for.",
                    "::espalier::spatial::CoordAttr", "getCoreCoord">,
    InterfaceMethod<[{
        The words of code and data, also when that is more than the core holds.
        Fails with a diagnostic if the code cannot be encoded at any size.
      }], "::llvm::FailureOr<unsigned>", "measureWords">
  ];
}

def Spatial_BoundOpInterface : OpInterface<"BoundOpInterface"> {
  let cppNamespace = "::espalier::spatial";
  let description = [{
    An op that can run on one core only, such as one that drives a pin.
  }];
  let methods = [
    InterfaceMethod<"The core that the op must run on.",
                    "::espalier::spatial::CoordAttr", "getRequiredCoord">
  ];
}

#endif // ESPALIER_DIALECT_SPATIAL_SPATIALINTERFACES_TD
