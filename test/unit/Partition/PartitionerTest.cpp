//===- PartitionerTest.cpp - Tests of the partitioners --------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "passes/Common/Random.h"
#include "passes/Partition/PartitionProblem.h"
#include "llvm/ADT/STLExtras.h"
#include "gtest/gtest.h"

using namespace espalier;

static PartitionProblem makeProblem(unsigned numNodes, uint64_t seed) {
  Random random(seed);
  PartitionProblem problem;
  problem.capacity = 30;
  problem.maxPartitions = numNodes;
  problem.partitionCost = 2;
  problem.numPinned = random.below(3);
  problem.nodes.resize(numNodes);
  for (auto [number, node] : llvm::enumerate(problem.nodes)) {
    node.size = 3 + random.below(8);
    if (number < problem.numPinned)
      node.pin = number;
  }
  for (unsigned node = 1; node < numNodes; ++node) {
    PartitionProblem::Group group{
        {random.below(node), node}, random.below(2), 1, 1 + random.below(20)};
    if (unsigned third = random.below(numNodes); third > node)
      group.nodes.push_back(third);
    problem.groups.push_back(group);
  }
  return problem;
}

static PartitionScore getScore(const PartitionProblem &problem,
                               const Assignment &assignment) {
  return llvm::cantFail(check(problem, assignment)).score;
}

/// The best score of all ways to extend `start`.
static PartitionScore enumerate(const PartitionProblem &problem,
                                Assignment start, unsigned numUsed) {
  if (start.size() == problem.nodes.size())
    return getScore(problem, start);
  const PartitionProblem::Node &node = problem.nodes[start.size()];
  PartitionScore best = {INT64_MAX, 0};
  for (start.push_back(0); start.back() <= numUsed; ++start.back())
    if (node.mayBeIn(start.back()))
      best = std::min(
          best, enumerate(problem, start, std::max(numUsed, start.back() + 1)));
  return best;
}

TEST(Partitioner, CheckerPricesCutGroups) {
  PartitionProblem problem;
  problem.nodes.assign(3, {10, {}, {}});
  problem.groups = {{{0, 1, 2}, /*size=*/2, /*cutSize=*/3, /*weight=*/7}};
  problem.capacity = 24;
  problem.maxPartitions = 2;
  problem.partitionCost = 1;
  EXPECT_EQ(getScore(problem, {0, 0, 0}), (PartitionScore{8, 1}));
  EXPECT_EQ(getScore(problem, {0, 0, 1}), (PartitionScore{1, 9}));
  EXPECT_TRUE(llvm::errorToBool(check(problem, {0, 1, 2}).takeError()));
  problem.nodes[2].pin = 0;
  EXPECT_TRUE(llvm::errorToBool(check(problem, {0, 0, 1}).takeError()));
}

TEST(Partitioner, ExactAgreesWithEnumeration) {
  for (uint64_t seed = 0; seed < 10; ++seed) {
    PartitionProblem problem = makeProblem(7, seed);
    Assignment answer;
    ASSERT_EQ(partitionExactly(problem, answer), ExactOutcome::Optimal) << seed;
    EXPECT_EQ(getScore(problem, answer), enumerate(problem, {}, 0)) << seed;
  }
}

TEST(Partitioner, ExactShowsThatNothingFits) {
  PartitionProblem problem = makeProblem(4, 1);
  problem.nodes.back().size = problem.capacity + 1;
  Assignment answer;
  EXPECT_EQ(partitionExactly(problem, answer), ExactOutcome::Infeasible);
}

TEST(Partitioner, HeuristicIsCloseToTheOptimum) {
  int64_t found = 0, optimal = 0;
  for (uint64_t seed = 0; seed < 20; ++seed) {
    PartitionProblem problem = makeProblem(8, seed);
    PartitionScore score =
        getScore(problem, partitionHeuristically(problem, 1));
    EXPECT_EQ(score.overflow, 0) << seed;
    found += score.cost;
    optimal += enumerate(problem, {}, 0).cost;
  }
  EXPECT_LE(found, optimal * 102 / 100);
}

TEST(Partitioner, RepairMakesAGrownProblemFit) {
  PartitionProblem problem = makeProblem(120, 5);
  Assignment answer = partitionHeuristically(problem, 1);
  EXPECT_EQ(getScore(problem, answer).overflow, 0);
  EXPECT_EQ(partitionHeuristically(problem, 1), answer);
  for (unsigned node = 10; node < 120; node += 10)
    problem.nodes[node].size = 20;
  ASSERT_GT(getScore(problem, answer).overflow, 0);
  EXPECT_EQ(getScore(problem, repairPartitions(problem, answer, 1)).overflow,
            0);
}
