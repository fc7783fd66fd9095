//===- GA144Target.cpp - Compiles for the GA144 and emulates it -----------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "Board.h"
#include "ChipMap.h"
#include "Target.h"

#include "dialects/Interpreter/Chip.h"
#include "dialects/TargetErrors.h"
#include "espalier/Dialect/Dataflow/DataflowOps.h"
#include "espalier/Dialect/Skeleton/SkeletonOps.h"
#include "espalier/Export/Graphviz.h"
#include "espalier/Import/Chlorophyll.h"
#include "espalier/Passes/Parallelize/Passes.h"
#include "espalier/Passes/Processes/Passes.h"
#include "lib/Debug/Debugger.h"
#include "lib/Export/GA144.h"
#include "lib/Import/GA144.h"
#include "mlir/IR/TypeUtilities.h"
#include "passes/Common/Residual.h"
#include "target/GA144/Assembly.h"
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
  LogicalResult debug(const llvm::SourceMgr &files, host::InputStream &input,
                      host::OutputStream &output) override;
  llvm::json::Object getFigures() const override;

  void describe(report::Report &report, bool hasRun) const override {
    report.addChip(*chip, hasRun ? &*activity : nullptr);
  }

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

  LogicalResult adopt(interpreter::Chip loaded);
  LogicalResult loadBootStream(StringRef bytes, Location loc);
  ga144::RunOptions &prepareRun(host::InputStream &input,
                                host::OutputStream &output);

  unsigned inputWidth = ga144::wordBits;
  llvm::SourceMgr *sources = nullptr;
  ModuleOp compiled;
  Board board{options};
  /// Has no nodes if the program is a boot stream.
  std::optional<interpreter::Chip> chip;
  Payload payload;
  std::optional<report::ChipActivity> activity;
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
  return board.open(files, context);
}

static bool hasStreams(ModuleOp module) {
  auto main = module.lookupSymbol<func::FuncOp>("main");
  return (main && main.getNumArguments() + main.getNumResults() != 0) ||
         module
             .walk([](Operation *op) {
               return usesHost(op) ? WalkResult::interrupt()
                                   : WalkResult::advance();
             })
             .wasInterrupted();
}

LogicalResult GA144Target::buildPipeline(OpPassManager &pm, ModuleOp module) {
  inputWidth = getInputWidth(module);
  PipelineOptions pipeline = options.pipeline;
  // Without a driver, node 708 and its pins are the program's.
  pipeline.serial &= hasStreams(module);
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
  FailureOr<ExportedImage> exported = exportImage(module, inputWidth);
  if (failed(exported))
    return failure();
  return adopt({std::move(exported->image), std::move(exported->sourceMap),
                std::move(exported->origins), module.getLoc(), inputWidth});
}

LogicalResult GA144Target::adopt(interpreter::Chip loaded) {
  chip = std::move(loaded);
  const ga144::Image &image = chip->image;
  bool usesHostPort = image.host.input || image.host.output;
  if (usesHostPort && options.pipeline.serial)
    return emitError(chip->loc,
                     "the code is tied to the host port, which only the "
                     "emulator has; compile its source with --io=serial, or in "
                     "assembly use 'input left' on node 707 and 'output down' "
                     "on node 608");
  if (usesHostPort && options.emit == "boot")
    emitWarning(chip->loc, "the program uses the host port, which a board does "
                           "not have; compile it with --io=serial");
  if (const ga144::NodeImage *node = image.find(ga144::serialNode))
    payload.serial = ga144::findSerialDriver(node->ram);
  if (options.emit == "boot" || options.command == Command::Load)
    payload.stream = ga144::encodeBootStream(
        ga144::makeBootStream(image, options.boot), options.boot);
  return success();
}

LogicalResult GA144Target::loadBootStream(StringRef bytes, Location loc) {
  llvm::Expected<std::vector<ga144::Word>> words =
      ga144::decodeBootStream(bytes, options.boot);
  if (!words)
    return emitTargetError(words.takeError(), {}, loc);
  chip = {{}, {}, {}, loc};
  payload = {bytes.str(), ga144::findSerialDriver(*words)};
  return success();
}

LogicalResult GA144Target::loadImage(llvm::SourceMgr &sources) {
  Location loc = FileLineColLoc::get(&context, options.file, 0, 0);
  if (options.kind == FileKind::BootStream)
    return loadBootStream(
        sources.getMemoryBuffer(sources.getMainFileID())->getBuffer(), loc);
  FailureOr<ga144::Image> image = importImage(sources, &context);
  if (failed(image))
    return failure();
  if (llvm::Error error = ga144::linkSerialDriver(*image))
    return emitTargetError(std::move(error), {}, loc);
  return adopt({std::move(*image), {}, {}, loc});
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
  else if (options.emit == "boot")
    os << *payload.stream;
  else
    return false;
  return true;
}

ga144::RunOptions &GA144Target::prepareRun(host::InputStream &input,
                                           host::OutputStream &output) {
  ga144::RunOptions &runOptions = board.prepare(payload, input, output);
  if (!payload.serial)
    runOptions.connect(chip->image.host, input, output, chip->inputWidth);
  runOptions.sourceMap = &chip->sourceMap;
  return runOptions;
}

LogicalResult GA144Target::run(host::InputStream &input,
                               host::OutputStream &output) {
  if (options.command == Command::Load)
    return interpreter::judgeRun(
        *chip, loadBoard(options, payload, input, output), input);
  ga144::RunOptions &runOptions = prepareRun(input, output);
  if (options.command == Command::Report)
    runOptions.observer = &activity.emplace();
  result = interpreter::runChip(*chip, runOptions, input);
  return success(result.has_value());
}

LogicalResult GA144Target::debug(const llvm::SourceMgr &files,
                                 host::InputStream &input,
                                 host::OutputStream &output) {
  return debug::runDebugger(
      *debug::debugChip(*chip, prepareRun(input, output), input), files);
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
  if (chip && options.kind != FileKind::BootStream) {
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

static constexpr StringLiteral ga144Forms[] = {
    "dataflow", "spatial", "dot",    "tradeoff", "f18a",
    "part",     "asm",     "aforth", "image",    "boot"};

const TargetInfo driver::ga144Target = {"ga144",
                                        ga144Forms,
                                        "image",
                                        createTarget<GA144Target>,
                                        {.integerWidth = 18,
                                         .checks = false,
                                         .unrollBudget = ga144UnrollBudget,
                                         .heapWords = 48}};
