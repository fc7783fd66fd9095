//===- EmulationTest.cpp - Random problems on the emulator ----------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "passes/Common/Random.h"
#include "passes/Schedule/Schedule.h"
#include "target/Toolkit/Emulator.h"
#include "test/unit/Schedule/Problems.h"
#include "gtest/gtest.h"

namespace espalier::schedule::test {
namespace {

/// Runs the nodes of a problem in order.
class NodeRunner {
public:
  NodeRunner(const Problem &problem, uint64_t seed)
      : problem(problem), random(seed), variables(problem.variables.size()) {
    for (const Array &array : problem.arrays)
      arrays.push_back(array.words);
    for (auto [variable, value] : llvm::zip(problem.variables, variables))
      if (variable.kind == Variable::Kind::Input)
        value = read();
    hasFailed = !run(problem.functions[0]);
    for (auto [variable, value] : llvm::zip(problem.variables, variables))
      if (variable.kind == Variable::Kind::Output && !hasFailed)
        print(value);
  }

  std::string input, output;
  bool hasFailed;

private:
  uint64_t read() {
    unsigned number = random.below(100000);
    input += std::to_string(number) + " ";
    return number;
  }
  void print(int64_t value) { output += std::to_string(value) + "\n"; }

  /// Returns nothing if the node fails.
  std::optional<uint64_t> run(const Node &node,
                              llvm::ArrayRef<uint64_t> values) {
    auto operand = [&](unsigned i) {
      return i < node.operands.size() ? values[node.operands[i]] : 0;
    };
    switch (node.kind) {
    case Node::Kind::Compute:
      return evaluate(node.opcode, operand(0), operand(1));
    case Node::Kind::Select:
      return operand(operand(0) ? 1 : 2);
    case Node::Kind::Read:
      return variables[node.object];
    case Node::Kind::Write:
      return variables[node.object] = operand(0);
    case Node::Kind::Load:
      return arrays[node.object].at(operand(0) + node.immediate);
    case Node::Kind::Store:
      return arrays[node.object].at(operand(1) + node.immediate) = operand(0);
    case Node::Kind::Get:
      return read();
    case Node::Kind::Put:
      print(operand(0));
      return 0;
    case Node::Kind::FailIf:
    case Node::Kind::FailUnless:
      if (operand(0) == (node.kind == Node::Kind::FailIf))
        return std::nullopt;
      return 0;
    default:
      return node.immediate;
    }
  }

  bool run(const Function &function) {
    for (BlockId id = 0;;) {
      std::vector<uint64_t> values;
      for (const Node &node : function.blocks[id].nodes) {
        std::optional<uint64_t> value = run(node, values);
        if (!value)
          return false;
        values.push_back(*value);
      }
      const Terminator &end = function.blocks[id].terminator;
      if (end.kind == Terminator::Kind::Halt ||
          end.kind == Terminator::Kind::Return)
        return true;
      if (end.kind == Terminator::Kind::Call &&
          !run(problem.functions[end.callee]))
        return false;
      id = end.kind == Terminator::Kind::Branch && !values[end.condition]
               ? end.otherwise
               : end.next;
    }
  }

  const Problem &problem;
  Random random;
  std::vector<uint64_t> variables;
  std::vector<std::vector<uint64_t>> arrays;
};

} // namespace

static void compareRuns(uint64_t seed, unsigned optLevel) {
  SCOPED_TRACE("seed " + std::to_string(seed));
  Problem problem = makeRandomProblem(seed, /*variesMachine=*/seed % 2);
  Schedule schedule = llvm::cantFail(solve(problem, {optLevel}));
  ASSERT_EQ(llvm::toString(check(problem, schedule)), "");

  toolkit::Program &program = schedule.program;
  program.formats = {{.kind = toolkit::Format::Kind::Integer, .after = "\n"}};
  program.addFailure({{"", 0, 0, "check failed"}});
  for (auto [variable, homes] :
       llvm::zip(problem.variables, schedule.variables))
    if (variable.kind != Variable::Kind::Plain)
      (variable.kind == Variable::Kind::Input ? program.inputs
                                              : program.outputs)
          .push_back({0, homes[0].place});
  llvm::Expected<toolkit::Image> image = toolkit::link(program);
  ASSERT_TRUE(bool(image)) << llvm::toString(image.takeError());

  NodeRunner expected(problem, seed);
  host::InputStream input(expected.input);
  std::string printed;
  llvm::raw_string_ostream os(printed);
  host::OutputStream output(os);
  std::string error =
      llvm::toString(emulate(*image, input, output).takeError());
  if (expected.hasFailed)
    EXPECT_TRUE(llvm::StringRef(error).contains("check failed")) << error;
  else
    EXPECT_EQ(error, "");
  EXPECT_EQ(printed, expected.output);
}

TEST(Schedule, RandomProblemsRunAsTheirNodesSay) {
  for (uint64_t seed = 0; seed < 300; ++seed)
    compareRuns(seed, 0);
}

TEST(Schedule, SearchKeepsTheMeaning) {
  for (uint64_t seed = 1000; seed < 1060; ++seed)
    compareRuns(seed, 1);
}

} // namespace espalier::schedule::test
