//===- RuntimeCalls.h - Builds calls of the host runtime ------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_NATIVE_RUNTIMECALLS_H
#define ESPALIER_PASSES_NATIVE_RUNTIMECALLS_H

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/BuiltinOps.h"
#include "llvm/ADT/StringMap.h"

namespace espalier::native {

/// Builds the calls that Target/Host/Runtime.h describes, and declares what
/// they need in the module. Each call reports the builder's location.
class RuntimeCalls {
public:
  explicit RuntimeCalls(mlir::ModuleOp module);

  /// `mayEnd` makes exhausted input the program's normal end.
  mlir::Value read(mlir::ImplicitLocOpBuilder &builder, mlir::Type type,
                   bool mayEnd);
  void write(mlir::ImplicitLocOpBuilder &builder, mlir::Value value,
             bool endsLine);
  void print(mlir::ImplicitLocOpBuilder &builder, llvm::StringRef text);

  /// Starts the threads of a network, and gives each its number as an index.
  mlir::Value fork(mlir::ImplicitLocOpBuilder &builder, unsigned count,
                   int done);
  /// Sends `value`, or else receives a `type`. `description` explains a wait.
  mlir::Value transfer(mlir::ImplicitLocOpBuilder &builder, unsigned channel,
                       mlir::Type type, mlir::Value value,
                       llvm::StringRef description);
  void poll(mlir::ImplicitLocOpBuilder &builder);

  /// Counts `call` against the limit on depth.
  void bracket(mlir::Operation *call);

  /// Stops the run unless `condition` holds. `{0}` and `{1}` in `message` stand
  /// for `numbers`, which are indices.
  void require(mlir::ImplicitLocOpBuilder &builder, mlir::Value condition,
               llvm::StringRef message, mlir::ValueRange numbers = {});

private:
  void call(mlir::ImplicitLocOpBuilder &builder, llvm::StringRef name,
            mlir::ValueRange arguments);
  mlir::Value getString(mlir::ImplicitLocOpBuilder &builder,
                        llvm::StringRef text);
  mlir::Value getScratch(mlir::ImplicitLocOpBuilder &builder, mlir::Type type);

  mlir::OpBuilder declarations;
  mlir::LLVM::GlobalOp runtime;
  llvm::StringMap<mlir::LLVM::LLVMFuncOp> functions;
  llvm::StringMap<mlir::LLVM::GlobalOp> strings;
  llvm::DenseMap<std::pair<mlir::Operation *, mlir::Type>, mlir::Value> scratch;
};

/// Makes `op`, if it is arithmetic or control, fail cleanly or not at all.
void guardComputation(mlir::Operation *op, RuntimeCalls &calls);

/// Makes `op`, if it uses memory, fail cleanly or not at all.
void guardMemory(mlir::Operation *op, RuntimeCalls &calls);

/// Moves the parts of very long blocks into functions of their own.
void splitLongBlocks(mlir::ModuleOp module);

/// Keeps only small allocations that happen once a call on the stack, and
/// frees the others where they are known to be dead.
void moveAllocationsToHeap(mlir::ModuleOp module);

} // namespace espalier::native

#endif // ESPALIER_PASSES_NATIVE_RUNTIMECALLS_H
