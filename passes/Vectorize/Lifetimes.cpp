//===- Lifetimes.cpp - Fewer values in registers at a time ----------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "passes/Vectorize/Lifetimes.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"

#include <set>

using namespace mlir;
using namespace espalier;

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

/// The position of an access of the entry block, if it is constant and valid.
static std::optional<SmallVector<int64_t>>
getConstantPlace(Operation *op, BlockArgument array, ValueRange indices) {
  std::optional<SmallVector<int64_t>> place =
      getConstantIntValues(getAsOpFoldResult(indices));
  auto type = cast<MemRefType>(array.getType());
  if (op->getBlock() != array.getOwner() || !place ||
      !llvm::all_of(llvm::zip_equal(*place, type.getShape()), [](auto both) {
        return std::get<0>(both) >= 0 && std::get<0>(both) < std::get<1>(both);
      }))
    return std::nullopt;
  return place;
}

FreeAccesses::FreeAccesses(func::FuncOp function) {
  for (BlockArgument array : function.getArguments()) {
    if (!function.getArgAttr(array.getArgNumber(),
                             LLVM::LLVMDialect::getNoAliasAttrName()))
      continue;
    std::set<SmallVector<int64_t>> places;
    auto isFreeStore = [&](Operation *user) {
      auto store = dyn_cast<memref::StoreOp>(user);
      auto place = store ? getConstantPlace(store, array, store.getIndices())
                         : std::nullopt;
      return place && places.insert(*place).second;
    };
    if (llvm::all_of(array.getUsers(), isFreeStore))
      accesses.insert_range(array.getUsers());
    else if (llvm::all_of(array.getUsers(), llvm::IsaPred<memref::LoadOp>))
      for (Operation *user : array.getUsers())
        if (getConstantPlace(user, array,
                             cast<memref::LoadOp>(user).getIndices()))
          accesses.insert(user);
  }
}

void FreeAccesses::shortenLifetimes() const {
  if (accesses.empty())
    return;
  Block &block = *accesses.front()->getBlock();
  SmallVector<Operation *> ops;
  for (Operation &op : block)
    ops.push_back(&op);
  for (Operation *op : ops)
    if (op->hasTrait<OpTrait::ConstantLike>())
      op->moveBefore(&block.front());

  DenseSet<Operation *> placed;
  for (Operation *op : ops) {
    op->walk([&](Operation *user) {
      for (Value operand : user->getOperands())
        if (Operation *load = operand.getDefiningOp();
            load && contains(load) && placed.insert(load).second)
          load->moveBefore(op);
    });
  }
  for (Operation *op : accesses) {
    auto store = dyn_cast<memref::StoreOp>(op);
    Operation *source = store ? store.getValue().getDefiningOp() : nullptr;
    if (source && !source->hasTrait<OpTrait::ConstantLike>())
      op->moveAfter(source);
  }
}
