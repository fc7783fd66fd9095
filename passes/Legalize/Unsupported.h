//===- Unsupported.h - Why an op cannot become word code --------*- C++ -*-===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_LEGALIZE_UNSUPPORTED_H
#define ESPALIER_PASSES_LEGALIZE_UNSUPPORTED_H

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/TypeUtilities.h"

namespace espalier {

/// Reports the likeliest reason why there is no word code for `op`.
inline mlir::LogicalResult emitUnsupported(mlir::Operation *op) {
  mlir::InFlightDiagnostic diag = mlir::emitError(op->getLoc());
  for (mlir::TypeRange types :
       {mlir::TypeRange(op->getResults()), mlir::TypeRange(op->getOperands())})
    for (mlir::Type whole : types)
      if (mlir::Type type = mlir::getElementTypeOrSelf(whole); type.isFloat())
        return diag << "the target has no floating point for " << type
                    << "; use fixed point, or --target=native";
  if (auto call = llvm::dyn_cast<mlir::func::CallOp>(op))
    return diag << "cannot inline this call of '" << call.getCallee()
                << "', which is recursive or has no body; a core has no call "
                << "stack for data, so write a loop";
  return diag << "the target has no code for '" << op->getName() << "'";
}

} // namespace espalier

#endif // ESPALIER_PASSES_LEGALIZE_UNSUPPORTED_H
