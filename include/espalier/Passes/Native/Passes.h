//===- Passes.h - Passes for the host processor ---------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_NATIVE_PASSES_H
#define ESPALIER_PASSES_NATIVE_PASSES_H

#include "mlir/Pass/Pass.h"

namespace espalier {
/// Starts the symbol of each C function that `espalier-lower-to-host` calls.
/// LLVM drops it, so the name may also be one that upstream's lowerings
/// declare.
constexpr llvm::StringLiteral cSymbolPrefix = "\1";

/// The lanes that it has given a kernel.
constexpr llvm::StringLiteral lanesAttrName = "espalier.lanes";

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "espalier/Passes/Native/Passes.h.inc"

} // namespace espalier

#endif // ESPALIER_PASSES_NATIVE_PASSES_H
