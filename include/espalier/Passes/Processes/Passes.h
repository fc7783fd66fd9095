//===- Passes.h - Process networks on a mesh ------------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_PROCESSES_PASSES_H
#define ESPALIER_PASSES_PROCESSES_PASSES_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"
#include "mlir/Pass/PassManager.h"

namespace espalier {

/// Whether `module` is one network, none of whose cores has coordinates.
bool isUnplacedNetwork(mlir::ModuleOp module);

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "espalier/Passes/Processes/Passes.h.inc"

} // namespace espalier

#endif // ESPALIER_PASSES_PROCESSES_PASSES_H
