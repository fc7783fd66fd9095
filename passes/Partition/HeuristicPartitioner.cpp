//===- HeuristicPartitioner.cpp - Growth and annealing --------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//
//
// Every free node starts alone. Partitions are then grown one at a time from
// the busiest node left, which fills them well, and annealing mends the
// borders that greed drew badly.
//
//===----------------------------------------------------------------------===//

#include "passes/Common/Random.h"
#include "passes/Partition/PartitionState.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/SetVector.h"

#include <numeric>

using namespace espalier;
using llvm::ArrayRef;
using llvm::SmallVector;

namespace {
class Search {
public:
  /// Only the nodes in `free` are moved, and each must be alone in `start`.
  Search(const PartitionProblem &problem, const Assignment &start,
         ArrayRef<unsigned> free, Random &random)
      : problem(problem), state(problem, start), free(free), random(random) {}

  std::pair<PartitionScore, Assignment> run();

private:
  void growAll();
  void grow(unsigned partition, llvm::SetVector<unsigned> &waiting);
  void anneal();
  std::optional<unsigned> proposePartition(unsigned node);
  /// The score after merging, if `from` may be merged into `into`.
  std::optional<PartitionScore> tryMerge(unsigned from, unsigned into);
  void merge(unsigned from, unsigned into);
  void mergeAll();

  const PartitionProblem &problem;
  PartitionState state;
  ArrayRef<unsigned> free;
  Random &random;
};
} // namespace

/// Adds waiting nodes to `partition`, most gain for their size first.
void Search::grow(unsigned partition, llvm::SetVector<unsigned> &waiting) {
  // Larger groups say little about which node belongs next.
  constexpr size_t maxGuidingGroup = 24;
  llvm::SetVector<unsigned> frontier;
  auto extendFrontier = [&](unsigned member) {
    for (unsigned group : state.getGroups(member))
      if (problem.groups[group].nodes.size() <= maxGuidingGroup)
        frontier.insert_range(problem.groups[group].nodes);
  };
  llvm::for_each(state.getMembers(partition), extendFrontier);

  while (true) {
    std::optional<unsigned> best;
    double bestRating = 0;
    Size size = state.getSize(partition),
         overflow = state.getOverflow(partition);
    int64_t cost = state.getScore().cost;
    for (unsigned node : frontier) {
      if (!waiting.contains(node) || !problem.nodes[node].mayBeIn(partition))
        continue;
      unsigned home = state.partitionOf(node);
      state.move(node, partition);
      Size growth = state.getSize(partition) - size;
      double rating = (cost - state.getScore().cost + 1) *
                      (1 + random.fraction() / 2) /
                      std::max(growth + wordSize, wordSize / 4);
      if (state.getOverflow(partition) <= overflow && rating > bestRating) {
        best = node;
        bestRating = rating;
      }
      state.move(node, home);
    }
    if (!best)
      return;
    state.move(*best, partition);
    waiting.remove(*best);
    extendFrontier(*best);
  }
}

void Search::growAll() {
  std::vector<double> heat(problem.nodes.size());
  for (unsigned node : free) {
    for (unsigned group : state.getGroups(node))
      heat[node] = std::max<double>(heat[node], problem.groups[group].weight);
    heat[node] *= 1 + random.fraction() / 2;
  }
  SmallVector<unsigned> order(free);
  llvm::stable_sort(order,
                    [&](unsigned a, unsigned b) { return heat[a] < heat[b]; });
  llvm::SetVector<unsigned> waiting(llvm::from_range, order);
  for (unsigned pinned : llvm::seq(problem.numPinned))
    grow(pinned, waiting);
  while (!waiting.empty())
    grow(state.partitionOf(waiting.pop_back_val()), waiting);
}

std::optional<unsigned> Search::proposePartition(unsigned node) {
  constexpr unsigned stepsPerNewPartition = 64;
  unsigned to;
  if (state.getGroups(node).empty())
    to = state.partitionOf(random.below(problem.nodes.size()));
  else if (state.getNumUsed() < problem.maxPartitions &&
           random.below(stepsPerNewPartition) == 0)
    to = state.findEmpty();
  else
    to = state.partitionOf(
        random.pick(problem.groups[random.pick(state.getGroups(node))].nodes));
  if (to == state.partitionOf(node) || !problem.nodes[node].mayBeIn(to))
    return std::nullopt;
  return to;
}

void Search::anneal() {
  constexpr size_t stepsPerNode = 400, maxSteps = 400'000;
  size_t steps = std::min(stepsPerNode * free.size(), maxSteps);
  double heaviest = 1;
  for (unsigned node : free)
    for (unsigned group : state.getGroups(node))
      heaviest = std::max<double>(heaviest, problem.groups[group].weight);
  // At first a busy message is sometimes cut, and a word of overflow costs
  // about as much. At the end neither a rare message nor overflow is accepted.
  double temperature = heaviest / 2, overflowPrice = heaviest / wordSize / 2;
  double cooling = std::pow(1 / (temperature + 1), 1.0 / steps);
  double hardening = std::pow(64, 1.0 / steps);

  PartitionScore bestScore = state.getScore();
  Assignment best = state.getAssignment();
  for (size_t step = 0; step < steps; ++step) {
    temperature *= cooling;
    overflowPrice *= hardening;
    unsigned node = random.pick(free), from = state.partitionOf(node);
    std::optional<unsigned> to = proposePartition(node);
    if (!to)
      continue;
    PartitionScore before = state.getScore();
    state.move(node, *to);
    // A full partition can only take a node in exchange for another.
    unsigned other = random.pick(state.getMembers(*to));
    bool exchanges = state.getScore().overflow > before.overflow &&
                     other != node && problem.nodes[other].mayBeIn(from) &&
                     random.below(2) == 0;
    if (exchanges)
      state.move(other, from);
    PartitionScore after = state.getScore();
    if (!random.accepts(after.cost - before.cost +
                            overflowPrice * (after.overflow - before.overflow),
                        temperature)) {
      if (exchanges)
        state.move(other, *to);
      state.move(node, from);
    } else if (after < bestScore) {
      bestScore = after;
      best = state.getAssignment();
    }
  }
  for (auto [node, partition] : llvm::enumerate(best))
    state.move(node, partition);
}

void Search::merge(unsigned from, unsigned into) {
  while (!state.getMembers(from).empty())
    state.move(state.getMembers(from).back(), into);
}

std::optional<PartitionScore> Search::tryMerge(unsigned from, unsigned into) {
  SmallVector<unsigned> moved(state.getMembers(from));
  if (!llvm::all_of(moved, [&](unsigned node) {
        return problem.nodes[node].mayBeIn(into);
      }))
    return std::nullopt;
  merge(from, into);
  PartitionScore score = state.getScore();
  for (unsigned node : moved)
    state.move(node, from);
  return score;
}

/// Merges partitions while that pays, or while there are too many.
void Search::mergeAll() {
  SmallVector<unsigned> used = state.getUsed();
  llvm::stable_sort(used, [&](unsigned a, unsigned b) {
    return state.getSize(a) < state.getSize(b);
  });
  for (bool isForced : {false, true}) {
    // A few more may be squeezed in, if their estimates are too high.
    constexpr unsigned maxExcess = 8;
    if (isForced && state.getNumUsed() > problem.maxPartitions + maxExcess)
      return;
    for (unsigned from : used) {
      if (state.getMembers(from).empty() ||
          (isForced && state.getNumUsed() <= problem.maxPartitions))
        continue;
      std::optional<std::pair<PartitionScore, unsigned>> best;
      for (unsigned into : used) {
        bool isFarTooLarge = state.getSize(from) + state.getSize(into) >
                             problem.capacity * 3 / 2;
        if (into == from || state.getMembers(into).empty() ||
            (isFarTooLarge && !isForced))
          continue;
        std::optional<PartitionScore> score = tryMerge(from, into);
        if (score && (!best || *score < best->first))
          best = {*score, into};
      }
      if (best && (isForced || best->first < state.getScore()))
        merge(from, best->second);
    }
  }
}

std::pair<PartitionScore, Assignment> Search::run() {
  growAll();
  mergeAll();
  if (!free.empty())
    anneal();
  mergeAll();
  return {state.getScore(), state.getAssignment()};
}

/// The best of several searches in which the nodes that `release` picks, unless
/// they are pinned, get new partitions.
static Assignment redivide(const PartitionProblem &problem, Assignment start,
                           llvm::function_ref<bool(unsigned)> release,
                           uint64_t seed) {
  SmallVector<unsigned> free;
  llvm::SmallDenseSet<unsigned> taken;
  for (auto [number, node] : llvm::enumerate(problem.nodes)) {
    if (!node.pin && release(number))
      free.push_back(number);
    else
      taken.insert(start[number]);
  }
  unsigned next = problem.numPinned;
  for (unsigned node : free) {
    while (taken.contains(next))
      ++next;
    start[node] = next++;
  }

  // Small problems are cheap to search again from other beginnings.
  constexpr size_t nodesInAllSearches = 256, maxSearches = 6;
  size_t searches = std::clamp<size_t>(nodesInAllSearches / (free.size() + 1),
                                       1, maxSearches);
  Random random(seed);
  auto best = Search(problem, start, free, random).run();
  while (--searches > 0)
    best = std::min(best, Search(problem, start, free, random).run());
  return best.second;
}

Assignment espalier::partitionHeuristically(const PartitionProblem &problem,
                                            uint64_t seed) {
  Assignment whole;
  for (const PartitionProblem::Node &node : problem.nodes)
    whole.push_back(node.pin.value_or(0));
  if (problem.numPinned == 0 &&
      PartitionState(problem, whole).getScore().overflow == 0)
    return whole;
  return redivide(problem, whole, [](unsigned) { return true; }, seed);
}

Assignment espalier::repairPartitions(const PartitionProblem &problem,
                                      const Assignment &assignment,
                                      uint64_t seed) {
  PartitionState state(problem, assignment);
  return redivide(
      problem, assignment,
      [&](unsigned node) { return state.getOverflow(assignment[node]) > 0; },
      seed);
}
