//===- Passes.h - Elementary functions as code ------------------*- C++ -*-===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_MATH_PASSES_H
#define ESPALIER_PASSES_MATH_PASSES_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"

namespace espalier {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "espalier/Passes/Math/Passes.h.inc"

} // namespace espalier

#endif // ESPALIER_PASSES_MATH_PASSES_H
