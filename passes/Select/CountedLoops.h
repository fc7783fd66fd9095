//===- CountedLoops.h - What is known of a loop's iterations ----*- C++ -*-===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_SELECT_COUNTEDLOOPS_H
#define ESPALIER_PASSES_SELECT_COUNTEDLOOPS_H

#include "mlir/Dialect/SCF/IR/SCF.h"

namespace espalier::select {

/// If `loop` only tests a counter against a bound, puts a loop before it that
/// runs the iterations that are sure to happen, and returns that one.
mlir::scf::ForOp peelSureIterations(mlir::scf::WhileOp loop);

/// Replaces each assertion that compares the counter with a bound by one before
/// the loop, on the counter's first and last value.
void hoistAssertions(mlir::scf::ForOp loop);

} // namespace espalier::select

#endif // ESPALIER_PASSES_SELECT_COUNTEDLOOPS_H
