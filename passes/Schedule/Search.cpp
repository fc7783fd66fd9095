//===- Search.cpp - The search for a block's plan -------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "passes/Schedule/Spread.h"
#include "passes/Schedule/Timeline.h"

using namespace espalier;
using namespace espalier::schedule;

namespace {
class PlanSearch {
public:
  PlanSearch(const Task &task, const Options &options)
      : task(task), options(options), flow(task, task.ops), timeline(flow),
        random(options.seed) {}
  Plan run() {
    Draft draft = timeline.assignRegions(
        formRegions(flow, options.formRegions ? 8 : 1), task.processors, 1);
    timeline.runBackward(draft);
    timeline.runForward(draft);
    Plan plan = {task.ops, draft.placement};
    for (auto [id, op] : llvm::enumerate(plan.ops))
      op.source = id;
    return plan;
  }

private:
  const Task &task;
  const Options &options;
  Flow flow;
  Timeline timeline;
  Random random;
};
} // namespace

Plan schedule::search(const Task &task, const Options &options) {
  return PlanSearch(task, options).run();
}
