//===- RulesTest.cpp - Each rule of the machine model ---------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "target/Toolkit/Assembly.h"
#include "target/Toolkit/Emulator.h"

#include "gtest/gtest.h"

using namespace espalier;
using namespace espalier::toolkit;

/// Runs `code` from cycle 3 and then halts. Processors 0 and 1 start with 6 in
/// r1 and 2 in r2. Returns what is printed, and then any error.
static std::string runCode(const std::string &code,
                           llvm::StringRef settings = "processors=2",
                           RunResult *figures = nullptr) {
  Machine machine;
  cantFail(machine.set(settings));
  std::string text = ".data p0.l = 6\n.data p0.r = 2\n";
  if (machine.processors > 1)
    text += ".data p1.l = 6\n.data p1.r = 2\np1: load.l r1, 0 | load.r r2, 0 | "
            "p0: ";
  text += "load.l r1, 0 | load.r r2, 0\nnop 2\n" + code + "\nnop 9\nhalt";

  std::vector<TextPosition> positions;
  Image image =
      cantFail(link(cantFail(assemble(text, "test", machine, positions))));
  std::string printed;
  llvm::raw_string_ostream os(printed);
  host::InputStream input("7 8");
  host::OutputStream output(os);
  llvm::Expected<RunResult> result =
      emulate(image, input, output, {.maxCycles = 1000});
  if (!result)
    return printed + toString(result.takeError());
  if (figures)
    *figures = *result;
  return printed;
}

static testing::AssertionResult
faults(const std::string &code, llvm::StringRef message,
       llvm::StringRef settings = "processors=2") {
  std::string outcome = runCode(code, settings);
  return testing::AssertionResult(llvm::StringRef(outcome).contains(message))
         << outcome;
}

/// Prints r1 in each of the next `count` cycles.
static std::string watch(unsigned count) {
  std::string code;
  while (count--)
    code += "\nput.r r1, i64";
  return code;
}

TEST(ToolkitRules, OldValuesAreReadUntilResultsLand) {
  EXPECT_EQ(runCode("iadd r1, r1, r2" + watch(3)), "668");
  EXPECT_EQ(runCode("imul r1, r2, r2" + watch(3)), "664");
  EXPECT_EQ(runCode("idiv r1, r1, r2" + watch(7)), "6666663");
  EXPECT_EQ(runCode("load.r r1, 0" + watch(2)), "62");
  EXPECT_EQ(runCode("get.l r1, i64" + watch(2)), "67");
  EXPECT_EQ(runCode("store.l r2, 0\nload.l r1, 0" + watch(2)), "62");
  EXPECT_EQ(runCode("iadd r1, r1, r2" + watch(5), "add_latency=5"), "66668");
}

TEST(ToolkitRules, DivisionBlocksTheMultiplierOnly) {
  EXPECT_TRUE(
      faults("fdiv r3, r1, r2\nfmul r4, r1, r2", "busy through cycle 7"));
  EXPECT_TRUE(faults("fsqrt r3, r1\nnop 3\nfdiv r4, r1, r2", "multiplier"));
  EXPECT_EQ(runCode("fdiv r3, r1, r2\nfadd r4, r1, r2 | p1: fmul r4, r1, "
                    "r2\nnop 3\nfmul r4, r1, r2"),
            "");
}

TEST(ToolkitRules, OneResultLandsInACycle) {
  EXPECT_TRUE(faults("fdiv r3, r1, r2\nnop 3\nfadd r4, r1, r2",
                     "result port of processor 0 in cycle 10"));
  EXPECT_TRUE(
      faults("fadd r3, r1, r2\nload.l r3, 0", "two results land on r3"));
  EXPECT_TRUE(faults("load.l r3, 0 | load.r r3, 0", "two results land on r3"));
  EXPECT_TRUE(faults("toaddr.l r1, a0\nset.l a0, 1", "land on left a0"));
}

TEST(ToolkitRules, Buses) {
  RunResult figures;
  EXPECT_EQ(runCode("p1: send.l r2\nreceive.l r1" + watch(2), "processors=2",
                    &figures),
            "62");
  EXPECT_EQ(figures.busWords, 1U);
  EXPECT_EQ(runCode("send.l r1 | send.r r1\nnop\np1: send.l r2"), "");
  EXPECT_TRUE(faults("send.l r1\np1: send.l r1", "bus 0 is busy"));
  EXPECT_TRUE(faults("send.r r1 | p1: send.r r1", "bus 1 is busy"));
  EXPECT_TRUE(faults("send.l r1 | p1: receive.l r1", "idle"));
  EXPECT_TRUE(faults("send.l r1\nnop\np1: receive.l r1", "idle"));
  EXPECT_TRUE(faults("send.l r1\nnop 64\np1: receive.l r1", "idle"));
  EXPECT_TRUE(faults("send.l r1\np1: receive.r r1", "idle"));
  EXPECT_EQ(runCode("send.l r1\np1: send.l r2, 2\nreceive.l r1, 2" + watch(2),
                    "buses=4"),
            "62");
}

TEST(ToolkitRules, Addresses) {
  EXPECT_EQ(runCode("set.l a0, 5\nsub.l a1, a0, 9\nload.l r3, a1, 4 | add.l "
                    "a2, a1, a0\nfromaddr.l r1, a2 \nput.l r3, i64" +
                    watch(1)),
            "61");
  EXPECT_TRUE(faults("set.r a0, 16383\nstore.r r1, a0, 1", "no word 16384"));
  EXPECT_TRUE(
      faults("set.l a0, 0\nsub.l a0, a0, 1\nload.l r1, a0", "no word -1"));
}

TEST(ToolkitRules, NothingUndefinedIsRead) {
  EXPECT_TRUE(faults("fneg r3, r4", "r4 of processor 0 is undefined"));
  EXPECT_TRUE(faults("move r3, r1\nnop\nstore.l r3, 1", "r3 of processor 0"));
  EXPECT_TRUE(faults("p1: load.r r3, 1",
                     "word 1 of the right bank of processor 1 is undefined"));
  EXPECT_TRUE(faults("set.l a0, 0 | load.l r3, a0", "left a0"));
  EXPECT_TRUE(faults("ilt r3, r1, r2\nnop\nselect r3, r1, r2", "the flag"));
  EXPECT_TRUE(faults(".output p0.l[9] f64", "cannot print word 9"));
}

TEST(ToolkitRules, Flags) {
  EXPECT_EQ(
      runCode("ilt r3, r1, r2\nilt r3, r2, r1\nnop\nselect r4, r1, r2\nselect "
              "r5, r1, r2\nnop 2\nput.l r4, i8 | put.r r5, i8"),
      "26");
  auto branchAfter = [](int wait) {
    return "ilt r3, r1, r2\nnop 6\nilt r3, r2, r1\nnop " +
           std::to_string(wait - 1) +
           "\nbranch_if end\nnop 2\nput.l \"old\"\nend:";
  };
  EXPECT_EQ(runCode(branchAfter(2)), "old");
  EXPECT_TRUE(faults(branchAfter(3), "leave lockstep"));
  EXPECT_TRUE(faults(branchAfter(5), "leave lockstep"));
  EXPECT_EQ(runCode(branchAfter(6)), "");
  EXPECT_EQ(runCode(branchAfter(3), "processors=1"), "");
}

TEST(ToolkitRules, Sequencing) {
  EXPECT_EQ(runCode("call f\nput.l \"a\"\nput.l \"b\"\nput.l \"e\" | halt\nf: "
                    "return\nput.l \"c\"\nput.l \"d\"\nput.l \"x\""),
            "abcde");
  EXPECT_TRUE(faults("jump end\nnop\nend: halt", "delay slot"));
  EXPECT_TRUE(faults("return", "return stack is empty"));
  EXPECT_TRUE(faults("f: call f\nnop\nput.l \".\"",
                     std::string(16, '.') + "in cycle 51"));
  EXPECT_TRUE(faults("f: jump f", "limit on steps"));
}

TEST(ToolkitRules, TheCountEndsWithTheLastStore) {
  RunResult figures;
  runCode("fadd r3, r1, r2 | p1: iadd r3, r1, r2\nnop 2\nstore.l r3, 1",
          "processors=2", &figures);
  EXPECT_EQ(figures.cycles, 7U);
  EXPECT_EQ(figures.flops, 1U);
}

TEST(ToolkitRules, NoOperationTraps) {
  auto bits = [](double value) { return llvm::bit_cast<uint64_t>(value); };
  constexpr uint64_t least = uint64_t(1) << 63, all = ~uint64_t(0);
  EXPECT_EQ(evaluate(Opcode::IDiv, least, all), least);
  EXPECT_EQ(evaluate(Opcode::IDiv, 5, 0), all);
  EXPECT_EQ(evaluate(Opcode::URem, 5, 0), 5U);
  EXPECT_EQ(evaluate(Opcode::Sar, least, 127), all);
  EXPECT_EQ(evaluate(Opcode::FToI, bits(1e30), 0), least - 1);
  EXPECT_EQ(evaluate(Opcode::FMin, bits(0.0), bits(-0.0)), bits(-0.0));
  EXPECT_EQ(evaluate(Opcode::FRound, bits(2.5), 0), bits(2.0));
}
