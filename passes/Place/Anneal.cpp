//===- Anneal.cpp - Placement by simulated annealing ----------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//
//
// A step exchanges the contents of two cores. Only the flows of those two items
// change length, so a step is priced without revisiting the whole placement.
//
//===----------------------------------------------------------------------===//

#include "passes/Common/Random.h"
#include "passes/Place/PlacementProblem.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"

using namespace espalier;

namespace {
class Annealer {
public:
  Annealer(const PlacementProblem &problem, uint64_t seed);

  /// Finds a legal placement to start from.
  llvm::Error start();
  Placement run();

private:
  static constexpr unsigned vacant = ~0U;

  Core proposeCore(unsigned item);
  /// What moving `item` to `to` adds, leaving out its flow with `partner`.
  int64_t priceMove(unsigned item, Core to, unsigned partner) const;
  void exchange(Core a, Core b);
  void cool(double hottest, double coldest, size_t steps);

  const PlacementProblem &problem;
  Random random;
  std::vector<llvm::SmallMapVector<unsigned, int64_t, 4>> partners;
  std::vector<uint16_t> distances;
  std::vector<unsigned> movable;

  Placement placement, best;
  std::vector<unsigned> occupants;
  /// Relative to the first placement.
  int64_t cost = 0, bestCost = 0;
};
} // namespace

Annealer::Annealer(const PlacementProblem &problem, uint64_t seed)
    : problem(problem), random(seed), partners(problem.items.size()),
      placement(problem.items.size()), occupants(problem.mesh.size(), vacant) {
  for (const PlacementProblem::Flow &flow : problem.flows) {
    if (flow.from == flow.to || flow.weight == 0)
      continue;
    partners[flow.from][flow.to] += flow.weight;
    partners[flow.to][flow.from] += flow.weight;
  }
  for (Core from : llvm::seq(problem.mesh.size()))
    for (Core to : llvm::seq(problem.mesh.size()))
      distances.push_back(problem.mesh.distance(from, to));
  for (auto [number, item] : llvm::enumerate(problem.items))
    if (!item.pin && !partners[number].empty())
      movable.push_back(number);
}

llvm::Error Annealer::start() {
  auto order = llvm::to_vector(llvm::seq<unsigned>(problem.items.size()));
  auto freedom = [&](unsigned item) {
    return problem.items[item].pin ? 0 : problem.items[item].needsEdge ? 1 : 2;
  };
  llvm::stable_sort(
      order, [&](unsigned a, unsigned b) { return freedom(a) < freedom(b); });
  for (unsigned item : order) {
    auto cores = llvm::seq(problem.mesh.size());
    auto core = llvm::find_if(cores, [&](Core core) {
      return occupants[core] == vacant && problem.mayBeOn(item, core);
    });
    if (core == cores.end() && problem.items.size() > problem.mesh.size())
      return llvm::createStringError("%zu partitions need a core each, but the "
                                     "fabric has only %u",
                                     problem.items.size(), problem.mesh.size());
    if (core == cores.end())
      return llvm::createStringError(
          "a partition that reads or writes must be on the edge of the fabric, "
          "but the pins leave it no core there");
    placement[item] = *core;
    occupants[*core] = item;
  }
  best = placement;
  return llvm::Error::success();
}

Core Annealer::proposeCore(unsigned item) {
  // Most good steps end next to a partner; the others let the layout drift.
  if (random.below(4) == 0)
    return random.below(problem.mesh.size());
  unsigned partner = random.pick(partners[item].getArrayRef()).first;
  return random.pick(problem.mesh.neighbours(placement[partner]));
}

int64_t Annealer::priceMove(unsigned item, Core to, unsigned partner) const {
  if (item == vacant)
    return 0;
  const uint16_t *after = &distances[to * problem.mesh.size()];
  const uint16_t *before = &distances[placement[item] * problem.mesh.size()];
  int64_t change = 0;
  for (auto [other, weight] : partners[item])
    if (other != partner)
      change += weight * (after[placement[other]] - before[placement[other]]);
  return change;
}

void Annealer::exchange(Core a, Core b) {
  std::swap(occupants[a], occupants[b]);
  for (Core core : {a, b})
    if (occupants[core] != vacant)
      placement[occupants[core]] = core;
}

void Annealer::cool(double hottest, double coldest, size_t steps) {
  double cooling = std::pow(coldest / hottest, 1.0 / steps);
  double temperature = hottest;
  for (size_t step = 0; step < steps; ++step, temperature *= cooling) {
    unsigned item = random.pick(movable);
    Core from = placement[item], to = proposeCore(item);
    unsigned other = occupants[to];
    if (from == to || !problem.mayBeOn(item, to) ||
        (other != vacant && !problem.mayBeOn(other, from)))
      continue;
    int64_t change = priceMove(item, to, other) + priceMove(other, from, item);
    if (!random.accepts(change, temperature))
      continue;
    exchange(from, to);
    cost += change;
    if (cost < bestCost) {
      bestCost = cost;
      best = placement;
    }
  }
}

Placement Annealer::run() {
  if (movable.empty())
    return best;
  int64_t lightest = INT64_MAX, heaviest = 0;
  for (unsigned item : movable) {
    for (int64_t weight : llvm::make_second_range(partners[item])) {
      lightest = std::min(lightest, weight);
      heaviest = std::max(heaviest, weight);
    }
  }
  // From where the heaviest flow stretches freely to where the lightest is set.
  constexpr size_t rounds = 3, stepsPerItem = 3000;
  for (size_t round = 0; round < rounds; ++round)
    cool(2.0 * heaviest, lightest / 4.0, stepsPerItem * movable.size());
  return best;
}

llvm::Expected<Placement>
espalier::placeByAnnealing(const PlacementProblem &problem, uint64_t seed) {
  Annealer annealer(problem, seed);
  if (llvm::Error error = annealer.start())
    return error;
  return annealer.run();
}
