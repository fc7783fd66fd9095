//===- SymbolGraph.h - Who uses which function and global -----------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_PARTIALEVALUATION_SYMBOLGRAPH_H
#define ESPALIER_PASSES_PARTIALEVALUATION_SYMBOLGRAPH_H

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/BuiltinOps.h"
#include "llvm/ADT/SetVector.h"

namespace espalier::pe {

/// Visits the ops in and under `root` with each top-level name that they refer
/// to. Unlike `SymbolTable`, it looks into unregistered ops.
void forEachReference(
    mlir::Operation *root,
    llvm::function_ref<void(mlir::Operation *, mlir::StringAttr)> visit);

/// Whether `op` stays in its module even if nothing refers to it.
bool isRoot(mlir::Operation *op);

/// The references between the top-level ops of a module, when it was built.
class SymbolGraph {
public:
  explicit SymbolGraph(mlir::ModuleOp module);

  mlir::SymbolTable &getTable() { return table; }

  /// The top-level ops that `op` refers to, and those that they do, and so on.
  llvm::SetVector<mlir::Operation *> findReachable(mlir::Operation *op) const;

  /// Whether `function` is @main, and a run of the program is one run of it.
  bool isWholeProgram(mlir::func::FuncOp function) const {
    return function == wholeProgram;
  }

  /// Whether only the whole program, by direct calls, reaches `global`.
  bool isOwned(mlir::memref::GlobalOp global) const {
    return wholeProgram && global.isPrivate() && !global.isExternal() &&
           !exposed.contains(global);
  }

private:
  void close(llvm::SetVector<mlir::Operation *> &ops) const;

  mlir::SymbolTable table;
  llvm::DenseMap<mlir::Operation *, llvm::SetVector<mlir::Operation *>> edges;
  mlir::func::FuncOp wholeProgram;
  llvm::SetVector<mlir::Operation *> exposed;
};

} // namespace espalier::pe

#endif // ESPALIER_PASSES_PARTIALEVALUATION_SYMBOLGRAPH_H
