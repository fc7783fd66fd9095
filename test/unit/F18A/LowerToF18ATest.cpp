//===- LowerToF18ATest.cpp - Generated code against the interpreter -------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "RandomCore.h"

#include "dialects/F18A/F18AProgram.h"
#include "espalier/Dialect/Interpreter/Interpreter.h"
#include "espalier/Passes/F18A/Passes.h"
#include "espalier/Passes/Superoptimize/Passes.h"
#include "espalier/Pipelines/Pipelines.h"
#include "mlir/Parser/Parser.h"
#include "mlir/Pass/PassManager.h"
#include "target/GA144/Emulator.h"
#include "target/GA144/Packer.h"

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

  /// `--gtest_shuffle --gtest_repeat=N` makes a campaign of other seeds.
  static void forSeeds(uint32_t count, function_ref<void(uint32_t)> body) {
    uint32_t first = GTEST_FLAG_GET(shuffle) *
                     testing::UnitTest::GetInstance()->random_seed() * count;
    for (uint32_t seed = first; seed < first + count && !HasFailure(); ++seed) {
      SCOPED_TRACE(seed);
      body(seed);
    }
  }

  static f18a::Objective getObjective(uint32_t seed) {
    return seed % 2 ? f18a::Objective::Time : f18a::Objective::Size;
  }

  static bool fits(const ga144::Program &program) {
    return ga144::getPackedSize(program.nodes.front()) <= ga144::ramWords;
  }

  OwningOpRef<ModuleOp> parse(const std::string &text) {
    return parseSourceString<ModuleOp>(text, &context);
  }

  ga144::Program
  compile(ModuleOp source, const f18a::LowerToF18AOptions &options,
          const std::optional<SuperoptimizeOptions> &search = {}) {
    OwningOpRef<ModuleOp> module = source.clone();
    PassManager passes(&context);
    passes.addPass(f18a::createLowerToF18A(options));
    if (search)
      passes.addPass(createSuperoptimize(*search));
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

  /// Expects the code for a random core to do what the interpreter does.
  /// Returns false if it is too large to run.
  bool check(uint32_t seed, const f18a::LowerToF18AOptions &options,
             const std::optional<SuperoptimizeOptions> &search = {}) {
    std::string text = writeRandomCore(seed);
    SCOPED_TRACE(text);
    OwningOpRef<ModuleOp> module = parse(text);
    ga144::Program program = compile(*module, options, search);
    if (!fits(program))
      return false;
    ga144::Image image = llvm::cantFail(ga144::pack(program)).image;
    for (uint32_t run = 0; run < 4; ++run) {
      std::string input = writeRandomInput(4 * seed + run, 3000);
      EXPECT_EQ(
          emulate(image, input, seed + run),
          interpreter::interpret(*module, input).value_or("no reference"));
    }
    return true;
  }

  MLIRContext context{MLIRContext::Threading::DISABLED};
};
} // namespace

TEST_F(LowerToF18ATest, RandomCoresAgreeWithTheInterpreter) {
  constexpr unsigned numPrograms = 300;
  unsigned numRun = 0;
  forSeeds(numPrograms, [&](uint32_t seed) {
    unsigned effort = seed % 64 > 61 ? 2 : seed % 8 > 1;
    numRun += check(seed, {getObjective(seed), effort});
  });
  EXPECT_GT(numRun, numPrograms * 3 / 4);
}

TEST_F(LowerToF18ATest, SuperoptimizedCoresAgreeWithTheInterpreter) {
  constexpr unsigned numPrograms = 40;
  unsigned numRun = 0;
  forSeeds(numPrograms, [&](uint32_t seed) {
    SuperoptimizeOptions search;
    search.objective = seed % 2 ? "time" : "size";
    search.effort = seed % numPrograms ? 1 : 2;
    numRun += check(seed, {getObjective(seed), seed / 2 % 2}, search);
  });
  EXPECT_GT(numRun, numPrograms / 2);
}

// The fitting pass measures with one set of options, and emits with another.
TEST_F(LowerToF18ATest, WhetherACoreFitsDependsOnNoOption) {
  forSeeds(20, [&](uint32_t seed) {
    OwningOpRef<ModuleOp> module = parse(writeRandomCore(seed, 2));
    EXPECT_EQ(fits(compile(*module, {f18a::Objective::Size, 1})),
              fits(compile(*module, {f18a::Objective::Time, 0})));
  });
}

TEST_F(LowerToF18ATest, CoresFarTooLargeStillHaveASize) {
  unsigned numTooLarge = 0;
  forSeeds(10, [&](uint32_t seed) {
    numTooLarge += !fits(compile(*parse(writeRandomCore(seed, 30)), {}));
  });
  EXPECT_GT(numTooLarge, 5U);
}

TEST_F(LowerToF18ATest, RememberedCodeIsTheCodeOfAFreshPass) {
  auto lower = [&](PassManager &passes, const std::string &text) {
    OwningOpRef<ModuleOp> module = parse(text);
    EXPECT_TRUE(succeeded(passes.run(*module)));
    std::string printed;
    llvm::raw_string_ostream os(printed);
    module->print(os, OpPrintingFlags().enableDebugInfo());
    return printed;
  };
  PassManager remembering(&context);
  remembering.addPass(f18a::createLowerToF18A());
  forSeeds(10, [&](uint32_t seed) {
    std::string text = writeRandomCore(seed);
    // The same core with other locations, and with its ports exchanged.
    std::string mirrored = "\n" + text;
    if (size_t west = text.find("<7, 0>"); west != std::string::npos)
      mirrored[1 + west + 4] = '2';
    if (size_t east = text.find("<7, 2>"); east != std::string::npos)
      mirrored[1 + east + 4] = '0';
    for (const std::string &variant : {text, mirrored}) {
      PassManager fresh(&context);
      fresh.addPass(f18a::createLowerToF18A());
      EXPECT_EQ(lower(remembering, variant), lower(fresh, variant));
    }
  });
}
