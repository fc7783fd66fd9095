//===- LowerInput.cpp - Upstream's dialects down to scalars ---------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "Rewrites.h"
#include "espalier/Dialect/Dataflow/DataflowOps.h"
#include "espalier/Passes/Entry/Passes.h"
#include "passes/Common/Arrays.h"

#include "mlir/Conversion/AffineToStandard/AffineToStandard.h"
#include "mlir/Conversion/BufferizationToMemRef/BufferizationToMemRef.h"
#include "mlir/Conversion/ComplexToStandard/ComplexToStandard.h"
#include "mlir/Conversion/ControlFlowToSCF/ControlFlowToSCF.h"
#include "mlir/Dialect/Affine/Transforms/Passes.h"
#include "mlir/Dialect/Bufferization/Pipelines/Passes.h"
#include "mlir/Dialect/Bufferization/Transforms/Passes.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"
#include "mlir/Dialect/Linalg/Passes.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/Transforms/Passes.h"
#include "mlir/Dialect/SCF/Transforms/Passes.h"
#include "mlir/Transforms/Passes.h"

namespace espalier {
#define GEN_PASS_DEF_LOWERINPUT
#include "espalier/Passes/Entry/Passes.h.inc"
} // namespace espalier

using namespace mlir;
using namespace espalier;

static bool anyOp(ModuleOp module, function_ref<bool(Operation *)> test) {
  return module
      .walk([&](Operation *op) {
        return test(op) ? WalkResult::interrupt() : WalkResult::advance();
      })
      .wasInterrupted();
}

template <typename... Types>
static bool holds(Operation *op) {
  auto isOrHas = [](Type type) {
    return isa<Types...>(type) || isa<Types...>(getElementTypeOrSelf(type));
  };
  return llvm::any_of(op->getResultTypes(), isOrHas) ||
         llvm::any_of(op->getOperandTypes(), isOrHas);
}

static bool needsBuffers(Operation *op) {
  return holds<TensorType>(op) ||
         op->getName().getDialectNamespace() == "linalg" ||
         isa<scf::ForallOp, memref::ReallocOp, memref::ReshapeOp>(op);
}

static bool needsLanes(Operation *op) {
  return holds<VectorType, ComplexType>(op) ||
         op->getName().getDialectNamespace() == "vector";
}

static void addCleanUp(OpPassManager &pm) {
  pm.addPass(createCanonicalizerPass());
  pm.addPass(createCSEPass());
}

static void addAffineLowering(OpPassManager &pm) {
  pm.addPass(affine::createAffineExpandIndexOpsPass());
  pm.addPass(createLowerAffinePass());
}

static void addLifting(OpPassManager &pm) {
  pm.addPass(createLiftControlFlowToSCFPass());
  addCleanUp(pm);
}

/// Inlining lets static shapes reach functions that take dynamic ones.
static void addInlining(OpPassManager &pm) {
  addAffineLowering(pm);
  pm.addPass(createInlinerPass());
  pm.addPass(createConvertElementwiseToLinalgPass());
}

static void addBufferization(OpPassManager &pm) {
  bufferization::OneShotBufferizePassOptions options;
  options.allowReturnAllocsFromLoops = true;
  options.bufferizeFunctionBoundaries = true;
  options.functionBoundaryTypeConversion =
      bufferization::LayoutMapOption::IdentityLayoutMap;
  pm.addPass(bufferization::createEmptyTensorToAllocTensorPass());
  pm.addPass(bufferization::createOneShotBufferizePass(options));
  pm.addPass(createForallToForLoopPass());
  addCleanUp(pm);
  pm.addPass(createConvertLinalgToLoopsPass());
}

static void addDeallocation(OpPassManager &pm) {
  bufferization::buildBufferDeallocationPipeline(pm, {});
}

static void addBufferExpansion(OpPassManager &pm) {
  pm.addPass(createConvertBufferizationToMemRefPass());
  pm.addPass(memref::createExpandReallocPass());
  pm.addPass(memref::createExpandOpsPass());
}

static void addComplexLowering(OpPassManager &pm) {
  addAffineLowering(pm);
  pm.addPass(createConvertComplexToStandardPass());
}

/// The partial evaluator keeps an array in values only if nothing views it.
static void addViewFolding(OpPassManager &pm) {
  addCleanUp(pm);
  pm.addPass(memref::createFoldMemRefAliasOpsPass());
  addAffineLowering(pm);
  addCleanUp(pm);
}

namespace {
struct LowerInputPass : espalier::impl::LowerInputBase<LowerInputPass> {
  void getDependentDialects(DialectRegistry &registry) const override {
    OpPassManager pm(ModuleOp::getOperationName());
    for (auto add : {addLifting, addInlining, addBufferization, addDeallocation,
                     addBufferExpansion, addComplexLowering, addViewFolding})
      add(pm);
    pm.getDependentDialects(registry);
    registry.insert<cf::ControlFlowDialect, dataflow::DataflowDialect,
                    math::MathDialect>();
  }

  void runOnOperation() override {
    if (failed(lower(getOperation())))
      signalPassFailure();
  }

private:
  LogicalResult run(function_ref<void(OpPassManager &)> add) {
    OpPassManager pm(ModuleOp::getOperationName());
    add(pm);
    return runPipeline(pm, getOperation());
  }

  LogicalResult bufferize(ModuleOp module);
  LogicalResult lower(ModuleOp module);
};
} // namespace

LogicalResult LowerInputPass::bufferize(ModuleOp module) {
  if (failed(run(addInlining)) || failed(input::prepareTensors(module)) ||
      failed(run(addBufferization)))
    return failure();
  // Back ends free a buffer that stays in its block. Others need an owner,
  // which upstream finds only in programs that free nothing themselves.
  auto passesBufferOn = [](Operation *op) {
    return op->hasTrait<OpTrait::IsTerminator>() && holds<MemRefType>(op);
  };
  if (anyOp(module, passesBufferOn) &&
      !anyOp(module, llvm::IsaPred<memref::DeallocOp>) &&
      failed(run(addDeallocation)))
    return failure();
  if (failed(run(addBufferExpansion)))
    return failure();
  module.walk(expandCopy);
  return success();
}

LogicalResult LowerInputPass::lower(ModuleOp module) {
  if (module.getOps<func::FuncOp>().empty())
    return success();
  auto branches = [](Operation *op) { return op->hasSuccessors(); };
  if (anyOp(module, branches) && failed(run(addLifting)))
    return failure();
  auto isAffineParallel = [](Operation *op) {
    return op->getName().getStringRef() == "affine.parallel";
  };
  if (anyOp(module, isAffineParallel) && failed(run(addAffineLowering)))
    return failure();
  input::lowerScalarOps(module);

  bool hasBuffers = anyOp(module, needsBuffers);
  if (hasBuffers && failed(bufferize(module)))
    return failure();
  bool hasLanes = anyOp(module, needsLanes);
  if (hasLanes && (failed(run(addComplexLowering)) ||
                   failed(input::splitIntoLanes(module))))
    return failure();
  return hasBuffers || hasLanes ? run(addViewFolding) : success();
}
