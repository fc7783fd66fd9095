//===- CountedLoops.h - While loops whose length is known on entry --------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_LEGALIZE_COUNTEDLOOPS_H
#define ESPALIER_PASSES_LEGALIZE_COUNTEDLOOPS_H

#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/Operation.h"

namespace espalier {

/// Turns each `scf.while` of word code that only steps a variable towards a
/// bound into an `scf.for`. The machine counts for nothing, and other cores
/// need the count once instead of the condition in every turn.
void countWhileLoops(mlir::Operation *root, mlir::IntegerType word);

} // namespace espalier

#endif // ESPALIER_PASSES_LEGALIZE_COUNTEDLOOPS_H
