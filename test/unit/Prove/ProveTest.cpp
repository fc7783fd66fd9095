//===- ProveTest.cpp - Wrong code is never proved -------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "espalier/Dialect/F18A/F18AOps.h"
#include "espalier/Dialect/Interpreter/Interpreter.h"
#include "espalier/Import/Chlorophyll.h"
#include "espalier/Passes/F18A/Passes.h"
#include "espalier/Passes/Prove/Passes.h"
#include "espalier/Pipelines/Pipelines.h"
#include "gtest/gtest.h"

using namespace mlir;
using namespace espalier;

namespace {
/// Turns the n-th instruction or literal into a nop, if there are so many.
struct Sabotage : PassWrapper<Sabotage, OperationPass<ModuleOp>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(Sabotage)

  Sabotage(int number, bool *isDone) : number(number), isDone(isDone) {}

  void runOnOperation() final {
    getOperation().walk([&](Operation *op) {
      if (!isa<f18a::InstructionOpInterface, f18a::LiteralOp>(op) ||
          number-- != 0)
        return;
      OpBuilder builder(op);
      f18a::NopOp::create(builder, op->getLoc());
      op->erase();
      *isDone = true;
    });
  }

  int number;
  bool *isDone;
};
} // namespace

TEST(Prove, NoCodeWithAnotherOutputIsProved) {
  constexpr StringLiteral source = R"(
    int last[2];
    void main() {
      int sum = 3;
      for (i from 0 to in()) {
        int x = in();
        if (x < 0) sum ^= last[i & 1]; else sum += x * 3;
        last[i & 1] = x;
        out(sum);
      }
    })";
  constexpr StringLiteral input = "6 5 -7 1000 -3 -9 70000";
  DialectRegistry registry;
  registerDialects(registry);
  MLIRContext context(registry);
  unsigned numWarnings = 0;
  ScopedDiagnosticHandler count(&context, [&](Diagnostic &diagnostic) {
    numWarnings += diagnostic.getSeverity() == DiagnosticSeverity::Warning;
  });
  llvm::SourceMgr sources;
  sources.AddNewSourceBuffer(llvm::MemoryBuffer::getMemBuffer(source), {});
  OwningOpRef<ModuleOp> network = importChlorophyll(sources, &context);
  PassManager mapping(&context);
  PipelineOptions quick;
  quick.optLevel = 0;
  buildGA144Pipeline(mapping, quick, Stage::Source, Stage::Network);
  ASSERT_TRUE(succeeded(mapping.run(*network)));
  std::string expected = *interpreter::interpret(*network, input);

  unsigned numWrong = 0;
  bool isSabotaged = true;
  for (int number = 0; std::exchange(isSabotaged, false); number += 4) {
    ProveOptions options;
    options.limit = 500'000;
    OpPassManager &backEnd =
        options.backEnd.emplace_back(ModuleOp::getOperationName());
    backEnd.addPass(f18a::createLowerToF18A());
    backEnd.addPass(std::make_unique<Sabotage>(number, &isSabotaged));
    PassManager pm(&context);
    pm.addPass(createProve(options));
    OwningOpRef<ModuleOp> chip = network->clone();
    numWarnings = 0;
    ASSERT_TRUE(succeeded(pm.run(*chip)));
    bool isWrong =
        interpreter::interpret(*chip, input, {.maxSteps = 100'000}) != expected;
    numWrong += isWrong;
    if (isWrong || !isSabotaged)
      EXPECT_EQ(numWarnings != 0, isWrong) << "instruction " << number;
  }
  EXPECT_GT(numWrong, 8U);
}
