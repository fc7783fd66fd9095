//===- Superoptimizer.h - Slides a window over a node -----------*- C++ -*-===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_SUPEROPTIMIZE_SUPEROPTIMIZER_H
#define ESPALIER_PASSES_SUPEROPTIMIZE_SUPEROPTIMIZER_H

#include "Cost.h"

namespace espalier::superopt {

struct Options {
  Goal goal = Goal::Time;
  /// Spends some twenty times the work on longer windows.
  bool thorough = false;
  /// Chooses the tests.
  uint64_t seed = 1;
};

struct Statistics {
  unsigned wordsBefore = 0;
  unsigned wordsAfter = 0;
  unsigned windows = 0;
  /// The rewrites that were made, and those that the prover did not allow.
  unsigned proved = 0;
  unsigned refuted = 0;
  unsigned unknown = 0;
};

/// Replaces windows of `node` with cheaper code that is proved equivalent. The
/// node never grows, and while it does not fit the goal is size. Fails, giving
/// the reason and changing nothing, for code that cannot be modelled.
llvm::Expected<Statistics> superoptimize(ga144::NodeProgram &node,
                                         const Options &options);

} // namespace espalier::superopt

#endif // ESPALIER_PASSES_SUPEROPTIMIZE_SUPEROPTIMIZER_H
