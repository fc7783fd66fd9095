//===- FitControlStore.cpp - As much unrolling as fits --------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "Cost.h"
#include "Selection.h"

#include "espalier/Passes/PartialEvaluation/Passes.h"
#include "espalier/Passes/Select/Passes.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"
#include "mlir/Pass/PassManager.h"

namespace espalier {
#define GEN_PASS_DEF_FITCONTROLSTORE
#include "espalier/Passes/Select/Passes.h.inc"
} // namespace espalier

using namespace mlir;
using namespace espalier;
using namespace espalier::select;
using toolkit::controlStoreWords;

/// A length that no schedule of `problem` can be under, and one that it would
/// hardly be over: every operation alone, after every wait of the longest
/// chain.
static std::pair<size_t, size_t>
bracketLength(const schedule::Problem &problem) {
  using Kind = schedule::Node::Kind;
  const toolkit::Machine &machine = problem.machine;
  size_t arithmetic = 0, most = 0;
  for (const schedule::Function &function : problem.functions) {
    for (const schedule::Block &block : function.blocks) {
      std::vector<size_t> ready;
      size_t longest = 0;
      for (const schedule::Node &node : block.nodes) {
        size_t start = 0;
        for (schedule::NodeId operand : node.operands)
          start = std::max(start, ready[operand]);
        ready.push_back(start + machine.getLatency(getUnit(node.opcode)));
        longest = std::max(longest, ready.back());
        arithmetic += node.kind == Kind::Compute;
        // These wait for a flag or for memory, in an order that no operand
        // shows.
        bool waits = node.kind == Kind::Select || node.kind >= Kind::Load;
        most += waits ? 2 * machine.getBranchLatency() : 2;
      }
      most += 2 * (longest + machine.getBranchLatency() + toolkit::delaySlots);
    }
  }
  return {arithmetic / machine.processors, most};
}

namespace {
struct FitControlStorePass
    : espalier::impl::FitControlStoreBase<FitControlStorePass> {
  using Base::Base;

  void getDependentDialects(DialectRegistry &registry) const override {
    OpPassManager pm(ModuleOp::getOperationName());
    addEvaluation(pm, 0);
    pm.getDependentDialects(registry);
    registry.insert<cf::ControlFlowDialect>();
  }

  void runOnOperation() override {
    OwningOpRef<ModuleOp> fitted = fit();
    if (!fitted)
      return signalPassFailure();
    getOperation().getBodyRegion().takeBody(fitted->getBodyRegion());
  }

private:
  void addEvaluation(OpPassManager &pm, unsigned budget) const {
    pm.addPass(createPartialEvaluate(
        {.unrollBudget = budget, .keepComputation = keepComputation}));
  }

  OwningOpRef<ModuleOp> transform(ModuleOp module,
                                  function_ref<void(OpPassManager &)> add);
  FailureOr<size_t> measure(ModuleOp module, const toolkit::Machine &model);
  OwningOpRef<ModuleOp> fit();
};
} // namespace

/// Runs passes on a copy of `module`. Returns null if they fail.
OwningOpRef<ModuleOp>
FitControlStorePass::transform(ModuleOp module,
                               function_ref<void(OpPassManager &)> add) {
  OpPassManager pm(ModuleOp::getOperationName());
  add(pm);
  OwningOpRef<ModuleOp> copy = module.clone();
  // A pass may run others only within its own op.
  getOperation().push_back(*copy);
  LogicalResult result = runPipeline(pm, *copy);
  (*copy)->remove();
  return succeeded(result) ? std::move(copy) : nullptr;
}

/// The length of the code, exactly only where it may be near the limit.
FailureOr<size_t> FitControlStorePass::measure(ModuleOp module,
                                               const toolkit::Machine &model) {
  FailureOr<Selection> selection =
      selectInstructions(module, model, /*fastMath=*/false);
  if (failed(selection))
    return failure();
  auto [least, most] = bracketLength(selection->problem);
  if (least > controlStoreWords || most <= controlStoreWords)
    return least > controlStoreWords ? least : most;
  auto schedule = schedule::solve(selection->problem, {.optLevel = 0});
  if (schedule)
    return schedule->program.code.size();
  // The data may fit once there are fewer constants. If not, lowering says so.
  llvm::consumeError(schedule.takeError());
  return most;
}

OwningOpRef<ModuleOp> FitControlStorePass::fit() {
  FailureOr<toolkit::Machine> model =
      parseMachine(getOperation().getLoc(), processors, machine);
  if (failed(model))
    return nullptr;
  OwningOpRef<ModuleOp> smallest;
  size_t operations = std::numeric_limits<size_t>::max(), length = 0;
  // Returns whether the search is over. `smallest` is then null on an error.
  auto consider = [&](OwningOpRef<ModuleOp> candidate) {
    if (candidate && estimateAll(*candidate) >= operations)
      return false;
    smallest = std::move(candidate);
    FailureOr<size_t> measured =
        smallest ? measure(*smallest, *model) : FailureOr<size_t>();
    if (failed(measured)) {
      smallest = nullptr;
      return true;
    }
    operations = estimateAll(*smallest);
    length = *measured;
    return length <= controlStoreWords;
  };

  constexpr unsigned budgetRatio = 8;
  for (unsigned budget = controlStoreWords * (model->processors > 2 ? 2 : 1);
       budget >= budgetRatio; budget /= budgetRatio) {
    OwningOpRef<ModuleOp> residual = transform(
        getOperation(), [&](OpPassManager &pm) { addEvaluation(pm, budget); });
    if (!residual)
      return nullptr;
    if (consider(transform(*residual,
                           [&](OpPassManager &pm) {
                             pm.addPass(
                                 createUnrollInPart({model->processors}));
                           })) ||
        consider(std::move(residual)))
      return smallest;
  }
  for (size_t before = 0; before != operations;) {
    before = operations;
    // Calls take room too.
    auto goal = unsigned(0.85 * double(operations) * controlStoreWords /
                         double(length));
    if (consider(transform(*smallest, [&](OpPassManager &pm) {
          pm.addPass(createOutlineRepeats({goal}));
        })))
      break;
  }
  return smallest;
}
