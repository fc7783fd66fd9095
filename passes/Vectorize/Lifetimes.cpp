//===- Lifetimes.cpp - Fewer values in registers at a time ----------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "passes/Vectorize/Lifetimes.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"

using namespace mlir;
using namespace espalier;

uint64_t espalier::sumLifetimes(Block &block) {
  DenseMap<Operation *, uint64_t> lastSeen;
  uint64_t sum = 0;
  for (auto [position, op] : llvm::enumerate(block)) {
    for (Value operand : op.getOperands())
      if (auto seen = lastSeen.find(operand.getDefiningOp());
          seen != lastSeen.end())
        sum += position - std::exchange(seen->second, position);
    if (!op.hasTrait<OpTrait::ConstantLike>())
      lastSeen[&op] = position;
  }
  return sum;
}

void espalier::orderByDemand(Block &block) {
  Operation *end = block.getTerminator();
  auto ops = llvm::to_vector(llvm::make_pointer_range(block));
  DenseMap<Operation *, SmallVector<Operation *>> needs;
  Operation *lastEffect = nullptr;
  for (Operation *op : ops) {
    SmallVector<Operation *> &needed = needs[op];
    if (!isPure(op) || op == end)
      needed.push_back(std::exchange(lastEffect, op));
    op->walk([&](Operation *user) {
      for (Value operand : user->getOperands())
        needed.push_back(operand.getDefiningOp());
    });
    std::ranges::reverse(needed);
  }

  // An op is in `needs` until it has its new place.
  auto place = [&](Operation *root) {
    SmallVector<Operation *> pending = {root};
    while (!pending.empty()) {
      auto found = needs.find(pending.back());
      if (found == needs.end()) {
        pending.pop_back();
      } else if (!found->second.empty()) {
        pending.push_back(found->second.pop_back_val());
      } else {
        found->first->moveBefore(&block, block.end());
        needs.erase(found);
      }
    }
  };
  for (Operation *op : ops)
    if (isa<arith::DivFOp, math::SqrtOp>(op))
      place(op);
  place(end);
  for (Operation *unused : ops)
    place(unused);
  end->moveBefore(&block, block.end());
}
