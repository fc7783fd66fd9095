//===- Analysis.h - Bounds and parallelism of a block -----------*- C++ -*-===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_SCHEDULE_ANALYSIS_H
#define ESPALIER_PASSES_SCHEDULE_ANALYSIS_H

#include "passes/Schedule/Task.h"

namespace espalier::schedule {

/// The longest chain of arithmetic latencies.
unsigned getCriticalPath(const toolkit::Machine &machine, const Graph &ops);

/// Fills in the figures that depend only on the task.
void analyse(const Task &task, BlockSchedule &report);

} // namespace espalier::schedule

#endif // ESPALIER_PASSES_SCHEDULE_ANALYSIS_H
