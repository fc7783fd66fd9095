//===- NativePipeline.cpp - The way to the host processor -----------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "espalier/Pipelines/Native.h"

#include "espalier/Passes/Native/Passes.h"
#include "espalier/Passes/PartialEvaluation/Passes.h"
#include "espalier/Pipelines/Input.h"
#include "mlir/Conversion/AffineToStandard/AffineToStandard.h"
#include "mlir/Conversion/ConvertToLLVM/ToLLVMPass.h"
#include "mlir/Conversion/MathToFuncs/MathToFuncs.h"
#include "mlir/Conversion/ReconcileUnrealizedCasts/ReconcileUnrealizedCasts.h"
#include "mlir/Conversion/SCFToControlFlow/SCFToControlFlow.h"
#include "mlir/Dialect/Arith/Transforms/Passes.h"
#include "mlir/Dialect/Math/Transforms/Passes.h"
#include "mlir/Dialect/MemRef/Transforms/Passes.h"
#include "mlir/Pass/PassRegistry.h"
#include "mlir/Transforms/Passes.h"

using namespace mlir;
using namespace espalier;

void espalier::buildNativeFrontEnd(OpPassManager &pm,
                                   const PipelineOptions &options) {
  buildInputPipeline(pm);
  pm.addPass(createDropPlacement());
  pm.addPass(createSymbolDCEPass());
  pm.addPass(createLowerAffinePass());
  buildSkeletonPipeline(pm, options);
  if (options.optLevel == 0)
    return;
  // LLVM's time grows faster than the length of a block.
  constexpr unsigned unrollBudget = 500;
  pm.addPass(createPartialEvaluate({.unrollBudget = unrollBudget,
                                    .keepComputation = options.keepComputation,
                                    .remarks = options.remarks}));
  pm.addPass(createSpecializeProcesses({unrollBudget, options.remarks}));
}

void espalier::buildNativeBackEnd(OpPassManager &pm,
                                  const LowerToHostOptions &options) {
  pm.addPass(createLowerToHost(options));
  pm.addPass(math::createMathExpandOpsPass({.opMnemonics = {"clampf"}}));
  pm.addPass(createConvertMathToFuncs());
  pm.addPass(memref::createExpandStridedMetadataPass());
  pm.addPass(createLowerAffinePass());
  pm.addPass(arith::createArithExpandOpsPass());
  pm.addPass(createSCFToControlFlowPass());
  pm.addPass(createConvertToLLVMPass());
  pm.addPass(createReconcileUnrealizedCastsPass());
}

namespace {
struct NativeOptions : PassPipelineOptions<NativeOptions> {
  Option<bool> fastMath{
      *this, "fast-math",
      llvm::cl::desc("Let floating point be reassociated and fused")};
  Option<bool> mpi{*this, "mpi",
                   llvm::cl::desc("Run each process on an MPI rank")};
  Option<unsigned> ranks{
      *this, "ranks",
      llvm::cl::desc("Size farms and fuse stages for so many processes")};
  Option<unsigned> batchItems{
      *this, "batch-items", llvm::cl::init(1),
      llvm::cl::desc("Send so many small items at a time")};
};
} // namespace

void espalier::registerNativePipeline() {
  PassPipelineRegistration<NativeOptions>(
      "espalier-to-native", "Compiles a program to the LLVM dialect",
      [](OpPassManager &pm, const NativeOptions &given) {
        PipelineOptions options;
        options.ranks = given.ranks;
        options.batchItems = given.batchItems;
        buildNativeFrontEnd(pm, options);
        buildNativeBackEnd(
            pm, {.fastMath = given.fastMath, .mpi = given.mpi, .rankMap = {}});
      });
}
