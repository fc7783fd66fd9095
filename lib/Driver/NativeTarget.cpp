//===- NativeTarget.cpp - Runs a program through LLVM's JIT ---------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "Target.h"

#include "espalier/Dialect/Dataflow/WideStreams.h"
#include "espalier/Pipelines/Native.h"
#include "espalier/Target/Host/Runtime.h"
#include "mlir/ExecutionEngine/ExecutionEngine.h"
#include "mlir/ExecutionEngine/OptUtils.h"
#include "mlir/Target/LLVMIR/Dialect/Builtin/BuiltinToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/LLVMIR/LLVMToLLVMIRTranslation.h"
#include "llvm/Support/TargetSelect.h"

using namespace mlir;
using namespace espalier;
using namespace espalier::driver;

namespace {
class NativeTarget final : public Target {
public:
  using Target::Target;

  LogicalResult buildPipeline(OpPassManager &pm, ModuleOp module) override {
    PipelineOptions frontEnd = options.pipeline;
    // A network has no @main to evaluate.
    if (stageOf(module) == Stage::Network)
      frontEnd.optLevel = 0;
    buildNativeFrontEnd(pm, frontEnd);
    if (options.emit != "dataflow")
      buildNativeBackEnd(pm, options.pipeline);
    return success();
  }

  LogicalResult load(ModuleOp module) override;
  LogicalResult run(host::InputStream &input,
                    host::OutputStream &output) override;

private:
  llvm::Error compile(ModuleOp module);

  host::Runtime runtime;
  std::unique_ptr<ExecutionEngine> engine;
  void *main = nullptr;
  dataflow::WideStreams streams;
};
} // namespace

llvm::Error NativeTarget::compile(ModuleOp module) {
  unsigned level =
      options.pipeline.optLevel == 0 ? 0 : options.pipeline.optLevel + 1;
  auto host = llvm::orc::JITTargetMachineBuilder::detectHost();
  if (!host)
    return host.takeError();
  host->setCodeGenOptLevel(llvm::CodeGenOptLevel(level));
  std::unique_ptr<llvm::TargetMachine> machine;
  if (llvm::Error error = host->createTargetMachine().moveInto(machine))
    return error;

  auto optimize = makeOptimizingTransformer(level, 0, machine.get());
  ExecutionEngineOptions engineOptions;
  engineOptions.transformer = optimize;
  engineOptions.enablePerfNotificationListener = false;
  if (llvm::Error error =
          ExecutionEngine::create(module, engineOptions, std::move(machine))
              .moveInto(engine))
    return error;
  engine->registerSymbols([&](llvm::orc::MangleAndInterner intern) {
    llvm::orc::SymbolMap symbols;
    for (auto [name, address] : runtime.getSymbols())
      symbols[intern(name)] = {llvm::orc::ExecutorAddr::fromPtr(address),
                               llvm::JITSymbolFlags::Exported};
    return symbols;
  });
  return engine->lookup("main").moveInto(main);
}

LogicalResult NativeTarget::load(ModuleOp module) {
  if (options.command != Command::Run)
    return success();
  FailureOr<dataflow::WideStreams> widths = dataflow::WideStreams::get(module);
  if (failed(widths))
    return failure();
  streams = *widths;
  llvm::InitializeNativeTarget();
  llvm::InitializeNativeTargetAsmPrinter();
  registerBuiltinDialectTranslation(context);
  registerLLVMDialectTranslation(context);
  if (llvm::Error error = compile(module))
    return emitError(module.getLoc())
           << "cannot make native code: " << toString(std::move(error));
  return success();
}

LogicalResult NativeTarget::run(host::InputStream &input,
                                host::OutputStream &output) {
  input.splitIntoLimbs(streams.inputBits);
  output.joinLimbs(streams.outputBits);
  std::vector<host::Message> fault =
      runtime.run(reinterpret_cast<void (*)()>(main), input, output,
                  options.limits.maxDepth);
  if (fault.empty())
    return success();
  Location loc = interpreter::getLocation(fault.front(), &context);
  if (!fault.front().text.empty()) {
    InFlightDiagnostic diag = emitError(loc, fault.front().text);
    for (const host::Message &note : llvm::drop_begin(fault))
      diag.attachNote(interpreter::getLocation(note, &context)) << note.text;
    return diag;
  }
  interpreter::reportInputFailure(input, loc);
  return failure();
}

static constexpr StringLiteral nativeForms[] = {"dataflow", "llvm"};

const TargetInfo driver::nativeTarget = {"native",
                                         nativeForms,
                                         "exe",
                                         createTarget<NativeTarget>,
                                         {.heapWords = 1 << 24}};
