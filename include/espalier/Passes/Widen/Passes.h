//===- Passes.h - Integers wider than a word --------------------*- C++ -*-===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_WIDEN_PASSES_H
#define ESPALIER_PASSES_WIDEN_PASSES_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"

namespace espalier {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "espalier/Passes/Widen/Passes.h.inc"

} // namespace espalier

#endif // ESPALIER_PASSES_WIDEN_PASSES_H
