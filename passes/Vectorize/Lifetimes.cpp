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

namespace {
/// Moves ops to the end of their block, each after all that it needs.
class Demand {
public:
  explicit Demand(Block &block);

  /// Works towards `width` of the `roots` at a time, an op for each in turn.
  void place(ArrayRef<Operation *> roots, size_t width);

private:
  void advance(SmallVector<Operation *> &path);

  Block &block;
  /// Last first. An op is here until it has its new place.
  DenseMap<Operation *, SmallVector<Operation *>> needs;
};
} // namespace

Demand::Demand(Block &block) : block(block) {
  Operation *lastEffect = nullptr;
  for (Operation &op : block.without_terminator()) {
    SmallVector<Operation *> &needed = needs[&op];
    if (!isPure(&op))
      needed.push_back(std::exchange(lastEffect, &op));
    op.walk([&](Operation *user) {
      for (Value operand : user->getOperands())
        needed.push_back(operand.getDefiningOp());
    });
    std::ranges::reverse(needed);
  }
}

/// Places one op, unless the root of `path` has its place already.
void Demand::advance(SmallVector<Operation *> &path) {
  while (!path.empty()) {
    auto found = needs.find(path.back());
    if (found == needs.end()) {
      path.pop_back();
    } else if (found->second.empty()) {
      found->first->moveBefore(block.getTerminator());
      needs.erase(found);
      return;
    } else if (needs.contains(found->second.back())) {
      path.push_back(found->second.back());
    } else {
      found->second.pop_back();
    }
  }
}

void Demand::place(ArrayRef<Operation *> roots, size_t width) {
  SmallVector<SmallVector<Operation *>> paths(width);
  for (bool isBusy = true; isBusy;) {
    isBusy = false;
    for (SmallVector<Operation *> &path : paths) {
      if (path.empty() && !roots.empty())
        path = {roots.consume_front()};
      isBusy |= !path.empty();
      advance(path);
    }
  }
}

void espalier::orderByDemand(Block &block, size_t width) {
  SmallVector<Operation *> slow, wanted, all;
  for (Operation &op : block.without_terminator()) {
    all.push_back(&op);
    if (isa<arith::DivFOp, math::SqrtOp>(op))
      slow.push_back(&op);
    else if (!isPure(&op))
      wanted.push_back(&op);
  }
  for (Value result : block.getTerminator()->getOperands())
    wanted.push_back(result.getDefiningOp());
  Demand demand(block);
  for (ArrayRef<Operation *> roots : {slow, wanted, all})
    demand.place(roots, width);
}
