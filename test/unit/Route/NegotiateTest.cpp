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
static RoutingProblem makeRoutingProblem(llvm::ArrayRef<Core> cores) {
  RoutingProblem problem;
  problem.mesh = {3, 3};
  problem.sites.assign(9, {64 * wordSize});
  for (Core core : cores)
    problem.sites[core].root = 0;
  problem.transferSize = wordSize;
  problem.maxCores = 9;
  return problem;
}

/// Adds scope 1, in a branch that `followers` know the condition of.
static void addBranch(RoutingProblem &problem, llvm::ArrayRef<Core> followers,
                      std::optional<unsigned> net = std::nullopt) {
  problem.scopes.parents = {0, 0};
  problem.leading = {llvm::BitVector(1), llvm::BitVector(1, true)};
  problem.controls = {{wordSize, {{{}, llvm::to_vector(followers), net}}}};
  for (Core core : followers)
    problem.sites[core].follows = problem.leading[1];
}

static Routing solve(const RoutingProblem &problem) {
  auto routing = std::get<Routing>(routeByNegotiation(problem));
  EXPECT_EQ(llvm::toString(check(problem, routing)), "");
  return routing;
}

TEST(Router, SinksShareOneTree) {
  RoutingProblem problem = makeRoutingProblem({0, 2, 5});
  problem.nets = {{{}, 0, {2, 5}}};
  EXPECT_EQ(solve(problem).nets.front().size(), 3U);
}

TEST(Router, GoesAroundAFullCore) {
  RoutingProblem problem = makeRoutingProblem({3, 4, 5});
  problem.nets = {{{}, 3, {5}}};
  EXPECT_EQ(solve(problem).roles[4].load, 2 * wordSize);
  problem.sites[4].room = 0;
  Routing routing = solve(problem);
  EXPECT_EQ(routing.roles[4].load, 0);
  EXPECT_EQ(routing.nets.front().size(), 4U);
}

TEST(Router, AWireTakesAnyNumberOfMessagesAndNoCondition) {
  RoutingProblem problem = makeRoutingProblem({0, 2});
  addBranch(problem, {0, 2});
  problem.nets.assign(200, {{}, 0, {2}});
  problem.nets.push_back({{1}, 0, {2}});
  Routing routing = solve(problem);
  EXPECT_TRUE(routing.roles[1].isWire);
  EXPECT_EQ(routing.overflow, 0);
  EXPECT_TRUE(routing.conditions[0].empty());
}

TEST(Router, ARelayFollowsABranchOnlyIfItAlsoWorksOutside) {
  RoutingProblem problem = makeRoutingProblem({0, 2});
  addBranch(problem, {0, 2});
  problem.maxCores = 3;
  problem.nets = {{{1}, 0, {2}}, {{1}, 2, {0}}};
  Routing routing = solve(problem);
  EXPECT_EQ(routing.roles[1].root, 1U);
  EXPECT_TRUE(routing.conditions[0].empty());

  problem.nets.push_back({{}, 0, {2}});
  routing = solve(problem);
  ASSERT_EQ(routing.conditions[0].size(), 1U);
  EXPECT_EQ(routing.conditions[0].front().to, 1U);
  routing.conditions[0].clear();
  EXPECT_EQ(llvm::toString(check(problem, routing)),
            "a relay does not get a condition");
}

TEST(Router, TheSourceOfAConditionCanRelayInItsBranch) {
  RoutingProblem problem = makeRoutingProblem({0, 1, 2});
  addBranch(problem, {0, 2}, /*net=*/0);
  problem.nets = {{{}, 1, {0, 2}}, {{1}, 0, {2}}};
  EXPECT_TRUE(solve(problem).conditions[0].empty());
}

TEST(Router, CountsRelaysAsCores) {
  RoutingProblem problem = makeRoutingProblem({0, 8});
  problem.nets = {{{}, 0, {8}}};
  problem.maxCores = 5;
  EXPECT_EQ(solve(problem).nets.front().size(), 4U);
  problem.maxCores = 4;
  EXPECT_TRUE(std::holds_alternative<Blockage>(routeByNegotiation(problem)));
}

TEST(Router, NamesWhatBlocksIt) {
  RoutingProblem problem = makeRoutingProblem({0, 1, 8});
  problem.mesh.dead = {3};
  problem.sites[1].mayRelay = false;
  problem.nets = {{{}, 0, {8}}};
  auto blockage = std::get<Blockage>(routeByNegotiation(problem));
  EXPECT_EQ(blockage.sink, 8U);
  EXPECT_EQ(blockage.blockers, std::set<Core>{1});
  problem.mesh.isTorus = true;
  EXPECT_EQ(solve(problem).nets.front().size(), 2U);
}
