//===- Input.h - The start of every pipeline --------------------*- C++ -*-===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PIPELINES_INPUT_H
#define ESPALIER_PIPELINES_INPUT_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/PassManager.h"

namespace espalier {

/// Adds the passes that take any accepted source to scalars, memrefs,
/// structured control and streams.
void buildInputPipeline(mlir::OpPassManager &pm);

/// Adds those passes if the interpreter cannot run `module` as it is.
void buildInterpreterPipeline(mlir::OpPassManager &pm, mlir::ModuleOp module);

} // namespace espalier

#endif // ESPALIER_PIPELINES_INPUT_H
