//===- Scheduler.h - The search for code that runs a plan -------*- C++ -*-===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_SUPEROPTIMIZE_SCHEDULER_H
#define ESPALIER_PASSES_SUPEROPTIMIZE_SCHEDULER_H

#include "Cost.h"
#include "Plan.h"

#include <map>

namespace espalier::superopt {

struct SearchResult {
  /// Code that does what the window does on all tests, by its cost.
  std::multimap<Cost, Code> candidates;
  /// Whether the search ended before it had tried all that it wanted to.
  bool outOfBudget = false;
  /// The states and expressions that it looked at.
  uint64_t work = 0;
};

/// Looks for code that carries out `plan` from `start` for less than `bound`,
/// nops included, and stops after about `budget` states.
SearchResult schedule(const Plan &plan, Cursor start, const CostModel &model,
                      Cost bound, uint64_t budget);

} // namespace espalier::superopt

#endif // ESPALIER_PASSES_SUPEROPTIMIZE_SCHEDULER_H
