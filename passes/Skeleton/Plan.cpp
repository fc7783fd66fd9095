//===- Plan.cpp - How many processes each stage gets ----------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "Plan.h"

#include "Sequencer.h"
#include "StageCost.h"

#include "llvm/Support/SaveAndRestore.h"

#include <cmath>

using namespace mlir;
using namespace espalier::skeleton;

using Kind = PlannedStep::Kind;

/// The nanoseconds that a process spends on passing one item on.
constexpr double messageCost = 300;

namespace {
/// The slowest of several times, softened so that relieving one of two equal
/// bottlenecks counts as progress.
class Slowest {
public:
  void add(double time) { sum += std::pow(time, power); }
  double get() const { return std::pow(sum, 1 / power); }

private:
  static constexpr double power = 8;
  double sum = 0;
};
} // namespace

static double getExpectedLength(const PlannedStep &step) {
  return ShapedType::isDynamic(step.length) ? assumedCount
                                            : double(step.length);
}

double PlannedStep::getWork() const {
  double each = cost;
  for (const PlannedStep &step : worker)
    each += step.getWork();
  return each * getExpectedLength(*this);
}

double Plan::onRank(unsigned rank, double work) const {
  return (work + messageCost) / (rank < speeds.size() ? speeds[rank] : 1);
}

double Plan::estimateFarm(const PlannedStep &step, unsigned &next) const {
  Slowest slowest;
  slowest.add(onRank(next++, messageCost));
  double rate = 0;
  for (unsigned copy = 0; copy < step.workers; ++copy) {
    unsigned first = next++;
    rate += 1 / estimate(step.worker, first, next);
  }
  slowest.add(1 / rate);
  return slowest.get();
}

/// The first process of `step` has the rank before `next`.
double Plan::estimate(const PlannedStep &step, unsigned &next) const {
  if (step.kind == Kind::Farm)
    return estimateFarm(step, --next);
  Slowest slowest;
  double length = getExpectedLength(step);
  double spreading = length;
  unsigned scatter = next - 1;
  if (step.kind == Kind::MapByElement) {
    spreading *= messageCost;
    slowest.add(length * estimateFarm(step, next));
  } else {
    unsigned busy = countBusyWorkers(step.length, step.workers);
    if (busy == 1)
      return onRank(scatter, step.getWork());
    spreading += busy * messageCost;
    double longest = 0;
    for (unsigned copy = 0; copy < busy; ++copy)
      longest = std::max(longest, onRank(next++, step.getWork() / busy));
    slowest.add(longest);
  }
  slowest.add(onRank(scatter, spreading));
  slowest.add(onRank(next++, spreading));
  return slowest.get();
}

double Plan::estimate(const PlannedLane &lane, unsigned first,
                      unsigned &next) const {
  Slowest slowest;
  for (auto step = lane.begin(); step != lane.end();) {
    unsigned rank = step == lane.begin() ? first : next++;
    if (step->workers) {
      slowest.add(estimate(*step++, next));
      continue;
    }
    double work = 0;
    do
      work += step++->getWork();
    while (step != lane.end() && step->joinsPrevious);
    slowest.add(onRank(rank, work));
  }
  return slowest.get();
}

Plan::Estimate Plan::estimate() const {
  double total = 0;
  unsigned next = 1;
  for (const std::vector<PlannedLane> &lanes : runs) {
    Slowest slowest;
    for (const PlannedLane &lane : lanes) {
      unsigned first = &lane == &lanes.front() ? 0 : next++;
      slowest.add(estimate(lane, first, next));
    }
    total += slowest.get();
  }
  return {total, next};
}

static void visitSteps(PlannedLane &lane,
                       function_ref<void(PlannedStep &, PlannedStep *)> visit) {
  PlannedStep *previous = nullptr;
  for (PlannedStep &step : lane) {
    visit(step, std::exchange(previous, &step));
    if (step.workers && step.kind != Kind::MapByStretch)
      visitSteps(step.worker, visit);
  }
}

void Plan::forEachStep(function_ref<void(PlannedStep &, PlannedStep *)> visit) {
  for (std::vector<PlannedLane> &lanes : runs)
    for (PlannedLane &lane : lanes)
      visitSteps(lane, visit);
}

void Plan::grow(unsigned ranks) {
  // A process that gains less than this share of the time is not worth having.
  constexpr double minGain = 1e-4;
  forEachStep([](PlannedStep &step, PlannedStep *) {
    if (step.mayGrow)
      step.workers = 1;
  });
  while (true) {
    Estimate now = estimate();
    double bestGain = minGain * now.time;
    PlannedStep *best = nullptr;
    forEachStep([&](PlannedStep &step, PlannedStep *) {
      if (!step.mayGrow)
        return;
      llvm::SaveAndRestore trial(step.workers, step.workers + 1);
      Estimate then = estimate();
      double gain =
          (now.time - then.time) / std::max(then.processes - now.processes, 1U);
      if (then.processes <= ranks && gain > bestGain)
        std::tie(bestGain, best) = std::pair(gain, &step);
    });
    if (!best)
      return;
    ++best->workers;
  }
}

bool Plan::shrink(unsigned ranks) {
  for (Estimate now = estimate(); now.processes > ranks; now = estimate()) {
    double leastLoss = 0;
    std::function<void()> makeBestChange;
    auto consider = [&]<typename T>(T &field, T value) {
      llvm::SaveAndRestore trial(field, value);
      Estimate then = estimate();
      // Ranks that are saved beyond the need are worth nothing.
      unsigned saved = now.processes - std::max(then.processes, ranks);
      double loss = (then.time - now.time) / std::max(saved, 1U);
      if (makeBestChange && loss >= leastLoss)
        return;
      leastLoss = loss;
      makeBestChange = [&field, value] { field = value; };
    };
    forEachStep([&](PlannedStep &step, PlannedStep *previous) {
      // The workers of a reduce decide its result.
      if (step.workers > 1 && step.kind != Kind::Reduce)
        consider(step.workers, step.workers - 1);
      if (step.workers)
        consider(step.workers, 0U);
      else if (previous && !previous->workers && !step.joinsPrevious)
        consider(step.joinsPrevious, true);
    });
    if (!makeBestChange)
      return false;
    makeBestChange();
  }
  return true;
}
