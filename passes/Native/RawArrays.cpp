//===- RawArrays.cpp - Numbers and arrays as bytes ------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "RawArrays.h"

#include "mlir/Conversion/LLVMCommon/MemRefBuilder.h"
#include "mlir/Conversion/LLVMCommon/TypeConverter.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace espalier;

bool native::isNativeNumber(Type type) {
  return (type.isSignlessIntOrIndex() && !type.isInteger(0)) ||
         isa<Float16Type, BFloat16Type, Float32Type, Float64Type>(type);
}

bool native::isContiguousArray(Type type) {
  auto array = dyn_cast<MemRefType>(type);
  return array && isNativeNumber(array.getElementType()) &&
         array.getLayout().isIdentity();
}

int64_t native::getNumberBytes(Type type) {
  unsigned bits = type.isIndex() ? IndexType::kInternalStorageBitWidth
                                 : type.getIntOrFloatBitWidth();
  // LLVM aligns wider integers as it does i128.
  return bits <= 128 ? llvm::PowerOf2Ceil(llvm::divideCeil(bits, 8))
                     : llvm::alignTo(bits, 128) / 8;
}

SmallVector<Value> native::getOpenSizes(ImplicitLocOpBuilder &builder,
                                        Value array) {
  SmallVector<Value> sizes;
  auto type = cast<MemRefType>(array.getType());
  for (int64_t dimension = 0; dimension < type.getRank(); ++dimension)
    if (type.isDynamicDim(dimension))
      sizes.push_back(arith::IndexCastOp::create(
          builder, builder.getI64Type(),
          memref::DimOp::create(builder, array, dimension)));
  return sizes;
}

Value native::getElements(ImplicitLocOpBuilder &builder, Value array) {
  Value address = arith::IndexCastOp::create(
      builder, builder.getI64Type(),
      memref::ExtractAlignedPointerAsIndexOp::create(builder, array));
  return LLVM::IntToPtrOp::create(
      builder, builder.getType<LLVM::LLVMPointerType>(), address);
}

Value native::makeArray(ImplicitLocOpBuilder &builder, MemRefType type,
                        Value elements, ValueRange openSizes) {
  Location loc = builder.getLoc();
  auto descriptor = MemRefDescriptor::poison(
      builder, loc, LLVMTypeConverter(builder.getContext()).convertType(type));
  descriptor.setAllocatedPtr(builder, loc, elements);
  descriptor.setAlignedPtr(builder, loc, elements);
  descriptor.setConstantOffset(builder, loc, 0);
  Value stride = arith::ConstantIntOp::create(builder, 1, 64);
  for (int64_t dimension : llvm::reverse(llvm::seq(type.getRank()))) {
    Value size = type.isDynamicDim(dimension)
                     ? openSizes[type.getDynamicDimIndex(dimension)]
                     : arith::ConstantIntOp::create(
                           builder, type.getDimSize(dimension), 64);
    descriptor.setSize(builder, loc, dimension, size);
    descriptor.setStride(builder, loc, dimension, stride);
    stride = builder.createOrFold<arith::MulIOp>(stride, size);
  }
  return UnrealizedConversionCastOp::create(builder, type, Value(descriptor))
      .getResult(0);
}
