//===- ScheduleTest.cpp - Tests of the Toolkit's scheduler ----------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "passes/Schedule/Schedule.h"
#include "test/unit/Schedule/Problems.h"
#include "llvm/Support/FileSystem.h"
#include "gtest/gtest.h"

namespace espalier::schedule::test {

static Schedule solveChecked(const Problem &problem,
                             const Options &options = {}) {
  Schedule schedule = llvm::cantFail(solve(problem, options));
  EXPECT_EQ(llvm::toString(check(problem, schedule)), "");
  return schedule;
}

static unsigned getCycles(Problem problem, unsigned processors,
                          const Options &options = {}) {
  problem.machine.processors = processors;
  return solveChecked(problem, options).blocks[0][0].cycles;
}

/// `do { sum += i; i += 1; } while (i < 100)`, which is block 1.
static Problem makeCountedLoop() {
  using Kind = Node::Kind;
  Problem problem;
  problem.variables = {{}, {}, {Variable::Kind::Output}};
  Block entry, body, exit;
  auto write = [](Block &block, VariableId id, NodeId value) {
    block.add({.kind = Kind::Write, .operands = {value}, .object = id});
  };
  write(entry, 0, entry.add({}));
  write(entry, 1, entry.add({}));
  entry.terminator = {.kind = Terminator::Kind::Jump, .next = 1};

  NodeId i = body.add({.kind = Kind::Read, .object = 0});
  NodeId sum = body.add({.kind = Kind::Read, .object = 1});
  write(body, 1, body.add({Kind::Compute, toolkit::Opcode::IAdd, {sum, i}}));
  NodeId next = body.add(
      {Kind::Compute, toolkit::Opcode::IAdd, {i, body.add({.immediate = 1})}});
  write(body, 0, next);
  NodeId more = body.add({Kind::Compute,
                          toolkit::Opcode::ILt,
                          {next, body.add({.immediate = 100})}});
  body.terminator = {Terminator::Kind::Branch, more, 1, 2};
  body.frequency = 8;

  write(exit, 2, exit.add({.kind = Kind::Read, .object = 1}));
  problem.functions = {{"main", {entry, body, exit}}};
  return problem;
}

TEST(Schedule, OneProcessorIsAlmostNeverIdle) {
  Problem problem = makeIntegration(9, 1);
  problem.machine.processors = 1;
  BlockSchedule block = solveChecked(problem).blocks[0][0];
  EXPECT_EQ(block.operations, 2223U);
  EXPECT_EQ(block.lowerBound, 2295U);
  EXPECT_LE(block.cycles, 2305U);
}

TEST(Schedule, EightProcessorsBeatThePaper) {
  EXPECT_LE(getCycles(makeIntegration(9, 1), 8), 320U);
  EXPECT_LE(getCycles(makeIntegration(9, 1, /*mayReassociate=*/true), 8), 317U);
}

TEST(Schedule, RegionsSpareTheBuses) {
  Problem problem = makeIntegration(6, 1);
  unsigned with = getCycles(problem, 8, {.optLevel = 0});
  unsigned without =
      getCycles(problem, 8, {.optLevel = 0, .formRegions = false});
  EXPECT_LT(1.4 * with, without);
}

TEST(Schedule, MoreProcessorsAreNeverSlower) {
  Problem problem = makeIntegration(2, 1);
  unsigned before = ~0U;
  for (unsigned processors = 1; processors <= toolkit::maxProcessors;
       ++processors) {
    unsigned cycles = getCycles(problem, processors, {.optLevel = 0});
    EXPECT_LE(cycles, before) << processors << " processors";
    before = cycles;
  }
}

TEST(Schedule, ScalarLoopIsOnlyItsLatencies) {
  // An addition, a comparison, and a branch with its delay slots.
  Schedule schedule = solveChecked(makeCountedLoop());
  EXPECT_EQ(schedule.blocks[0][1].cycles, 9U);
  EXPECT_NE(schedule.variables[0][0].reg, toolkit::noRegister);
  EXPECT_NE(schedule.variables[1][0].reg, toolkit::noRegister);
}

TEST(Schedule, SaysWhichBankOverflows) {
  Problem problem = makeCountedLoop();
  problem.arrays.push_back({.size = 20000});
  EXPECT_EQ(llvm::toString(solve(problem, {}).takeError()),
            "the data needs 20000 words of the left bank of processor 0, which "
            "has 16384");
}

TEST(Schedule, PointersMayNameATiedArray) {
  using Kind = Node::Kind;
  Problem problem;
  problem.arrays = {{.kind = Array::Kind::WholeBank, .bank = toolkit::Bank{}},
                    {.size = 4, .bank = toolkit::Bank{}},
                    {.size = 4}};
  Block block;
  NodeId x = block.add({.kind = Kind::Get});
  NodeId pointer = block.add({.kind = Kind::Address, .object = 1});
  block.add({.kind = Kind::Store, .operands = {x, x}, .object = 2});
  block.add({.kind = Kind::Store, .operands = {x, pointer}, .object = 0});
  block.add({.kind = Kind::Put,
             .operands = {block.add({.kind = Kind::Load, .object = 1})}});
  problem.functions = {{"main", {block}}};
  Schedule schedule = solveChecked(problem);
  // The load waits for the store, and the `put` for the load.
  const BlockSchedule &report = schedule.blocks[0][0];
  ASSERT_EQ(report.wholeBankAccesses.size(), 1U);
  EXPECT_GE(report.cycles, report.wholeBankAccesses[0].first + 4);
}

TEST(Schedule, CheckerNoticesDamage) {
  Problem problem = makeCountedLoop();
  Schedule good = solveChecked(problem);
  const BlockSchedule &loop = good.blocks[0][1];
  auto getVerdict = [&](llvm::function_ref<void(toolkit::Bundle *)> damage) {
    Schedule bad = good;
    damage(&bad.program.code[loop.address]);
    return llvm::toString(check(problem, bad));
  };
  EXPECT_EQ(
      getVerdict([](auto code) { code[0].on(0).arithmetic.lhs = 9; }),
      "the schedule of block 1 of 'main' leaves a wrong value in a variable");
  EXPECT_EQ(getVerdict([](auto code) {
              code[6].control.kind = toolkit::Control::Kind::BranchUnless;
            }),
            "the schedule of block 1 of 'main' does not lead where it should");
  EXPECT_EQ(
      getVerdict([](auto code) {
        code[8].on(0).arithmetic = {toolkit::Opcode::Move, 9, 31};
      }),
      "the schedule of block 1 of 'main' ends before its results have landed");
}

TEST(Schedule, CacheKeepsUnchangedSubroutines) {
  llvm::SmallString<128> folder;
  ASSERT_FALSE(llvm::sys::fs::createUniqueDirectory("espalier-cache", folder));
  Options options = {.cacheDirectory = std::string(folder)};

  Problem problem = makeIntegration(2, 1);
  Function subroutine = {"step", problem.functions[0].blocks};
  subroutine.blocks[0].terminator.kind = Terminator::Kind::Return;
  Block call;
  call.terminator = {.kind = Terminator::Kind::Call, .next = 1, .callee = 1};
  problem.functions = {{"main", {call, {}}}, subroutine};
  problem.machine.processors = 2;
  BlockSchedule cold = solveChecked(problem, options).blocks[1][0];
  EXPECT_FALSE(cold.isFromCache);

  problem.functions[0].blocks[0].add({.kind = Node::Kind::Put});
  Schedule warm = solveChecked(problem, options);
  EXPECT_FALSE(warm.blocks[0][0].isFromCache);
  EXPECT_TRUE(warm.blocks[1][0].isFromCache);
  EXPECT_EQ(warm.blocks[1][0].cycles, cold.cycles);

  std::error_code error;
  for (llvm::sys::fs::directory_iterator file(folder + "/toolkit", error), end;
       file != end; file.increment(error))
    llvm::raw_fd_ostream(file->path(), error, llvm::sys::fs::CD_OpenExisting)
        << "damage";
  BlockSchedule repaired = solveChecked(problem, options).blocks[1][0];
  EXPECT_FALSE(repaired.isFromCache);
  EXPECT_EQ(repaired.cycles, cold.cycles);
  EXPECT_FALSE(llvm::sys::fs::remove_directories(folder));
}

} // namespace espalier::schedule::test
