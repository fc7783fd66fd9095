//===- Passes.h - Code generation for the F18A ------------------*- C++ -*-===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_F18A_PASSES_H
#define ESPALIER_PASSES_F18A_PASSES_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"

namespace espalier::f18a {

/// What code is chosen for, once it fits its core. Energy is the time that the
/// core is busy; time also counts what it makes other cores wait.
enum class Objective : uint8_t { Time, Size, Energy };

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "espalier/Passes/F18A/Passes.h.inc"

} // namespace espalier::f18a

#endif // ESPALIER_PASSES_F18A_PASSES_H
