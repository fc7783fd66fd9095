//===- Divergence.cpp - What differs between instances --------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "Divergence.h"

#include "espalier/Dialect/Dataflow/DataflowOps.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace espalier;

static bool fitsLane(Type type) {
  // Larger arrays would crowd each other out of the cache.
  constexpr int64_t mostElements = 1 << 16;
  auto array = dyn_cast<MemRefType>(type);
  if (array)
    return array.hasStaticShape() && array.getLayout().isIdentity() &&
           array.getNumElements() <= mostElements &&
           fitsLane(array.getElementType());
  return !type.isIntOrFloat() || type.getIntOrFloatBitWidth() <= 64;
}

static bool isSharedArray(Value value) {
  return value.getDefiningOp<memref::GetGlobalOp>();
}

static bool canSpread(Operation *op) {
  auto isArray = llvm::IsaPred<MemRefType>;
  if (auto function = dyn_cast<func::FuncOp>(op))
    return function.getBody().hasOneBlock() &&
           llvm::all_of(function.getArgumentTypes(), fitsLane);
  if (isa<memref::GlobalOp, memref::GetGlobalOp, LLVM::GlobalOp,
          LLVM::LLVMFuncOp, ModuleOp>(op))
    return true;
  if (!llvm::all_of(op->getResultTypes(), fitsLane))
    return false;
  if (auto call = dyn_cast<LLVM::CallOp>(op))
    return call.getCallee()->starts_with("espalier");
  if (isa<func::CallOp>(op))
    return llvm::none_of(op->getOperands(), isSharedArray);
  if (auto store = dyn_cast<memref::StoreOp>(op))
    return !isSharedArray(store.getMemRef());
  if (isa<memref::AllocOp, memref::AllocaOp, memref::DeallocOp, memref::DimOp,
          memref::LoadOp, memref::ExtractAlignedPointerAsIndexOp>(op))
    return true;
  return llvm::none_of(op->getOperandTypes(), isArray) &&
         (op->hasTrait<OpTrait::Elementwise>() ||
          op->hasTrait<OpTrait::ConstantLike>() ||
          isa<scf::IfOp, scf::ForOp, scf::WhileOp, scf::ConditionOp,
              scf::YieldOp, func::ReturnOp, LLVM::FreezeOp, dataflow::ReadOp,
              dataflow::WriteOp, dataflow::PrintOp>(op));
}

bool native::canSpreadOverLanes(ModuleOp module) {
  return !module
              .walk([](Operation *op) {
                return canSpread(op) ? WalkResult::advance()
                                     : WalkResult::interrupt();
              })
              .wasInterrupted();
}

/// The values that vary if the one of `use` does.
static SmallVector<Value> getDependents(OpOperand &use) {
  Operation *user = use.getOwner();
  unsigned number = use.getOperandNumber();
  if (auto loop = dyn_cast<scf::WhileOp>(user))
    return {loop.getBeforeArguments()[number]};
  auto loop = dyn_cast<scf::WhileOp>(user->getParentOp());
  if (isa<scf::YieldOp>(user))
    return {loop ? Value(loop.getBeforeArguments()[number])
                 : user->getParentOp()->getResult(number)};
  // Instances that are still in a loop agree on its counter, but not after it.
  if (isa<scf::ConditionOp>(user) && number == 0)
    return loop.getResults();
  if (isa<scf::ConditionOp>(user))
    return {loop.getAfterArguments()[number - 1], loop.getResult(number - 1)};
  if (isa<memref::DimOp, memref::ExtractAlignedPointerAsIndexOp>(user))
    return {};
  return user->getResults();
}

llvm::SetVector<Value> native::findVaryingValues(ModuleOp module) {
  llvm::SetVector<Value> varying;
  module.walk([&](Operation *op) {
    if (auto function = dyn_cast<func::FuncOp>(op))
      varying.insert_range(function.getArguments());
    else if (isa<dataflow::ReadOp, func::CallOp, memref::AllocOp,
                 memref::AllocaOp>(op))
      varying.insert_range(op->getResults());
  });
  for (size_t next = 0; next < varying.size(); ++next)
    for (OpOperand &use : Value(varying[next]).getUses())
      varying.insert_range(getDependents(use));
  return varying;
}
