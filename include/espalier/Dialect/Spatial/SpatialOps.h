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

#include <map>
#include <set>

namespace espalier::spatial {

/// All channels. They are one resource, because reordering a core's transfers
/// on different channels can deadlock.
struct LinkResource : mlir::SideEffects::Resource::Base<LinkResource> {
  llvm::StringRef getName() final { return "Link"; }
};

/// Finds the partitions that must follow an op: those that have work or values
/// in it or in what it calls, other than as an actor or a wire. Answers are
/// kept, so the IR must not change.
class Participants {
public:
  const std::set<unsigned> &get(mlir::Operation *op);

private:
  std::map<mlir::Operation *, std::set<unsigned>> known;
};

/// Every partition that `op`, or anything inside it, names.
std::set<unsigned> getPartitions(mlir::Operation *op);

} // namespace espalier::spatial

#define GET_OP_CLASSES
#include "espalier/Dialect/Spatial/SpatialOps.h.inc"

namespace espalier::spatial {
/// Says who waits for whom when `transfer` waits on `channel`.
std::string describeWait(mlir::Operation *transfer, ChannelOp channel);
} // namespace espalier::spatial

#endif // ESPALIER_DIALECT_SPATIAL_SPATIALOPS_H
