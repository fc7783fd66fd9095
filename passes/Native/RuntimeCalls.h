//===- RuntimeCalls.h - Builds calls of the host runtime ------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_NATIVE_RUNTIMECALLS_H
#define ESPALIER_PASSES_NATIVE_RUNTIMECALLS_H

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/BuiltinOps.h"
#include "llvm/ADT/StringMap.h"

namespace espalier::native {

constexpr llvm::StringLiteral enterSymbol = "espalierEnter";

mlir::Value getI32(mlir::ImplicitLocOpBuilder &builder, int64_t value);

/// Makes `text` a message for `RuntimeCalls::require` that has no numbers.
std::string escapeMessage(llvm::StringRef text);

/// Builds the calls that target/Host/Calls.h describes, and declares what
/// they need in the module. An error is reported at the builder's location.
class RuntimeCalls {
public:
  explicit RuntimeCalls(mlir::ModuleOp module);

  mlir::Value read(mlir::ImplicitLocOpBuilder &builder, mlir::Type type);
  void write(mlir::ImplicitLocOpBuilder &builder, mlir::Value value,
             bool endsLine);
  void print(mlir::ImplicitLocOpBuilder &builder, llvm::StringRef text);

  /// Counts `call` against the limit on depth.
  void bracket(mlir::Operation *call);

  /// Stops the run unless `condition` holds. `{0}` and `{1}` in `message` stand
  /// for `numbers`, which are indices.
  void require(mlir::ImplicitLocOpBuilder &builder, mlir::Value condition,
               llvm::StringRef message, mlir::ValueRange numbers = {});

  /// Calls any function of the runtime. A null `result` stands for none.
  mlir::Value call(mlir::ImplicitLocOpBuilder &builder, llvm::StringRef name,
                   mlir::ValueRange arguments, mlir::Type result = {});
  /// The same for a function that takes the caller's place first.
  mlir::Value callFromSite(mlir::ImplicitLocOpBuilder &builder,
                           llvm::StringRef name, mlir::ValueRange arguments,
                           mlir::Type result = {});

  /// These three return an address.
  mlir::Value getString(mlir::ImplicitLocOpBuilder &builder,
                        llvm::StringRef text);
  mlir::Value getScratch(mlir::ImplicitLocOpBuilder &builder, mlir::Type type);
  mlir::Value addTable(mlir::ImplicitLocOpBuilder &builder,
                       llvm::StringRef name,
                       mlir::DenseIntElementsAttr contents, bool isConstant);

private:
  mlir::OpBuilder declarations;
  unsigned numTables = 0;
  llvm::StringMap<mlir::LLVM::LLVMFuncOp> functions;
  llvm::StringMap<mlir::LLVM::GlobalOp> strings;
  llvm::DenseMap<std::pair<mlir::Operation *, mlir::Type>, mlir::Value> scratch;
};

/// Makes `op`, if it is arithmetic or control, fail cleanly or not at all.
void guardComputation(mlir::Operation *op, RuntimeCalls &calls);

/// Makes `op`, if it uses memory, fail cleanly or not at all.
void guardMemory(mlir::Operation *op, RuntimeCalls &calls);

/// Computes what a chain of selects on one index gives, if it can.
void computeProgression(mlir::arith::SelectOp chain);

/// Replaces a read, a write or a print, whose number may have become a vector.
void lowerStream(mlir::Operation *op, RuntimeCalls &calls);

/// Keeps only small allocations that happen once a call on the stack, and
/// frees the others where they are known to be dead.
void moveAllocationsToHeap(mlir::ModuleOp module);

} // namespace espalier::native

#endif // ESPALIER_PASSES_NATIVE_RUNTIMECALLS_H
