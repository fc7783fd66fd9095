//===- StageCost.h - Guesses the time of a stage --------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_SKELETON_STAGECOST_H
#define ESPALIER_PASSES_SKELETON_STAGECOST_H

#include "espalier/Dialect/Spatial/SpatialOps.h"
#include "mlir/IR/SymbolTable.h"

namespace espalier::skeleton {

/// What is assumed of a loop whose count, or an array whose length, is unknown.
constexpr double assumedCount = 100;

/// The nanoseconds of one call of the function of a `seq` or a `reduce`: its
/// `cost`, or else a rough count of its ops.
double getCallCost(mlir::Operation *stage, const mlir::SymbolTable &symbols);

/// Likewise for all that a core of a network runs.
double getCoreCost(spatial::CoreOp core);

} // namespace espalier::skeleton

#endif // ESPALIER_PASSES_SKELETON_STAGECOST_H
