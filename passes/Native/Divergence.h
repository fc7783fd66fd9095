//===- Divergence.h - What differs between instances ----------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_NATIVE_DIVERGENCE_H
#define ESPALIER_PASSES_NATIVE_DIVERGENCE_H

#include "mlir/IR/BuiltinOps.h"
#include "llvm/ADT/SetVector.h"

namespace espalier::native {

/// Whether `spreadOverLanes` can take the module. It needs numbers of up to 64
/// bits, and arrays of a fixed and modest size that are only used by name.
bool canSpreadOverLanes(mlir::ModuleOp module);

/// The numbers that may differ between the instances that are running, and the
/// arrays that each instance has its own of. All loops are `scf.while`.
llvm::SetVector<mlir::Value> findVaryingValues(mlir::ModuleOp module);

} // namespace espalier::native

#endif // ESPALIER_PASSES_NATIVE_DIVERGENCE_H
