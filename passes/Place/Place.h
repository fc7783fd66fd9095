//===- Place.h - Placing a partitioned program ----------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_PLACE_PLACE_H
#define ESPALIER_PASSES_PLACE_PLACE_H

#include "mlir/IR/BuiltinOps.h"
#include "passes/Common/Mesh.h"

#include <map>

namespace espalier {

/// The core of each partition that has a `spatial.place`. Fails if one is off
/// the fabric or conflicts with another.
mlir::FailureOr<std::map<unsigned, Core>> getPlaces(mlir::ModuleOp module);

/// Adds a `spatial.place` for each partition that has none, and drops those of
/// partitions that are not used. With `weighted`, a move counts by frequency.
mlir::LogicalResult placePartitions(mlir::ModuleOp module, bool weighted,
                                    uint64_t seed);

/// Adds a `spatial.place` to a partitioned module, just before its `@main`.
void addPlace(mlir::Operation *main, unsigned partition, Core core);

} // namespace espalier

#endif // ESPALIER_PASSES_PLACE_PLACE_H
