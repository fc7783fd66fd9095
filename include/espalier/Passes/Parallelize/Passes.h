//===- Passes.h - Parallelism from sequential code ------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_PARALLELIZE_PASSES_H
#define ESPALIER_PASSES_PARALLELIZE_PASSES_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"
#include "mlir/Pass/PassManager.h"

namespace espalier {

/// The attribute in which `espalier-parallelize` leaves its table.
constexpr llvm::StringLiteral tradeOffAttrName = "espalier.trade_off";

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "espalier/Passes/Parallelize/Passes.h.inc"

} // namespace espalier

#endif // ESPALIER_PASSES_PARALLELIZE_PASSES_H
