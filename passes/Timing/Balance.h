//===- Balance.h - Partitioning for the least time ------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_TIMING_BALANCE_H
#define ESPALIER_PASSES_TIMING_BALANCE_H

#include "passes/Partition/ProgramGraph.h"

namespace espalier {

/// Moves nodes between the partitions of `assignment`, and to new ones, so that
/// the program of `graph` runs sooner. Sizes are those of `problem`. The work
/// of the search is in proportion to `effort`.
Assignment balancePartitions(const ProgramGraph &graph,
                             const PartitionProblem &problem,
                             const Assignment &assignment, unsigned effort,
                             uint64_t seed);

} // namespace espalier

#endif // ESPALIER_PASSES_TIMING_BALANCE_H
