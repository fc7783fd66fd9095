//===- Memory.cpp - Memory accesses that cannot trap ----------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "RuntimeCalls.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "mlir/Interfaces/RuntimeVerifiableOpInterface.h"
#include "passes/Common/Arrays.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace espalier;
using namespace espalier::native;

/// The array elements that one call may keep on the stack.
static constexpr int64_t frameElements = 256;

/// The square of this fits an index, so a size can be checked as it grows.
static constexpr int64_t maxElements = int64_t(1) << 31;

static Value getIndex(ImplicitLocOpBuilder &builder, int64_t value) {
  return arith::ConstantIndexOp::create(builder, value);
}

static void clear(ImplicitLocOpBuilder &builder, TypedValue<MemRefType> array) {
  Value zero = arith::ConstantOp::create(
      builder, builder.getZeroAttr(array.getType().getElementType()));
  fillArray(builder, builder.getLoc(), array,
            [&](OpBuilder &, ValueRange) { return zero; });
}

static void requireBelow(ImplicitLocOpBuilder &builder, RuntimeCalls &calls,
                         Value number, Value limit, StringRef message) {
  Value isBelow = builder.createOrFold<arith::CmpIOp>(arith::CmpIPredicate::ult,
                                                      number, limit);
  if (getConstantIntValue(isBelow).value_or(0) == 0)
    calls.require(builder, isBelow, message, {number, limit});
}

static void guardAccess(ImplicitLocOpBuilder &builder, RuntimeCalls &calls,
                        Value array, ValueRange indices) {
  for (auto [index, size] : llvm::zip_equal(
           indices, getArraySizes(builder, builder.getLoc(), array)))
    requireBelow(builder, calls, index, size,
                 "index {0} is out of bounds for a dimension of size {1}");
}

static void guardAllocation(ImplicitLocOpBuilder &builder, RuntimeCalls &calls,
                            memref::AllocOp op) {
  Value limit = getIndex(builder, maxElements);
  Value count = getIndex(builder, 1);
  for (OpFoldResult mixed : op.getMixedSizes()) {
    Value size = isa<Value>(mixed)
                     ? cast<Value>(mixed)
                     : getIndex(builder, *getConstantIntValue(mixed));
    requireBelow(builder, calls, size, limit,
                 "an array cannot have a size of {0}");
    count = builder.createOrFold<arith::MulIOp>(count, size);
    requireBelow(builder, calls, count, limit,
                 "out of memory: an array holds fewer than {1} elements");
  }
  builder.setInsertionPointAfter(op);
  Value address = memref::ExtractAlignedPointerAsIndexOp::create(builder, op);
  calls.require(builder,
                arith::CmpIOp::create(builder, arith::CmpIPredicate::ne,
                                      address, getIndex(builder, 0)),
                "out of memory for an array of {0} elements", count);
  clear(builder, op.getResult());
}

/// Inserts upstream's checks, which are `cf.assert` ops.
static void addUpstreamChecks(ImplicitLocOpBuilder &builder, Operation *op,
                              StringRef message) {
  if (auto verifiable = dyn_cast<RuntimeVerifiableOpInterface>(op))
    verifiable.generateRuntimeVerification(
        builder, op->getLoc(),
        [&](Operation *, StringRef) { return message.str(); });
}

static void clearGlobal(memref::GlobalOp op) {
  if (!op.isExternal() && !op.isUninitialized())
    return;
  auto type = RankedTensorType::get(op.getType().getShape(),
                                    op.getType().getElementType());
  op.setInitialValueAttr(Builder(op).getZeroAttr(type));
}

void native::guardMemory(Operation *op, RuntimeCalls &calls) {
  using namespace memref;
  ImplicitLocOpBuilder builder(op->getLoc(), op);
  TypeSwitch<Operation *>(op)
      .Case<LoadOp, StoreOp>([&](auto access) {
        guardAccess(builder, calls, access.getMemref(), access.getIndices());
      })
      .Case([&](AllocOp alloc) { guardAllocation(builder, calls, alloc); })
      .Case([&](AllocaOp alloca) {
        builder.setInsertionPointAfter(op);
        clear(builder, alloca.getResult());
      })
      .Case([&](GlobalOp global) { clearGlobal(global); })
      .Case([&](DimOp) {
        addUpstreamChecks(builder, op, "the array has no such dimension");
      })
      .Case<CastOp, ExpandShapeOp, SubViewOp>([&](auto) {
        addUpstreamChecks(
            builder, op,
            "the view does not fit the array that it is made from");
      });
}

static bool holdsAtMost(MemRefType type, int64_t limit) {
  uint64_t count = 1;
  for (int64_t size : type.getShape())
    count = llvm::SaturatingMultiply<uint64_t>(count, size);
  return type.hasStaticShape() && count <= uint64_t(limit);
}

/// Frees `array` wherever control leaves its region, unless the array may be
/// among what leaves, or is not made on every path.
static void freeAtExits(Value array) {
  if (!array.getParentBlock()->isEntryBlock())
    return;
  for (Block &block : *array.getParentRegion()) {
    Operation *exit = block.getTerminator();
    if (exit->hasSuccessors() ||
        llvm::any_of(exit->getOperandTypes(), llvm::IsaPred<BaseMemRefType>))
      continue;
    OpBuilder builder(exit);
    memref::DeallocOp::create(builder, array.getLoc(), array);
  }
}

void native::moveAllocationsToHeap(ModuleOp module) {
  IRRewriter rewriter(module.getContext());
  for (auto function : module.getOps<func::FuncOp>()) {
    function.walk([&](memref::AllocOp op) {
      if (!isEverFreed(op) && !outlivesItsBlock(op))
        freeAtExits(op);
    });
    int64_t room = frameElements;
    function.walk([&](memref::AllocaOp op) {
      MemRefType type = op.getType();
      if (op->getBlock() == &function.front() && holdsAtMost(type, room)) {
        room -= type.getNumElements();
        return;
      }
      rewriter.setInsertionPoint(op);
      freeAtExits(rewriter.replaceOpWithNewOp<memref::AllocOp>(
          op, type, op.getDynamicSizes(), op.getSymbolOperands()));
    });
    // No stack allocation is left in these, and they cannot hold branches.
    function.walk([&](memref::AllocaScopeOp op) {
      Operation *exit = op.getBody()->getTerminator();
      rewriter.inlineBlockBefore(op.getBody(), op);
      rewriter.replaceOp(op, exit->getOperands());
      rewriter.eraseOp(exit);
    });
  }
}
