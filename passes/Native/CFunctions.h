//===- CFunctions.h - Declarations that stand for C functions -------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_NATIVE_CFUNCTIONS_H
#define ESPALIER_PASSES_NATIVE_CFUNCTIONS_H

#include "RuntimeCalls.h"

namespace espalier::native {

/// Records each declaration's name, which passes may then change.
void noteCNames(mlir::ModuleOp module);

/// Gives each declaration that is called a body, which calls the C function by
/// the convention that docs/host.md describes.
mlir::LogicalResult defineCFunctions(mlir::ModuleOp module,
                                     RuntimeCalls &calls);

} // namespace espalier::native

#endif // ESPALIER_PASSES_NATIVE_CFUNCTIONS_H
