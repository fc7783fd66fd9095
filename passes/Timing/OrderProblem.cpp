//===- OrderProblem.cpp - Ordering the tasks of one block -----------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//
//
// An order is given by a list of the anchors. Each pulls in, ahead of itself,
// whatever it must follow, so every list stands for a valid order. The search
// starts from the best of a few lists, and then hoists one anchor at a time.
//
//===----------------------------------------------------------------------===//

#include "passes/Timing/OrderProblem.h"
#include "passes/Common/Random.h"
#include "llvm/ADT/BitVector.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"

using namespace espalier;
using llvm::ArrayRef;
using Task = OrderProblem::Task;

bool espalier::isValidOrder(const OrderProblem &problem, const Order &order) {
  llvm::BitVector done(problem.tasks.size());
  for (unsigned task : order) {
    if (!llvm::all_of(problem.tasks[task].after,
                      [&](unsigned other) { return done[other]; }))
      return false;
    done.set(task);
  }
  return done.all() && order.size() == done.size();
}

namespace {
class OrderSearch {
public:
  OrderSearch(const OrderProblem &problem, ArrayRef<unsigned> cores);

  Order run(double work);

private:
  Order complete(const Order &anchors) const;
  /// The time that goes into keeping values while messages pass.
  double getPressure(const Order &order) const;
  /// Takes the order of `anchors` unless it is worse.
  void offer(const Order &anchors);
  void offerSorted(ArrayRef<double> keys);
  void offerStarts();
  void hoistOne(Random &random);

  const OrderProblem &problem;
  ArrayRef<Task> tasks;
  ArrayRef<unsigned> cores;
  std::vector<unsigned> numUses;
  /// How many variables each core has at the start.
  std::vector<int> numInitial;
  Order best, bestAnchors;
  double bestCost = INFINITY;
};
} // namespace

OrderSearch::OrderSearch(const OrderProblem &problem, ArrayRef<unsigned> cores)
    : problem(problem), tasks(problem.tasks), cores(cores),
      numUses(problem.homes.size()), numInitial(cores.size()) {
  for (unsigned home : problem.homes)
    ++numInitial[home];
  for (const Task &task :
       llvm::concat<const Task>(tasks, ArrayRef(problem.end))) {
    for (unsigned variable : task.uses)
      ++numUses[variable];
    for (unsigned variable : task.results)
      --numInitial[problem.homes[variable]];
  }
}

Order OrderSearch::complete(const Order &anchors) const {
  Order order, pending;
  order.reserve(tasks.size());
  llvm::BitVector done(tasks.size());
  auto pull = [&](unsigned root) {
    if (!done[root])
      pending.push_back(root);
    while (!pending.empty()) {
      ArrayRef<unsigned> after = tasks[pending.back()].after;
      const unsigned *open =
          llvm::find_if(after, [&](unsigned other) { return !done[other]; });
      if (open != after.end()) {
        pending.push_back(*open);
        continue;
      }
      done.set(pending.back());
      order.push_back(pending.back());
      pending.pop_back();
    }
  };
  llvm::for_each(anchors, pull);
  llvm::for_each(llvm::seq<unsigned>(tasks.size()), pull);
  return order;
}

double OrderSearch::getPressure(const Order &order) const {
  // A value on a stack is in the way a little, and one in memory costs more.
  constexpr double stackTime = 0.5, spillTime = 2;
  constexpr int stackRoom = 4;
  std::vector<unsigned> usesLeft = numUses;
  std::vector<int> numLive = numInitial;
  double pressure = 0;
  for (unsigned number : order) {
    const Task &task = tasks[number];
    for (unsigned variable : task.uses)
      numLive[problem.homes[variable]] -= --usesLeft[variable] == 0;
    if (task.isAnchor)
      for (unsigned core : task.cores)
        pressure += stackTime * numLive[core] +
                    spillTime * std::max(numLive[core] - stackRoom, 0);
    for (unsigned variable : task.results)
      ++numLive[problem.homes[variable]];
  }
  return pressure;
}

void OrderSearch::offer(const Order &anchors) {
  Order order = complete(anchors);
  Simulator simulator(cores);
  simulator.repeat(problem.passes, [&] {
    for (unsigned task : order)
      simulator.run(tasks[task].timeline);
    simulator.run(problem.end.timeline);
  });
  // Cores bear their pressure side by side.
  double cost = simulator.getSoftEnd() +
                getPressure(order) * problem.passes * 2 / (cores.size() + 1);
  if (cost > bestCost)
    return;
  bestCost = cost;
  best = std::move(order);
  bestAnchors.clear();
  llvm::copy_if(best, std::back_inserter(bestAnchors),
                [&](unsigned task) { return tasks[task].isAnchor; });
}

void OrderSearch::offerSorted(ArrayRef<double> keys) {
  Order anchors;
  llvm::copy_if(llvm::seq<unsigned>(tasks.size()), std::back_inserter(anchors),
                [&](unsigned task) { return tasks[task].isAnchor; });
  llvm::stable_sort(anchors,
                    [&](unsigned a, unsigned b) { return keys[a] < keys[b]; });
  offer(anchors);
}

void OrderSearch::offerStarts() {
  std::vector<double> times, earliest(tasks.size()), latest(tasks.size());
  offerSorted(earliest);
  for (auto [task, start] : llvm::zip(tasks, earliest)) {
    Simulator alone(cores);
    alone.run(task.timeline);
    times.push_back(alone.getEnd());
    for (unsigned other : task.after)
      start = std::max(start, earliest[other] + times[other]);
  }
  for (size_t task : llvm::reverse(llvm::seq(tasks.size()))) {
    latest[task] -= times[task];
    for (unsigned other : tasks[task].after)
      latest[other] = std::min(latest[other], latest[task]);
  }
  offerSorted(latest);
  offerSorted(earliest);
  if (problem.stages.empty())
    return;

  // Stage by stage, all messages between two cores pass in one burst, so each
  // waits for the other only once.
  std::vector<double> places;
  for (const Task &task : tasks) {
    double sum = 0;
    for (unsigned core : task.cores)
      sum += problem.stages[core];
    places.push_back(sum / std::max<size_t>(task.cores.size(), 1));
  }
  offerSorted(places);
}

/// Puts a random anchor before one of the last few on one of its cores.
void OrderSearch::hoistOne(Random &random) {
  Order anchors = bestAnchors;
  auto chosen = anchors.begin() + random.below(anchors.size()), to = chosen;
  if (tasks[*chosen].cores.empty())
    return;
  unsigned core = random.pick(tasks[*chosen].cores);
  for (auto other = chosen; other != anchors.begin();) {
    if (!llvm::is_contained(tasks[*--other].cores, core))
      continue;
    to = other;
    if (random.below(2) == 0)
      break;
  }
  if (to == chosen)
    return;
  std::rotate(to, chosen, chosen + 1);
  offer(anchors);
}

Order OrderSearch::run(double work) {
  offerStarts();
  double steps = 2 * tasks.size();
  for (const Task &task : tasks)
    steps += countSteps(task.timeline, problem.passes);
  constexpr double maxTriesPerAnchor = 60;
  Random random(tasks.size());
  for (auto left = int64_t(
           std::min(work / steps, maxTriesPerAnchor * bestAnchors.size()));
       left > 0; --left)
    hoistOne(random);
  return best;
}

Order espalier::findOrder(const OrderProblem &problem, ArrayRef<unsigned> cores,
                          double work) {
  return OrderSearch(problem, cores).run(work);
}
