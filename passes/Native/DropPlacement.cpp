//===- DropPlacement.cpp - Forgets where things belong --------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "espalier/Dialect/Dataflow/DataflowOps.h"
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

static bool isPartitioned(Operation *op) {
  return isa_and_present<spatial::SpatialDialect>(op->getDialect()) &&
         !isa<spatial::AtOp, spatial::OnOp, spatial::PlaceOp>(op);
}

static void dropOps(ModuleOp module) {
  IRRewriter rewriter(module.getContext());
  module.walk([&](Operation *op) {
    if (isa<spatial::AtOp, spatial::OnOp, spatial::PlaceOp>(op)) {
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
