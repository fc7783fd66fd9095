//===- Timeline.h - Quick schedules of arithmetic and buses -----*- C++ -*-===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//
//
// Ops are taken in a given order, and each goes to the first cycle in which its
// operands are there and its resource is free. Doing so from the end backward,
// and then forward in the order found, tightens a schedule: each direction
// fills the holes that the other left.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_SCHEDULE_TIMELINE_H
#define ESPALIER_PASSES_SCHEDULE_TIMELINE_H

#include "passes/Schedule/Flow.h"

namespace espalier::schedule {

/// A candidate of the search.
struct Draft {
  Placement placement;
  /// The ops that are not leaves, each after those it depends on.
  std::vector<OpId> order;
  int cycles = 0;
  unsigned busWords = 0;
  /// `cycles`, made smooth by counting what ends nearly as late.
  double score = 0;
};

class Timeline {
public:
  explicit Timeline(const Flow &flow);

  /// Sets the times and figures of `draft` from its processors and order.
  void runForward(Draft &draft);
  /// Replaces the order of a draft that has times by a better one.
  void runBackward(Draft &draft);
  /// After runBackward, the time from the op's start to the end.
  int getRemaining(OpId op) const { return remaining[op]; }

  /// Sets the processors too: takes the ops along the critical path, and gives
  /// each new region to the processor that can start on it first. A word on
  /// the bus counts as `wordCost` cycles.
  Draft assignRegions(llvm::ArrayRef<OpId> regions, unsigned processors,
                      double wordCost);

  /// Sorts `order` by descending `keys`, which are not negative. It is stable.
  void sort(std::vector<OpId> &order, llvm::ArrayRef<int> keys);
  /// The ops by descending distance from the end.
  std::vector<OpId> getCriticalOrder();
  /// The source's order, except that a value's users follow it as soon as they
  /// can, while it is still in a register.
  std::vector<OpId> getEagerOrder() const;

private:
  static constexpr unsigned numResources = Flow::NoResource;
  /// For each resource, a bit for each of 64 cycles.
  using Cycles = std::array<uint64_t, numResources>;
  /// The cycles, from 32 before to 31 after, that starting on a resource bars.
  using Conflicts = std::array<Cycles, numResources>;

  void clear();
  int findCycle(unsigned processor, Flow::Resource resource, int from);
  void take(unsigned processor, Flow::Resource resource, int cycle,
            const Conflicts &conflicts);
  int findBus(int from, bool shouldTake);
  bool isLocal(const Placement &placement, const Flow::Edge &edge,
               unsigned processor) const {
    return !edge.carriesValue || placement.processor[edge.op] == processor ||
           flow.steps[edge.op].homes >> processor & 1;
  }
  void place(Draft &draft, OpId op);
  void judge(Draft &draft);

  const Flow &flow;
  Conflicts forward = {}, backward = {};
  std::array<std::vector<Cycles>, toolkit::maxProcessors> barred;
  /// The buses take turns, so that their slots form one sequence.
  std::vector<uint64_t> busSlots;
  std::vector<int> remaining;
  std::vector<unsigned> counts;
  std::vector<OpId> sorted;
};

} // namespace espalier::schedule

#endif // ESPALIER_PASSES_SCHEDULE_TIMELINE_H
