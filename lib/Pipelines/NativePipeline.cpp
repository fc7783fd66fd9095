//===- NativePipeline.cpp - The way to the host processor -----------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "espalier/Pipelines/Native.h"

#include "espalier/Passes/Native/Passes.h"
#include "espalier/Passes/PartialEvaluation/Passes.h"
#include "espalier/Passes/Skeleton/Passes.h"
#include "espalier/Passes/Vectorize/Passes.h"
#include "espalier/Pipelines/Input.h"
#include "mlir/Conversion/AffineToStandard/AffineToStandard.h"
#include "mlir/Conversion/ConvertToLLVM/ToLLVMPass.h"
#include "mlir/Conversion/MathToFuncs/MathToFuncs.h"
#include "mlir/Conversion/ReconcileUnrealizedCasts/ReconcileUnrealizedCasts.h"
#include "mlir/Conversion/SCFToControlFlow/SCFToControlFlow.h"
#include "mlir/Dialect/Arith/Transforms/Passes.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Pass/PassRegistry.h"
#include "mlir/Transforms/Passes.h"

using namespace mlir;
using namespace espalier;

/// A longer loop gains little from being unrolled, and takes long to compile.
static constexpr unsigned nativeUnrollBudget = 1500;

static void addScalarCleanUp(OpPassManager &pm) {
  pm.addPass(createDropPlacement());
  pm.addPass(createSymbolDCEPass());
  pm.addPass(createLowerAffinePass());
}

static void addNativeEvaluation(OpPassManager &pm,
                                const PipelineOptions &options) {
  pm.addPass(createPartialEvaluate({.unrollBudget = nativeUnrollBudget,
                                    .keepComputation = options.keepComputation,
                                    .remarks = options.remarks}));
}

void espalier::buildNativeFrontEnd(OpPassManager &pm,
                                   const PipelineOptions &options) {
  buildInputPipeline(pm);
  addScalarCleanUp(pm);
  if (options.batch)
    pm.addPass(createSequentializeSkeletons());
  else
    buildSkeletonPipeline(pm, options);
  if (options.optLevel == 0)
    return;
  addNativeEvaluation(pm, options);
  pm.addPass(createSpecializeProcesses({nativeUnrollBudget, options.remarks}));
}

void espalier::buildKernelFrontEnd(OpPassManager &pm, ModuleOp module,
                                   const PipelineOptions &options,
                                   const ExportFunctionOptions &exported) {
  auto main = module.lookupSymbol<func::FuncOp>("main");
  if (exported.function == "main" && main &&
      main.getNumArguments() + main.getNumResults() == 0) {
    buildInputPipeline(pm);
    addScalarCleanUp(pm);
    pm.addPass(createSequentializeSkeletons());
    addNativeEvaluation(pm, options);
    pm.addPass(createRaiseStreams());
  }
  pm.addPass(createExportFunction(exported));
  pm.addPass(createSymbolDCEPass());
  pm.addPass(createLowerInput());
  addScalarCleanUp(pm);
  pm.addPass(createSequentializeSkeletons());
  if (options.optLevel > 0)
    addNativeEvaluation(pm, options);
}

void espalier::buildNativeBackEnd(OpPassManager &pm,
                                  const LowerToHostOptions &options,
                                  unsigned vectorBits) {
  if (vectorBits > 0)
    pm.addPass(createRollLoops());
  pm.addPass(createLowerToHost(options));
  if (vectorBits > 0)
    pm.addPass(createPackVectors({vectorBits}));
  pm.addPass(createSplitBlocks());
  pm.addPass(createConvertMathToFuncs());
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
  Option<unsigned> vectorBits{
      *this, "vector-bits", llvm::cl::init(128),
      llvm::cl::desc("The width of a vector register; 0 uses none")};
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
            pm, {.fastMath = given.fastMath, .mpi = given.mpi, .rankMap = {}},
            given.vectorBits);
      });
}
