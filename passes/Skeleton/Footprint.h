//===- Footprint.h - What a stage touches ---------------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_SKELETON_FOOTPRINT_H
#define ESPALIER_PASSES_SKELETON_FOOTPRINT_H

#include "espalier/Dialect/Skeleton/SkeletonOps.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "llvm/ADT/SetVector.h"

namespace espalier::skeleton {

/// What some code does, with all that it calls but without the skeletons that
/// it runs.
struct Footprint {
  /// Names are looked up in `symbols`, wherever `root` stands.
  Footprint(mlir::Operation *root, const mlir::SymbolTable &symbols);

  /// The functions and globals that it uses.
  llvm::SetVector<mlir::Operation *> used;
  /// The globals that it may change.
  llvm::SetVector<mlir::memref::GlobalOp> written;
  /// An op that takes input, and one that runs a skeleton, if there is one.
  mlir::Operation *read = nullptr, *run = nullptr;
  bool prints = false;
};

/// The `seq` and `reduce` ops in `steps`.
llvm::SmallVector<mlir::Operation *>
getStages(llvm::ArrayRef<mlir::Operation *> steps);
mlir::func::FuncOp getCallee(mlir::Operation *stage,
                             const mlir::SymbolTable &symbols);
mlir::MutableOperandRange getWith(mlir::Operation *stage);

/// Whether `function` may change the array that is its argument `number`, or
/// let others change it.
bool mayWriteArgument(mlir::func::FuncOp function, unsigned number,
                      const mlir::SymbolTable &symbols);

/// Whether a stage in `step` may remember anything from one item to the next.
/// C functions are trusted not to.
bool keepsState(mlir::Operation *step, const mlir::SymbolTable &symbols);

/// Whether the function of `source` always says that it has another item.
bool isEndless(SeqOp source, const mlir::SymbolTable &symbols);

} // namespace espalier::skeleton

#endif // ESPALIER_PASSES_SKELETON_FOOTPRINT_H
