//===- SearchTest.cpp - Tests of the search -------------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "passes/Superoptimize/Search.h"
#include "Notation.h"
#include "passes/Superoptimize/Prover.h"

#include <gtest/gtest.h>

using namespace espalier;
using namespace espalier::superopt;

namespace {

struct SearchTest : testing::Test {
  /// The best candidate, which has to be right.
  std::string improve(const Window &window, Goal goal = Goal::Time) {
    SearchResult result = search.improve(window, goal);
    if (result.candidates.empty())
      return "no gain";
    const Code &code = result.candidates.begin()->second;
    EXPECT_EQ(prover.prove(window, code).verdict, Proof::Verdict::Proved);
    return printCode(code);
  }
  std::string improve(llvm::StringRef text, unsigned results = 2) {
    return improve(parseWindow(text, results));
  }

  Search search{{4000, 2, 400}, 1};
  Prover prover{5'000'000};
};

TEST_F(SearchTest, FindsBitIdentities) {
  // x - (x & y)
  EXPECT_EQ(improve("over and - 1 + +"), "- and");
  // (x | y) - (x & y)
  EXPECT_EQ(improve("over over and dup push push or pop or pop - 1 + +"), "or");
  // ~(x - y), with x on top
  EXPECT_EQ(improve("push - 1 + pop + -"), "- +");
  // x ^ (x & -x)
  EXPECT_EQ(improve("dup dup - 1 + and or"), "-1 over + and");
}

TEST_F(SearchTest, DerivesConstants) {
  EXPECT_EQ(improve("100 + 23 +"), "123 +");
  EXPECT_EQ(improve("2/ 2/ 2/ 2* 2* 2*"), "-8 and");
  EXPECT_EQ(improve("5 2* 2* 3 +"), "23");
}

TEST_F(SearchTest, ShufflesAndLeavesJunk) {
  EXPECT_EQ(improve("push push pop pop over drop"), "");
  // A swap.
  EXPECT_EQ(improve("over push over or or pop"), "over");
}

TEST_F(SearchTest, WalksMemory) {
  EXPECT_EQ(improve("4 a! @ 5 a! @ or"), "4 a! @+ @ or");
}

TEST_F(SearchTest, UsesKnownRegisters) {
  Window window = parseWindow("left b! !b", 1);
  window.known[regA] = KnownBits::constant(*ga144::lookupAddress("left"));
  EXPECT_EQ(improve(window), "!");
}

TEST_F(SearchTest, FollowsTheGoal) {
  Window window = parseWindow("2/ 2/ 2* 2*", 2);
  EXPECT_EQ(improve(window, Goal::Size), "no gain");
  EXPECT_EQ(improve(parseWindow("-4 and", 2), Goal::Time), "no gain");
}

TEST_F(SearchTest, RemembersWindows) {
  Window window = parseWindow("over and - 1 + +", 2);
  EXPECT_GT(search.improve(window, Goal::Time).work, 0U);
  EXPECT_EQ(search.improve(window, Goal::Time).work, 0U);
}

TEST_F(SearchTest, LearnsFromCounterexamples) {
  // Zero unless x is 12345.
  Window window = parseWindow("12345 or dup -1 + over - and 0x20000 and", 1);
  SearchResult first = search.improve(window, Goal::Time);
  ASSERT_FALSE(first.candidates.empty());
  Proof proof = prover.prove(window, first.candidates.begin()->second);
  ASSERT_EQ(proof.verdict, Proof::Verdict::Refuted);
  search.learn(proof.counterexample);
  for (const auto &next : search.improve(window, Goal::Time).candidates)
    EXPECT_NE(next.second, first.candidates.begin()->second);
}

} // namespace
