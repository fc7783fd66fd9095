//===- Mover.h - The moves of the annealer ----------------------*- C++ -*-===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_SCHEDULE_MOVER_H
#define ESPALIER_PASSES_SCHEDULE_MOVER_H

#include "passes/Common/Random.h"
#include "passes/Schedule/Timeline.h"

namespace espalier::schedule {

/// Makes small random changes to drafts, mostly near the critical path.
class Mover {
public:
  Mover(const Flow &flow, const Timeline &timeline, unsigned processors,
        Random &random)
      : flow(flow), timeline(timeline), processors(processors), random(random) {
  }

  /// Changes some processors, or the times that decide the next order.
  void perturb(Draft &draft);

private:
  OpId pickUrgent(const Draft &draft);
  /// A neighbour that shares a value with `op`, or `op` itself.
  OpId pickNeighbour(OpId op);
  /// Moves `seed`, and up to `limit` ops around it that are closely tied to it.
  /// Returns the work that has moved.
  int moveCluster(Placement &placement, OpId seed, unsigned to, int limit);
  void delay(Placement &placement, OpId op, int start);

  const Flow &flow;
  const Timeline &timeline;
  unsigned processors;
  Random &random;
};

} // namespace espalier::schedule

#endif // ESPALIER_PASSES_SCHEDULE_MOVER_H
