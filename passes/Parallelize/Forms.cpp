//===- Forms.cpp - Forms of a program that show its parallelism -----------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "passes/Parallelize/Forms.h"
#include "espalier/Dialect/Dataflow/DataflowOps.h"
#include "espalier/Passes/Parallelize/Passes.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "passes/Common/Residual.h"
#include "passes/Common/Scopes.h"
#include "passes/Decompose/LinearIndex.h"
#include "passes/PartialEvaluation/CleanUp.h"
#include "passes/Timing/OpTimes.h"

namespace espalier {
#define GEN_PASS_DEF_EXPANDLOOPS
#include "espalier/Passes/Parallelize/Passes.h.inc"
} // namespace espalier

using namespace mlir;
using namespace espalier;

bool espalier::isPlainArray(spatial::StorageOp array) {
  return !array.getType().getMemorySpace() &&
         llvm::all_of(array->getUsers(), [](Operation *user) {
           return isa<memref::LoadOp, memref::StoreOp>(user) &&
                  !user->getParentOfType<spatial::SubroutineOp>();
         });
}

TypedAttr espalier::getInitialElement(spatial::StorageOp array, int64_t index) {
  if (ElementsAttr contents = array.getContentsAttr())
    return cast<TypedAttr>(contents.getValues<Attribute>()[index]);
  return Builder(array.getContext())
      .getZeroAttr(array.getType().getElementType());
}

int64_t espalier::countOps(Operation *root) {
  int64_t count = 0;
  root->walk([&](Operation *) { ++count; });
  return count;
}

static int64_t countLoops(Operation *root) {
  int64_t count = 0;
  root->walk([&](scf::ForOp) { ++count; });
  return count;
}

/// The innermost counted loop that takes most of the time, and is outermost or
/// gives output. Its passes are the likeliest to be independent.
static scf::ForOp findBusiestLoop(func::FuncOp main) {
  double total = estimateTime(main);
  scf::ForOp busiest;
  main.walk<WalkOrder::PreOrder>([&](scf::ForOp loop) {
    double time = estimateTime(loop);
    for (Operation *outer = loop->getParentOp(); outer != main;
         outer = outer->getParentOp())
      time *= estimatePasses(outer);
    if (2 * time > total && getPasses(loop.getInductionVar()) &&
        (loop->getParentOp() == main ||
         !loop.getOps<dataflow::WriteOp>().empty()))
      busiest = loop;
  });
  return busiest;
}

static bool copyPasses(func::FuncOp main, unsigned copies) {
  scf::ForOp loop = findBusiestLoop(main);
  if (!loop || *getPasses(loop.getInductionVar()) % copies != 0 ||
      countOps(loop) * copies > maxExpandedOps)
    return false;
  unrollBy(loop, copies);
  return foldAndUnroll(main);
}

static bool unrollInnerLoops(func::FuncOp main, unsigned kept) {
  int64_t numLoops = countLoops(main);
  return foldAndUnroll(main, kept) && countLoops(main) != numLoops;
}

static void removeDeadVariables(func::FuncOp main) {
  pe::ResidualFunction borrowed{main, {}};
  pe::removeDeadCode(borrowed);
  borrowed.function.release();
  eraseDeadOps(main);
}

OwningOpRef<ModuleOp> espalier::expandLoops(ModuleOp module, Form form) {
  OwningOpRef<ModuleOp> expanded = module.clone();
  func::FuncOp main = *getResidualMain(*expanded);
  normalizeLoops(main);
  if (form.blocks > 1)
    return distributeArrays(main, form.blocks) ? std::move(expanded) : nullptr;
  if (form.copies > 1 ? !copyPasses(main, form.copies)
                      : !unrollInnerLoops(main, form.kept))
    return nullptr;
  straightenRings(main);
  divideArrays(main);
  promoteArrays(main);
  reuseElements(main);
  foldAndUnroll(main);
  removeDeadVariables(main);
  if (countOps(main) > maxExpandedOps)
    return nullptr;
  orderSums(*expanded);
  return expanded;
}

namespace {
struct ExpandLoopsPass : espalier::impl::ExpandLoopsBase<ExpandLoopsPass> {
  using Base::Base;

  void runOnOperation() final {
    ModuleOp module = getOperation();
    FailureOr<func::FuncOp> main = getResidualMain(module);
    if (failed(main) || failed(requireFabric(module)) ||
        failed(makeStorageStatic(*main)))
      return signalPassFailure();
    if (OwningOpRef<ModuleOp> expanded =
            expandLoops(module, {kept, copies, blocks}))
      module.getBodyRegion().takeBody(expanded->getBodyRegion());
  }
};
} // namespace
