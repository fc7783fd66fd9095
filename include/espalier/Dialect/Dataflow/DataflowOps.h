//===- DataflowOps.h - The dataflow dialect -------------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_DIALECT_DATAFLOW_DATAFLOWOPS_H
#define ESPALIER_DIALECT_DATAFLOW_DATAFLOWOPS_H

#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/OpImplementation.h"
#include "mlir/Interfaces/ControlFlowInterfaces.h"
#include "mlir/Interfaces/InferIntRangeInterface.h"
#include "mlir/Interfaces/InferTypeOpInterface.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

namespace espalier::dataflow {

/// The input and output streams. They are one resource, so that reads and
/// writes keep their order but do not alias memory.
struct StreamResource : mlir::SideEffects::Resource::Base<StreamResource> {
  llvm::StringRef getName() final { return "Stream"; }
};

/// Whether `loop` is an `scf.while` whose condition is the constant true.
bool isEndlessLoop(mlir::Operation *loop);

/// Whether the body of `function` has an endless loop that every run reaches.
/// Such a program ends, normally, when its input does.
bool neverReturns(mlir::Operation *function);

} // namespace espalier::dataflow

#include "espalier/Dialect/Dataflow/DataflowDialect.h.inc"

#define GET_OP_CLASSES
#include "espalier/Dialect/Dataflow/DataflowOps.h.inc"

#endif // ESPALIER_DIALECT_DATAFLOW_DATAFLOWOPS_H
