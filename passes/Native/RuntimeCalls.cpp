//===- RuntimeCalls.cpp - Builds calls of the host runtime ----------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "RuntimeCalls.h"

#include "espalier/Dialect/Dataflow/DataflowOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/TypeUtilities.h"
#include "target/Host/Calls.h"

using namespace mlir;
using namespace espalier;
using namespace espalier::native;

static constexpr StringLiteral failSymbol = "espalierFail";

Value native::getI32(ImplicitLocOpBuilder &builder, int64_t value) {
  return arith::ConstantIntOp::create(builder, value, 32);
}

std::string native::escapeMessage(StringRef text) {
  std::string escaped;
  for (char c : text)
    escaped.append(c == '{' ? 2 : 1, c);
  return escaped;
}

/// Of a number, or of each lane of a vector.
static unsigned getNumberWidth(Type type) {
  Type number = getElementTypeOrSelf(type);
  return number.isIndex() ? IndexType::kInternalStorageBitWidth
                          : number.getIntOrFloatBitWidth();
}

/// The integer, or vector of integers, that `type` would be at this `width`.
static Type getBitsType(Type type, unsigned width) {
  Type bits = IntegerType::get(type.getContext(), width);
  auto vector = dyn_cast<VectorType>(type);
  return vector ? vector.clone(bits) : bits;
}

/// The type in which a number of `type` crosses to the runtime.
static Type getWordsType(Type type) {
  return getBitsType(type, llvm::alignTo(getNumberWidth(type), 64));
}

static Value getFormat(ImplicitLocOpBuilder &builder, Type type) {
  auto floatType = dyn_cast<FloatType>(getElementTypeOrSelf(type));
  return getI32(builder, floatType ? int32_t(APFloat::SemanticsToEnum(
                                         floatType.getFloatSemantics()))
                                   : host::integerFormat);
}

/// Keeps the low bits of `value`, or adds zeros, to get a `type`.
static Value convertBits(ImplicitLocOpBuilder &builder, Value value,
                         Type type) {
  if (getElementTypeOrSelf(value).isIndex() ||
      getElementTypeOrSelf(type).isIndex())
    return arith::IndexCastOp::create(builder, type, value);
  unsigned fromWidth = getNumberWidth(value.getType());
  unsigned toWidth = getNumberWidth(type);
  Type from = getBitsType(type, fromWidth), to = getBitsType(type, toWidth);
  if (value.getType() != from)
    value = arith::BitcastOp::create(builder, from, value);
  if (fromWidth < toWidth)
    value = arith::ExtUIOp::create(builder, to, value);
  if (fromWidth > toWidth)
    value = arith::TruncIOp::create(builder, to, value);
  return type == to ? value : arith::BitcastOp::create(builder, type, value);
}

RuntimeCalls::RuntimeCalls(ModuleOp module)
    : declarations(OpBuilder::atBlockEnd(module.getBody())) {}

Value RuntimeCalls::getString(ImplicitLocOpBuilder &builder, StringRef text) {
  LLVM::GlobalOp &global = strings[text];
  if (!global)
    global = LLVM::GlobalOp::create(
        declarations, builder.getLoc(),
        LLVM::LLVMArrayType::get(builder.getI8Type(), text.size() + 1),
        /*isConstant=*/true, LLVM::Linkage::Private,
        "text" + std::to_string(strings.size()),
        builder.getStringAttr(text.str() + '\0'));
  return LLVM::AddressOfOp::create(builder, global);
}

Value RuntimeCalls::getScratch(ImplicitLocOpBuilder &builder, Type type) {
  auto function = builder.getInsertionPoint()->getParentOfType<func::FuncOp>();
  Value &pointer = scratch[{function, type}];
  if (!pointer) {
    auto entry =
        ImplicitLocOpBuilder::atBlockBegin(builder.getLoc(), &function.front());
    pointer = LLVM::AllocaOp::create(
        entry, entry.getType<LLVM::LLVMPointerType>(), type, getI32(entry, 1),
        /*alignment=*/isa<VectorType>(type) ? 128U : 16U);
  }
  return pointer;
}

Value RuntimeCalls::addTable(ImplicitLocOpBuilder &builder, StringRef name,
                             DenseIntElementsAttr contents, bool isConstant) {
  // No two threads are to write to one cache line.
  constexpr uint64_t alignment = 64;
  auto table = LLVM::GlobalOp::create(
      declarations, builder.getLoc(),
      LLVM::LLVMArrayType::get(contents.getElementType(), contents.size()),
      isConstant, LLVM::Linkage::Private, (name + Twine(numTables++)).str(),
      contents, alignment);
  return LLVM::AddressOfOp::create(builder, table);
}

Value RuntimeCalls::call(ImplicitLocOpBuilder &builder, StringRef name,
                         ValueRange arguments, Type result) {
  LLVM::LLVMFuncOp &function = functions[name];
  if (!function) {
    function = LLVM::LLVMFuncOp::create(
        declarations, builder.getUnknownLoc(), name,
        LLVM::LLVMFunctionType::get(
            result ? result : builder.getType<LLVM::LLVMVoidType>(),
            llvm::to_vector(arguments.getTypes())));
    if (name == failSymbol)
      function.setPassthroughAttr(
          builder.getStrArrayAttr({"noreturn", "cold"}));
  }
  return LLVM::CallOp::create(builder, function, arguments).getResult();
}

Value RuntimeCalls::callFromSite(ImplicitLocOpBuilder &builder, StringRef name,
                                 ValueRange arguments, Type result) {
  auto site = builder.getLoc()->findInstanceOf<FileLineColLoc>();
  SmallVector<Value> operands = {
      getString(builder, site ? site.getFilename().getValue() : ""),
      getI32(builder, site ? site.getLine() : 0),
      getI32(builder, site ? site.getColumn() : 0)};
  llvm::append_range(operands, arguments);
  return call(builder, name, operands, result);
}

Value RuntimeCalls::read(ImplicitLocOpBuilder &builder, Type type) {
  Value words = getScratch(builder, getWordsType(type));
  callFromSite(
      builder, "espalierRead",
      {getI32(builder, getNumberWidth(type)), getFormat(builder, type), words});
  return convertBits(
      builder, LLVM::LoadOp::create(builder, getWordsType(type), words), type);
}

void RuntimeCalls::write(ImplicitLocOpBuilder &builder, Value value,
                         bool endsLine) {
  Type type = value.getType();
  Value words = getScratch(builder, getWordsType(type));
  LLVM::StoreOp::create(builder,
                        convertBits(builder, value, getWordsType(type)), words);
  call(builder, "espalierWrite",
       {getI32(builder, getNumberWidth(type)), getFormat(builder, type), words,
        getI32(builder, endsLine)});
}

void RuntimeCalls::print(ImplicitLocOpBuilder &builder, StringRef text) {
  call(builder, "espalierPrint",
       {getString(builder, text),
        arith::ConstantIntOp::create(builder, int64_t(text.size()), 64)});
}

void RuntimeCalls::bracket(Operation *op) {
  ImplicitLocOpBuilder builder(op->getLoc(), op);
  callFromSite(builder, enterSymbol, {});
  builder.setInsertionPointAfter(op);
  call(builder, "espalierLeave", {});
}

void RuntimeCalls::require(ImplicitLocOpBuilder &builder, Value condition,
                           StringRef message, ValueRange numbers) {
  auto check = scf::IfOp::create(builder, condition, /*withElseRegion=*/true);
  auto failing =
      ImplicitLocOpBuilder::atBlockBegin(builder.getLoc(), check.elseBlock());
  SmallVector<Value> arguments = {getString(failing, message)};
  for (Value number : numbers)
    arguments.push_back(convertBits(failing, number, failing.getI64Type()));
  arguments.resize(3, arith::ConstantIntOp::create(failing, 0, 64));
  callFromSite(failing, failSymbol, arguments);
}

void native::lowerStream(Operation *op, RuntimeCalls &calls) {
  ImplicitLocOpBuilder builder(op->getLoc(), op);
  auto print = dyn_cast<dataflow::PrintOp>(op);
  for (Value number : op->getResults())
    number.replaceAllUsesWith(calls.read(builder, number.getType()));
  for (Value number : op->getOperands())
    calls.write(builder, number, /*endsLine=*/!print);
  if (print)
    calls.print(builder, print.getText());
  op->erase();
}
