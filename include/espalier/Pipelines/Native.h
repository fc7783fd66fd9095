//===- Native.h - The way to the host processor ---------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PIPELINES_NATIVE_H
#define ESPALIER_PIPELINES_NATIVE_H

#include "espalier/Passes/Native/Passes.h"
#include "espalier/Pipelines/Pipelines.h"

namespace espalier {

/// Adds the passes that take a source to its residual dataflow form, or to a
/// network if it has skeletons.
void buildNativeFrontEnd(mlir::OpPassManager &pm,
                         const PipelineOptions &options);

/// Adds the passes that take the result of the front end to the LLVM dialect.
void buildNativeBackEnd(mlir::OpPassManager &pm,
                        const LowerToHostOptions &options);

/// Registers the two together as `espalier-to-native`.
void registerNativePipeline();

} // namespace espalier

#endif // ESPALIER_PIPELINES_NATIVE_H
