//===- Narrowing.h - Search at a narrow width -----------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_SUPEROPTIMIZE_NARROWING_H
#define ESPALIER_PASSES_SUPEROPTIMIZE_NARROWING_H

#include "Prover.h"
#include "Scheduler.h"

namespace espalier::superopt {

/// Looks for code with constants that the window does not have. At a width of
/// four bits every constant can be tried, and long shifts are short. What works
/// there is a sketch, for which Z3 then looks for constants of 18 bits. A
/// Formula must cover the window.
Proposal searchNarrow(const Window &window, const TestSuite &tests,
                      const CostModel &model, uint64_t budget);

} // namespace espalier::superopt

#endif // ESPALIER_PASSES_SUPEROPTIMIZE_NARROWING_H
