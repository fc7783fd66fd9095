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

/// Stores that may wait until the end of a group of iterations, so that the
/// loads of the group need not wait for them.
struct LateStores {
  llvm::SmallPtrSet<mlir::Operation *, 4> stores;
  /// Whether no load of a group needs one of them. Null if there are none.
  mlir::Value areSafe;
};

/// Finds them for groups of up to `factor`, and tests that before the loop.
LateStores findLateStores(mlir::scf::ForOp loop, unsigned factor);

} // namespace espalier::select

#endif // ESPALIER_PASSES_SELECT_COUNTEDLOOPS_H
