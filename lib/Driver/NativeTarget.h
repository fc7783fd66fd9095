//===- NativeTarget.h - Code for the host, run or linked ------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_LIB_DRIVER_NATIVETARGET_H
#define ESPALIER_LIB_DRIVER_NATIVETARGET_H

#include "JIT.h"
#include "Target.h"
#include "espalier/Pipelines/Native.h"

namespace espalier::driver {

/// Runs the cores of a program on threads. The mpi target differs from it only
/// in where they run.
class NativeTarget : public Target {
public:
  using Target::Target;

  mlir::LogicalResult open(llvm::SourceMgr &sources) override;
  mlir::LogicalResult buildPipeline(mlir::OpPassManager &pm,
                                    mlir::ModuleOp module) override;
  mlir::LogicalResult link(mlir::ModuleOp module,
                           llvm::MemoryBufferRef file) override;
  mlir::LogicalResult load(mlir::ModuleOp module) override;
  bool emitEncoded(llvm::raw_ostream &os) const override;
  mlir::LogicalResult run(host::InputStream &input,
                          host::OutputStream &output) override;
  /// The runtime does all of it.
  mlir::LogicalResult runBatch(host::InputStream &input,
                               host::OutputStream &output) override {
    return run(input, output);
  }
  void printHeader(llvm::raw_ostream &os) const override { os << header; }

protected:
  /// Takes the result of the pipeline to the form that is emitted or run.
  mlir::LogicalResult generateCode(mlir::ModuleOp module,
                                   const LowerToHostOptions &lowering);

  std::optional<CodeGenerator> generator;
  /// Null unless the code is to run in this process.
  std::unique_ptr<host::Job> job;

private:
  llvm::Error makeFile(mlir::ModuleOp module);
  llvm::Error loadCode(mlir::ModuleOp module, const CFunctions &functions);
  void report(const host::Outcome &outcome);

  /// The form to emit, unless that is IR.
  std::optional<std::string> encoded;
  std::string header;
  JIT jit;
  host::Describe describeProgram = nullptr;
};

/// Adds the passes that take the function of the options to its residual form.
void addKernelFrontEnd(mlir::OpPassManager &pm, mlir::ModuleOp module,
                       const Options &options);

/// For threads, a batch or a function.
LowerToHostOptions getLowering(const Options &options,
                               const CodeGenerator &generator);

constexpr llvm::StringLiteral nativeForms[] = {"dataflow", "spatial", "dot",
                                               "llvm",     "exe",     "shared"};
constexpr SchemeOptions nativeScheme = {.heapWords = 1 << 24};

} // namespace espalier::driver

#endif // ESPALIER_LIB_DRIVER_NATIVETARGET_H
