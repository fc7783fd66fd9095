//===- Lifetimes.h - Fewer values in registers at a time ------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_VECTORIZE_LIFETIMES_H
#define ESPALIER_PASSES_VECTORIZE_LIFETIMES_H

#include "mlir/IR/Block.h"

namespace espalier {

/// Finishes `width` results of `block` at a time, where its source may have
/// advanced them all in turn. Divisions and square roots start first.
void orderByDemand(mlir::Block &block, size_t width);

/// The sum of the distances from each result in `block` to its last use.
uint64_t sumLifetimes(mlir::Block &block);

} // namespace espalier

#endif // ESPALIER_PASSES_VECTORIZE_LIFETIMES_H
