//===- EmulatorTest.cpp - Tests of time, the host port and faults ---------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "TestSupport.h"

#include "llvm/Support/FormatVariadic.h"

#include <random>

using namespace espalier;
using namespace espalier::ga144;
using namespace espalier::ga144::test;

namespace {

struct Outcome : RunResult {
  std::vector<Word> output;
  /// The error and its notes, each as `line: message`.
  std::string error;
};

} // namespace

static Outcome run(llvm::StringRef text, llvm::ArrayRef<Word> input = {},
                   RunOptions options = {}) {
  PackedProgram program = assembleText(text);
  Outcome outcome;
  options.read = [&] {
    return input.empty() ? std::nullopt : std::optional(input.consume_front());
  };
  options.write = [&](Word word) { outcome.output.push_back(word); };
  options.sourceMap = &program.sourceMap;
  llvm::handleAllErrors(
      emulate(program.image, options).moveInto<RunResult>(outcome),
      [&](ProgramError &failure) {
        failure.notes.insert(failure.notes.begin(), failure.error);
        for (const auto &[line, message] : failure.notes)
          outcome.error += llvm::formatv("{0}: {1}\n", int(line), message);
      });
  return outcome;
}

constexpr llvm::StringLiteral hostNode =
    "node 701 /b up \\ espalier: input up espalier: output up\n";

static Outcome runOnHost(llvm::StringRef code, llvm::ArrayRef<Word> input = {},
                         const RunOptions &options = {}) {
  return run((hostNode + code).str(), input, options);
}

TEST(GA144Emulator, AFilterEndsWithItsInput) {
  Outcome outcome = runOnHost(": main @b 2* !b main ;", {1, 2, 3});
  EXPECT_EQ(outcome.error, "");
  EXPECT_EQ(outcome.output, (std::vector<Word>{2, 4, 6}));
  // A pass is `@b 2* !b .` and `jump`; the last two follow the last output.
  EXPECT_EQ(outcome.instructions, 15U);
  EXPECT_EQ(outcome.busyTime, 3 * 183U);
  EXPECT_EQ(outcome.time, 3 * 183U - 66);
  EXPECT_DOUBLE_EQ(outcome.getNanojoules(), 54.9 * 4.5e-3);
}

TEST(GA144Emulator, ATransferStartsWhenThePartnerArrives) {
  Outcome outcome = runOnHost("/a west @ !b warm ;\n"
                              "node 700 /b east 9 for unext !b warm ;");
  // `@p push . .`, ten passes, the transfer and the output.
  EXPECT_EQ(outcome.time, 96 + 10 * 20 + 51 + 51U);
}

TEST(GA144Emulator, PollingSeesAWriterFromItsArrivalOn) {
  // The writer arrives at 9.6 + 200 ns. Polls start at 9.6 ns and come every
  // 12.2 ns, so number 17 is the first to see it.
  RunOptions options;
  options.allowSuspended = true;
  Outcome outcome = run("node 1 /a 16 39 for @b !+ unext north b! @b\n"
                        "node 0 /b east 99 for unext !b",
                        {}, options);
  ASSERT_EQ(outcome.error, "");
  auto isWriting = [&](unsigned poll) {
    return outcome.nodes[0].ram[16 + poll] >> getStatusBit(Port::Right) & 1;
  };
  EXPECT_FALSE(isWriting(16));
  EXPECT_TRUE(isWriting(17));
}

TEST(GA144Emulator, AMultiportReadTakesWritersInOrderOfTime) {
  Outcome outcome = runOnHost("/a rdl- @ !b @ !b @ !b warm ;\n"
                              "node 700 /b east 1 300 for unext !b warm ;\n"
                              "node 702 /b west 2 100 for unext !b warm ;\n"
                              "node 601 /b north 3 200 for unext !b warm ;");
  EXPECT_EQ(outcome.error, "");
  EXPECT_EQ(outcome.output, (std::vector<Word>{2, 3, 1}));
}

/// Code that waits, polls and transfers at random, and logs what it reads.
static std::string makeChatter(std::mt19937 &random) {
  constexpr std::array ports = {"right", "down", "left", "up", "center", "io"};
  std::string text;
  for (unsigned node : {101, 102, 103, 201, 202, 203, 301, 302, 303}) {
    text += llvm::formatv("node {0} /a 48 ", node);
    for (unsigned step = 0; step < 6; ++step)
      text += llvm::formatv("{0} for unext {1} b! {2} ", 1 + random() % 30,
                            ports[std::min<size_t>(random() % 9, 5)],
                            random() % 3 ? "@b !+" : "{ dup 2* } !b");
    text += "@b\n";
  }
  return text;
}

TEST(GA144Emulator, RunningAheadCannotBeObserved) {
  std::mt19937 random(1);
  unsigned compared = 0;
  for (unsigned trial = 0; trial < 300; ++trial) {
    std::string text = makeChatter(random);
    RunOptions options;
    options.allowSuspended = true;
    Outcome fast = run(text, {}, options);
    options.trace = &llvm::nulls();
    Outcome ordered = run(text, {}, options);
    ASSERT_EQ(fast.error.empty(), ordered.error.empty()) << text;
    ASSERT_EQ(toJson(fast.nodes), toJson(ordered.nodes)) << text;
    ASSERT_EQ(fast.time, ordered.time) << text;
    ASSERT_EQ(fast.busyTime, ordered.busyTime) << text;
    compared += fast.error.empty();
  }
  EXPECT_GT(compared, 150U);
}

TEST(GA144Emulator, ARandomStartShowsReadsOfUndefinedState) {
  auto observe = [](std::optional<uint64_t> seed) {
    RunOptions options;
    options.randomSeed = seed;
    return runOnHost("!b pop !b a !b 63 a! @ !b warm ;", {}, options).output;
  };
  EXPECT_EQ(observe(std::nullopt), std::vector<Word>(4, 0));
  EXPECT_EQ(observe(1), observe(1));
  for (auto [first, second] : llvm::zip_equal(observe(1), observe(2)))
    EXPECT_NE(first, second);
}

TEST(GA144Emulator, TracesEachOpcode) {
  std::string trace;
  llvm::raw_string_ostream os(trace);
  RunOptions options;
  options.trace = &os;
  runOnHost("@b 2* @b", {5}, options);
  EXPECT_EQ(trace, "       0.0  701  000.0  @b     t=00005 s=00000 r=00000 "
                   "a=00000 b=145\n"
                   "       5.1  701  000.1  2*     t=0000a s=00000 r=00000 "
                   "a=00000 b=145\n");
}

TEST(GA144Faults, AddWithoutItsNop) {
  EXPECT_EQ(run("node 5\ndup\n+,").error,
            "3: node 005 (word 0, slot 1) runs '+' right after S, T or the "
            "arithmetic mode changed; without a '.' before it, a real chip may "
            "get the sum wrong\n");
  EXPECT_NE(run("node 5 asm\ncall 0x201\n+ jump warm").error, "");
  EXPECT_NE(run("node 5 asm\ndup dup dup +*\njump warm").error, "");
  EXPECT_EQ(run("node 5 asm\ndup dup dup +\njump warm").error, "");
}

TEST(GA144Faults, MissingRomAndUndefinedAddresses) {
  EXPECT_EQ(run("node 5\ndup\n*.17").error,
            "3: node 005 (word 0, slot 1) executes from 0x0b0, which is in "
            "ROM; of the ROM only the jump at 'warm' is present (see --rom)\n");
  EXPECT_EQ(run("node 5 /a 0x100\n!").error,
            "2: node 005 (word 0, slot 0) writes to 0x100, an I/O address that "
            "is neither a port nor io\n");
}

TEST(GA144Faults, AWordRunByAnIdleNodeIsTracedToItsSender) {
  EXPECT_EQ(run("node 4 /b east\n0x134b0 !b warm ;").error,
            "2: node 005 (running a word from 'rdl-') executes from 0x0b0, "
            "which is in ROM; of the ROM only the jump at 'warm' is present "
            "(see --rom)\n");
}

TEST(GA144Faults, RunningOffTheEnd) {
  EXPECT_EQ(run("node 5\n1 2").error,
            "2: node 005 (word 0, slot 3) runs on into word 3, which was "
            "neither loaded nor stored; 'warm ;' ends a program\n");
  EXPECT_EQ(run("node 0 /a right\n5 ! warm ;").error,
            "2: node 001 (running a word from 'rdl-') runs on into word 0, "
            "which was neither loaded nor stored; a node without code runs "
            "what is written to it\n");
}

TEST(GA144Faults, TwoWriters) {
  EXPECT_EQ(
      run("node 1 /b r-l- . @b\n"
          "node 0 /b east !b\n"
          "node 2 /b west !b")
          .error,
      "1: node 001 (word 0, slot 1) reads 'r-l-' while several of those "
      "ports are being written, so the word is undefined\n"
      "2: node 000 (word 0, slot 0) waits to write to 'right': node 001\n"
      "3: node 002 (word 0, slot 0) waits to write to 'left': node 001\n");
}

TEST(GA144Faults, StepLimit) {
  RunOptions options;
  options.maxSteps = 1000;
  EXPECT_EQ(
      run("node 5\n: main main ;", {}, options).error,
      "2: the program is still running at the step limit of 1000 "
      "opcodes (see --max-steps); the busiest is node 005 (word 0, slot 0)\n");
}

TEST(GA144Endings, ADeadlockNamesItsCycle) {
  EXPECT_EQ(
      run("node 0 /b east @b\n"
          "node 1 /b east @b\n"
          "node 2 /b west @b")
          .error,
      "2: the program hangs: in a deadlock, node 001 waits for node 002, "
      "which waits for node 001\n"
      "1: node 000 (word 0, slot 0) waits to read from 'right': node 001\n"
      "2: node 001 (word 0, slot 0) waits to read from 'left': node 002\n"
      "3: node 002 (word 0, slot 0) waits to read from 'left': node 001\n");
}

TEST(GA144Endings, WaitingForAFinishedNode) {
  EXPECT_EQ(
      run("node 0 /b east @b\nnode 1 warm ;").error,
      "1: the program hangs: node 000 waits for node 001, which runs no "
      "code\n"
      "1: node 000 (word 0, slot 0) waits to read from 'right': node 001\n"
      "2: node 001 has finished\n");
}

TEST(GA144Endings, TheDoneNodeMustFinish) {
  llvm::StringRef code = "\\ espalier: done\n@b @b warm ;";
  EXPECT_EQ(runOnHost(code, {1, 2, 3}).error, "");
  EXPECT_EQ(runOnHost(code, {1}).error,
            "3: too little input: the program reads on after the 1 word "
            "given\n");
  EXPECT_EQ(runOnHost("\\ espalier: done\nr--- ;").error,
            "3: the program hangs: node 701 waits for node 700, which runs no "
            "code\n"
            "3: node 701 (word 0, slot 0) waits for an instruction from "
            "'right': node 700\n"
            "-1: node 700 is idle\n");
}
