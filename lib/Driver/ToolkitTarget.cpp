//===- ToolkitTarget.cpp - Compiles for the Toolkit and emulates it -------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "Target.h"

#include "dialects/Interpreter/Toolkit.h"
#include "espalier/Pipelines/Toolkit.h"
#include "lib/Debug/Debugger.h"
#include "lib/Import/Toolkit.h"
#include "target/Toolkit/Assembly.h"

using namespace mlir;
using namespace espalier;
using namespace espalier::driver;

namespace {
class ToolkitTarget final : public Target {
public:
  using Target::Target;

  LogicalResult buildPipeline(OpPassManager &pm, ModuleOp module) override;
  LogicalResult link(ModuleOp module, llvm::MemoryBufferRef file) override;
  LogicalResult load(ModuleOp module) override;
  LogicalResult loadImage(llvm::SourceMgr &sources) override;
  bool emitEncoded(raw_ostream &os) const override;
  LogicalResult run(host::InputStream &input,
                    host::OutputStream &output) override;
  LogicalResult runBatch(host::InputStream &input,
                         host::OutputStream &output) override;
  LogicalResult debug(const llvm::SourceMgr &sources, host::InputStream &input,
                      host::OutputStream &output) override;
  llvm::json::Object getFigures() const override;

  void describe(report::Report &report, bool hasRun) const override {
    report.addToolkit(*located, compiled, hasRun ? &*activity : nullptr);
  }

private:
  toolkit::RunOptions getRunOptions() const {
    return {options.limits.maxSteps, options.trace ? &llvm::errs() : nullptr};
  }
  LogicalResult keep(FailureOr<toolkit::LocatedImage> linked);

  /// The size of the machine, which the code need not fill.
  unsigned processors = 0;
  std::optional<toolkit::LocatedImage> located;
  ModuleOp compiled;
  std::optional<toolkit::RunResult> result;
  std::optional<report::ToolkitActivity> activity;
};
} // namespace

LogicalResult ToolkitTarget::buildPipeline(OpPassManager &pm, ModuleOp module) {
  if (!module.getOps<toolkit::ProgramOp>().empty())
    return success();
  processors = options.machine.processors;
  toolkit::Machine machine = options.machine;
  if (isBatch())
    machine.processors = 1;
  buildToolkitPipeline(pm, options.pipeline, machine,
                       options.emit == "dataflow");
  return success();
}

LogicalResult ToolkitTarget::link(ModuleOp module, llvm::MemoryBufferRef file) {
  // A library is for the program's machine, unless it says otherwise.
  auto programs = module.getOps<toolkit::ProgramOp>();
  SmallVector<Location> origins;
  toolkit::Machine machine =
      programs.empty() ? options.machine
                       : exportProgram(*programs.begin(), origins)->machine;
  OwningOpRef<ModuleOp> library =
      importToolkitAssembly(file, machine, &context);
  if (library)
    library->getBody()->front().moveBefore(module.getBody(), module.end());
  return success(bool(library));
}

/// Code is timed for its machine, so the command line cannot ask for another.
LogicalResult ToolkitTarget::keep(FailureOr<toolkit::LocatedImage> linked) {
  if (failed(linked))
    return failure();
  const toolkit::Machine &actual = linked->image.machine;
  toolkit::Machine wanted = actual;
  cantFail(wanted.set(options.machineSettings));
  processors = std::max(processors, wanted.processors);
  wanted.processors = std::min(wanted.processors, actual.processors);
  for (const auto &[name, field, min, max] : toolkit::Machine::getParameters())
    if (actual.*field != wanted.*field)
      return emitError(linked->loc)
             << "the code is for " << name << "=" << actual.*field
             << ", but the command line asks for " << wanted.*field;
  located = std::move(*linked);
  return success();
}

LogicalResult ToolkitTarget::load(ModuleOp module) {
  compiled = module;
  // A program that is emitted as IR may still have undefined symbols.
  if (options.emit == "dataflow" || options.emit == "toolkit")
    return success();
  return keep(toolkit::linkModule(module));
}

LogicalResult ToolkitTarget::loadImage(llvm::SourceMgr &sources) {
  return keep(importToolkitImage(
      *sources.getMemoryBuffer(sources.getMainFileID()), &context));
}

bool ToolkitTarget::emitEncoded(raw_ostream &os) const {
  if (options.emit == "asm")
    toolkit::disassemble(located->image, os);
  else if (options.emit == "image")
    toolkit::writeImage(located->image, os);
  else
    return false;
  return true;
}

LogicalResult ToolkitTarget::run(host::InputStream &input,
                                 host::OutputStream &output) {
  toolkit::RunOptions runOptions = getRunOptions();
  if (options.command == Command::Report)
    runOptions.observer = &activity.emplace();
  result = interpreter::runToolkit(*located, runOptions, input, output);
  return success(result.has_value());
}

LogicalResult ToolkitTarget::debug(const llvm::SourceMgr &sources,
                                   host::InputStream &input,
                                   host::OutputStream &output) {
  toolkit::RunOptions runOptions = getRunOptions();
  return debug::runDebugger(
      *debug::debugToolkit(*located, runOptions, input, output), sources);
}

/// Instances use no bus, and each processor has its own sequencer, so each is
/// emulated alone. The one that is free first takes the next instance.
LogicalResult ToolkitTarget::runBatch(host::InputStream &input,
                                      host::OutputStream &output) {
  if (located->image.machine.processors != 1)
    return emitError(located->loc,
                     "a batch gives each processor an instance, so it needs "
                     "code for one processor; compile with --batch");
  processors = options.machine.processors;
  SmallVector<uint64_t> clocks(processors);
  uint64_t flops = 0;
  LogicalResult ran =
      runEachLine(input, output, &context,
                  [&](host::InputStream &numbers, host::OutputStream &printed) {
                    if (failed(run(numbers, printed)))
                      return failure();
                    *llvm::min_element(clocks) += result->cycles;
                    flops += result->flops;
                    return success();
                  });
  result = {*llvm::max_element(clocks), flops};
  return ran;
}

llvm::json::Object ToolkitTarget::getFigures() const {
  llvm::json::Object figures;
  if (located) {
    figures["processors"] = processors;
    figures["instructions"] = located->image.code.size();
  }
  if (result) {
    figures["cycles"] = result->cycles;
    figures["flops"] = result->flops;
    figures["bus_words"] = result->busWords;
  }
  return figures;
}

static constexpr StringLiteral toolkitForms[] = {"dataflow", "toolkit", "asm",
                                                 "image"};

const TargetInfo driver::toolkitTarget = {"toolkit",
                                          toolkitForms,
                                          "image",
                                          createTarget<ToolkitTarget>,
                                          {.heapWords = 12288}};
