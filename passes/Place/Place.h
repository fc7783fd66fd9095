//===- Place.h - Placement of a partitioned module --------------*- C++ -*-===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_PLACE_PLACE_H
#define ESPALIER_PASSES_PLACE_PLACE_H

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/BuiltinOps.h"
#include "passes/Common/Mesh.h"
#include "llvm/Support/Error.h"

#include <map>

namespace espalier {

/// Fails if a `spatial.place` or `spatial.confine` is off the fabric, or two
/// places conflict.
mlir::LogicalResult checkPlaces(mlir::ModuleOp module);

/// The core of each partition that has a `spatial.place`.
std::map<unsigned, Core> getPlaces(mlir::ModuleOp module);

/// Where a module's partitions are, and its banks and then its ports, in their
/// order.
struct Layout {
  std::map<unsigned, Core> partitions;
  std::vector<Core> banks;
};

Layout getLayout(mlir::func::FuncOp main);

struct PlacementStyle {
  /// Whether a move counts by its frequency.
  bool weighted = true;
  /// From 0: how much room for relays and short code matter beside time.
  unsigned spacing = 0;
  bool isThorough = false;
  uint64_t seed = 1;
  /// An earlier answer to stay close to, if not empty.
  Layout previous = {};
  /// For two partitions, the lesser first, how much their distance slows the
  /// program. Without these, only the frequencies of moves count.
  std::map<std::pair<unsigned, unsigned>, double> urgencies = {};
};

/// Gives a core to each partition and bank of `main` that has none, and drops
/// the places of partitions that are not used. Requires `checkPlaces`.
llvm::Error placePartitions(mlir::func::FuncOp main,
                            const PlacementStyle &style);

/// Fails unless each port of a routed process, which has `used` these cores,
/// has a way of its own to the rest of the mesh.
llvm::Error checkExits(mlir::ModuleOp module, std::set<Core> used);

/// Adds a `spatial.place` to a partitioned module, just before its `@main`.
void addPlace(mlir::Operation *main, unsigned partition, Core core);

} // namespace espalier

#endif // ESPALIER_PASSES_PLACE_PLACE_H
