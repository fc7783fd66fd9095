//===- Rewrite.h - Changes to a graph that save bus words -------*- C++ -*-===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_SCHEDULE_REWRITE_H
#define ESPALIER_PASSES_SCHEDULE_REWRITE_H

#include "passes/Common/Random.h"
#include "passes/Schedule/Flow.h"

namespace espalier::schedule {

/// Rebuilds the sums that may be regrouped: each processor adds up the terms
/// that it makes, earliest first, and only the partial sums travel. The new
/// plan's times are estimates. Returns nothing if there is no such sum.
std::optional<Plan> regroupSums(const Plan &plan, const Flow &flow);

/// Has the users of one sent value compute it for themselves, if they can
/// without more being sent. Returns nothing if there is no such value.
std::optional<Plan> recomputeOne(const Plan &plan, const Flow &flow,
                                 Random &random);

} // namespace espalier::schedule

#endif // ESPALIER_PASSES_SCHEDULE_REWRITE_H
