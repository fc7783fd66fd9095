//===- Search.h - The search for a cheaper window ---------------*- C++ -*-===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_SUPEROPTIMIZE_SEARCH_H
#define ESPALIER_PASSES_SUPEROPTIMIZE_SEARCH_H

#include "Scheduler.h"
#include "Synthesizer.h"

namespace espalier::superopt {

struct SearchLimits {
  /// The states that are looked at for one plan.
  unsigned states;
  /// The plans that are tried for one window.
  unsigned plans;
  /// The expressions that are enumerated for one value.
  unsigned expressions;
};

/// Proposes replacements for windows. They pass the tests, but are not proved.
class Search {
public:
  Search(SearchLimits limits, uint64_t seed)
      : limits(limits), tests(seed), synthesizer(limits.expressions) {}

  /// A window that was seen before gets the same answer for no work.
  SearchResult improve(const Window &window, Goal goal);

  /// Makes later answers right on `example` too.
  void learn(const Example &example);

private:
  SearchResult search(const Window &window, const CostModel &model);

  SearchLimits limits;
  TestSuite tests;
  Synthesizer synthesizer;
  std::map<std::vector<uint64_t>, SearchResult> answers;
};

} // namespace espalier::superopt

#endif // ESPALIER_PASSES_SUPEROPTIMIZE_SEARCH_H
