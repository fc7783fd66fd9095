//===- FlowOrder.h - Lining nodes up along the flow of data ---------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_PARALLELIZE_FLOWORDER_H
#define ESPALIER_PASSES_PARALLELIZE_FLOWORDER_H

#include "passes/Partition/ProgramGraph.h"

namespace espalier {

/// An order of a graph's nodes in which values go only forwards, except within
/// a recurrence, and in which few are under way at any point.
struct FlowOrder {
  explicit FlowOrder(const ProgramGraph &graph);

  std::vector<unsigned> nodes;
  /// For each node, a number that it shares with the others of its recurrence.
  std::vector<unsigned> recurrences;
  /// For each node, how many it depends on.
  std::vector<unsigned> ranks;
};

} // namespace espalier

#endif // ESPALIER_PASSES_PARALLELIZE_FLOWORDER_H
