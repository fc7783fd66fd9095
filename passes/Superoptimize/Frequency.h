//===- Frequency.h - How often code runs ----------------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_SUPEROPTIMIZE_FREQUENCY_H
#define ESPALIER_PASSES_SUPEROPTIMIZE_FREQUENCY_H

#include "Dataflow.h"

namespace espalier::superopt {

/// Estimates how often each step runs. A loop runs as often as its count says,
/// if that is known, and a branch that leaves no loop goes either way evenly.
std::vector<double> estimateFrequencies(const FlowGraph &graph,
                                        const Dataflow &dataflow);

} // namespace espalier::superopt

#endif // ESPALIER_PASSES_SUPEROPTIMIZE_FREQUENCY_H
