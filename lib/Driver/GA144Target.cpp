//===- GA144Target.cpp - Compiles for the GA144 and emulates it -----------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "ChipMap.h"
#include "Source.h"
#include "Target.h"

#include "espalier/Dialect/Dataflow/DataflowOps.h"
#include "espalier/Dialect/Interpreter/Chip.h"
#include "espalier/Dialect/Skeleton/SkeletonOps.h"
#include "espalier/Dialect/TargetErrors.h"
#include "espalier/Export/GA144.h"
#include "espalier/Export/Graphviz.h"
#include "espalier/Import/Chlorophyll.h"
#include "espalier/Import/GA144.h"
#include "espalier/Passes/Parallelize/Passes.h"
#include "espalier/Passes/Processes/Passes.h"
#include "espalier/Target/GA144/Assembly.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/StringSwitch.h"

using namespace mlir;
using namespace espalier;
using namespace espalier::driver;

namespace {
class GA144Target final : public Target {
public:
  using Target::Target;

  LogicalResult open(llvm::SourceMgr &files) override;
  LogicalResult buildPipeline(OpPassManager &pm, ModuleOp module) override;
  LogicalResult load(ModuleOp module) override;
  LogicalResult loadImage(llvm::SourceMgr &sources) override;
  bool emitEncoded(raw_ostream &os) const override;
  LogicalResult run(host::InputStream &input,
                    host::OutputStream &output) override;
  LogicalResult runBatch(host::InputStream &input,
                         host::OutputStream &output) override;
  llvm::json::Object getFigures() const override;

  void printMap(raw_ostream &os) const override {
    printChipMap(chip->image, result, os);
  }

  void printState(raw_ostream &os) const override {
    ga144::writeStates(result->nodes, os);
  }

  void printPins(raw_ostream &os) const override {
    ga144::writeVCD(result->pins, result->end, os);
  }

private:
  Stage getLastStage() const {
    return StringSwitch<Stage>(options.emit)
        .Case("dataflow", Stage::Dataflow)
        .Case("tradeoff", Stage::Partitioned)
        .Cases({"spatial", "dot", "part"}, Stage::Network)
        .Default(Stage::F18A);
  }

  unsigned inputWidth = ga144::wordBits;
  llvm::SourceMgr *sources = nullptr;
  ModuleOp compiled;
  ga144::Waveform stimulus;
  std::optional<interpreter::Chip> chip;
  std::optional<ga144::RunResult> result;
};
} // namespace

/// The widest number that `module` reads. The chip takes whole words, so only
/// the host can refuse a number that is too large for the program.
static unsigned getInputWidth(ModuleOp module) {
  SmallVector<Type> types;
  if (auto main = module.lookupSymbol<func::FuncOp>("main"))
    llvm::append_range(types, main.getArgumentTypes());
  module.walk([&](dataflow::ReadOp read) { types.push_back(read.getType()); });
  unsigned widest = 0;
  for (Type type : types) {
    auto integer = dyn_cast<IntegerType>(getElementTypeOrSelf(type));
    widest = std::max(widest, integer ? integer.getWidth() : ga144::wordBits);
  }
  return widest == 0 ? ga144::wordBits : std::min(widest, ga144::wordBits);
}

LogicalResult GA144Target::open(llvm::SourceMgr &files) {
  sources = &files;
  if (options.pins.empty())
    return success();
  FailureOr<StringRef> text = addFile(options.pins, files);
  if (failed(text))
    return failure();
  if (llvm::Error error = ga144::readStimulus(*text).moveInto(stimulus))
    return emitTargetError(std::move(error), {},
                           FileLineColLoc::get(&context, options.pins, 0, 0));
  return success();
}

LogicalResult GA144Target::buildPipeline(OpPassManager &pm, ModuleOp module) {
  inputWidth = getInputWidth(module);
  PipelineOptions pipeline = options.pipeline;
  pipeline.tradeOff = options.emit == "tradeoff";
  if (pipeline.tradeOff && stageOf(module) >= Stage::Partitioned)
    return emitError(
        module.getLoc(),
        "the program is mapped already, so there is no trade-off to show");
  if (pipeline.tradeOff &&
      module.walk([](skeleton::RunOp) { return WalkResult::interrupt(); })
          .wasInterrupted())
    return emitError(module.getLoc(),
                     "only a sequential program has a trade-off to show");
  Stage from = isUnplacedNetwork(module) ? Stage::Source : stageOf(module);
  buildGA144Pipeline(pm, pipeline, from, getLastStage());
  return success();
}

LogicalResult GA144Target::load(ModuleOp module) {
  compiled = module;
  if (getLastStage() != Stage::F18A)
    return success();
  FailureOr<ExportedImage> exported = exportImage(module);
  if (failed(exported))
    return failure();
  chip = {std::move(exported->image), std::move(exported->sourceMap),
          std::move(exported->origins), module.getLoc(), inputWidth};
  return success();
}

LogicalResult GA144Target::loadImage(llvm::SourceMgr &sources) {
  FailureOr<ga144::Image> image = importImage(sources, &context);
  if (failed(image))
    return failure();
  chip = {std::move(*image),
          {},
          {},
          FileLineColLoc::get(&context, options.file, 0, 0)};
  return success();
}

bool GA144Target::emitEncoded(raw_ostream &os) const {
  if (options.emit == "part")
    annotateChlorophyll(*sources, compiled, os);
  else if (options.emit == "dot")
    return succeeded(exportGraphviz(compiled, os));
  else if (options.emit == "tradeoff")
    os << compiled->getAttrOfType<StringAttr>(tradeOffAttrName).getValue();
  else if (options.emit == "asm")
    ga144::disassemble(chip->image, os);
  else if (options.emit == "aforth")
    ga144::writeArrayForth(chip->image, os);
  else if (options.emit == "image")
    ga144::writeImage(chip->image, os);
  else
    return false;
  return true;
}

LogicalResult GA144Target::run(host::InputStream &input,
                               host::OutputStream &output) {
  ga144::RunOptions runOptions;
  runOptions.randomSeed = options.randomState;
  runOptions.maxSteps = options.limits.maxSteps;
  runOptions.allowSuspended = !options.state.empty();
  runOptions.stimulus = stimulus;
  runOptions.recordsPins = !options.vcd.empty();
  runOptions.timeLimit = options.maxTime.value_or(runOptions.timeLimit);
  runOptions.trace = options.trace ? &llvm::errs() : nullptr;
  result = interpreter::runChip(*chip, runOptions, input, output);
  return success(result.has_value());
}

/// The chip takes the instances in turn.
LogicalResult GA144Target::runBatch(host::InputStream &input,
                                    host::OutputStream &output) {
  ga144::RunResult total;
  LogicalResult ran =
      runEachLine(input, output, &context,
                  [&](host::InputStream &numbers, host::OutputStream &printed) {
                    if (failed(run(numbers, printed)))
                      return failure();
                    total.time += result->time;
                    total.busyTime += result->busyTime;
                    total.instructions += result->instructions;
                    return success();
                  });
  result = std::move(total);
  return ran;
}

llvm::json::Object GA144Target::getFigures() const {
  llvm::json::Object figures;
  if (chip) {
    figures["cores"] = chip->image.nodes.size();
    figures["words"] = chip->image.getTotalWords();
    figures["max_core_words"] = chip->image.getMaxNodeWords();
  }
  if (result) {
    figures["time_ns"] = result->getNanoseconds();
    figures["energy_nj"] = result->getNanojoules();
    figures["instructions"] = result->instructions;
  }
  return figures;
}

static constexpr StringLiteral ga144Forms[] = {"dataflow", "spatial", "dot",
                                               "tradeoff", "f18a",    "part",
                                               "asm",      "aforth",  "image"};

const TargetInfo driver::ga144Target = {"ga144",
                                        ga144Forms,
                                        "image",
                                        createTarget<GA144Target>,
                                        {.integerWidth = 18,
                                         .checks = false,
                                         .unrollBudget = ga144UnrollBudget,
                                         .heapWords = 48}};
