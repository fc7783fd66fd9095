//===- Frame.cpp - Numbers that are kept on the stack ---------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "passes/Common/Frame.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace espalier;

static constexpr unsigned frameAlignment = 64;

/// LLVM's dialect has no `index`.
static Type getStoredType(Type type) {
  if (!getElementTypeOrSelf(type).isIndex())
    return type;
  Type word = IntegerType::get(type.getContext(), 64);
  auto vector = dyn_cast<VectorType>(type);
  return vector ? vector.clone(word) : word;
}

static unsigned getSlotBytes(Type type) {
  auto vector = dyn_cast<VectorType>(type);
  unsigned bits =
      getElementTypeOrSelf(getStoredType(type)).getIntOrFloatBitWidth();
  return llvm::bit_ceil(
      llvm::divideCeil(bits * (vector ? vector.getNumElements() : 1), 8));
}

static unsigned getSlotAlignment(Type type) {
  return std::min(getSlotBytes(type), frameAlignment);
}

Frame::Frame(func::FuncOp function) {
  auto builder =
      ImplicitLocOpBuilder::atBlockBegin(function.getLoc(), &function.front());
  size = arith::ConstantOp::create(builder, builder.getI32IntegerAttr(0));
  base =
      LLVM::AllocaOp::create(builder, builder.getType<LLVM::LLVMPointerType>(),
                             builder.getI8Type(), size, frameAlignment);
}

bool Frame::canHold(Type type) {
  auto vector = dyn_cast<VectorType>(type);
  return (vector ? vector.getElementType() : type).isIntOrIndexOrFloat();
}

Frame::Slot Frame::allocate(Type type) {
  if (SmallVector<Slot> &free = freeSlots[type]; !free.empty())
    return free.pop_back_val();
  Slot slot = {type, int32_t(llvm::alignTo(bytes, getSlotAlignment(type)))};
  bytes = slot.offset + getSlotBytes(type);
  size.setValueAttr(Builder(size).getI32IntegerAttr(bytes));
  return slot;
}

Value Frame::getAddress(OpBuilder &builder, Slot slot) const {
  return LLVM::GEPOp::create(builder, base.getLoc(), base.getType(),
                             builder.getI8Type(), base,
                             ArrayRef<LLVM::GEPArg>(slot.offset));
}

Value Frame::load(OpBuilder &builder, Slot slot) const {
  Value value =
      LLVM::LoadOp::create(builder, base.getLoc(), getStoredType(slot.type),
                           getAddress(builder, slot),
                           getSlotAlignment(slot.type), /*isVolatile=*/true);
  if (value.getType() == slot.type)
    return value;
  return arith::IndexCastOp::create(builder, base.getLoc(), slot.type, value);
}

void Frame::store(OpBuilder &builder, Slot slot, Value value) const {
  if (Type stored = getStoredType(slot.type); stored != slot.type)
    value = arith::IndexCastOp::create(builder, base.getLoc(), stored, value);
  LLVM::StoreOp::create(builder, base.getLoc(), value,
                        getAddress(builder, slot), getSlotAlignment(slot.type),
                        /*isVolatile=*/true);
}
