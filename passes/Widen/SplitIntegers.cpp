//===- SplitIntegers.cpp - The pass that splits wide integers -------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "espalier/Dialect/Dataflow/DataflowOps.h"
#include "espalier/Passes/Widen/Passes.h"
#include "mlir/Dialect/Arith/Transforms/Passes.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Transforms/WalkPatternRewriteDriver.h"
#include "passes/Common/Residual.h"
#include "passes/Common/Transfers.h"
#include "passes/Legalize/ScaledProducts.h"
#include "passes/Widen/Splitter.h"

namespace espalier {
#define GEN_PASS_DEF_SPLITINTEGERS
#include "espalier/Passes/Widen/Passes.h.inc"
} // namespace espalier

using namespace mlir;
using namespace espalier;
using namespace espalier::widen;

/// Leaves only ops that Splitter knows, and as few wide ones as it can.
static LogicalResult prepare(Operation *root) {
  WalkResult checked = root->walk([](Operation *op) -> WalkResult {
    for (Value result : op->getResults())
      if (getBits(result) > host::maxWideBits)
        return emitError(op->getLoc())
               << "the target has integers of up to " << host::maxWideBits
               << " bits, but not " << result.getType();
    return WalkResult::advance();
  });
  if (checked.wasInterrupted() || failed(makeStorageStatic(root)))
    return failure();
  expandIntegerMath(root);
  RewritePatternSet divisions(root->getContext());
  arith::populateCeilFloorDivExpandOpsPatterns(divisions);
  walkAndApplyPatterns(root, std::move(divisions));
  narrowScaledProducts(root, IntegerType::get(root->getContext(), wordBits));
  eraseDeadOps(root);
  return success();
}

/// Widens `streams` to hold what `root` reads and writes.
static void measureStreams(Operation *root, const Layouts &layouts,
                           dataflow::WideStreams &streams) {
  root->walk([&](Operation *op) {
    if (auto read = dyn_cast<dataflow::ReadOp>(op);
        read && getBits(read) > wordBits)
      streams.inputBits = std::max(streams.inputBits, getBits(read));
    if (auto write = dyn_cast<dataflow::WriteOp>(op);
        write && layouts.isWide(write.getValue()))
      if (Layout layout = layouts.get(write.getValue()); !layout.fitsWord())
        streams.outputBits =
            std::max(streams.outputBits, layout.getSignedBits());
  });
}

static LogicalResult splitIntegers(ModuleOp module) {
  SmallVector<Operation *> roots;
  for (auto network : module.getOps<spatial::NetworkOp>()) {
    if (failed(checkPlainChannels(network)))
      return failure();
    llvm::append_range(roots, network.getOps<spatial::CoreOp>());
  }
  if (module.getOps<spatial::NetworkOp>().empty()) {
    FailureOr<func::FuncOp> main = getResidualMain(module);
    if (failed(main))
      return failure();
    roots.push_back(*main);
  }

  std::vector<Layouts> layouts;
  dataflow::WideStreams streams;
  for (Operation *root : roots) {
    if (failed(prepare(root)))
      return failure();
    measureStreams(root, layouts.emplace_back(root), streams);
  }
  for (auto [root, layout] : llvm::zip(roots, layouts))
    if (failed(Splitter(root, layout, streams).run()))
      return failure();
  module.walk([](spatial::ChannelOp channel) {
    Type type = channel.getMessage().front();
    if (type.isSignlessIntOrIndex() &&
        ConstantIntRanges::getStorageBitwidth(type) > wordBits)
      channel.setMessage(IntegerType::get(channel.getContext(), wordBits));
  });
  streams.attachTo(module);
  return success();
}

namespace {
struct SplitIntegersPass
    : espalier::impl::SplitIntegersBase<SplitIntegersPass> {
  void runOnOperation() final {
    if (failed(splitIntegers(getOperation())))
      signalPassFailure();
  }
};
} // namespace
