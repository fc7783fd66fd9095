//===- FloorplanTest.cpp - Tests of the layout of processes ---------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "passes/Processes/FloorplanProblem.h"
#include "gtest/gtest.h"

using namespace espalier;

namespace {
struct FloorplanTest : testing::Test {
  unsigned add(std::vector<Core> cores = {0}, bool isOnEdge = false) {
    problem.islands.push_back({std::move(cores)});
    if (isOnEdge)
      problem.islands.back().onEdge = {0};
    return problem.islands.size() - 1;
  }

  /// From the last core of one island to the first of another.
  void link(unsigned from, unsigned to) {
    unsigned last = problem.islands[from].cores.size() - 1;
    problem.links.push_back({{from, last}, {to, 0}});
  }

  /// Adds a farm behind `source`, and gives its last collector.
  unsigned addFarm(unsigned source, unsigned workers) {
    unsigned first = workers == 1 ? add({0, 1}) : add();
    link(source, first);
    if (workers == 1)
      return first;
    unsigned own = addFarm(first, 1), rest = addFarm(first, workers - 1);
    unsigned collector = add();
    link(own, collector);
    link(rest, collector);
    return collector;
  }

  std::optional<Floorplan> solve() const {
    std::optional<Floorplan> plan = planByBeamSearch(problem, 1);
    if (plan)
      EXPECT_EQ(llvm::toString(check(problem, *plan)), "");
    return plan;
  }

  FloorplanProblem problem{{8, 18}, {}, {}};
};
} // namespace

TEST_F(FloorplanTest, LaysAFarmOfSixteenFlat) {
  unsigned collector = addFarm(add({0}, /*isOnEdge=*/true), 16);
  link(collector, add({0}, /*isOnEdge=*/true));
  EXPECT_TRUE(solve());
}

TEST_F(FloorplanTest, TurnsIslandsToFit) {
  problem.mesh = {3, 3, false, {2, 5, 8}};
  unsigned first = add({0, 1, 2});
  link(first, add({3, 4, 5}));
  std::optional<Floorplan> plan = solve();
  ASSERT_TRUE(plan);
  EXPECT_TRUE(plan.value_or(Floorplan()).wires.front().empty());
}

TEST_F(FloorplanTest, GivesTwinLinksPathsOfTheirOwn) {
  unsigned first = add(), second = add();
  link(first, second);
  link(second, first);
  Floorplan plan = solve().value_or(Floorplan());
  ASSERT_EQ(plan.wires.size(), 2U);
  EXPECT_EQ(plan.wires[0].size() + plan.wires[1].size(), 2U);
}

TEST_F(FloorplanTest, LeavesAFixedIslandInPlace) {
  unsigned loose = add({0}, /*isOnEdge=*/true), fixed = add({60, 61});
  problem.islands[fixed].isFixed = true;
  link(loose, fixed);
  EXPECT_TRUE(solve());
}

TEST_F(FloorplanTest, FindsNothingWhereLinksWouldCross) {
  problem.mesh = {4, 4};
  for (unsigned count = 0; count < 6; ++count)
    add();
  for (unsigned pair = 0; pair < 9; ++pair)
    link(pair / 3, 3 + pair % 3);
  EXPECT_FALSE(solve());
}

TEST_F(FloorplanTest, CheckerRefusesWrongPlans) {
  unsigned first = add({0, 1}, /*isOnEdge=*/true);
  link(first, add());
  auto judge = [&](const Floorplan &plan) {
    return llvm::toString(check(problem, plan));
  };
  EXPECT_EQ(judge({{{0, 1}, {3}}, {{2}}}), "");
  EXPECT_EQ(judge({{{0, 1}, {3}}, {{}}}), "a link has no path of its own");
  EXPECT_EQ(judge({{{0, 1}, {2}}, {{2}}}), "a core is missing or serves twice");
  EXPECT_EQ(judge({{{0, 2}, {3}}, {{}}}),
            "an island is torn or out of its place");
  EXPECT_EQ(judge({{{19, 20}, {21}}, {{}}}),
            "an island is torn or out of its place");
}
