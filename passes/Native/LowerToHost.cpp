//===- LowerToHost.cpp - Connects a program to the host runtime -----------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "CFunctions.h"
#include "Divergence.h"
#include "Instances.h"
#include "Network.h"
#include "RawArrays.h"
#include "SpreadOverLanes.h"
#include "espalier/Dialect/Dataflow/DataflowOps.h"
#include "espalier/Passes/Native/Passes.h"

#include "mlir/Analysis/CallGraph.h"
#include "mlir/Conversion/MathToLibm/MathToLibm.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Math/Transforms/Passes.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/MemRef/Transforms/Transforms.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/Iterators.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"
#include "passes/Common/Arrays.h"
#include "passes/Common/Residual.h"
#include "llvm/ADT/SCCIterator.h"

namespace espalier {
#define GEN_PASS_DEF_LOWERTOHOST
#include "espalier/Passes/Native/Passes.h.inc"
} // namespace espalier

using namespace mlir;
using namespace espalier;
using namespace espalier::native;

static bool isNativeType(Type type) {
  auto array = dyn_cast<MemRefType>(type);
  if (!array)
    return isNativeNumber(type);
  return isNativeNumber(array.getElementType()) && array.isStrided() &&
         !array.getMemorySpace();
}

static bool isNativeOp(Operation *op) {
  if (usesHost(op))
    return op->getParentOfType<func::FuncOp>();
  if (isa<dataflow::KeepOp, dataflow::MulShiftOp, spatial::SendOp,
          spatial::EndOp, spatial::ReceiveOp, spatial::ReceiveOrEndOp,
          spatial::SelectOp, ub::PoisonOp>(op))
    return true;
  return isa_and_present<arith::ArithDialect, cf::ControlFlowDialect,
                         func::FuncDialect, math::MathDialect,
                         memref::MemRefDialect, scf::SCFDialect>(
      op->getDialect());
}

static LogicalResult checkOp(Operation *op) {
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
  return success();
}

static LogicalResult checkModule(ModuleOp module) {
  return failure(module.getBody()
                     ->walk<WalkOrder::PreOrder>(
                         [](Operation *op) { return WalkResult(checkOp(op)); })
                     .wasInterrupted());
}

/// Keeps the program's names from clashing with those of libc and the runtime.
static void prefixSymbols(ModuleOp module) {
  auto prefix = [](StringAttr name) {
    return StringAttr::get(name.getContext(), "user." + name.getValue());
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

static void lowerComputation(Operation *op, RuntimeCalls &calls) {
  ImplicitLocOpBuilder builder(op->getLoc(), op);
  if (auto product = dyn_cast<dataflow::MulShiftOp>(op))
    product.replaceAllUsesWith(expandMulShift(builder, product));
  if (isa<dataflow::MulShiftOp, dataflow::KeepOp>(op))
    op->erase();
  else
    guardComputation(op, calls);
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
    // These are exact, and processors have them for vectors too.
    if (isa<math::MathDialect>(op->getDialect()) &&
        !isa<math::SqrtOp, math::AbsFOp, math::FloorOp, math::CeilOp,
             math::TruncOp, math::RoundEvenOp>(op))
      ops.push_back(op);
  });
  RewritePatternSet patterns(module.getContext());
  populateMathToLibmConversionPatterns(patterns);
  math::populateExpansionPatterns(patterns, {"clampf"});
  return applyOpPatternsGreedily(ops, std::move(patterns));
}

/// Upstream's pass for this would visit every op of a long program.
static LogicalResult expandViews(ModuleOp module) {
  if (!module.walk([](ViewLikeOpInterface) { return WalkResult::interrupt(); })
           .wasInterrupted())
    return success();
  RewritePatternSet patterns(module.getContext());
  memref::populateExpandStridedMetadataPatterns(patterns);
  return applyPatternsGreedily(module, std::move(patterns));
}

/// Only the calls that may recurse can nest without a limit.
static void limitRecursion(ModuleOp module, RuntimeCalls &calls) {
  const CallGraph graph(module);
  DenseSet<StringRef> recursive;
  for (auto cycle = llvm::scc_begin(&graph); !cycle.isAtEnd(); ++cycle)
    if (cycle.hasCycle())
      for (const CallGraphNode *node : *cycle)
        recursive.insert(SymbolTable::getSymbolName(
            node->getCallableRegion()->getParentOp()));
  module.walk([&](func::CallOp call) {
    if (recursive.contains(call.getCallee()))
      calls.bracket(call);
  });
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
    if (failed(checkOptions()) ||
        failed(kernel ? lowerKernel() : lowerProgram()))
      signalPassFailure();
  }

private:
  LogicalResult checkOptions();
  LogicalResult lowerProgram();
  LogicalResult lowerKernel();
  FailureOr<unsigned> lower(RuntimeCalls &calls, const Network *network,
                            func::FuncOp instance, unsigned mostLanes);
};
} // namespace

LogicalResult LowerToHostPass::checkOptions() {
  Location loc = getOperation().getLoc();
  if (!mpi && (rank >= 0 || !rankMap.empty()))
    return emitError(loc, "the options rank and rank-map need the option mpi");
  if (lanes > 16)
    return emitError(loc, "there can be at most 16 lanes");
  if (interruptible && !kernel)
    return emitError(loc, "the option interruptible needs the option kernel");
  if ((kernel || lanes > 0) &&
      (mpi || !getOperation().getOps<spatial::NetworkOp>().empty()))
    return emitError(loc, "only a sequential program can be a function or run "
                          "in a batch, not a network of cores");
  return success();
}

/// `instance` is the entry of code that runs more than once, and otherwise
/// null. Gives the lanes that the code has got.
FailureOr<unsigned> LowerToHostPass::lower(RuntimeCalls &calls,
                                           const Network *network,
                                           func::FuncOp instance,
                                           unsigned mostLanes) {
  ModuleOp module = getOperation();
  if (failed(checkModule(module)))
    return failure();
  prefixSymbols(module);
  if (failed(defineCFunctions(module, calls)))
    return failure();
  setFastMath(module, fastMath);
  module.walk<WalkOrder::PostOrder, ReverseIterator>(computeProgression);
  if (instance)
    privatizeGlobals(module, instance);
  moveAllocationsToHeap(module);
  // Upstream's lowering of a strided copy needs a library of its own.
  module.walk(expandCopy);
  if (network)
    lowerTransfers(*network, calls);
  limitRecursion(module, calls);

  // Memory comes first, because some of its checks are assertions.
  forEachOp(module, [&](Operation *op) { guardMemory(op, calls); });
  forEachOp(module, [&](Operation *op) { lowerComputation(op, calls); });
  bool spreads = mostLanes > 1 && canSpreadOverLanes(module);
  if (spreads)
    spreadOverLanes(module, instance, mostLanes, calls);
  else
    forEachOp(module, [&](Operation *op) {
      if (usesHost(op))
        lowerStream(op, calls);
    });
  if (interruptible)
    pollStopFlag(module, calls);
  if (failed(callLibm(module)) || failed(expandViews(module)))
    return failure();
  return spreads ? mostLanes : 1;
}

LogicalResult LowerToHostPass::lowerProgram() {
  ModuleOp module = getOperation();
  noteCNames(module);
  FailureOr<Network> network = Network::outline(
      module,
      {mpi, rankMap, rank < 0 ? std::nullopt : std::optional<unsigned>(rank)});
  if (failed(network))
    return failure();
  func::FuncOp instance = lanes > 0 ? network->cores.front().function : nullptr;
  // Instances that end with their input would stop each other.
  bool isEndless = instance && dataflow::neverReturns(instance);
  RuntimeCalls calls(module);
  FailureOr<unsigned> used =
      lower(calls, &*network, instance, isEndless ? 1 : lanes.getValue());
  if (failed(used))
    return failure();
  network->lanes = instance ? *used : 0;
  return addDescription(module, *network, calls);
}

LogicalResult LowerToHostPass::lowerKernel() {
  ModuleOp module = getOperation();
  auto main = module.lookupSymbol<func::FuncOp>("main");
  if (!main || main.isExternal() || main.getNumResults() != 0 ||
      !llvm::all_of(main.getArgumentTypes(), isContiguousArray))
    return emitError(module.getLoc(), "a kernel needs a @main as "
                                      "espalier-export-function leaves it");
  WalkResult walked = module.walk([](Operation *op) -> WalkResult {
    if (!usesHost(op))
      return success();
    return emitError(op->getLoc(), "a function that has arguments or results "
                                   "cannot also read or print");
  });
  if (walked.wasInterrupted())
    return failure();
  noteCNames(module);
  RuntimeCalls calls(module);
  FailureOr<unsigned> used = lower(calls, nullptr, main, lanes);
  if (failed(used))
    return failure();
  for (unsigned number : llvm::seq(main.getNumArguments()))
    main.setArgAttr(number, LLVM::LLVMDialect::getNoAliasAttrName(),
                    UnitAttr::get(&getContext()));
  addKernelEntry(main);
  module->setAttr(lanesAttrName, Builder(module).getI32IntegerAttr(*used));
  return success();
}
