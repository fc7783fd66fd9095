//===- Library.h - The math library's functions -----------------*- C++ -*-===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_MATH_LIBRARY_H
#define ESPALIER_PASSES_MATH_LIBRARY_H

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/BuiltinOps.h"

namespace espalier {

/// Copies code from Library.mlir into one module. A function is named as the
/// `math` op that it computes.
class MathLibrary {
public:
  explicit MathLibrary(mlir::ModuleOp module);

  bool has(llvm::StringRef name) { return lookup(name) != nullptr; }

  /// The ops that `emitInline` makes, without constants.
  unsigned getSize(llvm::StringRef name) { return getSize(lookup(name)); }

  /// Emits a function's body, and the bodies of those that it calls.
  llvm::SmallVector<mlir::Value> emitInline(mlir::OpBuilder &builder,
                                            mlir::Location loc,
                                            llvm::StringRef name,
                                            mlir::ValueRange arguments) {
    return emitInline(builder, loc, lookup(name), arguments);
  }

  /// Emits a call to a function of the module, which is made on first use with
  /// the body that `emitBody` gives it.
  mlir::ValueRange
  emitCall(mlir::OpBuilder &builder, mlir::Location loc, llvm::StringRef name,
           mlir::ValueRange arguments,
           llvm::function_ref<llvm::SmallVector<mlir::Value>(mlir::OpBuilder &,
                                                             mlir::ValueRange)>
               emitBody);

private:
  mlir::func::FuncOp lookup(llvm::StringRef name);
  unsigned getSize(mlir::func::FuncOp function);
  llvm::SmallVector<mlir::Value> emitInline(mlir::OpBuilder &builder,
                                            mlir::Location loc,
                                            mlir::func::FuncOp function,
                                            mlir::ValueRange arguments);

  mlir::OwningOpRef<mlir::ModuleOp> library;
  mlir::SymbolTable librarySymbols;
  mlir::SymbolTable moduleSymbols;
  llvm::StringMap<mlir::func::FuncOp> subroutines;
};

/// Makes `op` work on 64-bit scalars, or replaces it if it needs no library.
/// Returns the op that is left to expand, or null.
mlir::FailureOr<mlir::Operation *> simplifyMath(mlir::Operation *op);

/// Whether `op` is `sin`, `cos` or `tan`.
bool takesAngle(mlir::Operation *op);

/// Expands the ops of `block` that take an angle.
void expandAngles(mlir::Block &block, MathLibrary &library);

} // namespace espalier

#endif // ESPALIER_PASSES_MATH_LIBRARY_H
