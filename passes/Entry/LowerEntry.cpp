//===- LowerEntry.cpp - Streams for the signature of @main ----------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "espalier/Dialect/Dataflow/DataflowOps.h"
#include "espalier/Passes/Entry/Passes.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "passes/Common/Arrays.h"

namespace espalier {
#define GEN_PASS_DEF_LOWERENTRY
#include "espalier/Passes/Entry/Passes.h.inc"
} // namespace espalier

using namespace mlir;
using namespace espalier;

/// Whether a value of `type` is a fixed count of numbers.
static bool isStreamableElement(Type type) {
  if (auto complex = dyn_cast<ComplexType>(type))
    return isa<FloatType>(complex.getElementType());
  if (auto vector = dyn_cast<VectorType>(type))
    return !vector.isScalable() && isStreamableElement(vector.getElementType());
  return type.isSignlessIntOrIndexOrFloat();
}

static MemRefType getDenseBufferType(ShapedType type) {
  auto array = dyn_cast<MemRefType>(type);
  return MemRefType::get(type.getShape(), type.getElementType(), AffineMap(),
                         array ? array.getMemorySpace() : Attribute());
}

static bool isStreamable(Type type, bool isRead) {
  if (auto tensor = dyn_cast<RankedTensorType>(type))
    return !tensor.getEncoding() &&
           isStreamableElement(tensor.getElementType());
  auto array = dyn_cast<MemRefType>(type);
  if (!array)
    return isStreamableElement(type);
  return isStreamableElement(array.getElementType()) &&
         (!isRead ||
          memref::CastOp::areCastCompatible(getDenseBufferType(array), array));
}

static LogicalResult checkSignature(func::FuncOp main) {
  constexpr StringLiteral advice =
      "; use signless integers, floats, complex numbers, vectors, or ranked "
      "row-major tensors and memrefs of them";
  for (BlockArgument argument : main.getArguments())
    if (!isStreamable(argument.getType(), /*isRead=*/true))
      return emitError(argument.getLoc())
             << "argument " << argument.getArgNumber() << " of @main has type "
             << argument.getType() << ", which cannot be read" << advice;
  for (auto [number, type] : llvm::enumerate(main.getResultTypes()))
    if (!isStreamable(type, /*isRead=*/false))
      return emitError(main.getLoc())
             << "result " << number << " of @main has type " << type
             << ", which cannot be written" << advice;
  return success();
}

/// Returns an array of `type` whose dynamic dimensions are read from the input.
static Value allocateInput(OpBuilder &builder, Location loc, MemRefType type,
                           SymbolTable &symbols) {
  if (!type.hasStaticShape()) {
    SmallVector<Value> sizes(type.getNumDynamicDims());
    for (Value &size : sizes)
      size = dataflow::ReadOp::create(builder, loc, builder.getIndexType());
    return memref::AllocOp::create(builder, loc, type, sizes);
  }
  // A global, because the input may be larger than the stack.
  OpBuilder detached(loc.getContext());
  auto global = memref::GlobalOp::create(
      detached, loc, "input", builder.getStringAttr("private"), type,
      builder.getUnitAttr(), /*constant=*/false, /*alignment=*/nullptr);
  StringAttr name =
      symbols.insert(global, symbols.lookup("main")->getIterator());
  return memref::GetGlobalOp::create(builder, loc, type, name);
}

static Value readValue(OpBuilder &builder, Location loc, Type type,
                       SymbolTable &symbols) {
  auto readAll = [&](Type element, int64_t count) {
    SmallVector<Value> values(count);
    for (Value &value : values)
      value = readValue(builder, loc, element, symbols);
    return values;
  };
  if (auto complex = dyn_cast<ComplexType>(type))
    return complex::CreateOp::create(builder, loc, type,
                                     readAll(complex.getElementType(), 2));
  if (auto vector = dyn_cast<VectorType>(type))
    return vector::FromElementsOp::create(
        builder, loc, vector,
        readAll(vector.getElementType(), vector.getNumElements()));
  auto shaped = dyn_cast<ShapedType>(type);
  if (!shaped)
    return dataflow::ReadOp::create(builder, loc, type);

  Value array =
      allocateInput(builder, loc, getDenseBufferType(shaped), symbols);
  fillArray(builder, loc, array, [&](OpBuilder &body, ValueRange) {
    return readValue(body, loc, shaped.getElementType(), symbols);
  });
  if (isa<TensorType>(type))
    return bufferization::ToTensorOp::create(
        builder, loc, type, array, /*restrict=*/true, /*writable=*/true);
  return builder.createOrFold<memref::CastOp>(loc, type, array);
}

static void writeValue(OpBuilder &builder, Location loc, Value value) {
  if (isa<ComplexType>(value.getType())) {
    writeValue(builder, loc, complex::ReOp::create(builder, loc, value));
    writeValue(builder, loc, complex::ImOp::create(builder, loc, value));
    return;
  }
  if (isa<VectorType>(value.getType())) {
    for (Value lane :
         vector::ToElementsOp::create(builder, loc, value).getElements())
      writeValue(builder, loc, lane);
    return;
  }
  auto shaped = dyn_cast<ShapedType>(value.getType());
  if (!shaped) {
    dataflow::WriteOp::create(builder, loc, value);
    return;
  }
  SmallVector<Value> sizes = getArraySizes(builder, loc, value);
  for (auto [size, declared] : llvm::zip_equal(sizes, shaped.getShape()))
    if (ShapedType::isDynamic(declared))
      writeValue(builder, loc, size);
  forEachIndex(builder, loc, sizes, [&](OpBuilder &body, ValueRange indices) {
    if (isa<TensorType>(shaped))
      writeValue(body, loc,
                 tensor::ExtractOp::create(body, loc, value, indices));
    else
      writeValue(body, loc, memref::LoadOp::create(body, loc, value, indices));
  });
}

/// Redirects the callers of `main` to a copy that keeps its signature.
static LogicalResult redirectCallers(func::FuncOp main, SymbolTable &symbols) {
  auto callers = SymbolTable::getSymbolUses(main, symbols.getOp());
  if (callers ? callers->empty()
              : main.getNumArguments() + main.getNumResults() == 0)
    return success();
  func::FuncOp callable = main.clone();
  callable.setPrivate();
  StringAttr copy = symbols.insert(callable);
  if (failed(SymbolTable::replaceAllSymbolUses(main, copy, symbols.getOp())))
    return emitError(main.getLoc())
           << "an unregistered op hides the callers of @main";
  return success();
}

static void lowerSignature(func::FuncOp main, SymbolTable &symbols) {
  auto builder = OpBuilder::atBlockBegin(&main.front());
  for (BlockArgument argument : main.getArguments())
    argument.replaceAllUsesWith(
        readValue(builder, argument.getLoc(), argument.getType(), symbols));
  main.front().eraseArguments(0, main.getNumArguments());

  for (auto exit : main.getOps<func::ReturnOp>()) {
    builder.setInsertionPoint(exit);
    for (Value result : exit.getOperands())
      writeValue(builder, exit.getLoc(), result);
    exit.getOperandsMutable().clear();
  }
  main.setFunctionType(builder.getFunctionType({}, {}));
  main.removeArgAttrsAttr();
  main.removeResAttrsAttr();
}

namespace {
struct LowerEntryPass : espalier::impl::LowerEntryBase<LowerEntryPass> {
  void runOnOperation() override {
    if (failed(lower(getOperation())))
      signalPassFailure();
  }

  static LogicalResult lower(ModuleOp module) {
    auto functions = module.getOps<func::FuncOp>();
    if (functions.empty())
      return success();
    SymbolTable symbols(module);
    auto main = symbols.lookup<func::FuncOp>("main");
    if (!main || main.isExternal())
      return emitError((main ? main : *functions.begin()).getLoc())
             << "the program has no entry point; define a function @main";

    if (failed(checkSignature(main)) || failed(redirectCallers(main, symbols)))
      return failure();
    lowerSignature(main, symbols);
    // Code from elsewhere may call the public functions in turn.
    if (llvm::none_of(functions, [](auto f) { return f.isExternal(); }))
      for (func::FuncOp function : functions)
        function.setPrivate();
    for (auto global : module.getOps<memref::GlobalOp>())
      if (!global.isExternal())
        global.setPrivate();
    main.setPublic();
    return success();
  }
};
} // namespace
