//===- OpTimes.h - Estimates of the time that ops take --------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_TIMING_OPTIMES_H
#define ESPALIER_PASSES_TIMING_OPTIMES_H

#include "mlir/IR/Operation.h"

namespace espalier {

/// What keeping a variable of a loop or branch takes in each pass.
constexpr double variableTime = 8;

/// The nanoseconds that one run of `op` takes on a stack machine, with all that
/// it holds. They only guide searches, whose results are then measured.
double estimateTime(mlir::Operation *op);

/// How often a region of `control` is expected to run for each run of the op.
double estimatePasses(mlir::Operation *control);

} // namespace espalier

#endif // ESPALIER_PASSES_TIMING_OPTIMES_H
