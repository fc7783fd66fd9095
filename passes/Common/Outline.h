//===- Outline.h - Turning ops into a function ------------------*- C++ -*-===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_COMMON_OUTLINE_H
#define ESPALIER_PASSES_COMMON_OUTLINE_H

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace espalier {

/// Ops of one block, in its order, that could all run where the last one does.
struct Subgraph {
  explicit Subgraph(llvm::ArrayRef<mlir::Operation *> ops);

  /// Adds a private function from `inputs` to `outputs` that does what the ops
  /// do. It has its own copy of each constant that is no input.
  mlir::func::FuncOp createFunction(llvm::StringRef name,
                                    mlir::SymbolTable &symbols) const;

  mlir::func::CallOp addCall(mlir::func::FuncOp function) const;

  /// Erases the ops.
  void replaceBy(mlir::func::CallOp call);

  llvm::SmallVector<mlir::Operation *> ops;
  /// What the ops take from others, except for constants.
  llvm::SmallVector<mlir::Value> inputs;
  llvm::SmallVector<std::pair<mlir::OpOperand *, unsigned>> inputUses;
  /// What others take from the ops.
  llvm::SmallVector<mlir::Value> outputs;
};

} // namespace espalier

#endif // ESPALIER_PASSES_COMMON_OUTLINE_H
