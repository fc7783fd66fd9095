//===- Library.cpp - The math library's functions -------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "Library.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/Parser/Parser.h"

using namespace mlir;
using namespace espalier;

constexpr StringLiteral symbolPrefix = "espalier.";

static const char *const libraryText =
#include "Embedded/MathLibrary.inc"
    ;

MathLibrary::MathLibrary(ModuleOp module)
    : library(parseSourceString<ModuleOp>(
          libraryText,
          ParserConfig(module.getContext(), /*verifyAfterParse=*/false))),
      librarySymbols(*library), moduleSymbols(module) {}

func::FuncOp MathLibrary::lookup(StringRef name) {
  return librarySymbols.lookup<func::FuncOp>((symbolPrefix + name).str());
}

unsigned MathLibrary::getSize(func::FuncOp function) {
  unsigned size = 0;
  function.getBody().walk([&](Operation *op) {
    if (auto call = dyn_cast<func::CallOp>(op))
      size += getSize(librarySymbols.lookup<func::FuncOp>(call.getCallee()));
    else
      size += !isa<arith::ConstantOp, arith::BitcastOp, func::ReturnOp>(op);
  });
  return size;
}

SmallVector<Value> MathLibrary::emitInline(OpBuilder &builder, Location loc,
                                           func::FuncOp function,
                                           ValueRange arguments) {
  IRMapping mapping;
  mapping.map(function.getArguments(), arguments);
  auto getOperands = [&](Operation *op) {
    return llvm::map_to_vector(
        op->getOperands(), [&](Value value) { return mapping.lookup(value); });
  };
  for (Operation &op : function.front().without_terminator()) {
    if (auto call = dyn_cast<func::CallOp>(op)) {
      auto callee = librarySymbols.lookup<func::FuncOp>(call.getCallee());
      mapping.map(call.getResults(),
                  emitInline(builder, loc, callee, getOperands(call)));
      continue;
    }
    Operation *copy = builder.clone(op, mapping);
    copy->walk([&](Operation *nested) { nested->setLoc(loc); });
    if (auto table = dyn_cast<memref::GetGlobalOp>(copy)) {
      Operation *global = librarySymbols.lookup(table.getName())->clone();
      global->setLoc(loc);
      table.setName(moduleSymbols.insert(global));
    }
  }
  return getOperands(function.front().getTerminator());
}

ValueRange MathLibrary::emitCall(
    OpBuilder &builder, Location loc, StringRef name, ValueRange arguments,
    function_ref<SmallVector<Value>(OpBuilder &, ValueRange)> emitBody) {
  func::FuncOp &callee = subroutines[name];
  if (!callee) {
    callee = func::FuncOp::create(
        loc, (symbolPrefix + name).str(),
        builder.getFunctionType(arguments.getTypes(),
                                lookup(name).getResultTypes()));
    callee.setPrivate();
    callee.setNoInline(true);
    moduleSymbols.insert(callee);
    auto inside = OpBuilder::atBlockEnd(callee.addEntryBlock());
    func::ReturnOp::create(inside, loc,
                           emitBody(inside, callee.getArguments()));
  }
  return func::CallOp::create(builder, loc, callee, arguments).getResults();
}
