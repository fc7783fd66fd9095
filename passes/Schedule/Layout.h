//===- Layout.h - Addresses for code and data -------------------*- C++ -*-===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_SCHEDULE_LAYOUT_H
#define ESPALIER_PASSES_SCHEDULE_LAYOUT_H

#include "passes/Schedule/Storage.h"

namespace espalier::schedule {

/// The cycles that the end of `block` takes, given the order of the blocks.
unsigned getTerminatorCycles(const ProgramGraph &graph, BlockId block);
/// The bundles that follow the block's own, because neither of the ways out of
/// its branch comes next.
unsigned getTrailingCycles(const ProgramGraph &graph, BlockId block);

/// Joins the blocks into `schedule.program`, and fills in where the variables,
/// the arrays and the blocks are. Fails if a bank overflows.
llvm::Error layOut(const ProgramGraph &graph, const Storage &storage,
                   std::vector<ScheduledBlock> blocks, Schedule &schedule);

} // namespace espalier::schedule

#endif // ESPALIER_PASSES_SCHEDULE_LAYOUT_H
