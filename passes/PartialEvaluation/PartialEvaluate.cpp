//===- PartialEvaluate.cpp - The partial evaluation pass ------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "CleanUp.h"
#include "espalier/Dialect/Dataflow/DataflowOps.h"
#include "espalier/Dialect/Spatial/SpatialOps.h"
#include "espalier/Passes/PartialEvaluation/EvaluableOpInterface.h"
#include "espalier/Passes/PartialEvaluation/Passes.h"
#include "mlir/Conversion/AffineToStandard/AffineToStandard.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Pass/PassManager.h"

namespace espalier {
#define GEN_PASS_DEF_PARTIALEVALUATE
#define GEN_PASS_DEF_SPECIALIZEPROCESSES
#include "espalier/Passes/PartialEvaluation/Passes.h.inc"
} // namespace espalier

using namespace mlir;
using namespace espalier;
using namespace espalier::pe;

/// This many stores take no more room than a loop that does the same.
constexpr int64_t storesPerLoop = 4;

/// Whether `op` itself may do something that shows outside the program.
static bool mayGiveOutput(Operation *op, const SymbolTable &symbols) {
  if (auto call = dyn_cast<func::CallOp>(op)) {
    auto callee = symbols.lookup<func::FuncOp>(call.getCallee());
    return !callee || callee.isExternal();
  }
  if (isa<dataflow::ReadOp>(op) ||
      op->hasTrait<OpTrait::HasRecursiveMemoryEffects>())
    return false;
  auto user = dyn_cast<MemoryEffectOpInterface>(op);
  if (!user)
    return true;
  SmallVector<MemoryEffects::EffectInstance> effects;
  user.getEffects(effects);
  return llvm::any_of(effects, [](const MemoryEffects::EffectInstance &effect) {
    return isa<MemoryEffects::Write>(effect.getEffect()) && !effect.getValue();
  });
}

static void warnIfNoOutput(SymbolGraph &symbols) {
  auto main = symbols.getTable().lookup<func::FuncOp>("main");
  if (!main || main.isExternal() || main.getNumResults() != 0 ||
      llvm::any_of(main.getArgumentTypes(), llvm::IsaPred<BaseMemRefType>))
    return;
  SetVector<Operation *> reachable = symbols.findReachable(main);
  reachable.insert(main);
  auto findOutput = [&](Operation *op) {
    return mayGiveOutput(op, symbols.getTable()) ? WalkResult::interrupt()
                                                 : WalkResult::advance();
  };
  for (Operation *symbol : reachable)
    for (Region &region : symbol->getRegions())
      if (region.walk(findOutput).wasInterrupted())
        return;
  emitWarning(main.getLoc())
      << "the program has no output, so what it computes is removed; use "
         "--keep-computation to keep it";
}

void pe::emitRemarks(func::FuncOp function) {
  DenseSet<std::pair<Location, Attribute>> emitted;
  function.walk<WalkOrder::PreOrder>([&](Operation *op) {
    Attribute text =
        op->removeDiscardableAttr(ResidualBuilder::explanationName);
    if (text && emitted.insert({op->getLoc(), text}).second)
      emitRemark(op->getLoc()) << cast<StringAttr>(text).getValue();
  });
}

static void cleanUp(ResidualFunction &residual, bool isWholeProgram,
                    SymbolGraph &symbols,
                    const PartialEvaluateOptions &options) {
  removeDeadCode(residual);
  if (removeDeadStores(residual))
    removeDeadCode(residual);
  if (options.remarks)
    emitRemarks(*residual.function);
  placeArrays(*residual.function, isWholeProgram,
              std::max<int64_t>(options.unrollBudget, storesPerLoop), symbols);
  removeDeadCode(residual);
}

static LogicalResult specializeModule(ModuleOp module,
                                      const PartialEvaluateOptions &options) {
  SymbolGraph symbols(module);
  if (!options.keepComputation) {
    warnIfNoOutput(symbols);
    markConstantGlobals(module);
  }

  // The sources are inlined from, so they stay until all are specialised.
  Specialization shared{symbols,
                        {options.unrollBudget, options.workBudget},
                        options.keepComputation,
                        options.remarks};
  SmallVector<std::pair<func::FuncOp, OwningOpRef<func::FuncOp>>> residuals;
  SetVector<Operation *> used;
  used.insert_range(llvm::make_filter_range(
      llvm::make_pointer_range(*module.getBody()), isRoot));
  for (size_t next = 0; next < used.size(); ++next) {
    Operation *code = used[next];
    if (auto source = dyn_cast<func::FuncOp>(code);
        source && canSpecialize(source)) {
      FailureOr<ResidualFunction> residual = specialize(source, shared);
      if (failed(residual))
        return failure();
      cleanUp(*residual, symbols.isWholeProgram(source), symbols, options);
      code = *residual->function;
      residuals.emplace_back(source, std::move(residual->function));
    }
    forEachReference(code, [&](Operation *, StringAttr name) {
      if (Operation *symbol = symbols.getTable().lookup(name))
        used.insert(symbol);
    });
  }

  for (auto &[source, residual] : residuals)
    source.getBody().takeBody(residual->getBody());
  for (Operation &op : llvm::make_early_inc_range(*module.getBody()))
    if (!used.contains(&op))
      op.erase();
  if (!options.keepComputation)
    markConstantGlobals(module);
  return success();
}

/// Evaluates the code of `core` as the @main of a module of its own.
static LogicalResult specializeCore(spatial::CoreOp core,
                                    const PartialEvaluateOptions &options) {
  OwningOpRef<ModuleOp> module = ModuleOp::create(core.getLoc());
  auto builder = OpBuilder::atBlockEnd(module->getBody());
  auto main = func::FuncOp::create(builder, core.getLoc(), "main",
                                   builder.getFunctionType({}, {}));
  main.getBody().takeBody(core.getRegion());
  for (Operation &op : llvm::make_early_inc_range(main.front()))
    if (isa<SymbolOpInterface>(op))
      op.moveBefore(main);
  builder.setInsertionPointToEnd(&main.front());
  func::ReturnOp::create(builder, core.getLoc());

  LogicalResult result = specializeModule(*module, options);
  core.getRegion().takeBody(main.getBody());
  main.erase();
  Block *body = core.getBody();
  body->getTerminator()->erase();
  body->getOperations().splice(body->begin(),
                               module->getBody()->getOperations());
  return result;
}

/// Affine ops restrict where their operands come from, which inlining changes.
static OpPassManager getAffineLowering(ModuleOp module) {
  WalkResult search = module.walk([](Operation *op) {
    return op->getName().getDialectNamespace() == "affine"
               ? WalkResult::interrupt()
               : WalkResult::advance();
  });
  OpPassManager pipeline(ModuleOp::getOperationName());
  if (search.wasInterrupted())
    pipeline.addPass(createLowerAffinePass());
  return pipeline;
}

static void addEvaluationDialects(DialectRegistry &registry) {
  registry.insert<arith::ArithDialect, dataflow::DataflowDialect,
                  func::FuncDialect, memref::MemRefDialect, scf::SCFDialect>();
  createLowerAffinePass()->getDependentDialects(registry);
  registerEvaluableModels(registry);
}

namespace {
struct PartialEvaluatePass
    : espalier::impl::PartialEvaluateBase<PartialEvaluatePass> {
  using Base::Base;

  void getDependentDialects(DialectRegistry &registry) const override {
    addEvaluationDialects(registry);
  }

  void runOnOperation() override {
    OpPassManager lowering = getAffineLowering(getOperation());
    if (failed(runPipeline(lowering, getOperation())) ||
        failed(specializeModule(getOperation(), {unrollBudget, workBudget,
                                                 keepComputation, remarks})))
      signalPassFailure();
  }
};

struct SpecializeProcessesPass
    : espalier::impl::SpecializeProcessesBase<SpecializeProcessesPass> {
  using Base::Base;

  void getDependentDialects(DialectRegistry &registry) const override {
    addEvaluationDialects(registry);
  }

  void runOnOperation() override {
    OpPassManager lowering = getAffineLowering(getOperation());
    if (failed(runPipeline(lowering, getOperation())))
      return signalPassFailure();
    for (auto network : getOperation().getOps<spatial::NetworkOp>())
      for (auto core : network.getOps<spatial::CoreOp>())
        if (!core.getCoordAttr() && !core.lookupSymbol("main") &&
            failed(specializeCore(
                core, {.unrollBudget = unrollBudget, .remarks = remarks})))
          return signalPassFailure();
  }
};
} // namespace
