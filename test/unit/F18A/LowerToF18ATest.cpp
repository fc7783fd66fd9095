//===- LowerToF18ATest.cpp - Generated code against the interpreter -------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "RandomCore.h"

#include "espalier/Dialect/F18A/F18AProgram.h"
#include "espalier/Dialect/Interpreter/Interpreter.h"
#include "espalier/Passes/F18A/Passes.h"
#include "espalier/Pipelines/Pipelines.h"
#include "espalier/Target/GA144/Emulator.h"
#include "espalier/Target/GA144/Packer.h"
#include "mlir/Parser/Parser.h"
#include "mlir/Pass/PassManager.h"

#include <gtest/gtest.h>
#include <sstream>

using namespace mlir;
using namespace espalier;
using f18a::testing::writeRandomCore;
using f18a::testing::writeRandomInput;

namespace {
class LowerToF18ATest : public testing::Test {
protected:
  LowerToF18ATest() {
    DialectRegistry registry;
    registerDialects(registry);
    context.appendDialectRegistry(registry);
  }

  ga144::Program compile(ModuleOp source,
                         const f18a::LowerToF18AOptions &options) {
    OwningOpRef<ModuleOp> module = source.clone();
    PassManager passes(&context);
    passes.addPass(f18a::createLowerToF18A(options));
    EXPECT_TRUE(succeeded(passes.run(*module)));
    SmallVector<Location> origins;
    return f18a::toProgram(cast<f18a::ChipOp>(module->getBody()->front()),
                           origins);
  }

  /// What the image writes, starting from a random state, or its error.
  static std::string emulate(const ga144::Image &image,
                             const std::string &input, uint32_t seed) {
    std::istringstream numbers(input);
    std::string output;
    ga144::RunOptions options;
    options.read = [&]() -> std::optional<ga144::Word> {
      int64_t number;
      return numbers >> number ? std::optional(ga144::toWord(number))
                               : std::nullopt;
    };
    options.write = [&](ga144::Word word) {
      output += std::to_string(ga144::toSigned(word)) + "\n";
    };
    options.randomSeed = seed;
    options.maxSteps = 10'000'000;
    llvm::Expected<ga144::RunResult> result = ga144::emulate(image, options);
    return result ? output : llvm::toString(result.takeError());
  }

  /// Expects the code for `text` to do what the interpreter does. Returns false
  /// if it is too large to run.
  bool check(const std::string &text, const f18a::LowerToF18AOptions &options,
             uint32_t seed) {
    SCOPED_TRACE(text);
    OwningOpRef<ModuleOp> module = parseSourceString<ModuleOp>(text, &context);
    ga144::Program program = compile(*module, options);
    if (ga144::getPackedSize(program.nodes.front()) > ga144::ramWords)
      return false;
    ga144::Image image = llvm::cantFail(ga144::pack(program)).image;
    for (uint32_t run = 0; run < 4; ++run) {
      std::string input = writeRandomInput(4 * seed + run, 1000);
      EXPECT_EQ(
          emulate(image, input, seed + run),
          interpreter::interpret(*module, input).value_or("no reference"));
    }
    return true;
  }

  MLIRContext context{MLIRContext::Threading::DISABLED};
};
} // namespace

// `--gtest_shuffle --gtest_repeat=N` makes a campaign of other programs.
TEST_F(LowerToF18ATest, RandomCoresAgreeWithTheInterpreter) {
  constexpr uint32_t numPrograms = 300;
  uint32_t first = GTEST_FLAG_GET(shuffle) *
                   testing::UnitTest::GetInstance()->random_seed() *
                   numPrograms;
  unsigned numRun = 0;
  for (uint32_t seed = first; seed < first + numPrograms && !HasFailure();
       ++seed) {
    SCOPED_TRACE(seed);
    auto objective = seed % 2 ? f18a::Objective::Time : f18a::Objective::Size;
    numRun += check(writeRandomCore(seed),
                    {objective, seed % 64 > 61 ? 2U : 1U}, seed);
  }
  EXPECT_GT(numRun, numPrograms * 3 / 4);
}
