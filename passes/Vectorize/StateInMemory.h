//===- StateInMemory.h - Loop state beyond the registers ------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_VECTORIZE_STATEINMEMORY_H
#define ESPALIER_PASSES_VECTORIZE_STATEINMEMORY_H

#include "mlir/Dialect/SCF/IR/SCF.h"

namespace espalier {

/// If `loop` carries more floats than there are registers, replaces it by one
/// that keeps them in the frame. LLVM would spill each new value, and copy it
/// over the old one at the end of the trip.
void keepStateInMemory(mlir::scf::WhileOp loop);

} // namespace espalier

#endif // ESPALIER_PASSES_VECTORIZE_STATEINMEMORY_H
