//===- Inlining.h - Copies a subroutine to its calls ------------*- C++ -*-===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_COMMON_INLINING_H
#define ESPALIER_PASSES_COMMON_INLINING_H

#include "espalier/Dialect/Spatial/SpatialOps.h"
#include "mlir/IR/IRMapping.h"

namespace espalier {

/// Replaces each call of `subroutine` by its body, and erases it.
inline void inlineCalls(spatial::SubroutineOp subroutine) {
  for (mlir::Operation *call : llvm::to_vector(subroutine->getUsers())) {
    mlir::OpBuilder builder(call);
    mlir::IRMapping copies;
    copies.map(subroutine.getBody()->getArguments(),
               llvm::cast<spatial::CallOp>(call).getArguments());
    for (mlir::Operation &op : subroutine.getBody()->without_terminator())
      builder.clone(op, copies);
    for (auto [result, value] :
         llvm::zip(call->getResults(), subroutine.getYielded()))
      result.replaceAllUsesWith(copies.lookupOrDefault(value));
    call->erase();
  }
  subroutine.erase();
}

} // namespace espalier

#endif // ESPALIER_PASSES_COMMON_INLINING_H
