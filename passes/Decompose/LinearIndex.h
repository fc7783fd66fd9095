//===- LinearIndex.h - Indices that follow loop counters --------*- C++ -*-===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_DECOMPOSE_LINEARINDEX_H
#define ESPALIER_PASSES_DECOMPOSE_LINEARINDEX_H

#include "mlir/IR/Builders.h"
#include "llvm/ADT/MapVector.h"

namespace espalier {

/// The passes of the normalized loop whose counter is `counter`, if they are
/// known and there are any.
std::optional<int64_t> getPasses(mlir::Value counter);

/// A constant plus multiples of the counters of loops with known passes.
struct LinearIndex {
  int64_t offset = 0;
  llvm::SmallMapVector<mlir::Value, int64_t, 2> factors = {};

  /// Nothing unless `value` has this form and no step towards it overflows.
  static std::optional<LinearIndex> analyze(mlir::Value value);

  /// The least and the greatest value.
  std::pair<int64_t, int64_t> getBounds() const;
  /// The index in one pass of a loop.
  LinearIndex fix(mlir::Value counter, int64_t pass) const;
  mlir::Value materialize(mlir::ImplicitLocOpBuilder &b) const;
};

} // namespace espalier

#endif // ESPALIER_PASSES_DECOMPOSE_LINEARINDEX_H
