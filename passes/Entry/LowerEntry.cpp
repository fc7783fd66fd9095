//===- LowerEntry.cpp - Streams for the signature of @main ----------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "espalier/Dialect/Dataflow/DataflowOps.h"
#include "espalier/Passes/Entry/Passes.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

namespace espalier {
#define GEN_PASS_DEF_LOWERENTRY
#include "espalier/Passes/Entry/Passes.h.inc"
} // namespace espalier

using namespace mlir;
using namespace espalier;

static bool isStreamable(Type type) {
  auto array = dyn_cast<MemRefType>(type);
  if (!array)
    return type.isSignlessIntOrIndexOrFloat();
  return array.hasStaticShape() && array.getLayout().isIdentity() &&
         array.getElementType().isSignlessIntOrIndexOrFloat();
}

static LogicalResult checkSignature(func::FuncOp main) {
  constexpr StringLiteral advice =
      "; use integers, floats, or memrefs of them with a static shape and the "
      "default layout";
  for (BlockArgument argument : main.getArguments())
    if (!isStreamable(argument.getType()))
      return emitError(argument.getLoc())
             << "argument " << argument.getArgNumber() << " of @main has type "
             << argument.getType() << ", which cannot be read" << advice;
  for (auto [number, type] : llvm::enumerate(main.getResultTypes()))
    if (!isStreamable(type))
      return emitError(main.getLoc())
             << "result " << number << " of @main has type " << type
             << ", which cannot be written" << advice;
  return success();
}

/// Builds loops that visit the elements of `array` in row-major order.
static void
forEachElement(OpBuilder &builder, Location loc, MemRefType array,
               function_ref<void(OpBuilder &, Location, ValueRange)> body) {
  SmallVector<Value> zeros, extents, ones;
  for (int64_t extent : array.getShape()) {
    zeros.push_back(arith::ConstantIndexOp::create(builder, loc, 0));
    extents.push_back(arith::ConstantIndexOp::create(builder, loc, extent));
    ones.push_back(arith::ConstantIndexOp::create(builder, loc, 1));
  }
  scf::buildLoopNest(builder, loc, zeros, extents, ones, body);
}

static Value readValue(OpBuilder &builder, Location loc, Type type,
                       SymbolTable &symbols) {
  auto arrayType = dyn_cast<MemRefType>(type);
  if (!arrayType)
    return dataflow::ReadOp::create(builder, loc, type);

  // A global, because the input may be larger than the stack.
  OpBuilder detached(loc.getContext());
  auto global = memref::GlobalOp::create(
      detached, loc, "input", builder.getStringAttr("private"), arrayType,
      builder.getUnitAttr(), /*constant=*/false, /*alignment=*/nullptr);
  StringAttr name =
      symbols.insert(global, symbols.lookup("main")->getIterator());
  Value array = memref::GetGlobalOp::create(builder, loc, arrayType, name);
  forEachElement(builder, loc, arrayType,
                 [&](OpBuilder &body, Location loc, ValueRange indices) {
                   Value element = dataflow::ReadOp::create(
                       body, loc, arrayType.getElementType());
                   memref::StoreOp::create(body, loc, element, array, indices);
                 });
  return array;
}

static void writeValue(OpBuilder &builder, Location loc, Value value) {
  auto arrayType = dyn_cast<MemRefType>(value.getType());
  if (!arrayType) {
    dataflow::WriteOp::create(builder, loc, value);
    return;
  }
  forEachElement(builder, loc, arrayType,
                 [&](OpBuilder &body, Location loc, ValueRange indices) {
                   dataflow::WriteOp::create(
                       body, loc,
                       memref::LoadOp::create(body, loc, value, indices));
                 });
}

/// Redirects the callers of `main` to a copy that keeps its signature.
static LogicalResult redirectCallers(func::FuncOp main, SymbolTable &symbols) {
  if (SymbolTable::symbolKnownUseEmpty(main, symbols.getOp()))
    return success();
  StringAttr copy = symbols.insert(main.clone());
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

    if (main.getNumArguments() != 0 || main.getNumResults() != 0) {
      if (failed(checkSignature(main)) ||
          failed(redirectCallers(main, symbols)))
        return failure();
      lowerSignature(main, symbols);
    }
    for (func::FuncOp function : functions)
      if (function != main)
        function.setPrivate();
    for (auto global : module.getOps<memref::GlobalOp>())
      if (!global.isExternal())
        global.setPrivate();
    main.setPublic();
    return success();
  }
};
} // namespace
