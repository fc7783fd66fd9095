//===- Pacing.cpp - Whether a filter's output waits for its input ---------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "espalier/Dialect/Dataflow/DataflowOps.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "passes/Common/Residual.h"
#include "passes/Partition/ProgramGraph.h"

using namespace mlir;
using namespace espalier;

/// Whether `value` can exist only after `read` has run in the same pass,
/// however the program is partitioned.
static bool waitsFor(Value value, Operation *read) {
  SetVector<Value> needed;
  needed.insert(value);
  for (size_t next = 0; next < needed.size(); ++next) {
    Value present = needed[next];
    Operation *op = present.getDefiningOp();
    if (op == read)
      return true;
    auto loop = dyn_cast_if_present<scf::ForOp>(
        op ? op : present.getParentBlock()->getParentOp());
    if (loop && op) {
      std::optional<APInt> passes = loop.getStaticTripCount();
      if (passes && !passes->isZero())
        needed.insert(
            loop.getYieldedValues()[cast<OpResult>(present).getResultNumber()]);
    } else if (loop) {
      if (OpOperand *init = loop.getTiedLoopInit(cast<BlockArgument>(present)))
        needed.insert(init->get());
    } else if (isa_and_present<scf::IfOp>(op)) {
      needed.insert(op->getOperand(0));
    } else if (op && !isa<scf::WhileOp, spatial::CallOp>(op)) {
      needed.insert_range(getInputs(op));
    }
  }
  return false;
}

bool espalier::isPacedByInput(Operation *loop) {
  Block &body = loop->getRegions().back().front();
  Operation *lastRead = nullptr;
  bool writes = false;
  auto check = [&](Operation *op) {
    if (!usesHost(op))
      return true;
    if (isa<dataflow::ReadOp>(op)) {
      lastRead = op->getBlock() == &body ? op : nullptr;
      return lastRead || !loop->isAncestor(op);
    }
    writes = true;
    return op->getBlock() == &body && lastRead && op->getNumOperands() == 1 &&
           waitsFor(op->getOperand(0), lastRead);
  };
  auto main = dyn_cast<func::FuncOp>(loop->getParentOp());
  return main &&
         !main.walk([&](Operation *op) {
                bool isHidden = usesHost(op) &&
                                op->getParentOfType<spatial::SubroutineOp>();
                return WalkResult(success(!isHidden && check(op)));
              })
              .wasInterrupted() &&
         writes;
}
