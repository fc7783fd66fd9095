//===- PackingCost.h - What a packing gains -------------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_VECTORIZE_PACKINGCOST_H
#define ESPALIER_PASSES_VECTORIZE_PACKINGCOST_H

#include "passes/Vectorize/PackingProblem.h"

namespace espalier::packing {

/// Dissolves the packs that cost more in shuffles than they save.
void prune(const Problem &problem, Packing &packing);

/// The cycles that the code takes, by its work and its critical path.
double estimateTime(const Problem &problem, const Packing &packing);

} // namespace espalier::packing

#endif // ESPALIER_PASSES_VECTORIZE_PACKINGCOST_H
