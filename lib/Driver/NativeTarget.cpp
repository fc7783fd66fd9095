//===- NativeTarget.cpp - Code for the host, run or linked ----------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "NativeTarget.h"

#include "Library.h"
#include "OutputFiles.h"
#include "Toolchain.h"
#include "espalier/Export/Graphviz.h"
#include "llvm/BinaryFormat/Magic.h"
#include "llvm/Support/WithColor.h"

using namespace mlir;
using namespace espalier;
using namespace espalier::driver;

void driver::addKernelFrontEnd(OpPassManager &pm, ModuleOp module,
                               const Options &options) {
  // The Scheme importer has made a program of the function.
  bool isWhole = options.function.empty() || options.kind == FileKind::Scheme;
  buildKernelFrontEnd(
      pm, module, options.pipeline,
      {isWhole ? "main" : options.function, options.columnMajor});
}

LowerToHostOptions driver::getLowering(const Options &options,
                                       const CodeGenerator &generator) {
  return {.fastMath = options.pipeline.fastMath,
          .rankMap = {},
          .lanes = options.pipeline.batch ? generator.getLanes() : 0,
          .kernel = options.makesFunction()};
}

LogicalResult NativeTarget::open(llvm::SourceMgr &) {
  llvm::Expected<CodeGenerator> created =
      CodeGenerator::create(options, options.runs());
  if (!created)
    return reportError(toString(created.takeError()));
  generator.emplace(std::move(*created));
  return success();
}

LogicalResult NativeTarget::buildPipeline(OpPassManager &pm, ModuleOp module) {
  if (options.makesFunction()) {
    addKernelFrontEnd(pm, module, options);
    return success();
  }
  PipelineOptions frontEnd = options.pipeline;
  // A network is either residual already, or is to run as it is written.
  if (stageOf(module) == Stage::Network)
    frontEnd.optLevel = 0;
  buildNativeFrontEnd(pm, frontEnd);
  return success();
}

LogicalResult NativeTarget::link(ModuleOp module, llvm::MemoryBufferRef file) {
  using llvm::file_magic;
  file_magic kind = llvm::identify_magic(file.getBuffer());
  if (kind == file_magic::elf_shared_object)
    return success();
  std::string name = "'" + file.getBufferIdentifier().str() + "'";
  if (kind != file_magic::archive && kind != file_magic::elf_relocatable)
    return reportError(
        name + " is not a compiled library; make one with 'cc -shared -fPIC'");
  if (options.runs())
    return reportError(name + " can be linked only into an executable; 'run' "
                              "needs a shared library");
  return success();
}

LogicalResult NativeTarget::load(ModuleOp module) {
  if (options.runs())
    job.reset(host::espalierThreadsStart());
  return generateCode(module, getLowering(options, *generator));
}

llvm::Error NativeTarget::makeFile(ModuleOp module) {
  Product product = options.makesFunction()        ? Product::Library
                    : options.target == &mpiTarget ? Product::MpiExecutable
                                                   : Product::Executable;
  llvm::Expected<ObjectCode> object =
      generator->compile(module, [&](llvm::Module &ir) {
        if (product == Product::Library)
          addCFunction(ir, Signature::get(module), options.symbol);
        else
          addMain(ir, product == Product::Executable ? "espalierThreadsStart"
                                                     : "espalierMpiStart");
      });
  if (!object)
    return object.takeError();
  return linkObject(object->file->getBuffer(), options.libraries, product)
      .moveInto(encoded);
}

llvm::Error NativeTarget::loadCode(ModuleOp module,
                                   const CFunctions &functions) {
  llvm::Expected<ObjectCode> object = generator->compile(module);
  if (!object)
    return object.takeError();
  llvm::Expected<void *> entry =
      jit.load(std::move(*object), functions, host::describeSymbol);
  if (entry)
    describeProgram = reinterpret_cast<host::Describe>(*entry);
  return entry.takeError();
}

LogicalResult NativeTarget::generateCode(ModuleOp module,
                                         const LowerToHostOptions &lowering) {
  if (options.emit == "dataflow" || options.emit == "spatial")
    return success();
  if (options.emit == "dot") {
    llvm::raw_string_ostream os(encoded.emplace());
    return exportGraphviz(module, os);
  }
  if (options.makesFunction()) {
    llvm::raw_string_ostream os(header);
    driver::printHeader(Signature::get(module), options.symbol, os);
  }
  PassManager pm(&context, ModuleOp::getOperationName());
  // Translation to LLVM verifies the result, and long code has many ops.
  pm.enableVerifier(false);
  buildNativeBackEnd(pm, lowering, generator->getVectorBits());
  if (failed(pm.run(module)))
    return failure();
  if (options.emit == "llvm")
    return success();

  FailureOr<CFunctions> functions =
      job ? findCFunctions(module, options.libraries) : CFunctions();
  if (failed(functions))
    return failure();
  if (llvm::Error error = job ? loadCode(module, *functions) : makeFile(module))
    return reportError("cannot make native code: " +
                       toString(std::move(error)));
  return success();
}

bool NativeTarget::emitEncoded(raw_ostream &os) const {
  if (encoded)
    os << *encoded;
  return encoded.has_value();
}

void NativeTarget::report(const host::Outcome &outcome) {
  for (const host::Message &warning : outcome.warnings)
    llvm::WithColor::warning(llvm::errs(), "espalier") << warning.text << '\n';
  if (outcome.fault.empty())
    return;
  const host::Message &error = outcome.fault.front();
  if (error.file.empty() && outcome.fault.size() == 1)
    return (void)reportError(error.text);
  InFlightDiagnostic diag =
      emitError(interpreter::getLocation(error, &context), error.text);
  for (const host::Message &note : llvm::drop_begin(outcome.fault))
    diag.attachNote(interpreter::getLocation(note, &context)) << note.text;
}

LogicalResult NativeTarget::run(host::InputStream &input,
                                host::OutputStream &output) {
  if (!options.check && options.command == Command::Run)
    input.forgetPastLines();
  host::Outcome outcome = job->run(
      describeProgram, {input, output, options.limits.maxDepth,
                        options.readsStandardInput(), options.threads});
  report(outcome);
  if (outcome.leavesCoresRunning) {
    (void)flushStandardOutput();
    job->abort();
  }
  return success(outcome.fault.empty());
}

const TargetInfo driver::nativeTarget = {
    "native", nativeForms, "exe", createTarget<NativeTarget>, nativeScheme};
