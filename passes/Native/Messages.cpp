//===- Messages.cpp - The bytes of a message ------------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "Messages.h"

#include "RawArrays.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "target/Host/Calls.h"

using namespace mlir;
using namespace espalier;
using namespace espalier::native;
using host::messageAlignment;

static constexpr int64_t sizeBytes = sizeof(int64_t);

static bool hasOpenSizes(Type type) {
  auto array = dyn_cast<MemRefType>(type);
  return array && !array.hasStaticShape();
}

/// The bytes of an array whose open sizes are all 1.
static int64_t getUnitBytes(MemRefType type) {
  int64_t bytes = getNumberBytes(type.getElementType());
  for (int64_t size : type.getShape())
    bytes *= ShapedType::isDynamic(size) ? 1 : size;
  return bytes;
}

static Value getByteCount(ImplicitLocOpBuilder &builder, int64_t bytes) {
  return arith::ConstantIntOp::create(builder, bytes, 64);
}

static Value getArrayBytes(ImplicitLocOpBuilder &builder, MemRefType type,
                           ValueRange openSizes) {
  Value bytes = getByteCount(builder, getUnitBytes(type));
  for (Value size : openSizes)
    bytes = arith::MulIOp::create(builder, bytes, size);
  return bytes;
}

/// Makes room for `bytes` after `end`, and returns where it starts.
static Value appendBytes(ImplicitLocOpBuilder &builder, Value &end,
                         Value bytes) {
  Value start = builder.createOrFold<arith::AndIOp>(
      builder.createOrFold<arith::AddIOp>(
          end, getByteCount(builder, messageAlignment - 1)),
      getByteCount(builder, -int64_t(messageAlignment)));
  end = arith::AddIOp::create(builder, start, bytes);
  return start;
}

static Value getAddress(ImplicitLocOpBuilder &builder, Value message,
                        LLVM::GEPArg offset) {
  return LLVM::GEPOp::create(builder, message.getType(), builder.getI8Type(),
                             message, ArrayRef(offset));
}

static Value getAddress(ImplicitLocOpBuilder &builder, Value message,
                        int64_t offset) {
  return offset == 0 ? message
                     : getAddress(builder, message,
                                  LLVM::GEPArg(getByteCount(builder, offset)));
}

MessageLayout::MessageLayout(ArrayRef<Type> types) : types(types) {
  for (Type type : types) {
    auto array = dyn_cast<MemRefType>(type);
    int64_t bytes = !array               ? getNumberBytes(type)
                    : hasOpenSizes(type) ? array.getNumDynamicDims() * sizeBytes
                                         : getUnitBytes(array);
    int64_t alignment =
        array ? messageAlignment : std::min<int64_t>(bytes, messageAlignment);
    offsets.push_back(llvm::alignTo(headBytes, alignment));
    headBytes = offsets.back() + bytes;
  }
}

std::optional<int64_t> MessageLayout::getFixedBytes() const {
  if (llvm::any_of(types, hasOpenSizes))
    return std::nullopt;
  return headBytes;
}

void MessageLayout::pack(ImplicitLocOpBuilder &builder, ValueRange values,
                         function_ref<Value(Value)> reserve) const {
  struct Copy {
    Value array, offset, bytes;
  };
  SmallVector<Copy> copies;
  SmallVector<std::pair<Value, int64_t>> numbers;
  Value end = getByteCount(builder, headBytes);
  for (auto [value, offset] : llvm::zip_equal(values, offsets)) {
    auto type = dyn_cast<MemRefType>(value.getType());
    if (!type) {
      numbers.emplace_back(value, offset);
      continue;
    }
    SmallVector<Value> sizes = getOpenSizes(builder, value);
    for (auto [position, size] : llvm::enumerate(sizes))
      numbers.emplace_back(size, offset + position * sizeBytes);
    Value bytes = getArrayBytes(builder, type, sizes);
    copies.push_back({value,
                      sizes.empty() ? getByteCount(builder, offset)
                                    : appendBytes(builder, end, bytes),
                      bytes});
  }

  Value message = reserve(end);
  for (auto [number, offset] : numbers) {
    if (number.getType().isIndex())
      number =
          arith::IndexCastOp::create(builder, builder.getI64Type(), number);
    LLVM::StoreOp::create(builder, number,
                          getAddress(builder, message, offset));
  }
  for (auto [array, offset, bytes] : copies)
    LLVM::MemcpyOp::create(builder,
                           getAddress(builder, message, LLVM::GEPArg(offset)),
                           getElements(builder, array), bytes,
                           /*isVolatile=*/false);
}

SmallVector<Value> MessageLayout::unpack(ImplicitLocOpBuilder &builder,
                                         Value message) const {
  Type word = builder.getI64Type();
  auto load = [&](Type type, int64_t offset) -> Value {
    return LLVM::LoadOp::create(builder, type,
                                getAddress(builder, message, offset));
  };
  SmallVector<Value> values;
  Value end = getFixedBytes() ? Value() : getByteCount(builder, headBytes);
  for (auto [type, offset] : llvm::zip_equal(types, offsets)) {
    auto array = dyn_cast<MemRefType>(type);
    if (!array) {
      values.push_back(type.isIndex() ? arith::IndexCastOp::create(
                                            builder, type, load(word, offset))
                                      : load(type, offset));
      continue;
    }
    SmallVector<Value> sizes;
    for (int64_t position : llvm::seq<int64_t>(array.getNumDynamicDims()))
      sizes.push_back(load(word, offset + position * sizeBytes));
    Value start =
        sizes.empty()
            ? getByteCount(builder, offset)
            : appendBytes(builder, end, getArrayBytes(builder, array, sizes));
    values.push_back(
        makeArray(builder, array,
                  getAddress(builder, message, LLVM::GEPArg(start)), sizes));
  }
  return values;
}
