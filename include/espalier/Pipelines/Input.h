//===- Input.h - The start of every pipeline --------------------*- C++ -*-===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PIPELINES_INPUT_H
#define ESPALIER_PIPELINES_INPUT_H

#include "espalier/Pipelines/Pipelines.h"

namespace espalier {

/// Adds the passes that take any accepted source to scalars, memrefs,
/// structured control and streams.
void buildInputPipeline(mlir::OpPassManager &pm);

/// Adds those passes, and makes loops of skeletons, if the interpreter cannot
/// run `module` as it is.
void buildInterpreterPipeline(mlir::OpPassManager &pm, mlir::ModuleOp module);

/// Adds the passes that rewrite skeletons as `options` ask, and expand them to
/// a network. They follow those of the input.
void buildSkeletonPipeline(mlir::OpPassManager &pm,
                           const PipelineOptions &options,
                           unsigned splitMasters = 0);

} // namespace espalier

#endif // ESPALIER_PIPELINES_INPUT_H
