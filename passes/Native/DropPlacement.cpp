//===- DropPlacement.cpp - Forgets where things belong --------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "espalier/Dialect/Dataflow/DataflowOps.h"
#include "espalier/Dialect/F18A/F18AOps.h"
#include "espalier/Dialect/Spatial/SpatialOps.h"
#include "espalier/Passes/Native/Passes.h"
#include "mlir/IR/AttrTypeSubElements.h"
#include "mlir/IR/PatternMatch.h"

namespace espalier {
#define GEN_PASS_DEF_DROPPLACEMENT
#include "espalier/Passes/Native/Passes.h.inc"
} // namespace espalier

using namespace mlir;
using namespace espalier;

static bool isAnnotation(Operation *op) {
  return isa<spatial::AtOp, spatial::OnOp, spatial::PlaceOp, spatial::ConfineOp,
             spatial::NoRelayOp>(op);
}

static bool isPartitioned(Operation *op) {
  return isa_and_present<spatial::SpatialDialect>(op->getDialect()) &&
         !isAnnotation(op) && !isa<spatial::NetworkOp>(op) &&
         !op->getParentOfType<spatial::NetworkOp>();
}

static void dropOps(ModuleOp module) {
  IRRewriter rewriter(module.getContext());
  module.walk([&](Operation *op) {
    if (isAnnotation(op) || isa<dataflow::AssumeOp>(op)) {
      rewriter.replaceOp(op, op->getOperands());
    } else if (auto grain = dyn_cast<dataflow::GrainOp>(op)) {
      Operation *yield = grain.getBody()->getTerminator();
      rewriter.inlineBlockBefore(grain.getBody(), grain);
      rewriter.replaceOp(grain, yield->getOperands());
      rewriter.eraseOp(yield);
    }
  });
}

static void dropMemorySpaces(ModuleOp module) {
  AttrTypeReplacer replacer;
  replacer.addReplacement([](MemRefType type) -> Type {
    return MemRefType::Builder(type).setMemorySpace({});
  });
  replacer.recursivelyReplaceElementsIn(module, /*replaceAttrs=*/true,
                                        /*replaceLocs=*/false,
                                        /*replaceTypes=*/true);
}

namespace {
struct DropPlacementPass
    : espalier::impl::DropPlacementBase<DropPlacementPass> {
  void runOnOperation() override {
    ModuleOp module = getOperation();
    WalkResult search = module.walk<WalkOrder::PreOrder>([](Operation *op) {
      if (isa<spatial::BoundOpInterface, f18a::InvokeOp>(op)) {
        emitError(op->getLoc()) << "only the GA144 has pins, delays and words "
                                   "of assembly; use --target=ga144";
        return WalkResult::interrupt();
      }
      if (!isPartitioned(op))
        return WalkResult::advance();
      emitError(op->getLoc()) << "the program is already spread over cores; "
                                 "use --target=ga144 or --target=interpreter";
      return WalkResult::interrupt();
    });
    if (search.wasInterrupted())
      return signalPassFailure();
    dropOps(module);
    dropMemorySpaces(module);
    module->removeAttr(spatial::SpatialDialect::FabricAttrHelper::getNameStr());
  }
};
} // namespace
