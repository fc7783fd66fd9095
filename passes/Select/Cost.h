//===- Cost.h - Estimates for residual code ---------------------*- C++ -*-===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_SELECT_COST_H
#define ESPALIER_PASSES_SELECT_COST_H

#include "mlir/IR/Region.h"

namespace espalier::select {

/// About how many machine operations `op` takes, apart from its regions.
unsigned estimateOperations(mlir::Operation *op);

/// The same for `op` and all that it holds.
size_t estimateAll(mlir::Operation *op);

/// The same for all of `region`, if it can run without a branch when it is not
/// taken, and that needs at most `limit` operations.
std::optional<unsigned> getGuardedCost(mlir::Region &region, unsigned limit);

/// The most operations that are computed in vain to save a branch. A branch
/// drains the pipelines of all processors.
constexpr unsigned getGuardLimit(unsigned processors) {
  return 8 + 12 * processors;
}

/// Whether `op`, or an op within it, reads or writes a stream or is a call.
bool mayUseStreams(mlir::Operation *op);

/// The iterations of `loop`, an `scf.for`, if its bounds are constants.
std::optional<uint64_t> getStaticTrips(mlir::Operation *loop);

} // namespace espalier::select

#endif // ESPALIER_PASSES_SELECT_COST_H
