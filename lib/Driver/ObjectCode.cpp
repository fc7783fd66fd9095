//===- ObjectCode.cpp - From the LLVM dialect to machine code -------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "ObjectCode.h"

#include "Target.h"
#include "mlir/Target/LLVMIR/Dialect/Builtin/BuiltinToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/LLVMIR/LLVMToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Export.h"
#include "passes/Common/CacheStore.h"
#include "target/Host/Runtime.h"
#include "llvm/Bitcode/BitcodeWriter.h"
#include "llvm/ExecutionEngine/Orc/CompileUtils.h"
#include "llvm/ExecutionEngine/Orc/JITTargetMachineBuilder.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/TargetParser/Host.h"

using namespace llvm;
using namespace espalier;
using namespace espalier::driver;

/// Raise it when the same LLVM IR would give another object.
static constexpr unsigned objectVersion = 1;

//===----------------------------------------------------------------------===//
// The processor
//===----------------------------------------------------------------------===//

static bool hasFeature(const MCSubtargetInfo &processor, StringRef name) {
  return any_of(
      processor.getEnabledProcessorFeatures(),
      [&](const SubtargetFeatureKV &feature) { return feature.Key == name; });
}

/// Only the features count that compiled arithmetic may use.
static Error checkRunsHere(const MCSubtargetInfo &processor) {
  constexpr StringLiteral families[] = {"avx", "bmi",  "f16c", "fma",
                                        "sse", "gfni", "xop",  "sve"};
  for (const auto &[name, isPresent] : sys::getHostCPUFeatures())
    if (!isPresent && hasFeature(processor, name) &&
        any_of(families,
               [&](StringRef family) { return name.starts_with(family); }))
      return createStringError("code for '" + processor.getCPU() +
                               "' cannot run on this processor, which lacks " +
                               name);
  return Error::success();
}

static Error checkProcessor(const Triple &triple, StringRef cpu,
                            bool runsHere) {
  std::string ignored;
  const llvm::Target *target = TargetRegistry::lookupTarget(triple, ignored);
  auto describe = [&](StringRef name) {
    return std::unique_ptr<MCSubtargetInfo>(
        target->createMCSubtargetInfo(triple, name, ""));
  };
  if (!describe("")->isCPUStringValid(cpu) ||
      (triple.isX86() && !hasFeature(*describe(cpu), "64bit")))
    return createStringError("unknown " + triple.getArchName() +
                             " processor '" + cpu +
                             "'; give --cpu as native, generic, or a name that "
                             "clang takes for -march or -mcpu");
  return runsHere ? checkRunsHere(*describe(cpu)) : Error::success();
}

CodeGenerator::CodeGenerator(const Options &options, bool runsHere,
                             std::unique_ptr<TargetMachine> machine)
    : options(options), runsHere(runsHere), machine(std::move(machine)) {}
CodeGenerator::CodeGenerator(CodeGenerator &&) noexcept = default;
CodeGenerator::~CodeGenerator() = default;

Expected<CodeGenerator> CodeGenerator::create(const Options &options,
                                              bool runsHere) {
  static std::once_flag once;
  std::call_once(once, [] {
    InitializeNativeTarget();
    InitializeNativeTargetAsmPrinter();
  });
  auto builder = orc::JITTargetMachineBuilder::detectHost();
  if (!builder)
    return builder.takeError();
  // The ranks of an executable may be on other computers.
  StringRef cpu = !options.cpu.empty() ? StringRef(options.cpu)
                  : options.target == &mpiTarget && !runsHere ? "generic"
                                                              : "native";
  const Triple &triple = builder->getTargetTriple();
  if (cpu != "native") {
    if (Error error = checkProcessor(triple, cpu, runsHere))
      return error;
    builder->setCPU(cpu.str()).setFeatures("");
  }
  unsigned level = options.pipeline.optLevel;
  builder->getOptions().AllowFPOpFusion = FPOpFusion::Strict;
  // The heaps of an executable's cores can be beyond the small code model.
  builder->setCodeGenOptLevel(CodeGenOptLevel(level == 0 ? 0 : level + 1))
      .setRelocationModel(Reloc::PIC_)
      .setCodeModel(triple.isX86() && !runsHere ? CodeModel::Medium
                                                : CodeModel::Small);
  std::unique_ptr<TargetMachine> machine;
  if (Error error = builder->createTargetMachine().moveInto(machine))
    return error;
  machine->setLargeDataThreshold(1 << 16);
  return CodeGenerator(options, runsHere, std::move(machine));
}

unsigned CodeGenerator::getVectorBits() const {
  const MCSubtargetInfo &processor = *machine->getMCSubtargetInfo();
  return options.pipeline.optLevel == 0     ? 0
         : hasFeature(processor, "avx512f") ? 512
         : hasFeature(processor, "avx")     ? 256
                                            : 128;
}

//===----------------------------------------------------------------------===//
// Compiling
//===----------------------------------------------------------------------===//

/// Heaps are large and mostly untouched, but the JIT's loader would write every
/// zero. This leaves such arrays undefined in the object.
static void detachZeros(Module &module, ObjectCode &object) {
  constexpr uint64_t fewestBytes = 1 << 20;
  for (GlobalVariable &global : module.globals()) {
    uint64_t bytes =
        global.getDataLayout().getTypeAllocSize(global.getValueType());
    if (bytes < fewestBytes || !global.hasInitializer() ||
        !global.getInitializer()->isNullValue())
      continue;
    global.setInitializer(nullptr);
    global.setLinkage(GlobalValue::ExternalLinkage);
    global.setDSOLocal(false);
    object.zeros.push_back({global.getName().str(), bytes});
  }
}

/// Comes after the optimizer, which knows the C library's names.
static void trackAllocations(Module &module) {
  for (auto [standard, tracked] : {std::pair("malloc", "espalierMalloc"),
                                   {"calloc", "espalierCalloc"},
                                   {"free", "espalierFree"}})
    if (Function *function = module.getFunction(standard))
      function->setName(tracked);
}

/// Without LLVM's packing of straight code, which is done already and would
/// take quadratic time.
void CodeGenerator::optimize(Module &module) const {
  PipelineTuningOptions tuning;
  tuning.SLPVectorization = false;
  PassBuilder builder(machine.get(), tuning);
  LoopAnalysisManager loops;
  FunctionAnalysisManager functions;
  CGSCCAnalysisManager components;
  ModuleAnalysisManager modules;
  builder.registerModuleAnalyses(modules);
  builder.registerCGSCCAnalyses(components);
  builder.registerFunctionAnalyses(functions);
  builder.registerLoopAnalyses(loops);
  builder.crossRegisterProxies(loops, functions, components, modules);
  std::array levels = {OptimizationLevel::O0, OptimizationLevel::O2,
                       OptimizationLevel::O3};
  builder.buildPerModuleDefaultPipeline(levels[options.pipeline.optLevel])
      .run(module, modules);
}

std::string CodeGenerator::getCacheKey(const Module &module) const {
  if (options.pipeline.cacheDirectory.empty())
    return {};
  std::string description;
  raw_string_ostream os(description);
  os << objectVersion << ' ' << options.pipeline.optLevel << ' '
     << options.runsRepeatedly() << runsHere << ' ' << machine->getTargetCPU()
     << ' ' << machine->getTargetFeatureString() << ' ';
  // Bitcode names the version of LLVM.
  WriteBitcodeToFile(module, os);
  return CacheStore::makeKey(description);
}

Expected<ObjectCode>
CodeGenerator::compile(mlir::ModuleOp source,
                       function_ref<void(Module &)> addEntry) const {
  mlir::registerBuiltinDialectTranslation(*source.getContext());
  mlir::registerLLVMDialectTranslation(*source.getContext());
  LLVMContext context;
  std::unique_ptr<Module> module =
      mlir::translateModuleToLLVMIR(source, context);
  if (!module)
    return createStringError("the module has no form in LLVM IR");
  module->setDataLayout(machine->createDataLayout());
  module->setTargetTriple(machine->getTargetTriple());
  ObjectCode object;
  if (runsHere)
    detachZeros(*module, object);
  if (addEntry)
    addEntry(*module);

  CacheStore cache(options.pipeline.cacheDirectory, "objects");
  std::string key = getCacheKey(*module);
  if (std::optional<std::string> bytes = cache.read(key)) {
    object.file = MemoryBuffer::getMemBufferCopy(*bytes);
    return object;
  }
  optimize(*module);
  if (options.runsRepeatedly())
    trackAllocations(*module);
  if (Error error =
          orc::SimpleCompiler(*machine)(*module).moveInto(object.file))
    return error;
  cache.write(key, object.file->getBuffer().str());
  return object;
}

void driver::addMain(Module &module, StringRef startJob) {
  LLVMContext &context = module.getContext();
  Type *status = Type::getInt32Ty(context);
  Type *pointer = PointerType::getUnqual(context);
  auto *main = cast<Function>(
      module.getOrInsertFunction("main", status, status, pointer).getCallee());
  BasicBlock *body = BasicBlock::Create(context, "", main);
  Value *call = CallInst::Create(
      module.getOrInsertFunction("espalierMain", status, status, pointer,
                                 pointer, pointer),
      {main->getArg(0), main->getArg(1),
       module.getOrInsertFunction(startJob, pointer).getCallee(),
       module.getFunction(host::describeSymbol)},
      "", body);
  ReturnInst::Create(context, call, body);
}
