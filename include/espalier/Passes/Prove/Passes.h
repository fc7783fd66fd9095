//===- Passes.h - Translation validation ----------------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_PROVE_PASSES_H
#define ESPALIER_PASSES_PROVE_PASSES_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Pass/PassOptions.h"

namespace espalier {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "espalier/Passes/Prove/Passes.h.inc"

} // namespace espalier

#endif // ESPALIER_PASSES_PROVE_PASSES_H
