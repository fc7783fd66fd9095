//===- Instances.cpp - Code that runs more than once in a process ---------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "Instances.h"

#include "RawArrays.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "target/Host/Kernel.h"

using namespace mlir;
using namespace espalier;
using namespace espalier::native;

static bool startsAsZeros(memref::GlobalOp global) {
  auto initial = dyn_cast_or_null<SplatElementsAttr>(
      global.getInitialValue().value_or(nullptr));
  return global.isExternal() || global.isUninitialized() ||
         (initial && initial.getSplatValue<Attribute>() ==
                         Builder(global).getZeroAttr(initial.getElementType()));
}

/// The array that stands for `global` in `main`. The global stays as its
/// initial contents, unless those are the zeros that all memory starts with.
static Value instantiate(memref::GlobalOp global, func::FuncOp main) {
  auto builder =
      ImplicitLocOpBuilder::atBlockBegin(global.getLoc(), &main.front());
  Value array = memref::AllocaOp::create(builder, global.getType());
  if (startsAsZeros(global)) {
    global.erase();
    return array;
  }
  global.setConstant(true);
  memref::CopyOp::create(
      builder,
      memref::GetGlobalOp::create(builder, global.getType(), global.getName()),
      array);
  return array;
}

void native::privatizeGlobals(ModuleOp module, func::FuncOp main) {
  DenseMap<StringRef, SmallVector<memref::GetGlobalOp>> uses;
  DenseMap<StringRef, SmallVector<func::CallOp>> callers;
  module.walk(
      [&](memref::GetGlobalOp op) { uses[op.getName()].push_back(op); });
  module.walk([&](func::CallOp op) { callers[op.getCallee()].push_back(op); });

  for (auto global : llvm::to_vector(module.getOps<memref::GlobalOp>())) {
    if (global.getConstant())
      continue;
    ArrayRef<memref::GetGlobalOp> references = uses[global.getName()];
    Value array = instantiate(global, main);
    DenseMap<Operation *, Value> instances = {{main, array}};
    std::function<Value(Operation *)> getInstance = [&](Operation *user) {
      auto function = user->getParentOfType<func::FuncOp>();
      if (Value known = instances.lookup(function))
        return known;
      (void)function.insertArgument(function.getNumArguments(), array.getType(),
                                    {}, array.getLoc());
      Value argument = instances[function] = function.getArguments().back();
      for (func::CallOp call : callers.lookup(function.getName()))
        call.getOperandsMutable().append(getInstance(call));
      return argument;
    };
    for (memref::GetGlobalOp reference : references) {
      reference.replaceAllUsesWith(getInstance(reference));
      reference.erase();
    }
  }
}

/// Whether `loop` is over too soon to need a poll.
static bool isBrief(Operation *loop) {
  constexpr uint64_t mostTrips = 1 << 16;
  auto counted = dyn_cast<scf::ForOp>(loop);
  std::optional<APInt> trips =
      counted ? counted.getStaticTripCount() : std::nullopt;
  return trips && trips->ule(mostTrips) &&
         counted.getOps<LoopLikeOpInterface>().empty();
}

void native::pollStopFlag(ModuleOp module, RuntimeCalls &calls) {
  for (auto function : module.getOps<func::FuncOp>()) {
    SmallVector<Operation *> places;
    function.walk([&](Operation *op) {
      if (isa<scf::ForOp, scf::WhileOp>(op) && !isBrief(op))
        places.push_back(op->getRegions().back().front().getTerminator());
      else if (auto call = dyn_cast<LLVM::CallOp>(op);
               call && call.getCallee() == enterSymbol)
        places.push_back(op);
    });
    if (places.empty())
      continue;
    auto builder = ImplicitLocOpBuilder::atBlockBegin(function.getLoc(),
                                                      &function.front());
    Value flag = calls.call(builder, "espalierGetStopFlag", {},
                            builder.getType<LLVM::LLVMPointerType>());
    for (Operation *place : places) {
      builder.setInsertionPoint(place);
      auto stop = LLVM::LoadOp::create(builder, builder.getI32Type(), flag,
                                       /*alignment=*/4U);
      stop.setOrdering(LLVM::AtomicOrdering::monotonic);
      calls.require(builder,
                    arith::CmpIOp::create(builder, arith::CmpIPredicate::eq,
                                          stop, getI32(builder, 0)),
                    "interrupted");
    }
  }
}

void native::addKernelEntry(func::FuncOp main) {
  ImplicitLocOpBuilder builder(main.getLoc(), main);
  Type pointer = builder.getType<LLVM::LLVMPointerType>();
  auto entry = func::FuncOp::create(builder, host::kernelSymbol,
                                    builder.getFunctionType(pointer, {}));
  builder.setInsertionPointToStart(entry.addEntryBlock());
  int32_t position = 0;
  auto takePointer = [&]() -> Value {
    return LLVM::LoadOp::create(
        builder, pointer,
        LLVM::GEPOp::create(builder, pointer, pointer, entry.getArgument(0),
                            ArrayRef<LLVM::GEPArg>(position++)));
  };
  SmallVector<Value> arrays;
  for (Type parameter : main.getArgumentTypes()) {
    auto type = cast<MemRefType>(parameter);
    Value elements = takePointer();
    SmallVector<Value> sizes(type.getNumDynamicDims());
    for (Value &size : sizes)
      size = LLVM::LoadOp::create(builder, builder.getI64Type(), takePointer());
    arrays.push_back(makeArray(builder, type, elements, sizes));
  }
  func::CallOp::create(builder, main, arrays);
  func::ReturnOp::create(builder);
}
