//===- Native.h - The way to the host processor ---------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PIPELINES_NATIVE_H
#define ESPALIER_PIPELINES_NATIVE_H

#include "espalier/Passes/Entry/Passes.h"
#include "espalier/Passes/Native/Passes.h"
#include "espalier/Pipelines/Pipelines.h"

namespace espalier {

/// Adds the passes that take a source to its residual dataflow form, or to a
/// network if it has skeletons.
void buildNativeFrontEnd(mlir::OpPassManager &pm,
                         const PipelineOptions &options);

/// The same for one function of `module`, which C is to call. A `@main` without
/// arguments and results takes and gives its streams as arrays.
void buildKernelFrontEnd(mlir::OpPassManager &pm, mlir::ModuleOp module,
                         const PipelineOptions &options,
                         const ExportFunctionOptions &exported);

/// Adds the passes that take the result of a front end to the LLVM dialect.
/// With 0 `vectorBits`, they neither roll loops nor pack vectors.
void buildNativeBackEnd(mlir::OpPassManager &pm,
                        const LowerToHostOptions &options, unsigned vectorBits);

/// Registers the way of a program as `espalier-to-native`.
void registerNativePipeline();

} // namespace espalier

#endif // ESPALIER_PIPELINES_NATIVE_H
