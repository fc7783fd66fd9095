//===- Passes.h - From residual code to a Toolkit ---------------*- C++ -*-===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_SELECT_PASSES_H
#define ESPALIER_PASSES_SELECT_PASSES_H

#include "mlir/Pass/Pass.h"

namespace espalier {
/// A list with a dictionary of figures for each block that has operations.
constexpr llvm::StringLiteral profileAttrName = "espalier.profile";

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "espalier/Passes/Select/Passes.h.inc"

} // namespace espalier

#endif // ESPALIER_PASSES_SELECT_PASSES_H
