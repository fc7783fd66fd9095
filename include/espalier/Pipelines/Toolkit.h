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

/// Adds the passes that take a source to a `toolkit.program`, or only to the
/// residual code that is chosen for `machine`.
void buildToolkitPipeline(mlir::OpPassManager &pm,
                          const PipelineOptions &options,
                          const toolkit::Machine &machine,
                          bool stopAtDataflow = false);

/// Registers that as `espalier-to-toolkit`.
void registerToolkitPipeline();

} // namespace espalier

#endif // ESPALIER_PIPELINES_TOOLKIT_H
