//===- Superoptimize.cpp - The superoptimization pass ---------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "Superoptimizer.h"

#include "espalier/Dialect/F18A/F18AProgram.h"
#include "espalier/Passes/Superoptimize/Passes.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/Threading.h"

namespace espalier {
#define GEN_PASS_DEF_SUPEROPTIMIZE
#include "espalier/Passes/Superoptimize/Passes.h.inc"
} // namespace espalier

using namespace mlir;
using namespace espalier;

namespace {

struct SuperoptimizePass
    : espalier::impl::SuperoptimizeBase<SuperoptimizePass> {
  using Base::Base;

  void runOnOperation() override;

private:
  LogicalResult checkOptions();
  void optimize(f18a::NodeOp node) const;
};

} // namespace

LogicalResult SuperoptimizePass::checkOptions() {
  Location loc = getOperation().getLoc();
  if (effort != 1 && effort != 2)
    return emitError(loc) << "the effort must be 1 or 2, but is "
                          << effort.getValue();
  if (objective != "time" && objective != "size" && objective != "energy")
    return emitError(loc)
           << "the objective must be time, size or energy, but is '"
           << objective.getValue() << "'";
  return success();
}

void SuperoptimizePass::optimize(f18a::NodeOp node) const {
  SmallVector<Location> origins;
  ga144::NodeProgram program = f18a::toProgram(node, origins);
  superopt::Goal goal =
      objective == "size" ? superopt::Goal::Size : superopt::Goal::Time;
  llvm::Expected<superopt::Statistics> statistics =
      superopt::superoptimize(program, {goal, /*thorough=*/effort == 2, seed});
  if (!statistics) {
    std::string reason = llvm::toString(statistics.takeError());
    if (remarks)
      emitRemark(node.getLoc())
          << "node " << program.id.str() << " is left alone: " << reason;
    return;
  }
  if (statistics->proved > 0)
    f18a::replaceBody(node, program, origins);
  if (remarks)
    emitRemark(node.getLoc())
        << "node " << program.id.str() << ": " << statistics->wordsBefore
        << " -> " << statistics->wordsAfter << " words; " << statistics->windows
        << " windows, " << statistics->proved << " rewrites proved, "
        << statistics->refuted << " refuted, " << statistics->unknown
        << " unknown";
}

void SuperoptimizePass::runOnOperation() {
  if (failed(checkOptions()))
    return signalPassFailure();
  SmallVector<f18a::NodeOp> nodes;
  getOperation().walk([&](f18a::NodeOp node) { nodes.push_back(node); });
  parallelForEach(&getContext(), nodes,
                  [&](f18a::NodeOp node) { optimize(node); });
}
