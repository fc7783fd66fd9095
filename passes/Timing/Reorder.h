//===- Reorder.h - Choosing the one order of all messages -----------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_TIMING_REORDER_H
#define ESPALIER_PASSES_TIMING_REORDER_H

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace espalier {

struct ReorderStyle {
  /// The work of the search is in proportion.
  unsigned effort = 1;
  /// If the partitions form a pipeline, these are they in its order.
  llvm::ArrayRef<unsigned> stages = {};
};

/// Reorders each block of a routed `main`, so that cores wait less for each
/// other. The result is still one sequential program, and so cannot deadlock.
/// It leaves alone a program with effects that it does not know.
void reorderMessages(mlir::func::FuncOp main, const ReorderStyle &style);

/// Whether all effects in `root` are on arrays and on the host's streams.
bool hasOnlyPlainEffects(mlir::Operation *root);

} // namespace espalier

#endif // ESPALIER_PASSES_TIMING_REORDER_H
