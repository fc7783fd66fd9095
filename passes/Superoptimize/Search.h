//===- Search.h - The search for a cheaper window -------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_SUPEROPTIMIZE_SEARCH_H
#define ESPALIER_PASSES_SUPEROPTIMIZE_SEARCH_H

#include "Cost.h"
#include "Prover.h"

namespace espalier::superopt {

enum class Method : uint8_t {
  /// Schedules the window's plan, and its most promising variations.
  Schedule,
  /// Walks at random from one variation of the plan to the next.
  Anneal,
  /// Tries all short code. A Formula must cover the unrolled window.
  Enumerate,
  /// The same at a narrow width, with any constants.
  Narrow,
};

/// All that an answer depends on.
struct Query {
  Window window;
  Goal goal = Goal::Time;
  Method method = Method::Schedule;
  /// In units of one state of the scheduler.
  unsigned budget = 4000;
  uint64_t seed = 1;
};

struct Answer {
  /// Cheaper code that is proved equivalent.
  std::optional<Code> code = std::nullopt;
  /// Whether a shorter window might have fared better.
  bool outOfBudget = false;
  /// By Method::Enumerate: the fewest slots that code can have.
  unsigned lowerBound = 0;
  /// The candidates that the prover did not allow.
  unsigned refuted = 0;
  unsigned unknown = 0;
  uint64_t work = 0;
};

Answer search(const Query &query, Prover &prover);

} // namespace espalier::superopt

#endif // ESPALIER_PASSES_SUPEROPTIMIZE_SEARCH_H
