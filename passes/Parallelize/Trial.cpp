//===- Trial.cpp - Measuring a chip on made-up input ----------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "passes/Parallelize/Trial.h"
#include "dialects/F18A/F18AProgram.h"
#include "dialects/Interpreter/Chip.h"
#include "espalier/Dialect/Dataflow/DataflowOps.h"
#include "espalier/Dialect/Interpreter/Interpreter.h"
#include "passes/Common/Random.h"
#include "passes/Common/Residual.h"
#include "target/GA144/Packer.h"

using namespace mlir;
using namespace espalier;

/// A program may take a number as a count or an index. So this tries ever
/// smaller ones, until the interpreter has no complaint.
static std::string makeUpInput(ModuleOp source) {
  constexpr interpreter::Limits limits{.maxSteps = 2'000'000};
  unsigned count =
      dataflow::neverReturns(*getResidualMain(source)) ? 256 : 2048;
  std::string input;
  for (unsigned bound : {1U << 15, 1U << 7, 1U << 4, 4U, 2U}) {
    Random random(bound);
    input.clear();
    // A count is likely to come first, and should not be small.
    for (unsigned number : llvm::seq(count))
      input += std::to_string(number ? random.below(bound) : bound - 1) + '\n';
    if (succeeded(interpreter::interpret(source, input, limits)))
      break;
  }
  return input;
}

namespace {
struct TrialRun {
  ga144::RunResult result;
  std::string output;
  unsigned words;
};
} // namespace

static std::optional<TrialRun> emulateFor(ModuleOp compiled, StringRef numbers,
                                          ga144::Ticks timeLimit) {
  auto chips = compiled.getOps<f18a::ChipOp>();
  if (chips.empty())
    return std::nullopt;
  SmallVector<Location> origins;
  std::optional<ga144::PackedProgram> packed = llvm::expectedToOptional(
      ga144::pack(f18a::toProgram(*chips.begin(), origins)));
  if (!packed)
    return std::nullopt;
  interpreter::Chip chip{std::move(packed->image), std::move(packed->sourceMap),
                         std::move(origins), compiled.getLoc()};
  // A long run is cut short, by its time or by the end of its input.
  ga144::RunOptions options;
  options.timeLimit = timeLimit;
  options.allowSuspended = true;
  std::string text;
  llvm::raw_string_ostream os(text);
  host::InputStream input(numbers.str());
  host::OutputStream output(os);
  options.connect(chip.image.host, input, output);
  FailureOr<ga144::RunResult> result =
      interpreter::runChip(chip, options, input);
  if (failed(result) || text.empty())
    return std::nullopt;
  return TrialRun{std::move(*result), text,
                  unsigned(chip.image.getTotalWords())};
}

std::optional<Trial> Trial::create(ModuleOp source, ModuleOp compiled) {
  constexpr ga144::Ticks millisecond = 1'000'000 * ga144::ticksPerNanosecond;
  Trial trial;
  trial.input = makeUpInput(source);
  for (ga144::Ticks limit : {2 * millisecond, 20 * millisecond}) {
    if (std::optional<TrialRun> run =
            emulateFor(compiled, trial.input, limit)) {
      trial.expected = std::move(run->output);
      // A chip that is much slower than the first is of no use.
      trial.timeLimit = std::min(limit, 4 * run->result.time);
      return trial;
    }
  }
  return std::nullopt;
}

llvm::Expected<Trial::Result> Trial::run(ModuleOp compiled) const {
  std::optional<TrialRun> run = emulateFor(compiled, input, timeLimit);
  if (!run)
    return llvm::createStringError("it gives no output in time");
  StringRef output = run->output, first = expected;
  // Only a run that was cut short may have less to show.
  bool isCut = run->result.end >= timeLimit * 7 / 8;
  if (!output.starts_with(first) && !(isCut && first.starts_with(output)))
    return llvm::createStringError("its output differs");
  double share = double(first.count('\n')) / output.count('\n');
  return Result{run->result.getNanoseconds() * share,
                run->result.getNanojoules() * share, run->words};
}
