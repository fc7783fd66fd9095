//===- ExportFunction.cpp - A function that C can call --------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "espalier/Passes/Entry/Passes.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/TypeUtilities.h"
#include "passes/Common/Arrays.h"
#include "passes/Entry/Signature.h"

namespace espalier {
#define GEN_PASS_DEF_EXPORTFUNCTION
#include "espalier/Passes/Entry/Passes.h.inc"
} // namespace espalier

using namespace mlir;
using namespace espalier;

/// The type that C has for a number of `type`; null if there is none.
static Type getCNumberType(Type type) {
  if (type.isF32() || type.isF64() || type.isInteger(1))
    return type;
  if (!type.isSignlessIntOrIndex())
    return nullptr;
  unsigned bits = type.isIndex() ? 64 : type.getIntOrFloatBitWidth();
  return bits > 64 ? nullptr
                   : IntegerType::get(type.getContext(),
                                      std::max(llvm::bit_ceil(bits), 8U));
}

/// The array that stands for a number or an array; null if there is none.
static MemRefType getCArrayType(Type type) {
  Type element = getCNumberType(getElementTypeOrSelf(type));
  if (!element || !isa<ShapedType>(type))
    return element ? MemRefType::get({}, element) : nullptr;
  auto array = dyn_cast<MemRefType>(type);
  auto tensor = dyn_cast<RankedTensorType>(type);
  if (array ? !array.getLayout().isIdentity() : !tensor || tensor.getEncoding())
    return nullptr;
  return MemRefType::get(cast<ShapedType>(type).getShape(), element);
}

static Value convertNumber(OpBuilder &builder, Value value, Type type) {
  Location loc = value.getLoc();
  if (value.getType() == type)
    return value;
  if (value.getType().isIndex() || type.isIndex())
    return arith::IndexCastOp::create(builder, loc, type, value);
  if (value.getType().getIntOrFloatBitWidth() < type.getIntOrFloatBitWidth())
    return arith::ExtSIOp::create(builder, loc, type, value);
  return arith::TruncIOp::create(builder, loc, type, value);
}

namespace {
/// Builds the body of the new `@main`.
class Exporter {
public:
  Exporter(func::FuncOp main, bool isColumnMajor)
      : builder(ImplicitLocOpBuilder::atBlockEnd(main.getLoc(), &main.front())),
        isColumnMajor(isColumnMajor) {}

  void callAndReturn(func::FuncOp function, const Signature &signature);

private:
  template <typename Range>
  SmallVector<Value> transpose(Range &&indices) const {
    return isColumnMajor ? llvm::to_vector_of<Value>(llvm::reverse(indices))
                         : llvm::to_vector_of<Value>(indices);
  }
  Value copyIn(Value outer, Type type);
  void copyOut(Value value, Value outer);

  ImplicitLocOpBuilder builder;
  bool isColumnMajor;
};

struct ExportFunctionPass
    : espalier::impl::ExportFunctionBase<ExportFunctionPass> {
  using Base::Base;

  FailureOr<Signature> getSignature(func::FuncOp source) const;
  void runOnOperation() final;
};
} // namespace

Value Exporter::copyIn(Value outer, Type type) {
  Location loc = builder.getLoc();
  auto shaped = dyn_cast<ShapedType>(type);
  if (!shaped)
    return convertNumber(builder, memref::LoadOp::create(builder, outer), type);
  auto inner = isa<MemRefType>(type) ? cast<MemRefType>(type)
                                     : MemRefType::get(shaped.getShape(),
                                                       shaped.getElementType());
  Value array = outer;
  if (inner != outer.getType() || (isColumnMajor && inner.getRank() > 1)) {
    SmallVector<Value> open;
    for (auto [size, declared] : llvm::zip_equal(
             transpose(getArraySizes(builder, loc, outer)), inner.getShape()))
      if (ShapedType::isDynamic(declared))
        open.push_back(size);
    array = memref::AllocaOp::create(builder, inner, open);
    fillArray(builder, loc, array, [&](OpBuilder &body, ValueRange indices) {
      return convertNumber(
          body, memref::LoadOp::create(body, loc, outer, transpose(indices)),
          inner.getElementType());
    });
  }
  if (type == inner)
    return array;
  return bufferization::ToTensorOp::create(builder, type, array,
                                           /*restrict=*/true,
                                           /*writable=*/array != outer);
}

void Exporter::copyOut(Value value, Value outer) {
  Location loc = builder.getLoc();
  fillArray(builder, loc, outer, [&](OpBuilder &body, ValueRange indices) {
    Value element = value;
    if (isa<TensorType>(value.getType()))
      element = tensor::ExtractOp::create(body, loc, value, transpose(indices));
    else if (isa<MemRefType>(value.getType()))
      element = memref::LoadOp::create(body, loc, value, transpose(indices));
    return convertNumber(body, element, getElementTypeOrSelf(outer));
  });
}

void Exporter::callAndReturn(func::FuncOp function,
                             const Signature &signature) {
  ValueRange outer = builder.getBlock()->getArguments();
  SmallVector<Value> values;
  for (auto [array, type] : llvm::zip(outer, function.getArgumentTypes()))
    values.push_back(copyIn(array, type));
  llvm::append_range(
      values, func::CallOp::create(builder, function, values).getResults());
  for (auto [value, array, parameter] :
       llvm::zip_equal(values, outer, signature.parameters))
    if (parameter.isWritten && value != array)
      copyOut(value, array);
  func::ReturnOp::create(builder);
}

FailureOr<Signature>
ExportFunctionPass::getSignature(func::FuncOp source) const {
  constexpr StringLiteral advice =
      ", which C cannot pass; use integers of up to 64 bits, f32, f64, or "
      "ranked row-major tensors and memrefs of them";
  Signature signature = {function, columnMajor};
  for (BlockArgument argument : source.getArguments()) {
    MemRefType type = getCArrayType(argument.getType());
    if (!type)
      return emitError(argument.getLoc())
             << "argument " << argument.getArgNumber() << " has type "
             << argument.getType() << advice;
    bool isWritten =
        isa<MemRefType>(argument.getType()) &&
        !llvm::all_of(argument.getUsers(),
                      llvm::IsaPred<memref::LoadOp, memref::DimOp>);
    signature.parameters.push_back({type, /*isRead=*/true, isWritten});
  }
  for (auto [number, result] : llvm::enumerate(source.getResultTypes())) {
    MemRefType type = getCArrayType(result);
    if (!type || !type.hasStaticShape())
      return emitError(source.getLoc())
             << "result " << number << " has type " << result
             << (type ? ", whose size the caller cannot know; take a memref "
                        "to fill as an argument instead"
                      : advice);
    signature.parameters.push_back(
        {type, /*isRead=*/false, /*isWritten=*/true});
  }
  return signature;
}

void ExportFunctionPass::runOnOperation() {
  ModuleOp module = getOperation();
  SymbolTable symbols(module);
  auto source = symbols.lookup<func::FuncOp>(function);
  if (!source || source.isExternal()) {
    emitError(module.getLoc())
        << "the program defines no function '" << function.getValue() << "'";
    return signalPassFailure();
  }
  FailureOr<Signature> signature = getSignature(source);
  Operation *oldMain = symbols.lookup("main");
  if (failed(signature) ||
      (oldMain && failed(symbols.renameToUnique(oldMain, {}))))
    return signalPassFailure();
  for (auto symbol : module.getOps<SymbolOpInterface>())
    symbol.setPrivate();

  SmallVector<Type> types;
  for (const Signature::Parameter &parameter : signature->parameters) {
    SmallVector<int64_t> shape(parameter.type.getShape());
    if (columnMajor)
      std::ranges::reverse(shape);
    types.push_back(MemRefType::get(shape, parameter.type.getElementType()));
  }
  auto main = func::FuncOp::create(source.getLoc(), "main",
                                   FunctionType::get(&getContext(), types, {}));
  main.addEntryBlock();
  symbols.insert(main);
  Exporter(main, columnMajor).callAndReturn(source, *signature);
  signature->attachTo(module);
}
