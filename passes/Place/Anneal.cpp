//===- Anneal.cpp - Placement by simulated annealing ----------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//
//
// A step exchanges the contents of two cores. Only the flows of those two items
// change length, so a step is priced without revisiting the whole placement.
// An item's tie to its owner is a flow too, whose weight follows the
// temperature: the pair stays close, but can still crawl.
//
//===----------------------------------------------------------------------===//

#include "passes/Common/Random.h"
#include "passes/Place/PlacementProblem.h"
#include "llvm/ADT/BitVector.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"

using namespace espalier;

namespace {
class Annealer {
public:
  Annealer(const PlacementProblem &problem, Placement start, uint64_t seed);

  Placement run(bool isThorough);

private:
  static constexpr unsigned vacant = ~0U;

  /// Less is better. The last two count from the first placement.
  struct Score {
    /// The parts that closed items cut the mesh into.
    int64_t areas = 0;
    /// The links between items and their owners.
    int64_t stretch = 0;
    int64_t cost = 0;

    auto operator<=>(const Score &) const = default;
  };

  Core proposeCore(unsigned item);
  /// Adds what moving `item` changes, leaving out its flow with `partner`.
  void priceMove(unsigned item, Core to, unsigned partner, Score &change) const;
  int64_t countOccupiedAround(Core core, Core except) const;
  bool isClosed(Core core) const {
    return occupants[core] != vacant && problem.items[occupants[core]].isClosed;
  }
  int64_t countAreas() const;
  void exchange(Core a, Core b);
  void cool(double hottest, double coldest, size_t steps, double tieWeight = 0);
  /// The scale of what one step of `item` changes.
  double getForce(unsigned item) const;

  const PlacementProblem &problem;
  Random random;
  std::vector<llvm::SmallMapVector<unsigned, int64_t, 4>> partners;
  std::vector<llvm::SmallVector<unsigned, 3>> ties;
  std::vector<std::vector<uint16_t>> distances;
  std::vector<llvm::SmallVector<Core, 4>> links;
  std::vector<llvm::BitVector> allowed;
  std::vector<unsigned> movable;

  Placement placement, best;
  std::vector<unsigned> occupants;
  Score score, bestScore;
};
} // namespace

Annealer::Annealer(const PlacementProblem &problem, Placement start,
                   uint64_t seed)
    : problem(problem), random(seed), partners(problem.items.size()),
      ties(problem.items.size()), placement(start), best(std::move(start)),
      occupants(problem.mesh.size(), vacant) {
  for (const PlacementProblem::Flow &flow : problem.flows) {
    if (flow.from == flow.to || flow.weight == 0)
      continue;
    partners[flow.from][flow.to] += flow.weight;
    partners[flow.to][flow.from] += flow.weight;
  }
  for (auto [number, item] : llvm::enumerate(problem.items)) {
    occupants[placement[number]] = number;
    allowed.emplace_back(problem.mesh.size());
    for (Core core : llvm::seq(problem.mesh.size()))
      allowed.back()[core] = problem.mayBeOn(number, core);
    if (item.owner) {
      ties[number].push_back(*item.owner);
      ties[*item.owner].push_back(number);
    }
  }
  for (Core core : llvm::seq(problem.mesh.size())) {
    distances.push_back(problem.mesh.measureFrom(core));
    links.push_back(problem.mesh.neighbours(core));
    // A core without links still needs something to propose.
    if (links.back().empty())
      links.back().push_back(core);
  }
  for (unsigned item : llvm::seq<unsigned>(problem.items.size()))
    if (allowed[item].count() > 1 &&
        !(partners[item].empty() && ties[item].empty()))
      movable.push_back(item);
  score.areas = bestScore.areas = countAreas();
}

Core Annealer::proposeCore(unsigned item) {
  // Most good steps are short or end next to a partner; the others let the
  // layout drift.
  unsigned kind = random.below(8);
  if (kind == 0)
    return random.below(problem.mesh.size());
  Core near = placement[item];
  if (kind <= 2)
    near = random.pick(links[near]);
  else if (kind >= 5 && !ties[item].empty() &&
           (kind == 5 || partners[item].empty()))
    near = placement[random.pick(ties[item])];
  else if (kind >= 5)
    near = placement[random.pick(partners[item].getArrayRef()).first];
  return random.pick(links[near]);
}

int64_t Annealer::countOccupiedAround(Core core, Core except) const {
  return llvm::count_if(links[core], [&](Core next) {
    return next != except && next != core && occupants[next] != vacant;
  });
}

void Annealer::priceMove(unsigned item, Core to, unsigned partner,
                         Score &change) const {
  if (item == vacant)
    return;
  Core from = placement[item];
  const uint16_t *after = distances[to].data(),
                 *before = distances[from].data();
  auto getGrowth = [&](unsigned other) {
    return other == partner
               ? 0
               : after[placement[other]] - before[placement[other]];
  };
  int64_t cost = 0;
  for (auto [other, weight] : partners[item])
    cost += weight * getGrowth(other);
  for (unsigned other : ties[item])
    change.stretch += getGrowth(other);
  if (std::optional<Core> previous = problem.items[item].previous)
    cost += problem.inertia * ((from == previous) - (to == previous));
  if (partner == vacant && problem.crowding != 0)
    cost += problem.crowding *
            (countOccupiedAround(to, from) - countOccupiedAround(from, to));
  change.cost += cost;
}

int64_t Annealer::countAreas() const {
  int64_t areas = 0;
  llvm::BitVector seen(problem.mesh.size());
  llvm::SmallVector<Core, 64> pending;
  auto visit = [&](Core core) {
    if (!seen[core] && !isClosed(core))
      pending.push_back(core);
    seen.set(core);
  };
  for (Core dead : problem.mesh.dead)
    seen.set(dead);
  for (int start; (start = seen.find_first_unset()) >= 0;) {
    visit(start);
    areas += pending.size();
    while (!pending.empty())
      llvm::for_each(links[pending.pop_back_val()], visit);
  }
  return areas;
}

void Annealer::exchange(Core a, Core b) {
  std::swap(occupants[a], occupants[b]);
  for (Core core : {a, b})
    if (occupants[core] != vacant)
      placement[occupants[core]] = core;
}

void Annealer::cool(double hottest, double coldest, size_t steps,
                    double tieWeight) {
  constexpr double tieTemperatures = 3;
  double cooling = std::pow(coldest / hottest, 1.0 / steps);
  double temperature = hottest;
  for (size_t step = 0; step < steps; ++step, temperature *= cooling) {
    unsigned item = random.pick(movable);
    Core from = placement[item], to = proposeCore(item);
    unsigned other = occupants[to];
    if (from == to || !allowed[item][to] ||
        (other != vacant && !allowed[other][from]))
      continue;
    Score change;
    priceMove(item, to, other, change);
    priceMove(other, from, item, change);
    double tension =
        tieWeight + tieTemperatures * std::sqrt(temperature * hottest);
    if (!random.accepts(change.cost + change.stretch * tension, temperature))
      continue;
    exchange(from, to);
    int64_t areas = isClosed(from) != isClosed(to) ? countAreas() : score.areas;
    if (areas > score.areas) {
      exchange(from, to);
      continue;
    }
    score.areas = areas;
    score.cost += change.cost;
    score.stretch += change.stretch;
    if (score < bestScore) {
      bestScore = score;
      best = placement;
    }
  }
}

double Annealer::getForce(unsigned item) const {
  double squares = 1;
  for (double weight : llvm::make_second_range(partners[item]))
    squares += weight * weight;
  return std::sqrt(squares);
}

Placement Annealer::run(bool isThorough) {
  if (movable.empty())
    return best;
  double strongest = 0, weakest = INFINITY, lightest = INFINITY;
  size_t numEnds = 0;
  for (unsigned item : movable) {
    numEnds += partners[item].size() + ties[item].size();
    strongest = std::max(strongest, getForce(item));
    if (!partners[item].empty())
      weakest = std::min(weakest, getForce(item));
    for (double weight : llvm::make_second_range(partners[item]))
      lightest = std::min(lightest, weight);
  }
  weakest = std::min(weakest, strongest);
  lightest = std::min(lightest, weakest);
  // A placement that is being mended must not melt.
  double hottest = problem.inertia != 0 ? problem.inertia : strongest;
  double cold = std::min(weakest / 8, hottest);

  // Work counts the flows that are priced.
  constexpr size_t stepsPerEnd = 1500, thoroughWork = 1'200'000'000,
                   maxRuns = 40;
  size_t steps = stepsPerEnd * numEnds / (problem.inertia != 0 ? 4 : 1);
  size_t work = steps * numEnds / movable.size();
  size_t runs =
      isThorough ? std::clamp<size_t>(thoroughWork / work, 1, maxRuns) : 1;
  for (size_t run = 0; run < runs; ++run) {
    cool(hottest, cold, steps);
    cool(cold, std::min(cold, lightest / 4), steps / 8,
         /*tieWeight=*/16 * strongest);
  }
  return best;
}

llvm::Expected<Placement>
espalier::placeByAnnealing(const PlacementProblem &problem, uint64_t seed,
                           bool isThorough) {
  llvm::Expected<Placement> start = placeAnyhow(problem);
  if (!start)
    return start;
  return Annealer(problem, std::move(*start), seed).run(isThorough);
}
