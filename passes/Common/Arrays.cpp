//===- Arrays.cpp - Loops over arrays, and their lifetimes ----------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "passes/Common/Arrays.h"

#include "espalier/Dialect/Dataflow/DataflowOps.h"
#include "espalier/Dialect/Spatial/SpatialOps.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace espalier;

SmallVector<Value> espalier::getArraySizes(OpBuilder &builder, Location loc,
                                           Value array) {
  SmallVector<OpFoldResult> sizes =
      isa<TensorType>(array.getType())
          ? tensor::getMixedSizes(builder, loc, array)
          : memref::getMixedSizes(builder, loc, array);
  return getValueOrCreateConstantIndexOp(builder, loc, sizes);
}

void espalier::forEachIndex(OpBuilder &builder, Location loc, ValueRange sizes,
                            function_ref<void(OpBuilder &, ValueRange)> visit) {
  SmallVector<Value> zeros(sizes.size(),
                           arith::ConstantIndexOp::create(builder, loc, 0));
  SmallVector<Value> ones(sizes.size(),
                          arith::ConstantIndexOp::create(builder, loc, 1));
  scf::buildLoopNest(builder, loc, zeros, sizes, ones,
                     [&](OpBuilder &body, Location, ValueRange indices) {
                       visit(body, indices);
                     });
}

void espalier::fillArray(OpBuilder &builder, Location loc, Value array,
                         function_ref<Value(OpBuilder &, ValueRange)> compute) {
  forEachIndex(builder, loc, getArraySizes(builder, loc, array),
               [&](OpBuilder &body, ValueRange indices) {
                 memref::StoreOp::create(body, loc, compute(body, indices),
                                         array, indices);
               });
}

void espalier::expandCopy(memref::CopyOp copy) {
  if (!llvm::all_of(copy->getOperandTypes(), llvm::IsaPred<MemRefType>))
    return;
  OpBuilder builder(copy);
  Location loc = copy.getLoc();
  SmallVector<Value> sizes = getArraySizes(builder, loc, copy.getSource());
  for (auto [from, to] :
       llvm::zip_equal(sizes, getArraySizes(builder, loc, copy.getTarget())))
    if (!isEqualConstantIntOrValue(from, to))
      cf::AssertOp::create(builder, loc,
                           arith::CmpIOp::create(builder, loc,
                                                 arith::CmpIPredicate::eq, from,
                                                 to),
                           "the arrays of a copy differ in shape");
  fillArray(
      builder, loc, copy.getTarget(), [&](OpBuilder &body, ValueRange indices) {
        return memref::LoadOp::create(body, loc, copy.getSource(), indices);
      });
  copy.erase();
}

namespace {
/// Follows an array through views, structured control and calls.
class ArrayFlow {
public:
  explicit ArrayFlow(Value array) : home(array.getParentBlock()) {
    aliases.insert(array);
    for (size_t next = 0; next < aliases.size() && !escapes; ++next)
      for (OpOperand &use : Value(aliases[next]).getUses())
        follow(use);
  }

  bool escapes = false;
  bool isFreed = false;

private:
  void addArrays(ValueRange values) {
    for (Value value : values)
      if (isa<BaseMemRefType>(value.getType()))
        aliases.insert(value);
  }

  /// Any array that an op of `scf` defines may be one that it is given.
  void addArraysOf(Operation *op) {
    addArrays(op->getResults());
    for (Region &region : op->getRegions())
      addArrays(region.getArguments());
  }

  void follow(OpOperand &use);

  Block *home;
  SetVector<Value> aliases;
};
} // namespace

void ArrayFlow::follow(OpOperand &use) {
  Operation *user = use.getOwner();
  if (isa<memref::DeallocOp>(user)) {
    isFreed = true;
  } else if (auto store = dyn_cast<memref::StoreOp>(user)) {
    escapes |= use == store.getValueMutable();
  } else if (auto call = dyn_cast<func::CallOp>(user)) {
    auto callee = cast<func::FuncOp>(call.resolveCallable());
    escapes |= callee.isExternal();
    if (!callee.isExternal())
      aliases.insert(callee.getArgument(use.getOperandNumber()));
    addArrays(call.getResults());
  } else if (isa<scf::YieldOp, scf::ConditionOp, func::ReturnOp>(user)) {
    escapes |= user->getBlock() == home;
    if (!isa<func::ReturnOp>(user))
      addArraysOf(user->getParentOp());
  } else if (isa<scf::ForOp, scf::WhileOp, arith::SelectOp, ViewLikeOpInterface,
                 memref::TransposeOp>(user)) {
    addArraysOf(user);
  } else if (!isa<memref::LoadOp, memref::CopyOp, memref::DimOp,
                  memref::ExtractAlignedPointerAsIndexOp, dataflow::KeepOp,
                  spatial::SendOp>(user)) {
    escapes = true;
  }
}

bool espalier::outlivesItsBlock(Value array) {
  return ArrayFlow(array).escapes;
}

bool espalier::isEverFreed(Value array) {
  ArrayFlow flow(array);
  return flow.isFreed || flow.escapes;
}
