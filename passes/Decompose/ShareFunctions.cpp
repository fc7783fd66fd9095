//===- ShareFunctions.cpp - Choosing what not to inline -------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//
//
// Inlining gives the fastest code, and only evaluation can tell how much of it
// remains. So each choice is judged by evaluating the module again.
//
//===----------------------------------------------------------------------===//

#include "dialects/Spatial/PortOps.h"
#include "espalier/Dialect/Dataflow/DataflowOps.h"
#include "espalier/Passes/Decompose/Passes.h"
#include "mlir/Analysis/CallGraph.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "passes/Common/CostModel.h"
#include "passes/Common/Residual.h"
#include "passes/Common/Scopes.h"
#include "passes/Common/Silence.h"
#include "llvm/ADT/SCCIterator.h"

namespace espalier {
#define GEN_PASS_DEF_SHAREFUNCTIONS
#include "espalier/Passes/Decompose/Passes.h.inc"
} // namespace espalier

using namespace mlir;
using namespace espalier;

/// Each costs one evaluation.
constexpr size_t maxCandidates = 48;
/// The ops that all evaluations together may leave.
constexpr int64_t maxTrialOps = 250'000;

/// What identifies the core that `op` is tied to, if it is: an array, a stream,
/// a port, a partition or a pin's core.
static const void *getTie(Operation *op) {
  MLIRContext *context = op->getContext();
  auto ofArray = [&](Value array) {
    if (std::optional<unsigned> id = spatial::getPartition(array.getType()))
      return spatial::PartitionAttr::get(context, *id).getAsOpaquePointer();
    auto global = array.getDefiningOp<memref::GetGlobalOp>();
    return global ? global.getNameAttr().getAsOpaquePointer()
                  : array.getAsOpaquePointer();
  };
  return llvm::TypeSwitch<Operation *, const void *>(op)
      .Case<memref::LoadOp, memref::StoreOp>(
          [&](auto access) { return ofArray(access.getMemRef()); })
      .Case<dataflow::ReadOp, dataflow::WriteOp>(
          [](Operation *op) { return op->getName().getAsOpaquePointer(); })
      .Case<spatial::GetOp, spatial::PutOp>([](auto transfer) {
        return transfer.getPortAttr().getAsOpaquePointer();
      })
      .Case<spatial::AtOp, spatial::OnOp>([&](auto annotation) {
        return spatial::PartitionAttr::get(context, annotation.getPartition())
            .getAsOpaquePointer();
      })
      .Case([](spatial::BoundOpInterface bound) {
        return bound.getRequiredCoord().getAsOpaquePointer();
      })
      .Default(nullptr);
}

/// By how much the code of `module` is more than is comfortable, in all and in
/// the cores that it is tied to.
static Size measureCrowding(ModuleOp module, Size comfortable) {
  CostModel costs(spatial::getFabric(module));
  SymbolTableCollection symbols;
  SymbolUserMap users(symbols, module);
  Size total = 0;
  DenseMap<const void *, Size> tied;
  DenseSet<std::pair<const void *, Operation *>> followed;
  module.walk([&](Operation *op) {
    if (!op->getParentOfType<func::FuncOp>())
      return;
    Size size = costs.getOwnSize(op);
    if (isa<func::CallOp>(op))
      size += (op->getNumOperands() + op->getNumResults()) *
              costs.getTransferSize();
    total += size;
    const void *tie = getTie(op);
    if (!tie)
      return;
    if (auto on = dyn_cast<spatial::OnOp>(op);
        on && on.getValue().getDefiningOp())
      size = costs.getOwnSize(on.getValue().getDefiningOp());
    tied[tie] += std::max(size, wordSize / 2);
    // That core also follows every control on the way there.
    for (SmallVector<Operation *> left = {op->getParentOp()}; !left.empty();) {
      Operation *control = left.pop_back_val();
      if (!followed.insert({tie, control}).second)
        continue;
      if (auto function = dyn_cast<func::FuncOp>(control)) {
        llvm::append_range(left, users.getUsers(function));
      } else if (isLoopOrBranch(control) || isa<func::CallOp>(control)) {
        tied[tie] += costs.getSize(control->getName().getStringRef());
        left.push_back(control->getParentOp());
      }
    }
  });
  // Code that is tied costs more to move elsewhere than to leave out.
  constexpr Size tiedWeight = 4;
  Size crowding = std::max<Size>(total - comfortable, 0);
  for (Size size : llvm::make_second_range(tied))
    crowding +=
        tiedWeight * std::max<Size>(size - costs.getCapacity() * 3 / 4, 0);
  return crowding;
}

/// Whether a core could run `function` as it stands. Anything else may be meant
/// to disappear in evaluation.
static bool takesWords(func::FuncOp function) {
  auto isWord = [](Type type) { return type.isSignlessIntOrIndex(); };
  return !function.isExternal() &&
         llvm::all_of(function.getArgumentTypes(), isWord) &&
         llvm::all_of(function.getResultTypes(), isWord) &&
         !function
              .walk([&](Operation *op) {
                for (Type type : op->getResultTypes())
                  if (!isWord(getElementTypeOrSelf(type)))
                    return WalkResult::interrupt();
                return WalkResult::advance();
              })
              .wasInterrupted();
}

/// The functions that are not recursive and have several calls, callers first.
static SmallVector<func::FuncOp> findCandidates(ModuleOp module) {
  DenseMap<StringAttr, unsigned> numCalls;
  module.walk(
      [&](func::CallOp call) { ++numCalls[call.getCalleeAttr().getAttr()]; });
  SmallVector<func::FuncOp> candidates;
  const CallGraph graph(module);
  for (auto component = llvm::scc_begin(&graph); !component.isAtEnd();
       ++component) {
    CallGraphNode *node = component->front();
    if (component.hasCycle() || node->isExternal())
      continue;
    auto function =
        dyn_cast<func::FuncOp>(node->getCallableRegion()->getParentOp());
    if (function && numCalls.lookup(function.getSymNameAttr()) > 1 &&
        !function.getNoInline() && takesWords(function))
      candidates.push_back(function);
  }
  std::ranges::reverse(candidates);
  candidates.truncate(std::min(candidates.size(), maxCandidates));
  return candidates;
}

namespace {
struct ShareFunctionsPass
    : espalier::impl::ShareFunctionsBase<ShareFunctionsPass> {
  using Base::Base;

  void getDependentDialects(DialectRegistry &registry) const final {
    registry.insert<spatial::SpatialDialect>();
    for (const OpPassManager &pipeline : evaluation)
      pipeline.getDependentDialects(registry);
  }

  /// How crowded the module would be after evaluation; nothing if that fails.
  std::optional<Size> evaluate(ModuleOp module, int64_t &opsLeft) {
    // The real evaluation comes later, and says all there is to say.
    ScopedSilence silence(&getContext());
    // A nested pipeline can only run on an op inside the pass's own.
    OwningOpRef<ModuleOp> trial = module.clone();
    module.push_back(*trial);
    if (failed(runPipeline(evaluation.front(), *trial)))
      return std::nullopt;
    trial->walk([&](Operation *) { --opsLeft; });
    // Messages and relays take several times as much as the code itself.
    spatial::FabricAttr fabric = spatial::getFabric(module);
    Size whole =
        getMesh(fabric).getNumAlive() * CostModel(fabric).getCapacity();
    return measureCrowding(*trial, forSize ? 0 : whole / 6);
  }

  LogicalResult share(ModuleOp module) {
    if (evaluation.size() != 1)
      return emitError(module.getLoc(), "espalier-share-functions needs one "
                                        "pipeline as its evaluation");
    if (failed(requireFabric(module)))
      return failure();
    SmallVector<func::FuncOp> candidates = findCandidates(module);
    int64_t opsLeft = maxTrialOps;
    Size least = candidates.empty() ? 0 : evaluate(module, opsLeft).value_or(0);
    for (func::FuncOp function : candidates) {
      if (least == 0 || opsLeft < 0)
        break;
      function.setNoInline(true);
      Size crowding = evaluate(module, opsLeft).value_or(least);
      function.setNoInline(crowding < least);
      least = std::min(least, crowding);
    }
    return success();
  }

  void runOnOperation() final {
    if (failed(share(getOperation())))
      signalPassFailure();
  }
};
} // namespace
