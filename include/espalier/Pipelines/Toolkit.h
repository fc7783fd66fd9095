//===- Toolkit.h - The way to a Toolkit -------------------------*- C++ -*-===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PIPELINES_TOOLKIT_H
#define ESPALIER_PIPELINES_TOOLKIT_H

#include "espalier/Pipelines/Pipelines.h"
#include "espalier/Target/Toolkit/Machine.h"

namespace espalier {

/// Adds the passes that take a program to a `toolkit.program`, or only as far
/// as its residual form.
void buildToolkitPipeline(mlir::OpPassManager &pm,
                          const PipelineOptions &options,
                          const toolkit::Machine &machine,
                          bool stopAtDataflow = false);

} // namespace espalier

#endif // ESPALIER_PIPELINES_TOOLKIT_H
