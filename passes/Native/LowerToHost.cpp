//===- LowerToHost.cpp - Connects a program to the host runtime -----------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "Threads.h"
#include "espalier/Dialect/Dataflow/DataflowOps.h"
#include "espalier/Passes/Native/Passes.h"

#include "mlir/Conversion/MathToLibm/MathToLibm.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"
#include "passes/Common/Arrays.h"

namespace espalier {
#define GEN_PASS_DEF_LOWERTOHOST
#include "espalier/Passes/Native/Passes.h.inc"
} // namespace espalier

using namespace mlir;
using namespace espalier;
using namespace espalier::native;

static bool isNativeNumber(Type type) {
  return (type.isSignlessIntOrIndex() && !type.isInteger(0)) ||
         isa<Float16Type, BFloat16Type, Float32Type, Float64Type>(type);
}

static bool isNativeType(Type type) {
  auto array = dyn_cast<MemRefType>(type);
  if (!array)
    return isNativeNumber(type);
  return isNativeNumber(array.getElementType()) && array.isStrided() &&
         !array.getMemorySpace();
}

static bool isNativeOp(Operation *op) {
  if (isa<dataflow::ReadOp, dataflow::WriteOp, dataflow::PrintOp>(op))
    return op->getParentOfType<func::FuncOp>();
  if (isa<dataflow::KeepOp, dataflow::MulShiftOp, spatial::SendOp,
          spatial::ReceiveOp, ub::PoisonOp>(op))
    return true;
  return isa_and_present<arith::ArithDialect, cf::ControlFlowDialect,
                         func::FuncDialect, math::MathDialect,
                         memref::MemRefDialect, scf::SCFDialect>(
      op->getDialect());
}

static LogicalResult checkOp(Operation *op, SymbolTable &symbols) {
  if (op == symbols.getOp())
    return success();
  bool isMisplaced = isa<ModuleOp>(op->getParentOp()) !=
                     isa<func::FuncOp, memref::GlobalOp>(op);
  if (!isNativeOp(op) || isMisplaced)
    return emitError(op->getLoc())
           << "the native target cannot compile '" << op->getName() << "'"
           << (isNativeOp(op) ? " in this place" : "");
  SmallVector<Type> types(op->getResultTypes());
  llvm::append_range(types, op->getOperandTypes());
  if (auto global = dyn_cast<memref::GlobalOp>(op))
    types.push_back(global.getType());
  if (auto *type = llvm::find_if_not(types, isNativeType); type != types.end())
    return emitError(op->getLoc())
           << "the native target cannot hold a value of type " << *type;
  auto call = dyn_cast<func::CallOp>(op);
  if (call && symbols.lookup<func::FuncOp>(call.getCallee()).isExternal())
    return emitError(op->getLoc())
           << "cannot call @" << call.getCallee() << ", which has no body";
  return success();
}

/// Returns @main, if the module can be lowered.
static func::FuncOp checkModule(ModuleOp module) {
  SymbolTable symbols(module);
  if (module
          .walk<WalkOrder::PreOrder>(
              [&](Operation *op) { return WalkResult(checkOp(op, symbols)); })
          .wasInterrupted())
    return nullptr;
  auto main = symbols.lookup<func::FuncOp>("main");
  if (main && !main.isExternal() && main.getNumArguments() == 0 &&
      main.getNumResults() == 0)
    return main;
  emitError(main ? main.getLoc() : module.getLoc())
      << "native code needs a function @main without arguments or results";
  return nullptr;
}

/// Keeps the program's names from clashing with those of libc and the runtime.
static void prefixSymbols(ModuleOp module) {
  auto prefix = [](StringAttr name) {
    return name == "main"
               ? name
               : StringAttr::get(name.getContext(), "user." + name.getValue());
  };
  AttrTypeReplacer replacer;
  replacer.addReplacement([&](FlatSymbolRefAttr symbol) {
    return FlatSymbolRefAttr::get(prefix(symbol.getAttr()));
  });
  replacer.recursivelyReplaceElementsIn(module);
  for (auto symbol : module.getOps<SymbolOpInterface>())
    symbol.setName(prefix(symbol.getNameAttr()));
}

static Value expandMulShift(ImplicitLocOpBuilder &builder,
                            dataflow::MulShiftOp op) {
  Type wide = builder.getIntegerType(2 * op.getType().getWidth());
  Value lhs = arith::ExtSIOp::create(builder, wide, op.getLhs());
  Value rhs = arith::ExtSIOp::create(builder, wide, op.getRhs());
  Value product = arith::MulIOp::create(builder, lhs, rhs);
  Value shift = arith::ConstantIntOp::create(builder, wide, op.getShift());
  return arith::TruncIOp::create(
      builder, op.getType(), arith::ShRSIOp::create(builder, product, shift));
}

static void lowerOutput(ImplicitLocOpBuilder &builder, Operation *op,
                        RuntimeCalls &calls) {
  auto print = dyn_cast<dataflow::PrintOp>(op);
  for (Value number : op->getOperands())
    calls.write(builder, number, /*endsLine=*/!print);
  if (print)
    calls.print(builder, print.getText());
}

static void lowerDataflow(Operation *op, RuntimeCalls &calls, bool isFilter) {
  ImplicitLocOpBuilder builder(op->getLoc(), op);
  if (auto read = dyn_cast<dataflow::ReadOp>(op))
    read.replaceAllUsesWith(calls.read(builder, read.getType(), isFilter));
  else if (isa<dataflow::WriteOp, dataflow::PrintOp>(op))
    lowerOutput(builder, op, calls);
  else if (auto product = dyn_cast<dataflow::MulShiftOp>(op))
    product.replaceAllUsesWith(expandMulShift(builder, product));
  op->erase();
}

static void setFastMath(ModuleOp module, bool fastMath) {
  using enum arith::FastMathFlags;
  auto flags = arith::FastMathFlagsAttr::get(
      module.getContext(), fastMath ? reassoc | contract | nsz | arcp : none);
  module.walk([&](arith::ArithFastMathInterface op) {
    op->setAttr(op.getFastMathAttrName(), flags);
  });
}

/// Upstream's forms of expm1 and log1p in LLVM lose the digits that they exist
/// for, and its pass for libm refuses the ops that libm does not have.
static LogicalResult callLibm(ModuleOp module) {
  SmallVector<Operation *> ops;
  module.walk([&](Operation *op) {
    if (isa<math::MathDialect>(op->getDialect()))
      ops.push_back(op);
  });
  RewritePatternSet patterns(module.getContext());
  populateMathToLibmConversionPatterns(patterns);
  return applyOpPatternsGreedily(ops, std::move(patterns));
}

/// Visits the ops that the module has now, and none that `visit` adds.
static void forEachOp(ModuleOp module, function_ref<void(Operation *)> visit) {
  SmallVector<Operation *> ops;
  module.walk([&](Operation *op) { ops.push_back(op); });
  ops.pop_back();
  llvm::for_each(ops, visit);
}

namespace {
struct LowerToHostPass : espalier::impl::LowerToHostBase<LowerToHostPass> {
  using LowerToHostBase::LowerToHostBase;

  void runOnOperation() override {
    ModuleOp module = getOperation();
    FailureOr<Threads> threads = Threads::outline(module);
    func::FuncOp main = failed(threads) ? nullptr : checkModule(module);
    if (!main)
      return signalPassFailure();
    bool isFilter = dataflow::neverReturns(main);
    prefixSymbols(module);
    setFastMath(module, fastMath);
    moveAllocationsToHeap(module);
    // Upstream's lowering of a strided copy needs a library of its own.
    module.walk(expandCopy);

    // Memory comes first, because some of its checks are assertions.
    RuntimeCalls calls(module);
    threads->connect(calls);
    forEachOp(module, [&](Operation *op) { guardMemory(op, calls); });
    forEachOp(module, [&](Operation *op) {
      if (isa<dataflow::DataflowDialect>(op->getDialect()))
        lowerDataflow(op, calls, isFilter);
      else if (isa<func::CallOp>(op))
        calls.bracket(op);
      else
        guardComputation(op, calls);
    });
    if (failed(callLibm(module)))
      return signalPassFailure();
    splitLongBlocks(module);
  }
};
} // namespace
