//===- Route.h - Routing a placed program ---------------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_ROUTE_ROUTE_H
#define ESPALIER_PASSES_ROUTE_ROUTE_H

#include "mlir/IR/BuiltinOps.h"
#include "passes/Common/Size.h"

#include <map>

namespace espalier {

struct RoutingLimits {
  /// The memory that each partition has left for relaying.
  std::map<unsigned, Size> room;
  /// The same for a core that has no partition.
  Size freshRoom = 0;
  /// The most cores to use; 0 offers all.
  unsigned maxCores = 0;
};

/// Makes every move of a placed module a move between neighbours. Returns the
/// memory that relaying is expected to take in each partition, new ones too.
mlir::FailureOr<std::map<unsigned, Size>>
routeMoves(mlir::ModuleOp module, const RoutingLimits &limits);

} // namespace espalier

#endif // ESPALIER_PASSES_ROUTE_ROUTE_H
