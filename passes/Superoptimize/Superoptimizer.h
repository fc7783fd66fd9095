//===- Superoptimizer.h - Improves one node -------------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_SUPEROPTIMIZE_SUPEROPTIMIZER_H
#define ESPALIER_PASSES_SUPEROPTIMIZE_SUPEROPTIMIZER_H

#include "Slider.h"

namespace espalier::superopt {

/// Replaces parts of `node` with cheaper code that is proved equivalent. Fails,
/// giving the reason and changing nothing, for code that cannot be modelled.
/// Tells `report` what share of the job it has just done.
llvm::Expected<Statistics> superoptimize(
    ga144::NodeProgram &node, const Options &options, RewriteCache &cache,
    llvm::function_ref<void(double)> report = [](double) {});

/// What exhaustive search says of a run of arithmetic.
struct Bound {
  Origin origin;
  unsigned slots;
  /// No code for it has fewer slots.
  unsigned leastSlots;
};

/// Searches each longest run of arithmetic without accesses or `+*`.
llvm::SmallVector<Bound> findBounds(const ga144::NodeProgram &node,
                                    const Options &options,
                                    RewriteCache &cache);

} // namespace espalier::superopt

#endif // ESPALIER_PASSES_SUPEROPTIMIZE_SUPEROPTIMIZER_H
