//===- Search.cpp - The search for a block's plan -------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//
//
// Several assignments are drafted, the paper's among them; the best is then
// annealed, and its graph rewritten where that saves time. Drafts are timed by
// the quick timeline, but only the packer decides which plan wins.
//
//===----------------------------------------------------------------------===//

#include "passes/Schedule/Mover.h"
#include "passes/Schedule/Rewrite.h"
#include "passes/Schedule/Spread.h"

#include <memory>
#include <numeric>

using namespace espalier;
using namespace espalier::schedule;

namespace {

/// A graph, and the best draft for it.
struct Variant {
  Variant(const Task &task, Graph graph)
      : ops(std::move(graph)), flow(task, ops), timeline(flow) {}

  Graph ops;
  Flow flow;
  Timeline timeline;
  std::optional<Draft> best;
};

class PlanSearch {
public:
  PlanSearch(const Task &task, const Options &options);
  Plan run();

private:
  void tighten(Variant &variant, Draft &draft, unsigned rounds);
  void judge(const Variant &variant, const Draft &draft);
  void consider(Draft draft);
  void draftByCriticalPath();
  void draftBySpreading(int64_t until);
  void anneal(int64_t until);
  void tryVariant(const Plan &plan, double tolerance);
  bool hasTime(int64_t until) const {
    return spent < until && bestCycles > floor;
  }

  const Task &task;
  const Options &options;
  Random random;
  std::unique_ptr<Variant> current;
  /// In passes of the timeline over the graph.
  int64_t budget, spent = 0;
  /// Reaching it ends the search.
  unsigned floor;
  Plan best;
  unsigned bestCycles = ~0U;
};

} // namespace

/// Small graphs are exhausted sooner, and large ones have to make do.
static int64_t getBudget(const Task &task, const Options &options) {
  if (options.optLevel == 0)
    return 0;
  int64_t size = task.ops.size() + 1;
  int64_t passes = task.processors == 1 || !options.formRegions
                       ? std::min<int64_t>(size, 300)
                       : std::min(12 * size, 30'000'000 / size);
  return std::max<int64_t>(passes / (task.isCold ? 20 : 1), 12) *
         (options.optLevel > 1 ? 16 : 1);
}

PlanSearch::PlanSearch(const Task &task, const Options &options)
    : task(task), options(options), random(options.seed),
      budget(getBudget(task, options)) {
  Graph ops = task.ops;
  for (auto [id, op] : llvm::enumerate(ops))
    op.source = id;
  current = std::make_unique<Variant>(task, ops);
  // Until there are processors, sums are grouped for the shortest path.
  Plan shallow = {ops,
                  {std::vector<uint8_t>(ops.size()), current->flow.head, {}}};
  if (std::optional<Plan> regrouped = regroupSums(shallow, current->flow))
    current = std::make_unique<Variant>(task, regrouped->ops);
  floor = std::max<unsigned>(
      {unsigned(current->flow.criticalPath), task.terminatorCycles,
       llvm::divideCeil(countIssueCycles(task.machine, ops), task.processors) +
           task.machine.addLatency - 1});
}

void PlanSearch::tighten(Variant &variant, Draft &draft, unsigned rounds) {
  for (unsigned round = 0; round < rounds; ++round) {
    variant.timeline.runBackward(draft);
    variant.timeline.runForward(draft);
    spent += 2;
  }
}

void PlanSearch::judge(const Variant &variant, const Draft &draft) {
  constexpr unsigned passesPerPacking = 12;
  spent += passesPerPacking;
  unsigned cycles = pack(task, variant.ops, draft.placement).cycles;
  if (cycles < bestCycles) {
    bestCycles = cycles;
    best = {variant.ops, draft.placement};
  }
}

void PlanSearch::consider(Draft draft) {
  tighten(*current, draft, 3);
  if (draft.cycles < 1.03 * bestCycles)
    judge(*current, draft);
  if (!current->best || draft.score < current->best->score)
    current->best = std::move(draft);
}

void PlanSearch::draftByCriticalPath() {
  const Flow &flow = current->flow;
  Timeline &timeline = current->timeline;
  auto assign = [&](int limit, unsigned processors, double wordCost) {
    spent += 2 * processors;
    return timeline.assignRegions(formRegions(flow, limit), processors,
                                  wordCost);
  };
  if (!options.formRegions)
    return consider(assign(0, task.processors, 0));
  consider(assign(defaultRegionLimit, task.processors, 3));

  // The source's order tends to need the fewest registers.
  Draft alone = assign(0, 1, 0);
  consider(alone);
  llvm::sort(alone.order);
  timeline.runForward(alone);
  consider(alone);

  if (task.processors == 1 && hasTime(budget)) {
    alone.order = timeline.getEagerOrder();
    timeline.runForward(alone);
    judge(*current, alone);
    consider(alone);
  }

  for (auto [limit, wordCost] :
       {std::pair(0, 0.5), {24, 6}, {4, 2}, {0, 3}, {12, 12}, {3, 0.5}})
    if (task.processors > 1 && hasTime(budget / 8))
      consider(assign(limit, task.processors, wordCost));
}

void PlanSearch::draftBySpreading(int64_t until) {
  const Flow &flow = current->flow;
  Timeline &timeline = current->timeline;
  std::vector<int> latest = flow.tail;
  for (int &time : latest)
    time = flow.criticalPath - time;
  // The first tries are the likeliest; later ones vary them at random.
  for (unsigned trial = 0; trial == 0 || hasTime(until); ++trial) {
    auto vary = [&](double value, double factor) {
      return trial ? value * std::pow(factor, 2 * random.fraction() - 1)
                   : value;
    };
    int share = flow.work / task.processors;
    double phases = std::min<double>(
        share / 8.0, vary(std::max(flow.criticalPath / 40.0, 1.5), 3));
    SpreadOptions settings = {task.processors, int(vary(6, 3)),
                              unsigned(std::max(phases, 1.0)), 0, 12};
    settings.balanceCost = vary(0.7, 4) * settings.phases / (share + 8);
    bool usesBest = trial && random.fraction() < 0.3;
    Draft draft;
    draft.placement.processor =
        spread(flow, usesBest ? current->best->placement.start : latest,
               settings, random);
    spent += 12 * settings.sweeps;
    draft.order = timeline.getCriticalOrder();
    timeline.runForward(draft);
    consider(std::move(draft));
  }
}

void PlanSearch::anneal(int64_t until) {
  Variant &variant = *current;
  Mover mover(variant.flow, variant.timeline,
              options.formRegions ? task.processors : 1, random);
  Draft draft = *variant.best, next;
  int64_t begin = spent, judged = spent;
  while (!draft.order.empty() && hasTime(until)) {
    next = draft;
    mover.perturb(next);
    tighten(variant, next, 1);
    double temperature = 0.25 * (until - spent + 2) / (until - begin) + 0.02;
    if (!random.accepts(next.score - draft.score, temperature))
      continue;
    std::swap(draft, next);
    if (draft.score < variant.best->score)
      variant.best = draft;
    // Packing is slow, so it gets a fixed share of the time.
    if (draft.cycles < int(bestCycles) &&
        draft.cycles <= variant.best->cycles && spent > judged + 80) {
      judge(variant, draft);
      judged = spent;
    }
  }
  judge(variant, *variant.best);
}

/// Goes on with the graph of `plan`, unless it is worse by `tolerance` cycles.
void PlanSearch::tryVariant(const Plan &plan, double tolerance) {
  constexpr unsigned passesPerVariant = 16;
  spent += passesPerVariant;
  auto variant = std::make_unique<Variant>(task, plan.ops);
  const Flow &flow = variant->flow;
  Draft draft = {plan.placement, variant->timeline.getCriticalOrder()};
  std::vector<uint8_t> &processor = draft.placement.processor;
  for (const Flow::Team &team : flow.teams)
    for (OpId op : team.ops)
      processor[op] = team.pin.value_or(processor[team.ops.back()]);
  std::vector<int> &start = draft.placement.start;
  for (OpId op = 0; op < flow.size(); ++op)
    for (const Flow::Edge &input : flow.getInputs(op))
      start[op] = std::max(start[op], start[input.op] + 1);
  tighten(*variant, draft, 2);
  if (draft.score >= current->best->score + tolerance)
    return;
  variant->best = std::move(draft);
  current = std::move(variant);
}

Plan PlanSearch::run() {
  draftByCriticalPath();
  if (budget == 0)
    return best;
  bool mayMove = options.formRegions && task.processors > 1;
  if (mayMove && current->flow.work > 0 && bestCycles > floor)
    draftBySpreading(budget / 4);

  constexpr unsigned rounds = 4;
  for (unsigned left = rounds; left > 0 && hasTime(budget); --left) {
    int64_t slice = (budget - spent) / left, until = spent + slice;
    auto getPlan = [&] { return Plan{current->ops, current->best->placement}; };
    if (std::optional<Plan> plan = regroupSums(getPlan(), current->flow))
      tryVariant(*plan, left > 1 ? 0.02 * bestCycles : 0);
    while (mayMove && left < rounds && hasTime(until - slice * 7 / 8)) {
      std::optional<Plan> plan = recomputeOne(getPlan(), current->flow, random);
      if (!plan)
        break;
      tryVariant(*plan, -0.1);
    }
    anneal(until);
  }
  return best;
}

Plan schedule::search(const Task &task, const Options &options) {
  return PlanSearch(task, options).run();
}
