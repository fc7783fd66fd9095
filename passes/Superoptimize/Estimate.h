//===- Estimate.h - What it takes to finish a plan ------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_SUPEROPTIMIZE_ESTIMATE_H
#define ESPALIER_PASSES_SUPEROPTIMIZE_ESTIMATE_H

#include "Plan.h"

namespace espalier::superopt {

struct Estimate {
  /// The operations, copies and drops that are still to come. It leaves out
  /// nops and most of the work of getting values into position.
  Cost cost = 0;
  /// How many of those are operations or events.
  unsigned steps = 0;
  /// The values that are still of use.
  ValueSet needed;
};

/// Fails if `state` has lost a value that the plan needs.
std::optional<Estimate> estimate(const Plan &plan, const State &state,
                                 const CostModel &model);

} // namespace espalier::superopt

#endif // ESPALIER_PASSES_SUPEROPTIMIZE_ESTIMATE_H
