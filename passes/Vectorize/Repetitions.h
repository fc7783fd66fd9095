//===- Repetitions.h - Runs of ops that repeat ----------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_VECTORIZE_REPETITIONS_H
#define ESPALIER_PASSES_VECTORIZE_REPETITIONS_H

#include "mlir/IR/Operation.h"

namespace espalier {

/// The ops of a block but its constants, numbered.
class OpSequence {
public:
  explicit OpSequence(mlir::Block &block);

  /// How an operand changes from one repeat to the next.
  enum class Change : uint8_t {
    /// It is the same value.
    None,
    /// It is the same result of an op that is equally far back.
    Shift,
    /// It is a number, and may be another.
    Constant,
    Irregular
  };

  struct Repetition {
    size_t begin, period, count;
    size_t getEnd() const { return begin + period * count; }
  };

  /// Repetitions of at least `leastOps` that do not overlap, in order. Within
  /// one, each operand changes in a regular way.
  llvm::SmallVector<Repetition> findRepetitions(size_t leastOps) const;

  Change getChange(size_t position, size_t period, unsigned operand) const;
  std::optional<size_t> getPosition(mlir::Operation *op) const;
  mlir::Operation *operator[](size_t position) const { return ops[position]; }

private:
  bool repeats(size_t position, size_t period) const;

  llvm::SmallVector<mlir::Operation *> ops;
  llvm::DenseMap<mlir::Operation *, size_t> positions;
};

} // namespace espalier

#endif // ESPALIER_PASSES_VECTORIZE_REPETITIONS_H
