//===- Route.h - Routing of a placed module ---------------------*- C++ -*-===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_ROUTE_ROUTE_H
#define ESPALIER_PASSES_ROUTE_ROUTE_H

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "passes/Common/Mesh.h"
#include "passes/Common/Size.h"
#include "llvm/Support/Error.h"

#include <map>

namespace espalier {

struct RoutingLimits {
  /// The memory that some cores have left for relaying.
  std::map<Core, Size> room;
  /// The same for any other core.
  Size freshRoom = 0;
  /// The most cores to use; 0 offers all.
  unsigned maxCores = 0;
  /// If not empty, only the links from each of these to the next are used.
  std::vector<Core> track = {};
};

struct RoutingReport {
  /// The memory that relaying is expected to take on each core.
  std::vector<Size> loads;
  /// The sum of what that is beyond the limits.
  Size overflow = 0;
  /// The sum of the frequencies of all hops.
  int64_t traffic = 0;
};

/// Makes every move of `main`, whose partitions and banks all have cores, a
/// move between neighbours.
llvm::Expected<RoutingReport> routeMoves(mlir::func::FuncOp main,
                                         const RoutingLimits &limits);

} // namespace espalier

#endif // ESPALIER_PASSES_ROUTE_ROUTE_H
