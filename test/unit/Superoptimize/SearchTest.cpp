//===- SearchTest.cpp - Tests of the searches -----------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "passes/Superoptimize/Search.h"
#include "Notation.h"

#include <gtest/gtest.h>
#include <random>

using namespace espalier;
using namespace espalier::superopt;

namespace {

struct SearchTest : testing::Test {
  std::string improve(const Query &query) {
    answer = search(query, prover);
    return answer.code ? printCode(*answer.code) : "no gain";
  }
  std::string improve(llvm::StringRef text, unsigned results = 2) {
    return improve(Query{parseWindow(text, results)});
  }
  /// The slots of the shortest code, which the search has to reach and to
  /// bound.
  unsigned enumerate(const Window &window) {
    improve({window, Goal::Size, Method::Enumerate, 1'000'000});
    EXPECT_EQ(getSlots(answer.code.value_or(window.code)), answer.lowerBound);
    return answer.lowerBound;
  }

  Prover prover;
  Answer answer;
};

TEST_F(SearchTest, FindsBitIdentities) {
  // x - (x & y)
  EXPECT_EQ(improve("over and - 1 + +"), "- and");
  // (x | y) - (x & y)
  EXPECT_EQ(improve("over over and dup push push or pop or pop - 1 + +"), "or");
  // ~(x - y), with x on top
  EXPECT_EQ(improve("push - 1 + pop + -"), "- +");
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

TEST_F(SearchTest, SchedulesShufflesAsWellAsEnumeration) {
  std::mt19937 random(1);
  for (unsigned round = 0; round < 40; ++round) {
    std::string text;
    for (unsigned count = 0; count < 7; ++count)
      text += std::array{
          "dup ", "over ", "drop ", "push ", "pop ", "a ", "a! "}[random() % 7];
    SCOPED_TRACE(text);
    Window window = parseWindow(text, 3);
    window.live.bits[regR] = window.live.bits[regA] = ga144::wordMask;
    improve({window, Goal::Size, Method::Schedule, 100'000});
    EXPECT_FALSE(answer.outOfBudget);
    window.code = answer.code.value_or(window.code);
    EXPECT_EQ(improve({window, Goal::Size, Method::Enumerate, 100'000}),
              "no gain");
  }
}

TEST_F(SearchTest, WalksMemory) {
  EXPECT_EQ(improve("4 a! @ 5 a! @ or"), "4 a! @+ @ or");
}

TEST_F(SearchTest, KeepsATemporaryOnTheStack) {
  Window window = parseWindow("4 a! ! 2* 4 a! @ or", 2);
  EXPECT_EQ(improve({window}).find('@'), std::string::npos);
  EXPECT_TRUE(answer.code);
}

TEST_F(SearchTest, UsesKnownRegisters) {
  Window window = parseWindow("left b! !b", 1);
  window.known[regA] = Facts::constant(*ga144::lookupAddress("left"));
  EXPECT_EQ(improve({window}), "!");
}

TEST_F(SearchTest, UsesRangesAndLiveBits) {
  Window window = parseWindow("2* 2* 2/ 2/", 2);
  EXPECT_EQ(improve({window, Goal::Size}), "no gain");
  window.known[regT] = Facts::combine({}, {-100, 100});
  EXPECT_EQ(improve({window}), "");

  window = parseWindow("push 255 and pop +", 2);
  window.live.bits[regT] = 0xFF;
  EXPECT_EQ(improve({window}), "+");
}

TEST_F(SearchTest, SharesShifts) {
  EXPECT_EQ(improve("dup 2* 2* 2* 2* 2* push 2* 2* 2* 2* 2* 2* 2* 2* pop or"),
            "2* 2* 2* 2* 2* dup 2* 2* 2* or");
}

TEST_F(SearchTest, MovesCodeAcrossLoops) {
  EXPECT_EQ(improve("- 4 push 2/ 2/ 2/ unext>3 dup push pop drop"),
            "- 4 push 2/ 2/ 2/ unext");
  EXPECT_EQ(improve("a! 5 push dup dup or 8 push +* +* unext>2 pop drop", 1),
            "a! dup dup or 8 push +* +* unext");
}

TEST_F(SearchTest, AddsNothingWithTheCarry) {
  Window window = parseWindow("push pop + 1 + 2 +", 2);
  window.extended = true;
  EXPECT_EQ(llvm::count(improve({window}), '+'), 3);
}

TEST_F(SearchTest, FollowsTheGoal) {
  EXPECT_EQ(improve({parseWindow("2/ 2/ 2* 2*", 2), Goal::Size}), "no gain");
  EXPECT_EQ(improve({parseWindow("-4 and", 2), Goal::Size}), "2/ 2/ 2* 2*");
  EXPECT_EQ(improve({parseWindow("-8 and", 2), Goal::Time}), "no gain");
}

TEST_F(SearchTest, EnumeratesTheShortestCode) {
  EXPECT_EQ(enumerate(parseWindow("over and - 1 + +", 2)), 2U);
  // x ^ (x & -x)
  EXPECT_EQ(enumerate(parseWindow("dup dup - 1 + and or", 2)), 6U);
  // (x & ~m) | (y & m)
  EXPECT_EQ(enumerate(parseWindow("dup push and over pop - and or", 1)), 6U);
}

TEST_F(SearchTest, StatesTheBoundThatItReached) {
  improve({parseWindow("7 + -8 and", 1), Goal::Size, Method::Enumerate, 5000});
  EXPECT_GT(answer.lowerBound, 3U);
  EXPECT_LT(answer.lowerBound, 12U);
}

TEST_F(SearchTest, WidensWhatItFindsAtANarrowWidth) {
  Window window = parseWindow("101 + 2/ 2/ 2/ 2* 2* 2* 800 +", 2);
  EXPECT_EQ(improve({window, Goal::Time, Method::Narrow, 1'000'000}),
            "901 + -8 and");
}

TEST_F(SearchTest, AnnealsOverSeveralChanges) {
  Window window = parseWindow("1 + @b + 2 + @b + 3 + @b + 4 +", 2);
  improve({window, Goal::Size, Method::Anneal, 300'000});
  EXPECT_EQ(getSlots(answer.code.value_or(window.code)), 12U);
}

TEST_F(SearchTest, LearnsFromCounterexamples) {
  // Zero unless x is 12345.
  improve("12345 or dup -1 + over - and 0x20000 and", 1);
  EXPECT_GT(answer.refuted, 0U);
  EXPECT_TRUE(!answer.code || getSlots(*answer.code) > 5);
}

} // namespace
