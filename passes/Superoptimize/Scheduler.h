//===- Scheduler.h - The search for code that runs a plan -----------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_SUPEROPTIMIZE_SCHEDULER_H
#define ESPALIER_PASSES_SUPEROPTIMIZE_SCHEDULER_H

#include "Plan.h"

namespace espalier::superopt {

/// Code that does what a window does on all tests.
struct Proposal {
  std::optional<Code> code = std::nullopt;
  /// What `code` costs, or else what it would have had to beat.
  Cost cost = 0;
  /// Whether the search ended before it had tried all that it wanted to.
  bool outOfBudget = false;
  /// In units of one state of the scheduler.
  uint64_t work = 0;

  /// Adds the result of another search, which had `cost` to beat.
  void merge(Proposal other) {
    if (other.code) {
      code = std::move(other.code);
      cost = other.cost;
    }
    outOfBudget |= other.outOfBudget;
    work += other.work;
  }
};

/// Looks for code that carries out `plan` in the place of `window` for less
/// than `bound`, nops included, and stops after about `budget` states.
Proposal schedule(const Plan &plan, const Window &window,
                  const CostModel &model, Cost bound, uint64_t budget);

} // namespace espalier::superopt

#endif // ESPALIER_PASSES_SUPEROPTIMIZE_SCHEDULER_H
