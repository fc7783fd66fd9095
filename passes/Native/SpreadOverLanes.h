//===- SpreadOverLanes.h - An instance in each lane of a vector -----------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_NATIVE_SPREADOVERLANES_H
#define ESPALIER_PASSES_NATIVE_SPREADOVERLANES_H

#include "RuntimeCalls.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace espalier::native {

/// Makes a guarded module run `lanes` instances at once, and lowers its
/// streams. An array of an instance gets the lanes as a last dimension.
void spreadOverLanes(mlir::ModuleOp module, mlir::func::FuncOp main,
                     unsigned lanes, RuntimeCalls &calls);

} // namespace espalier::native

#endif // ESPALIER_PASSES_NATIVE_SPREADOVERLANES_H
