//===- ProverTest.cpp - Tests of the prover -------------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "passes/Superoptimize/Prover.h"
#include "Notation.h"

#include <gtest/gtest.h>

using namespace espalier;
using namespace espalier::superopt;
using Verdict = Proof::Verdict;

namespace {

struct ProverTest : testing::Test {
  Verdict check(const Window &window, llvm::StringRef replacement) {
    return prover.prove(window, parseCode(replacement)).verdict;
  }
  Prover prover{1'000'000};
};

TEST_F(ProverTest, ProvesIdentities) {
  EXPECT_EQ(check(parseWindow("over and - 1 + +", 1), "- and"),
            Verdict::Proved);
  EXPECT_EQ(check(parseWindow("dup +", 1), "2*"), Verdict::Proved);
  EXPECT_EQ(check(parseWindow("2/ 2*", 1), "-2 and"), Verdict::Proved);
}

TEST_F(ProverTest, RejectsWrongArithmetic) {
  EXPECT_EQ(check(parseWindow("+", 1), "or"), Verdict::Refuted);
  EXPECT_EQ(check(parseWindow("2* 2/", 1), ""), Verdict::Refuted);
}

TEST_F(ProverTest, FindsTheOnlyCounterexample) {
  // The sign of x & -x, which is set for one x alone.
  Window window = parseWindow("dup - 1 + and 0x20000 and", 1);
  Proof proof = prover.prove(window, parseCode("dup or"));
  EXPECT_EQ(proof.verdict, Verdict::Refuted);
  EXPECT_TRUE(llvm::is_contained(
      proof.counterexample, std::pair(getRegisterInput(regT), ga144::signBit)));
}

TEST_F(ProverTest, AllowsJunkOnlyAboveNothingLive) {
  EXPECT_EQ(check(parseWindow("drop 5", 1), "5"), Verdict::Proved);
  EXPECT_EQ(check(parseWindow("drop 5", 2), "5"), Verdict::Refuted);
}

TEST_F(ProverTest, SeesCellsPushedOutOfTheRings) {
  EXPECT_EQ(check(parseWindow("", 9), "dup drop"), Verdict::Proved);
  EXPECT_EQ(check(parseWindow("", 10), "dup drop"), Verdict::Refuted);
  Window window = parseWindow("", 1);
  window.live.bits[regA - 1] = 1;
  EXPECT_EQ(check(window, "push pop"), Verdict::Refuted);
}

TEST_F(ProverTest, KeepsPortTraffic) {
  Window window = parseWindow("left b! @b drop @b !b", 0);
  EXPECT_EQ(check(window, "left a! @ @ !"), Verdict::Proved);
  EXPECT_EQ(check(window, "left a! @ !"), Verdict::Refuted);
  EXPECT_EQ(check(window, "left a! @ @ over !"), Verdict::Refuted);
  EXPECT_EQ(check(window, "left a! @ ! @"), Verdict::Refuted);
  EXPECT_EQ(check(window, "right a! @ @ !"), Verdict::Refuted);
}

TEST_F(ProverTest, KeepsLiveMemory) {
  Window window = parseWindow("3 a! ! @", 1);
  EXPECT_EQ(check(window, ""), Verdict::Proved);
  window.live.ram.set(3);
  EXPECT_EQ(check(window, ""), Verdict::Refuted);
  EXPECT_EQ(check(window, "dup 0x43 a! !"), Verdict::Proved);
}

TEST_F(ProverTest, AnUnknownAddressMayBeAnyCell) {
  Window window = parseWindow("3 b! @b over !", 1);
  EXPECT_EQ(check(window, "3 b! ! @b"), Verdict::Refuted);
}

TEST_F(ProverTest, UsesKnownBits) {
  Window window = parseWindow("2* 2/", 1);
  window.known[regT].bits.zeros |= 0x30000;
  EXPECT_EQ(check(window, ""), Verdict::Proved);
}

TEST_F(ProverTest, UsesRanges) {
  Window window = parseWindow("-100 + 0x20000 and", 1);
  window.known[regT].range = {0, 99};
  EXPECT_EQ(check(window, "0x20000"), Verdict::Proved);
  window.known[regT].range = {0, 100};
  EXPECT_EQ(check(window, "0x20000"), Verdict::Refuted);
}

TEST_F(ProverTest, APromiseHoldsForItsPortAlone) {
  Window window = parseWindow("left a! @ 255 and", 1);
  window.ports[unsigned(ga144::Port::Right)] = {0, 255};
  EXPECT_EQ(check(window, "left a! @"), Verdict::Refuted);
  window.ports[unsigned(ga144::Port::Left)] = {0, 255};
  EXPECT_EQ(check(window, "left a! @"), Verdict::Proved);
}

TEST_F(ProverTest, ComparesOnlyLiveBits) {
  Window window = parseWindow("255 and", 1);
  window.live.bits[regT] = 0xFF;
  EXPECT_EQ(check(window, ""), Verdict::Proved);
  window.live.bits[regT] = 0x1FF;
  EXPECT_EQ(check(window, ""), Verdict::Refuted);
}

TEST_F(ProverTest, RunsLoops) {
  Window window = parseWindow("2 push 2/ 2/ unext>2", 2);
  EXPECT_EQ(check(window, "2/ 2/ 2/ 2/ 2/ 2/"), Verdict::Proved);
  EXPECT_EQ(check(window, "4 push 2/ unext>1"), Verdict::Refuted);
  EXPECT_EQ(check(window, "over push 2/ unext>1"), Verdict::Unknown);
}

TEST_F(ProverTest, EveryReadOfIoCounts) {
  EXPECT_EQ(check(parseWindow("io a! @ @", 2), "io a! @ dup"),
            Verdict::Refuted);
  EXPECT_EQ(check(parseWindow("io a! @ drop", 2), ""), Verdict::Refuted);
}

TEST_F(ProverTest, KeepsTheCarry) {
  Window window = parseWindow("dup +", 1);
  window.extended = true;
  EXPECT_EQ(check(window, "2*"), Verdict::Refuted);
  window.live = {};
  EXPECT_EQ(check(window, ""), Verdict::Refuted);
}

TEST_F(ProverTest, ABranchSeesTheSameCondition) {
  Window window = {{passBranch(Opcode::If, true)}, {}, {{ga144::wordMask}}};
  EXPECT_EQ(check(window, "- if>1 -"), Verdict::Refuted);
  EXPECT_EQ(check(window, "5 a! if>1"), Verdict::Proved);
}

TEST_F(ProverTest, FindsConstants) {
  uint64_t work = 0;
  Window window = parseWindow("3 + 2/ 2/ 2* 2* 1000 +", 1);
  std::optional<Code> code =
      findConstants(window, parseCode("0 + 0 and"), work);
  EXPECT_EQ(printCode(code.value_or(Code())), "1003 + -4 and");
  EXPECT_FALSE(findConstants(window, parseCode("0 +"), work));
}

TEST_F(ProverTest, ALabelIsNoNumber) {
  EXPECT_EQ(check(parseWindow("&x", 1), "0"), Verdict::Refuted);
  EXPECT_EQ(check(parseWindow("&x &x", 2), "&x dup"), Verdict::Proved);
}

TEST_F(ProverTest, OutOfBudgetIsUnknown) {
  Window window = parseWindow("over over and 2* push or pop +", 1);
  EXPECT_EQ(check(window, "+"), Verdict::Proved);
  EXPECT_EQ(Prover(10).prove(window, parseCode("+")).verdict, Verdict::Unknown);
}

} // namespace
