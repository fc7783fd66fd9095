//===- Kernels.cpp - Functions that are compiled into this process --------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "Calls.h"

#include "espalier-c/Espalier.h"
#include "espalier/Pipelines/Native.h"
#include "lib/Driver/JIT.h"
#include "lib/Driver/NativeTarget.h"
#include "lib/Driver/Source.h"
#include "lib/Support/DeepStack.h"
#include "mlir/Pass/PassInstrumentation.h"
#include "passes/Entry/Signature.h"
#include "target/Host/Crashes.h"
#include "target/Host/Kernel.h"

using namespace mlir;
using namespace espalier;
using namespace espalier::capi;

struct EspalierKernel {
  LogicalResult compile(const driver::Options &options,
                        llvm::SourceMgr &sources, MLIRContext &context,
                        const host::StopFlag &stopFlag);
  void describe(const Signature &signature);

  driver::JIT jit;
  host::KernelBody body = nullptr;
  unsigned lanes = 1;
  /// Without their addresses.
  SmallVector<host::BatchArgument> arguments;
  std::string signatureText;
};

namespace {
class Cancellation final : public PassInstrumentation {
public:
  explicit Cancellation(const host::StopFlag &flag) : flag(flag) {}

  void runBeforePass(Pass *pass, Operation *) override {
    if (flag)
      signalPassFailure(pass);
  }

private:
  const host::StopFlag &flag;
};
} // namespace

void EspalierKernel::describe(const Signature &signature) {
  llvm::json::Array list;
  for (auto [type, isRead, isWritten] : signature.parameters) {
    llvm::json::Array shape;
    for (int64_t size : type.getShape())
      shape.push_back(ShapedType::isDynamic(size) ? llvm::json::Value(nullptr)
                                                  : size);
    list.push_back(llvm::json::Object{
        {"type", llvm::formatv("{0}", type.getElementType()).str()},
        {"shape", std::move(shape)},
        {"read", isRead},
        {"written", isWritten}});
    arguments.push_back(
        {nullptr, 0, size_t(type.hasStaticShape() ? type.getNumElements() : 0),
         llvm::divideCeil(type.getElementTypeBitWidth(), 8), isRead,
         isWritten});
    arguments.append(type.getNumDynamicDims(), {nullptr, 0});
  }
  signatureText = llvm::formatv("{0}", llvm::json::Value(std::move(list)));
}

LogicalResult EspalierKernel::compile(const driver::Options &options,
                                      llvm::SourceMgr &sources,
                                      MLIRContext &context,
                                      const host::StopFlag &stopFlag) {
  auto report = [&](llvm::Error error) -> LogicalResult {
    return emitError(UnknownLoc::get(&context), toString(std::move(error)));
  };
  auto generator = driver::CodeGenerator::create(options, /*runsHere=*/true);
  if (!generator)
    return report(generator.takeError());
  OwningOpRef<ModuleOp> module = importSource(options, sources, context);
  if (!module)
    return failure();
  PassManager pm(&context, ModuleOp::getOperationName());
  pm.addInstrumentation(std::make_unique<Cancellation>(stopFlag));
  driver::addKernelFrontEnd(pm, *module, options);
  LowerToHostOptions lowering = driver::getLowering(options, *generator);
  lowering.interruptible = true;
  buildNativeBackEnd(pm, lowering, generator->getVectorBits());
  if (failed(pm.run(*module)))
    return failure();
  describe(Signature::get(*module));
  lanes = (*module)->getAttrOfType<IntegerAttr>(lanesAttrName).getInt();

  FailureOr<driver::CFunctions> functions =
      driver::findCFunctions(*module, options.libraries);
  if (failed(functions))
    return failure();
  llvm::Expected<driver::ObjectCode> object = generator->compile(*module);
  if (!object)
    return report(object.takeError());
  llvm::Expected<void *> entry =
      jit.load(std::move(*object), *functions, host::kernelSymbol);
  if (!entry)
    return report(entry.takeError());
  body = reinterpret_cast<host::KernelBody>(*entry);
  return success();
}

static std::string formatDiagnostic(const Diagnostic &diagnostic,
                                    StringRef severity) {
  auto place = diagnostic.getLocation()->findInstanceOf<FileLineColLoc>();
  return host::formatMessage(
      place ? host::Message{place.getFilename().str(), place.getLine(),
                            place.getColumn(), diagnostic.str()}
            : host::Message{.file = "", .text = diagnostic.str()},
      severity);
}

EspalierKernel *espalierKernelCreate(const char *fileName, const char *source,
                                     size_t sourceSize,
                                     const char *const *options,
                                     size_t numOptions) {
  SmallVector<const char *> words(ArrayRef(options, numOptions));
  words.append(
      {"--target=native", "--emit=shared", "-o-", "--", "compile", fileName});
  llvm::Expected<driver::Options> parsed =
      driver::parseOptions(words, /*isInProcess=*/true);
  if (!parsed) {
    setError("error: " + toString(parsed.takeError()));
    return nullptr;
  }

  InterruptWatch watch;
  auto kernel = std::make_unique<EspalierKernel>();
  std::string errors;
  runOnDeepStack([&] {
    llvm::SourceMgr sources;
    sources.AddNewSourceBuffer(
        llvm::MemoryBuffer::getMemBufferCopy({source, sourceSize}, fileName),
        {});
    DialectRegistry registry;
    registerDialects(registry);
    MLIRContext context(registry, MLIRContext::Threading::DISABLED);
    context.printOpOnDiagnostic(false);
    ScopedDiagnosticHandler collect(&context, [&](Diagnostic &diagnostic) {
      if (diagnostic.getSeverity() != DiagnosticSeverity::Error)
        return;
      errors += formatDiagnostic(diagnostic, "error");
      for (const Diagnostic &note : diagnostic.getNotes())
        errors += formatDiagnostic(note, "note");
    });
    if (failed(kernel->compile(*parsed, sources, context, watch.getFlag())))
      kernel.reset();
  });
  if (!kernel)
    setError(errors.empty() ? "error: interrupted" : errors);
  return kernel.release();
}

void espalierKernelDestroy(EspalierKernel *kernel) { delete kernel; }

const char *espalierKernelGetSignature(const EspalierKernel *kernel) {
  return kernel->signatureText.c_str();
}

bool espalierKernelCall(const EspalierKernel *kernel, void *const *arguments) {
  if (kernel->lanes > 1)
    return setError("error: the kernel was compiled for a batch");
  InterruptWatch watch;
  std::vector<host::Message> fault =
      host::callKernel(kernel->body, arguments, &watch.getFlag());
  return fault.empty() || setError(fault);
}

bool espalierKernelCallBatch(const EspalierKernel *kernel, size_t count,
                             void *const *arguments, const size_t *strides,
                             unsigned threads) {
  SmallVector<host::BatchArgument> batch = kernel->arguments;
  for (auto [position, argument] : llvm::enumerate(batch)) {
    argument.data = static_cast<char *>(arguments[position]);
    argument.stride = strides[position];
  }
  InterruptWatch watch;
  std::optional<host::InstanceFault> fault = host::callKernelBatch(
      kernel->body, kernel->lanes, count, batch, threads, &watch.getFlag());
  if (!fault)
    return true;
  fault->messages.push_back(
      {.file = "", .text = "in instance " + llvm::utostr(fault->instance)});
  return setError(fault->messages);
}
