//===- AnnealTest.cpp - Tests of the placer -------------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "passes/Place/PlacementProblem.h"
#include "gtest/gtest.h"

using namespace espalier;

static int64_t solve(const PlacementProblem &problem) {
  return llvm::cantFail(
      check(problem, llvm::cantFail(placeByAnnealing(problem, 1))));
}

TEST(Placer, RecoversAShuffledGrid) {
  PlacementProblem problem{{4, 4}, std::vector<PlacementProblem::Item>(16), {}};
  auto shuffle = [](Core core) { return core * 7 % 16; };
  for (Core core = 0; core < 16; ++core)
    for (Core next : problem.mesh.neighbours(core))
      problem.flows.push_back({shuffle(core), shuffle(next), 1});
  EXPECT_EQ(solve(problem), int64_t(problem.flows.size()));
}

TEST(Placer, StretchesTheLightestFlow) {
  // A mesh has no triangle.
  PlacementProblem problem{{8, 18},
                           std::vector<PlacementProblem::Item>(3),
                           {{0, 1, 100}, {1, 2, 1}, {2, 0, 10}}};
  EXPECT_EQ(solve(problem), 112);
}

TEST(Placer, RespectsPinsAndTheEdge) {
  PlacementProblem problem{{5, 5}, {{{12}}, {{}, true}}, {{0, 1, 3}}};
  EXPECT_EQ(solve(problem), 6);
  EXPECT_TRUE(llvm::errorToBool(check(problem, {12, 11}).takeError()));
  EXPECT_TRUE(llvm::errorToBool(check(problem, {1, 0}).takeError()));
}

TEST(Placer, RefusesMoreItemsThanCores) {
  PlacementProblem problem{{1, 2}, std::vector<PlacementProblem::Item>(3), {}};
  EXPECT_EQ(llvm::toString(placeByAnnealing(problem, 1).takeError()),
            "3 partitions need a core each, but the fabric has only 2");
}

TEST(Placer, KeepsItemsNextToTheirOwner) {
  // The flows would rather have all four neighbours of item 0.
  PlacementProblem problem{{8, 18}, std::vector<PlacementProblem::Item>(7), {}};
  for (unsigned partner = 1; partner <= 4; ++partner)
    problem.flows.push_back({0, partner, 100});
  problem.items[5].owner = problem.items[6].owner = 0;
  EXPECT_EQ(solve(problem), 600);
}

TEST(Placer, FillsOverlappingRegions) {
  PlacementProblem problem{{1, 3}, {{{0, 1, 2}}, {{0, 1}}, {{0}}}, {}};
  EXPECT_EQ(llvm::cantFail(placeAnyhow(problem)), (Placement{2, 1, 0}));
}

TEST(Placer, MeasuresAroundDeadCoresAndAcrossATorus) {
  PlacementProblem problem{{3, 3, false, {1}}, {{{0}}, {{2}}}, {{0, 1, 1}}};
  EXPECT_EQ(solve(problem), 4);
  problem.mesh.isTorus = true;
  EXPECT_EQ(solve(problem), 1);
}
