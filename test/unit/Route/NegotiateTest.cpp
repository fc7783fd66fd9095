//===- NegotiateTest.cpp - Tests of the router ----------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "passes/Route/RoutingProblem.h"
#include "llvm/ADT/STLExtras.h"
#include "gtest/gtest.h"

using namespace espalier;

/// A mesh of 3 by 3 on which `cores` have partitions.
static RoutingProblem makeProblem(llvm::ArrayRef<Core> cores) {
  RoutingProblem problem;
  problem.mesh = {3, 3};
  problem.scopes = {{0, 0, llvm::to_vector(cores), std::nullopt}};
  problem.room.assign(9, 64 * wordSize);
  problem.transferSize = wordSize;
  problem.maxCores = 9;
  return problem;
}

static Routing solve(const RoutingProblem &problem) {
  Routing routing = llvm::cantFail(routeByNegotiation(problem));
  EXPECT_EQ(llvm::toString(check(problem, routing)), "");
  return routing;
}

TEST(Router, SinksShareOneTree) {
  RoutingProblem problem = makeProblem({0, 2, 5});
  problem.nets = {{0, 0, {2, 5}, 1}};
  EXPECT_EQ(solve(problem).nets.front().size(), 3U);
}

TEST(Router, GoesAroundAFullCore) {
  RoutingProblem problem = makeProblem({3, 4, 5});
  problem.nets = {{0, 3, {5}, 1}};
  EXPECT_EQ(solve(problem).load[4], 2 * wordSize);
  problem.room[4] = 0;
  Routing routing = solve(problem);
  EXPECT_EQ(routing.load[4], 0);
  EXPECT_EQ(routing.nets.front().size(), 4U);
}

TEST(Router, ARelayInABranchGetsItsCondition) {
  RoutingProblem problem = makeProblem({0, 2});
  problem.scopes.push_back(
      {0, wordSize, {0, 2}, {{/*scope=*/0, {0, 2}, std::nullopt, 1}}});
  problem.nets = {{1, 0, {2}, 1}};
  Routing routing = solve(problem);
  ASSERT_EQ(routing.conditions[1].size(), 1U);
  EXPECT_EQ(routing.conditions[1].front().to, 1U);
  routing.conditions[1].clear();
  EXPECT_EQ(llvm::toString(check(problem, routing)),
            "a relay does not get a condition");
}

TEST(Router, TheSourceOfAConditionCanRelayInItsBranch) {
  RoutingProblem problem = makeProblem({0, 1, 2});
  problem.scopes.push_back(
      {0, wordSize, {0, 2}, {{/*scope=*/0, {0, 2}, /*net=*/0, 1}}});
  problem.nets = {{0, 1, {0, 2}, 1}, {1, 0, {2}, 1}};
  EXPECT_TRUE(solve(problem).conditions[1].empty());
}

TEST(Router, CountsRelaysAsCores) {
  RoutingProblem problem = makeProblem({0, 8});
  problem.nets = {{0, 0, {8}, 1}};
  problem.maxCores = 5;
  EXPECT_EQ(solve(problem).nets.front().size(), 4U);
  problem.maxCores = 4;
  EXPECT_TRUE(llvm::errorToBool(routeByNegotiation(problem).takeError()));
}
