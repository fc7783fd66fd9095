//===- Scopes.h - The blocks of a program, and their control ----*- C++ -*-===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_COMMON_SCOPES_H
#define ESPALIER_PASSES_COMMON_SCOPES_H

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "passes/Common/ScopeTree.h"
#include "llvm/ADT/BitVector.h"

namespace espalier {

/// The frequency of code that runs once. It leaves room for branches to halve.
constexpr int64_t onceFrequency = 16;

/// Whether `op` is a loop or a branch, partitioned or not.
bool isLoopOrBranch(mlir::Operation *op);

/// Numbers the blocks of a residual or partitioned `@main`: its own, and those
/// of its loops, branches and subroutines. Loops, branches and calls are its
/// *controls*.
class Scopes {
public:
  explicit Scopes(mlir::func::FuncOp main);

  const ScopeTree &getTree() const { return tree; }
  llvm::ArrayRef<mlir::Block *> getBlocks() const { return blocks; }
  llvm::ArrayRef<mlir::Operation *> getControls() const { return controls; }

  /// The scope of `block`, or of the nearest block around it that is one.
  unsigned find(mlir::Block *block) const;
  /// The controls on any way to `scope`.
  const llvm::BitVector &getLeading(unsigned scope) const {
    return leading[scope];
  }
  /// How often `block` is expected to run.
  int64_t getFrequency(mlir::Block *block) const {
    return frequencies[find(block)];
  }

private:
  void add(mlir::Block &block, llvm::ArrayRef<unsigned> entrances);

  ScopeTree tree;
  llvm::SmallVector<mlir::Block *> blocks;
  llvm::SmallVector<mlir::Operation *> controls;
  llvm::DenseMap<mlir::Block *, unsigned> numbers;
  llvm::DenseMap<mlir::Operation *, llvm::SmallVector<unsigned>> callsOf;
  std::vector<llvm::BitVector> leading;
  std::vector<int64_t> frequencies;
};

} // namespace espalier

#endif // ESPALIER_PASSES_COMMON_SCOPES_H
