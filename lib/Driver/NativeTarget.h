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

  mlir::LogicalResult buildPipeline(mlir::OpPassManager &pm,
                                    mlir::ModuleOp module) override;
  mlir::LogicalResult link(mlir::ModuleOp module,
                           llvm::MemoryBufferRef file) override;
  mlir::LogicalResult load(mlir::ModuleOp module) override;
  bool emitEncoded(llvm::raw_ostream &os) const override;
  mlir::LogicalResult run(host::InputStream &input,
                          host::OutputStream &output) override;

protected:
  /// Takes the result of the pipeline to the form that is emitted or run.
  mlir::LogicalResult generateCode(mlir::ModuleOp module,
                                   const LowerToHostOptions &lowering);

  /// Null unless the code is to run in this process.
  std::unique_ptr<host::Job> job;

private:
  llvm::Error makeExecutable(mlir::ModuleOp module, bool usesMpi);
  llvm::Error loadCode(mlir::ModuleOp module, CFunctions functions);
  void report(const host::Outcome &outcome);

  /// The form to emit, unless that is IR.
  std::optional<std::string> encoded;
  JIT jit;
  host::Describe describe = nullptr;
};

constexpr llvm::StringLiteral nativeForms[] = {"dataflow", "spatial", "dot",
                                               "llvm", "exe"};
constexpr SchemeOptions nativeScheme = {.heapWords = 1 << 24};

} // namespace espalier::driver

#endif // ESPALIER_LIB_DRIVER_NATIVETARGET_H
