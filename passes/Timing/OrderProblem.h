//===- OrderProblem.h - Ordering the tasks of one block -------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_TIMING_ORDERPROBLEM_H
#define ESPALIER_PASSES_TIMING_ORDERPROBLEM_H

#include "passes/Timing/Simulator.h"

namespace espalier {

/// Tasks of several cores that are to be put in one order. They are given in an
/// order that is valid.
struct OrderProblem {
  struct Task {
    Timeline timeline;
    llvm::SmallVector<unsigned, 2> cores;
    /// The earlier tasks that it must follow.
    llvm::SmallVector<unsigned, 2> after = {};
    /// The variables that it uses and gives.
    llvm::SmallVector<unsigned, 2> uses = {}, results = {};
    /// Whether it has a place of its own. Other tasks run when they are needed.
    bool isAnchor = false;
  };

  std::vector<Task> tasks;
  /// The core of each variable. One that no task gives exists from the start.
  std::vector<unsigned> homes;
  /// What comes after all tasks.
  Task end;
  double passes = 1;
  /// The place of each core in a pipeline; empty if there is none.
  std::vector<unsigned> stages;
};

using Order = std::vector<unsigned>;

/// Whether `order` has each task once, after those that it must follow.
bool isValidOrder(const OrderProblem &problem, const Order &order);

/// Searches, for about `work` simulated steps, for an order that ends early and
/// keeps few values waiting.
Order findOrder(const OrderProblem &problem, llvm::ArrayRef<unsigned> cores,
                double work);

} // namespace espalier

#endif // ESPALIER_PASSES_TIMING_ORDERPROBLEM_H
