//===- Balance.cpp - Partitioning for the least time ----------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//
//
// Annealing, with the simulated time of the whole program as its cost. That
// takes work off a recurrence, and spreads work that is independent, without a
// rule for either.
//
//===----------------------------------------------------------------------===//

#include "passes/Timing/Balance.h"
#include "passes/Common/Random.h"
#include "passes/Partition/PartitionState.h"
#include "passes/Timing/Timelines.h"

using namespace mlir;
using namespace espalier;

namespace {
class Balancer {
public:
  Balancer(const ProgramGraph &graph, const PartitionProblem &problem,
           const Assignment &assignment, uint64_t seed);

  Assignment run(unsigned effort);

private:
  /// For each partition, how many more partners it has than it can touch.
  std::vector<unsigned> countDistantPartners() const;
  /// A logarithm, so that differences are ratios.
  double getCost() const;
  /// A few connected nodes of one partition.
  SmallVector<unsigned> pickCluster();
  unsigned pickTarget(unsigned node);

  const PartitionProblem &problem;
  PartitionState state;
  Timeline timeline;
  Random random;
  /// Which nodes send to which.
  std::set<std::pair<unsigned, unsigned>> edges;
  std::vector<SmallVector<unsigned>> partners;
};
} // namespace

Balancer::Balancer(const ProgramGraph &graph, const PartitionProblem &problem,
                   const Assignment &assignment, uint64_t seed)
    : problem(problem), state(problem, assignment),
      timeline(getTimeline(graph)), random(seed), partners(assignment.size()) {
  for (const auto &[value, users] : graph.nodesWithValue)
    for (unsigned user : users)
      edges.emplace(graph.nodeOfValue.at(value), user);
  for (auto [from, to] : edges) {
    partners[from].push_back(to);
    partners[to].push_back(from);
  }
}

std::vector<unsigned> Balancer::countDistantPartners() const {
  // Partitions whose numbers differ by 64 count as one partner, which is rare.
  std::vector<uint64_t> sets(state.getNumPartitions());
  for (auto [node, others] : llvm::enumerate(partners)) {
    unsigned partition = state.partitionOf(node);
    for (unsigned other : others)
      if (state.partitionOf(other) != partition)
        sets[partition] |= uint64_t{1} << state.partitionOf(other) % 64;
  }
  // A mesh has no triangles, so seldom can all four links be used.
  constexpr int numNear = 2;
  std::vector<unsigned> counts;
  counts.reserve(sets.size());
  for (uint64_t set : sets)
    counts.push_back(std::max(llvm::popcount(set) - numNear, 0));
  return counts;
}

double Balancer::getCost() const {
  std::vector<unsigned> distant = countDistantPartners();
  auto delay = [&](unsigned from, unsigned to) {
    return messageTime / 3 * (1 + distant[from] + distant[to]);
  };
  Simulator simulator(state.getAssignment(), delay);
  simulator.run(timeline);
  // Distant partners take relays, and twice the cores must gain a sixth.
  constexpr double coreWeight = 0.25, overflowPrice = 0.02;
  double cores = state.getNumUsed() + llvm::sum_of(distant) / 2.0;
  return std::log(1 + simulator.getSoftEnd()) + coreWeight * std::log(cores) +
         overflowPrice * state.getScore().overflow / wordSize;
}

SmallVector<unsigned> Balancer::pickCluster() {
  SmallVector<unsigned> cluster = {random.below(partners.size())};
  for (unsigned tries = (1U << random.below(5)) - 1; tries > 0; --tries) {
    ArrayRef<unsigned> others = partners[random.pick(cluster)];
    if (others.empty())
      break;
    unsigned other = random.pick(others);
    if (state.partitionOf(other) == state.partitionOf(cluster.front()) &&
        !llvm::is_contained(cluster, other))
      cluster.push_back(other);
  }
  return cluster;
}

unsigned Balancer::pickTarget(unsigned node) {
  unsigned dice = random.below(8);
  if (dice == 0 && state.getNumUsed() < problem.maxPartitions / 2)
    return state.findEmpty();
  return state.partitionOf(dice == 1 || partners[node].empty()
                               ? random.below(partners.size())
                               : random.pick(partners[node]));
}

Assignment Balancer::run(unsigned effort) {
  Assignment best = state.getAssignment();
  double steps = countSteps(timeline);
  if (steps > maxSimulatedSteps || partners.empty())
    return best;
  constexpr double baseWork = 2e7, triesPerNode = 150;
  constexpr double hot = 0.01, cold = 0.0005;
  auto numTries = int64_t(
      effort * std::min(baseWork / (steps + edges.size() + 2 * partners.size()),
                        triesPerNode * partners.size()));
  double cost = getCost();
  std::pair bestScore(state.getScore().overflow, cost);
  for (int64_t number = 0; number < numTries; ++number) {
    SmallVector<unsigned> cluster = pickCluster();
    unsigned from = state.partitionOf(cluster.front());
    unsigned to = pickTarget(random.pick(cluster));
    if (to == from || llvm::any_of(cluster, [&](unsigned node) {
          return !problem.nodes[node].mayBeIn(to);
        }))
      continue;
    for (unsigned node : cluster)
      state.move(node, to);
    double temperature = hot * std::pow(cold / hot, double(number) / numTries);
    double next = getCost();
    if (!random.accepts(next - cost, temperature)) {
      for (unsigned node : cluster)
        state.move(node, from);
      continue;
    }
    cost = next;
    if (std::pair score(state.getScore().overflow, cost); score < bestScore) {
      bestScore = score;
      best = state.getAssignment();
    }
  }
  return best;
}

Assignment espalier::balancePartitions(const ProgramGraph &graph,
                                       const PartitionProblem &problem,
                                       const Assignment &assignment,
                                       unsigned effort, uint64_t seed) {
  return Balancer(graph, problem, assignment, seed).run(effort);
}
