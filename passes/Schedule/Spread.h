//===- Spread.h - Bus-aware assignment to processors ------------*- C++ -*-===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_SCHEDULE_SPREAD_H
#define ESPALIER_PASSES_SCHEDULE_SPREAD_H

#include "passes/Common/Random.h"
#include "passes/Schedule/Flow.h"

namespace espalier::schedule {

struct SpreadOptions {
  unsigned processors;
  /// The size of the regions that stay together until the last refinement.
  int regionLimit;
  /// The block is cut into this many stretches of equal work, and each of them
  /// is to be shared evenly.
  unsigned phases;
  /// The price of imbalance, in bus words for each squared issue slot.
  double balanceCost;
  /// How often each cluster is visited.
  unsigned sweeps;
};

/// Gives each op a processor so that few values need a bus. A value costs one
/// word however many processors receive it. `times` say when each op will run.
std::vector<uint8_t> spread(const Flow &flow, llvm::ArrayRef<int> times,
                            const SpreadOptions &options, Random &random);

} // namespace espalier::schedule

#endif // ESPALIER_PASSES_SCHEDULE_SPREAD_H
