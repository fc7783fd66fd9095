//===- ObjectCode.cpp - Machine code for the host -------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "ObjectCode.h"

#include "espalier/Target/Host/Runtime.h"
#include "mlir/ExecutionEngine/OptUtils.h"
#include "mlir/Target/LLVMIR/Dialect/Builtin/BuiltinToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/LLVMIR/LLVMToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Export.h"
#include "llvm/ExecutionEngine/Orc/CompileUtils.h"
#include "llvm/ExecutionEngine/Orc/JITTargetMachineBuilder.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;
using namespace espalier;
using namespace espalier::driver;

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

static void addMain(Module &module, StringRef startJob) {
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

static Expected<ObjectCode>
compileObject(mlir::ModuleOp source, unsigned optLevel,
              orc::JITTargetMachineBuilder &builder,
              function_ref<void(Module &, ObjectCode &)> adjust) {
  InitializeNativeTarget();
  InitializeNativeTargetAsmPrinter();
  unsigned level = optLevel == 0 ? 0 : optLevel + 1;
  // The heaps of many cores can be beyond the reach of the small code model.
  builder.setCodeGenOptLevel(CodeGenOptLevel(level))
      .setRelocationModel(Reloc::PIC_)
      .setCodeModel(builder.getTargetTriple().isX86() ? CodeModel::Medium
                                                      : CodeModel::Small);
  std::unique_ptr<TargetMachine> machine;
  if (Error error = builder.createTargetMachine().moveInto(machine))
    return error;

  mlir::registerBuiltinDialectTranslation(*source.getContext());
  mlir::registerLLVMDialectTranslation(*source.getContext());
  LLVMContext context;
  std::unique_ptr<Module> module =
      mlir::translateModuleToLLVMIR(source, context);
  if (!module)
    return createStringError("the module has no form in LLVM IR");
  module->setDataLayout(machine->createDataLayout());
  module->setTargetTriple(machine->getTargetTriple());
  if (Error error = mlir::makeOptimizingTransformer(level, 0, machine.get())(
          module.get()))
    return error;
  ObjectCode object;
  adjust(*module, object);
  if (Error error =
          orc::SimpleCompiler(*machine)(*module).moveInto(object.file))
    return error;
  return object;
}

Expected<ObjectCode> driver::compileForJIT(mlir::ModuleOp module,
                                           unsigned optLevel) {
  auto builder = orc::JITTargetMachineBuilder::detectHost();
  if (!builder)
    return builder.takeError();
  return compileObject(module, optLevel, *builder, detachZeros);
}

Expected<ObjectCode> driver::compileForExecutable(mlir::ModuleOp module,
                                                  unsigned optLevel,
                                                  StringRef startJob) {
  orc::JITTargetMachineBuilder builder{Triple(LLVM_HOST_TRIPLE)};
  return compileObject(
      module, optLevel, builder,
      [&](Module &ir, ObjectCode &) { addMain(ir, startJob); });
}
