//===- FreeAccesses.cpp - Loads and stores that can move ------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "passes/Vectorize/FreeAccesses.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace espalier::packing;

/// Nothing unless `op` is such an access, in the entry block, and has constant
/// indices that are in range.
template <typename Access>
static std::optional<int64_t> getConstantOffset(Operation *op) {
  auto access = dyn_cast<Access>(op);
  if (!access || op->getBlock() != access.getMemRef().getParentBlock())
    return std::nullopt;
  int64_t offset = 0;
  for (auto [index, size] : llvm::zip_equal(
           access.getIndices(), access.getMemRefType().getShape())) {
    std::optional<int64_t> known = getConstantIntValue(index);
    if (!known || *known < 0 || *known >= size)
      return std::nullopt;
    offset = offset * size + *known;
  }
  return offset;
}

FreeAccesses::FreeAccesses(func::FuncOp function) {
  for (BlockArgument array : function.getArguments()) {
    auto type = dyn_cast<MemRefType>(array.getType());
    if (!type || !type.getLayout().isIdentity() ||
        !function.getArgAttr(array.getArgNumber(),
                             LLVM::LLVMDialect::getNoAliasAttrName()))
      continue;
    DenseSet<int64_t> stored;
    auto isOnlyStore = [&](Operation *user) {
      std::optional<int64_t> offset = getConstantOffset<memref::StoreOp>(user);
      return offset && stored.insert(*offset).second;
    };
    bool isResult = llvm::all_of(array.getUsers(), isOnlyStore);
    if (!isResult &&
        !llvm::all_of(array.getUsers(), llvm::IsaPred<memref::LoadOp>))
      continue;
    for (Operation *user : array.getUsers())
      if (std::optional<int64_t> offset =
              isResult ? getConstantOffset<memref::StoreOp>(user)
                       : getConstantOffset<memref::LoadOp>(user))
        places[user] = {array, *offset};
  }
}

std::optional<FreeAccesses::Place> FreeAccesses::getPlace(Operation *op) const {
  auto found = places.find(op);
  return found == places.end() ? std::nullopt : std::optional(found->second);
}

/// A vector may reach across rows.
Value FreeAccesses::getFlatView(Value array) {
  Value &view = flatViews[array];
  if (view)
    return view;
  auto type = cast<MemRefType>(array.getType());
  auto builder = OpBuilder::atBlockBegin(array.getParentBlock());
  int64_t size = type.getNumElements(), stride = 1;
  view = memref::ReinterpretCastOp::create(
      builder, array.getLoc(), type.clone(ArrayRef(size)), array,
      /*offset=*/int64_t(0), ArrayRef(size), ArrayRef(stride));
  return view;
}

Operation *FreeAccesses::merge(OpBuilder &builder, ArrayRef<Operation *> lanes,
                               Value stored) {
  Place place = places.at(lanes.front());
  Location loc = lanes.front()->getLoc();
  Value view = getFlatView(place.array);
  Value offset = arith::ConstantIndexOp::create(builder, loc, place.offset);
  auto type = VectorType::get(
      lanes.size(), cast<MemRefType>(view.getType()).getElementType());
  Operation *merged = nullptr;
  if (stored)
    merged = vector::StoreOp::create(builder, loc, stored, view, offset);
  else
    merged = vector::LoadOp::create(builder, loc, type, view, offset);
  for (Operation *lane : lanes)
    places.erase(lane);
  places[merged] = place;
  return merged;
}

void FreeAccesses::shortenLifetimes() const {
  if (places.empty())
    return;
  Block &block = *places.begin()->first->getBlock();
  auto ops = llvm::to_vector(llvm::make_pointer_range(block));
  for (Operation *op : ops)
    if (op->hasTrait<OpTrait::ConstantLike>())
      op->moveBefore(&block.front());

  DenseSet<Operation *> placed;
  for (Operation *op : ops) {
    op->walk([&](Operation *user) {
      for (Value operand : user->getOperands())
        if (Operation *load = operand.getDefiningOp();
            places.contains(load) && placed.insert(load).second)
          load->moveBefore(op);
    });
  }
  for (Operation *store : ops) {
    if (!places.contains(store) || store->getNumResults() != 0)
      continue;
    Operation *source = store->getOperand(0).getDefiningOp();
    if (source && !source->hasTrait<OpTrait::ConstantLike>())
      store->moveAfter(source);
  }
}
