//===- CFunctions.cpp - Declarations that stand for C functions -----------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "CFunctions.h"

#include "RawArrays.h"
#include "espalier/Passes/Native/Passes.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "llvm/ADT/SetVector.h"

using namespace mlir;
using namespace espalier;
using namespace espalier::native;

static constexpr StringLiteral cNameAttribute = "espalier.c_name";

static bool isCNumber(Type type) {
  if (auto integer = dyn_cast<IntegerType>(type))
    return llvm::is_contained({1U, 8U, 16U, 32U, 64U}, integer.getWidth());
  return isa<IndexType, Float32Type, Float64Type>(type);
}

static bool isCType(Type type) {
  return isCNumber(
      isContiguousArray(type) ? cast<MemRefType>(type).getElementType() : type);
}

namespace {
/// Builds the body of one declaration.
class CCall {
public:
  CCall(func::FuncOp function, RuntimeCalls &calls)
      : function(function), calls(calls),
        builder(ImplicitLocOpBuilder::atBlockBegin(function.getLoc(),
                                                   function.addEntryBlock())) {}

  LogicalResult build(SymbolTable &symbols);

private:
  Type toC(Type type) { return type.isIndex() ? builder.getI64Type() : type; }
  Value convert(Value number, Type type) {
    return number.getType() == type
               ? number
               : arith::IndexCastOp::create(builder, type, number);
  }
  void addArgument(Value value);
  /// Adds an argument that points to a zero of `type`, and returns it.
  Value addOutput(Type type);
  /// Returns what gives the result after the call.
  std::function<Value()> addResult(Type type);
  LLVM::LLVMFuncOp declare(Type result, SymbolTable &symbols);

  func::FuncOp function;
  RuntimeCalls &calls;
  ImplicitLocOpBuilder builder;
  SmallVector<Value> arguments;
};
} // namespace

void CCall::addArgument(Value value) {
  if (!isa<MemRefType>(value.getType()))
    return arguments.push_back(convert(value, toC(value.getType())));
  arguments.push_back(getElements(builder, value));
  llvm::append_range(arguments, getOpenSizes(builder, value));
}

Value CCall::addOutput(Type type) {
  Value place =
      LLVM::AllocaOp::create(builder, builder.getType<LLVM::LLVMPointerType>(),
                             type, getI32(builder, 1));
  LLVM::StoreOp::create(builder, LLVM::ZeroOp::create(builder, type), place);
  return arguments.emplace_back(place);
}

std::function<Value()> CCall::addResult(Type type) {
  auto array = dyn_cast<MemRefType>(type);
  if (!array)
    return [this, type, place = addOutput(toC(type))] {
      return convert(LLVM::LoadOp::create(builder, toC(type), place), type);
    };
  if (array.hasStaticShape()) {
    Value result = memref::AllocOp::create(builder, array);
    addArgument(result);
    return [result] { return result; };
  }

  Type pointer = builder.getType<LLVM::LLVMPointerType>();
  Value place = addOutput(pointer);
  SmallVector<Value> sizePlaces(array.getNumDynamicDims());
  std::ranges::generate(sizePlaces,
                        [&] { return addOutput(builder.getI64Type()); });
  return [=, this] {
    Value elements = LLVM::LoadOp::create(builder, pointer, place);
    Value isValid =
        LLVM::ICmpOp::create(builder, LLVM::ICmpPredicate::ne, elements,
                             LLVM::ZeroOp::create(builder, pointer));
    Value zero = arith::ConstantIntOp::create(builder, 0, 64);
    SmallVector<Value> sizes;
    for (Value sizePlace : sizePlaces) {
      sizes.push_back(LLVM::LoadOp::create(builder, zero.getType(), sizePlace));
      isValid = arith::OrIOp::create(
          builder, isValid,
          arith::CmpIOp::create(builder, arith::CmpIPredicate::eq, sizes.back(),
                                zero));
    }
    calls.require(
        builder, isValid,
        "the C function gave a null pointer for an array that is not empty");
    return makeArray(builder, array, elements, sizes);
  };
}

LLVM::LLVMFuncOp CCall::declare(Type result, SymbolTable &symbols) {
  StringRef name = function->getAttrOfType<StringAttr>(cNameAttribute);
  auto type = LLVM::LLVMFunctionType::get(
      result, llvm::to_vector(ValueRange(arguments).getTypes()));
  std::string symbol = (cSymbolPrefix + name).str();
  if (auto other = symbols.lookup<LLVM::LLVMFuncOp>(symbol)) {
    if (other.getFunctionType() == type)
      return other;
    emitError(function.getLoc()) << "the C function '" << name
                                 << "' is declared with two different types";
    return nullptr;
  }
  OpBuilder detached(function.getContext());
  auto declaration =
      LLVM::LLVMFuncOp::create(detached, function.getLoc(), symbol, type);
  // C expects the caller to widen what is narrower than an int.
  for (auto [position, argument] : llvm::enumerate(type.getParams()))
    if (argument.isInteger() && argument.getIntOrFloatBitWidth() < 32)
      declaration.setArgAttr(position,
                             argument.isInteger(1)
                                 ? LLVM::LLVMDialect::getZExtAttrName()
                                 : LLVM::LLVMDialect::getSExtAttrName(),
                             builder.getUnitAttr());
  symbols.insert(declaration);
  return declaration;
}

LogicalResult CCall::build(SymbolTable &symbols) {
  // Some of what the arguments need goes before the insertion point's op.
  auto exit = func::ReturnOp::create(builder);
  builder.setInsertionPoint(exit);
  llvm::for_each(function.getArguments(),
                 [&](Value value) { addArgument(value); });

  ArrayRef<Type> results = function.getResultTypes();
  bool returnsNumber = results.size() == 1 && isCNumber(results.front());
  SmallVector<std::function<Value()>> outputs;
  for (Type type : results.drop_front(returnsNumber))
    outputs.push_back(addResult(type));
  LLVM::LLVMFuncOp callee =
      declare(returnsNumber ? toC(results.front())
                            : builder.getType<LLVM::LLVMVoidType>(),
              symbols);
  if (!callee)
    return failure();
  auto call = LLVM::CallOp::create(builder, callee, arguments);
  if (returnsNumber)
    exit.getOperandsMutable().append(
        convert(call.getResult(), results.front()));
  for (const std::function<Value()> &output : outputs)
    exit.getOperandsMutable().append(output());
  function->removeAttr(cNameAttribute);
  return success();
}

void native::noteCNames(ModuleOp module) {
  module.walk([](func::FuncOp function) {
    if (function.isExternal())
      function->setAttr(cNameAttribute, function.getNameAttr());
  });
}

LogicalResult native::defineCFunctions(ModuleOp module, RuntimeCalls &calls) {
  SymbolTable symbols(module);
  SetVector<func::FuncOp> declarations;
  module.walk([&](func::CallOp call) {
    if (auto callee = symbols.lookup<func::FuncOp>(call.getCallee());
        callee.isExternal())
      declarations.insert(callee);
  });
  for (func::FuncOp function : declarations) {
    for (Type type : llvm::concat<const Type>(function.getArgumentTypes(),
                                              function.getResultTypes()))
      if (!isCType(type))
        return emitError(function.getLoc())
               << "a C function cannot take or give a value of type " << type
               << "; use i1, i8, i16, i32, i64, index, f32, f64 or contiguous "
                  "arrays of them";
    if (failed(CCall(function, calls).build(symbols)))
      return failure();
  }
  return success();
}
