//===- WhileLoops.h - One form for all loops ------------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_COMMON_WHILELOOPS_H
#define ESPALIER_PASSES_COMMON_WHILELOOPS_H

#include "mlir/Dialect/SCF/IR/SCF.h"

namespace espalier {

/// Replaces `loop` by one that carries the counter last, and whose first block
/// only tests it.
mlir::scf::WhileOp convertToWhile(mlir::scf::ForOp loop);

} // namespace espalier

#endif // ESPALIER_PASSES_COMMON_WHILELOOPS_H
