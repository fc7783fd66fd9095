//===- DeadCode.cpp - Removal of dead code and dead stores ----------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//
//
// Everything is dead until an effect is found to need it, so that values which
// only feed themselves around a loop go too.
//
//===----------------------------------------------------------------------===//

#include "CleanUp.h"
#include "espalier/Dialect/Dataflow/DataflowOps.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/PatternMatch.h"
#include "mlir/Transforms/RegionUtils.h"
#include <set>

using namespace mlir;
using namespace espalier;
using namespace espalier::pe;

bool pe::isStructuredControl(Operation *op) {
  return isa<scf::IfOp, scf::ForOp, scf::WhileOp>(op);
}

Value pe::getOverwrittenArray(Operation *op) {
  if (auto store = dyn_cast<memref::StoreOp>(op))
    return store.getMemref();
  if (auto dealloc = dyn_cast<memref::DeallocOp>(op))
    return dealloc.getMemref();
  return {};
}

bool pe::isOnlyAccessed(Value memref) {
  return llvm::all_of(memref.getUsers(), [&](Operation *user) {
    return isa<memref::LoadOp>(user) || getOverwrittenArray(user) == memref;
  });
}

/// Whether `memref` is an array that the function's callers cannot see unless
/// it is passed to them.
static bool isOwnArray(Value memref, const ResidualFunction &residual) {
  return isa_and_present<memref::AllocaOp, memref::AllocOp>(
             memref.getDefiningOp()) ||
         residual.exclusiveGlobals.contains(memref);
}

//===----------------------------------------------------------------------===//
// Dead code
//===----------------------------------------------------------------------===//

namespace {
class DeadCodeRemover {
public:
  explicit DeadCodeRemover(ResidualFunction &residual) : residual(residual) {}

  void run() {
    Block &body = residual.function->front();
    markEffects(body);
    while (!worklist.empty()) {
      auto item = worklist.pop_back_val();
      if (auto *op = dyn_cast<Operation *>(item))
        propagate(op);
      else
        propagate(cast<Value>(item));
    }
    sweep(body);
  }

private:
  using Item = llvm::PointerUnion<Operation *, Value>;

  void mark(Item item) {
    if (live.insert(item).second)
      worklist.push_back(item);
  }
  void markEffects(Block &block);
  void propagate(Operation *op);
  void propagate(Value value);
  void propagateThrough(Operation *op, Value value);

  BitVector findDead(ValueRange values) const;
  void sweep(Block &block);
  void sweepControl(Operation *op);

  ResidualFunction &residual;
  DenseSet<Item> live;
  SmallVector<Item> worklist;
  /// The stores that are live if their array is.
  DenseMap<Value, SmallVector<Operation *>> stores;
};
} // namespace

void DeadCodeRemover::markEffects(Block &block) {
  for (Operation &op : block) {
    if (isStructuredControl(&op)) {
      if (dataflow::isEndlessLoop(&op))
        mark(&op);
      for (Region &region : op.getRegions())
        for (Block &nested : region)
          markEffects(nested);
    } else if (Value array = getOverwrittenArray(&op);
               array && isOwnArray(array, residual)) {
      stores[array].push_back(&op);
    } else if (!isa<scf::YieldOp, scf::ConditionOp>(op) &&
               !wouldOpBeTriviallyDead(&op)) {
      mark(&op);
    }
  }
}

void DeadCodeRemover::propagate(Operation *op) {
  if (isStructuredControl(op->getParentOp()))
    mark(op->getParentOp());
  if (auto loop = dyn_cast<scf::WhileOp>(op)) {
    mark(loop.getConditionOp().getCondition());
    return;
  }
  OperandRange operands = op->getOperands();
  if (auto loop = dyn_cast<scf::ForOp>(op))
    operands = operands.take_front(loop.getNumControlOperands());
  for (Value operand : operands)
    mark(operand);
  if (!isStructuredControl(op))
    visitUsedValuesDefinedAbove(op->getRegions(),
                                [&](OpOperand *use) { mark(use->get()); });
}

/// Marks what flows into `value`, a result or a block argument of `op`.
void DeadCodeRemover::propagateThrough(Operation *op, Value value) {
  auto argument = dyn_cast<BlockArgument>(value);
  unsigned index = argument ? argument.getArgNumber()
                            : cast<OpResult>(value).getResultNumber();
  if (auto branch = dyn_cast<scf::IfOp>(op)) {
    mark(branch.thenYield().getOperand(index));
    mark(branch.elseYield().getOperand(index));
  } else if (auto loop = dyn_cast<scf::WhileOp>(op)) {
    if (argument && argument.getOwner() == loop.getBeforeBody()) {
      mark(loop.getInits()[index]);
      mark(loop.getYieldOp().getOperand(index));
    } else {
      mark(Value(loop.getResult(index)));
      mark(loop.getConditionOp().getArgs()[index]);
    }
  } else if (!argument) {
    mark(cast<scf::ForOp>(op).getInitArgs()[index]);
    mark(cast<scf::ForOp>(op).getYieldedValues()[index]);
  } else if (index != 0) {
    mark(Value(op->getResult(index - 1)));
  }
}

void DeadCodeRemover::propagate(Value value) {
  Operation *owner = value.getDefiningOp();
  if (!owner)
    owner = value.getParentBlock()->getParentOp();
  if (owner == residual.function.get())
    return;
  mark(owner);
  if (isStructuredControl(owner))
    propagateThrough(owner, value);
  else if (auto pending = stores.find(value); pending != stores.end())
    for (Operation *store : pending->second)
      mark(store);
}

BitVector DeadCodeRemover::findDead(ValueRange values) const {
  BitVector dead;
  for (Value value : values)
    dead.push_back(!live.contains(value));
  return dead;
}

/// `bits`, after `count` bits that are clear.
static BitVector skip(unsigned count, BitVector bits) {
  bits.resize(bits.size() + count);
  return bits <<= count;
}

/// Drops an empty else, and makes a branch that only picks a value a select.
static void simplifyBranch(scf::IfOp branch) {
  if (!branch.elseBlock() || !llvm::hasSingleElement(*branch.elseBlock()))
    return;
  if (branch.getNumResults() == 0) {
    branch.elseBlock()->erase();
  } else if (branch.getNumResults() == 1 &&
             llvm::hasSingleElement(*branch.thenBlock())) {
    OpBuilder builder(branch);
    branch->replaceAllUsesWith(arith::SelectOp::create(
        builder, branch.getLoc(), branch.getCondition(),
        branch.thenYield().getOperand(0), branch.elseYield().getOperand(0)));
    branch.erase();
  }
}

void DeadCodeRemover::sweepControl(Operation *op) {
  BitVector results = findDead(op->getResults());
  auto sweepBlock = [&](Block *block, const BitVector &arguments,
                        const BitVector &yielded) {
    block->getTerminator()->eraseOperands(yielded);
    sweep(*block);
    block->eraseArguments(arguments);
  };
  if (auto loop = dyn_cast<scf::WhileOp>(op)) {
    BitVector carried = findDead(loop.getBeforeArguments());
    sweepBlock(loop.getBeforeBody(), carried, skip(1, results));
    sweepBlock(loop.getAfterBody(), results, carried);
    op->eraseOperands(carried);
  } else if (auto loop = dyn_cast<scf::ForOp>(op)) {
    sweepBlock(loop.getBody(), skip(1, results), results);
    op->eraseOperands(skip(loop.getNumControlOperands(), results));
  } else {
    for (Region &region : op->getRegions())
      for (Block &arm : region)
        sweepBlock(&arm, {}, results);
  }
  if (results.any())
    op = IRRewriter(op->getContext()).eraseOpResults(op, results);
  if (auto branch = dyn_cast<scf::IfOp>(op))
    simplifyBranch(branch);
}

void DeadCodeRemover::sweep(Block &block) {
  // Users go before what they use. Ops may be replaced on the way.
  SmallVector<Operation *> ops(
      llvm::make_pointer_range(block.without_terminator()));
  for (Operation *op : llvm::reverse(ops)) {
    if (!live.contains(op)) {
      if (isa<memref::GetGlobalOp>(op))
        residual.exclusiveGlobals.erase(op->getResult(0));
      op->erase();
    } else if (isStructuredControl(op)) {
      sweepControl(op);
    }
  }
}

void pe::removeDeadCode(ResidualFunction &residual) {
  DeadCodeRemover(residual).run();
}

//===----------------------------------------------------------------------===//
// Dead stores
//===----------------------------------------------------------------------===//

/// Scans `block` backwards for stores to `arrays` that are overwritten, or that
/// are last in the life of their array, before any load from it.
static bool sweepStores(Block &block, const DenseSet<Value> &arrays) {
  DenseMap<Value, std::set<SmallVector<const void *, 2>>> overwritten;
  DenseSet<Value> loadedLater;
  bool removed = false;
  for (Operation &op : llvm::make_early_inc_range(llvm::reverse(block))) {
    auto store = dyn_cast<memref::StoreOp>(op);
    if (store && arrays.contains(store.getMemref())) {
      Value array = store.getMemref();
      SmallVector<const void *, 2> element;
      for (Value index : store.getIndices())
        element.push_back(index.getAsOpaquePointer());
      if (!overwritten[array].insert(element).second ||
          (array.getParentBlock() == &block && !loadedLater.contains(array))) {
        store.erase();
        removed = true;
      }
      continue;
    }
    op.walk([&](memref::LoadOp load) {
      overwritten.erase(load.getMemref());
      loadedLater.insert(load.getMemref());
    });
    if (isStructuredControl(&op))
      for (Region &region : op.getRegions())
        for (Block &nested : region)
          removed |= sweepStores(nested, arrays);
  }
  return removed;
}

bool pe::removeDeadStores(ResidualFunction &residual) {
  DenseSet<Value> arrays;
  residual.function->walk([&](Operation *op) {
    for (Value result : op->getResults())
      if (isOwnArray(result, residual) && isOnlyAccessed(result))
        arrays.insert(result);
  });
  return !arrays.empty() && sweepStores(residual.function->front(), arrays);
}
