//===- Passes.h - Passes on skeletons -------------------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_SKELETON_PASSES_H
#define ESPALIER_PASSES_SKELETON_PASSES_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"

namespace espalier {

/// Whether the skeletons of `module`, if any, leave its lines of output in one
/// order, however fast their processes run.
bool hasFixedOutputOrder(mlir::ModuleOp module);

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "espalier/Passes/Skeleton/Passes.h.inc"

} // namespace espalier

#endif // ESPALIER_PASSES_SKELETON_PASSES_H
