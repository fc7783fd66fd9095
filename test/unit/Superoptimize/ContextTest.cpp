//===- ContextTest.cpp - Tests of known bits and liveness -----------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "Notation.h"

#include <gtest/gtest.h>

using namespace espalier;
using namespace espalier::superopt;

/// What holds at the label `here`.
static Context::Point analyze(llvm::StringRef text,
                              const Premises &premises = {}) {
  ga144::NodeProgram node = parseNode(text);
  ga144::Operand here = parseOperand("here", node);
  auto item = llvm::find_if(node.items, [&](const ga144::Item &item) {
    return item.kind == ga144::Item::Kind::Label && item.operand == here;
  });
  return llvm::cantFail(
      Context::analyze(node, premises))[item - node.items.begin()];
}

static unsigned getLive(llvm::StringRef text) {
  LiveSet live = analyze(text).live;
  unsigned registers = 0;
  for (Register reg = 0; reg < regB; ++reg)
    registers |= (live.bits[reg] != 0) << reg;
  return registers;
}

static std::string getRefusal(llvm::StringRef text) {
  return llvm::toString(Context::analyze(parseNode(text)).takeError());
}

TEST(ContextTest, OnlyWhatReachesAPortIsLive) {
  EXPECT_EQ(getLive("here: drop !b 2* a! jump>warm"), 0b10U);
  EXPECT_EQ(getLive("here: pop a + !b jump>warm"), 1U << regR | 1U << regA);
  EXPECT_EQ(getLive("here: dup dup or !b jump>warm"), 0U);
}

TEST(ContextTest, PopsGoRoundTheRing) {
  EXPECT_EQ(getLive("here: loop: !b jump>loop"), 0x3FFU);
  EXPECT_EQ(getLive("here: drop drop drop drop drop drop drop drop drop drop "
                    "!b jump>warm"),
            0b100U);
}

TEST(ContextTest, BranchesUseTheirConditions) {
  EXPECT_EQ(getLive("here: if>end end: jump>warm"), 1U << regT);
  EXPECT_EQ(getLive("3 push here: next>here jump>warm"), 1U << regR);
}

TEST(ContextTest, CallersAreKeptApart) {
  EXPECT_EQ(getLive("f: 2* ; main: here: call>f !b call>f + !b jump>warm"),
            0b111U);
  EXPECT_EQ(getLive("f: ; main: call>f + !b here: call>f !b jump>warm"), 0b1U);
  EXPECT_EQ(getLive("f: here: ; main: call>f !b call>f a !b jump>warm"),
            1U << regT | 1U << regR | 1U << regA);
}

TEST(ContextTest, TracksRamCells) {
  EXPECT_EQ(analyze(",0 ,0 main: here: 0 a! !+ @ !b 0 a! @ !b jump>warm")
                .live.ram.to_ullong(),
            0b10U);
  EXPECT_EQ(analyze(",0 ,0 ,0 main: here: 2 and a! @ !b jump>warm")
                .live.ram.to_ullong(),
            0b101U);
}

TEST(ContextTest, KnowsWhatHoldsOnAllPaths) {
  Context::Point point =
      analyze("left a! @b if>zero drop 5 jump>here zero: 4 + here: jump>warm");
  EXPECT_EQ(point.known[regA].bits, KnownBits::constant(0x175));
  EXPECT_EQ(point.known[regT].bits.ones, 4U);
  EXPECT_EQ(point.known[regT].bits.getUnknown(), 1U);
}

TEST(ContextTest, DemandsOnlyTheBitsThatMatter) {
  auto getBits = [](const std::string &code, Register reg = regT) {
    return analyze("here: " + code + " jump>warm").live.bits[reg];
  };
  EXPECT_EQ(getBits("2/ 0xF0 and !b"), 0x1E0U);
  EXPECT_EQ(getBits("+ 0x10 and !b", regS), 0x1FU);
  EXPECT_EQ(getBits("2* -if>end end:"), 0x10000U);
  EXPECT_EQ(getBits("+* +* +* !b", regA), 0x7U);
}

TEST(ContextTest, FollowsRanges) {
  auto getRange = [](const std::string &code, const Premises &premises = {}) {
    return analyze(code + " jump>warm", premises).known[regT].range;
  };
  EXPECT_EQ(getRange("@b 7 and -3 + 2* here:"), (Range{-6, 8}));
  EXPECT_EQ(getRange("9 push loop: pop dup push here: !b next>loop"),
            (Range{0, 9}));
  EXPECT_EQ(getRange("@b 2/ -if>end here: end2: jump>warm end:"),
            (Range{-65536, -1}));
  Premises premises;
  premises.ports[unsigned(ga144::Port::Up)] = {3, 100};
  EXPECT_EQ(getRange("@b - here:", premises), (Range{-101, -4}));
}

TEST(ContextTest, KeepsMemoryOnRequest) {
  constexpr llvm::StringLiteral text = ",0 main: 0 a! here: ! jump>warm";
  EXPECT_EQ(analyze(text).live.bits[regT], 0U);
  EXPECT_EQ(analyze(text, {.keepsMemory = true}).live.bits[regT],
            ga144::wordMask);
}

TEST(ContextTest, OnlyLeadingDataHasAFixedAddress) {
  Context::Point point = analyze(",0 x: ,0 main: &x &y here: jump>warm y: ,0");
  EXPECT_EQ(point.known[regS].bits, KnownBits::constant(1));
  EXPECT_EQ(point.known[regT].bits, KnownBits());
}

TEST(ContextTest, WeighsLoops) {
  EXPECT_EQ(analyze("f: here: ; main: 2 push outer: 4 push inner: call>f "
                    "next>inner next>outer jump>warm")
                .frequency,
            15);
  EXPECT_EQ(
      analyze("5 push loop: @b if>skip here: !b skip: next>loop jump>warm")
          .frequency,
      3);
}

TEST(ContextTest, RefusesWhatItCannotModel) {
  EXPECT_EQ(getRefusal("!p jump>warm"), "it uses '!p'");
  EXPECT_EQ(getRefusal("ex jump>warm"), "it uses 'ex'");
  EXPECT_EQ(getRefusal("x: 5 &x a! ! jump>x"), "it takes the address of code");
  EXPECT_EQ(getRefusal("5 1 a! ! jump>warm"),
            "it uses a numbered address within its code");
  EXPECT_EQ(getRefusal("jump>left"),
            "it branches to a port, to ROM or to a numbered address");
  EXPECT_EQ(getRefusal("f: push ; main: call>f jump>warm"),
            "it handles return addresses");
  EXPECT_EQ(getRefusal("f: pop dup !b push ; main: call>f jump>warm"),
            "it handles return addresses");
  EXPECT_EQ(getRefusal("f: call>f ;"), "its calls nest too deeply");
  EXPECT_EQ(getRefusal("dup"), "it runs past the end of its code");
  EXPECT_EQ(getRefusal("io b! !b jump>warm"),
            "it drives pins, so its timing may matter");
  EXPECT_EQ(getRefusal("jump>warm f: !b ;"), "only a neighbour can call 'f'");
}
