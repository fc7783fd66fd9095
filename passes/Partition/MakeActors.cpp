//===- MakeActors.cpp - Freeing partitions from control -------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//
//
// Partitioned code first gives every partition all the control around its work.
// One whose work lies in a single block, and begins with a receive, needs none
// of what leads to that block: the message tells it when to run.
//
//===----------------------------------------------------------------------===//

#include "dialects/Spatial/PortOps.h"
#include "passes/Common/Actors.h"
#include "passes/Common/Residual.h"
#include "passes/Common/Scopes.h"
#include "passes/Partition/ProgramGraph.h"

using namespace mlir;
using namespace espalier;

namespace {
/// Decides whether one partition becomes an actor, and of which block.
class Casting {
public:
  Casting(const Scopes &scopes, unsigned partition)
      : scopes(scopes), partition(partition) {}

  void run();

private:
  bool isOwn(Value value) const {
    return spatial::getPartition(value.getType()) == partition;
  }
  /// The loop or branch that `use` is a copy for, or null.
  static Operation *getControlOf(OpOperand &use);
  void classify(Operation &op, unsigned scope);
  /// Whether `op` can go to the start of `block`.
  bool canSink(Operation *op, Block *block) const;
  bool tryScope(unsigned scope);

  const Scopes &scopes;
  unsigned partition;
  /// The innermost scope around all that cannot be dropped or moved.
  std::optional<unsigned> root;
  /// The receives and pure ops, which need only be where they are used.
  SmallVector<Operation *> suppliers;
};
} // namespace

Operation *Casting::getControlOf(OpOperand &use) {
  Operation *control = use.getOwner();
  if (isa<spatial::ConditionOp>(control))
    control = control->getParentOp();
  MutableOperandRange copies = getCopies(control);
  return llvm::is_contained(llvm::make_pointer_range(copies), &use) ? control
                                                                    : nullptr;
}

void Casting::classify(Operation &op, unsigned scope) {
  auto compute = dyn_cast<spatial::ComputeOp>(op);
  bool isFixed = false;
  if (compute && compute.getPartition() == partition) {
    isFixed = !isMemoryEffectFree(compute) || compute.getResults().empty();
    // The end of the program is told by the cores of the streams.
    compute.walk([&](Operation *nested) {
      if (usesHost(nested) || !spatial::getPorts(nested).empty())
        root = 0;
    });
  }
  bool givesOwn =
      llvm::any_of(op.getResults(), [&](Value value) { return isOwn(value); });
  if (!isa<spatial::ComputeOp, spatial::StorageOp>(op)) {
    isFixed = llvm::any_of(op.getOpOperands(), [&](OpOperand &use) {
      return isOwn(use.get()) && !getControlOf(use);
    });
    isFixed |= givesOwn && !isa<spatial::MoveOp, spatial::IterationOp>(op);
  }
  if (isFixed)
    root = scopes.getTree().meet(root.value_or(scope), scope);
  else if (givesOwn && !isa<spatial::StorageOp>(op))
    suppliers.push_back(&op);
}

bool Casting::canSink(Operation *op, Block *block) const {
  auto move = dyn_cast<spatial::MoveOp>(op);
  if (!move)
    return false;
  // The sender must go through the same branches already.
  for (; block != op->getBlock(); block = block->getParentOp()->getBlock()) {
    auto branch = dyn_cast<spatial::IfOp>(block->getParentOp());
    if (!branch || !llvm::any_of(branch.getConditions(), [&](Value copy) {
          return spatial::getPartition(copy.getType()) == move.getFrom();
        }))
      return false;
  }
  return true;
}

bool Casting::tryScope(unsigned scope) {
  Block *block = scopes.getBlocks()[scope];
  auto isInside = [&](Operation *op) {
    return scopes.getTree().holds(scope, scopes.find(op->getBlock()));
  };
  // Users come later than what they use, so this meets them first.
  SetVector<Operation *> dropped;
  SmallVector<Operation *> sunk;
  SmallVector<OpOperand *> copies;
  for (Operation *op : llvm::reverse(suppliers)) {
    bool isNeeded = false;
    for (OpOperand &use : op->getUses()) {
      Operation *control = getControlOf(use);
      if (control && !isInside(control))
        copies.push_back(&use);
      else
        isNeeded |= !dropped.contains(use.getOwner());
    }
    bool isCounter = isa<spatial::IterationOp>(op) && op->getBlock() == block;
    if (isInside(op) && !isCounter && (isNeeded || op->getBlock() != block))
      continue;
    if (!isNeeded)
      dropped.insert(op);
    else if (canSink(op, block))
      sunk.push_back(op);
    else
      return false;
  }
  // The condition of a loop may come in the block, but is then not its start.
  auto receives = block->getOps<spatial::MoveOp>();
  auto first = llvm::find_if(receives, [&](Value move) { return isOwn(move); });
  if (sunk.empty() && (!beginsWithReceive(*block, partition) ||
                       (first != receives.end() && dropped.contains(*first))))
    return false;

  for (Operation *control : llvm::map_to_vector(
           copies, [](OpOperand *use) { return getControlOf(*use); })) {
    MutableOperandRange range = getCopies(control);
    range.assign(llvm::filter_to_vector(
        OperandRange(range), [&](Value copy) { return !isOwn(copy); }));
  }
  for (Operation *op : dropped)
    op->erase();
  for (Operation *op : sunk)
    op->moveBefore(block, block->begin());
  addActor(*block, partition);
  return true;
}

void Casting::run() {
  // In the order of the text, so that values come before their users.
  scopes.getBlocks().front()->walk<WalkOrder::PreOrder>([&](Operation *op) {
    classify(*op, scopes.find(op->getBlock()));
    return isa<spatial::ComputeOp>(op) ? WalkResult::skip()
                                       : WalkResult::advance();
  });
  for (unsigned scope = root.value_or(0); scope != 0 && !tryScope(scope);)
    scope = scopes.getTree().parents[scope];
}

void espalier::makeActors(func::FuncOp main) {
  Scopes scopes(main);
  for (unsigned partition : spatial::getPartitions(main))
    Casting(scopes, partition).run();
}
