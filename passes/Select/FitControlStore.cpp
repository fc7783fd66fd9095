//===- FitControlStore.cpp - As much unrolling as fits --------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "Cost.h"
#include "Selection.h"

#include "espalier/Passes/Math/Passes.h"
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
/// The choices that decide how long the code is.
struct SizePlan {
  unsigned unrollBudget = 0;
  bool unrollsInPart = false;
  std::optional<unsigned> maxOperations = {};
};

struct FitControlStorePass
    : espalier::impl::FitControlStoreBase<FitControlStorePass> {
  using Base::Base;

  void getDependentDialects(DialectRegistry &registry) const override {
    getPipeline({.unrollsInPart = true}).getDependentDialects(registry);
    registry.insert<cf::ControlFlowDialect>();
  }

  void runOnOperation() override {
    FailureOr<toolkit::Machine> parsed =
        parseMachine(getOperation().getLoc(), processors, machine);
    if (failed(parsed))
      return signalPassFailure();
    model = *parsed;
    // The passes run once more on the module itself, for all to observe.
    FailureOr<SizePlan> plan = search();
    if (failed(plan) || failed(apply(*plan, getOperation())))
      signalPassFailure();
  }

private:
  OpPassManager getPipeline(const SizePlan &plan) const;
  LogicalResult apply(const SizePlan &plan, ModuleOp module) {
    OpPassManager pm = getPipeline(plan);
    return runPipeline(pm, module);
  }
  OwningOpRef<ModuleOp> applyToCopy(const SizePlan &plan);
  FailureOr<size_t> measure(ModuleOp module);
  FailureOr<SizePlan> search();

  toolkit::Machine model;
};
} // namespace

OpPassManager FitControlStorePass::getPipeline(const SizePlan &plan) const {
  OpPassManager pm(ModuleOp::getOperationName());
  pm.addPass(createPartialEvaluate({.unrollBudget = plan.unrollBudget,
                                    .keepComputation = keepComputation,
                                    .remarks = remarks}));
  pm.addPass(createFuseLoops());
  ExpandMathOptions math;
  math.inlineBudget = std::min(math.inlineBudget, plan.unrollBudget);
  pm.addPass(createExpandMath(math));
  if (plan.unrollsInPart)
    pm.addPass(createUnrollInPart({model.processors}));
  if (plan.maxOperations)
    pm.addPass(createOutlineRepeats({*plan.maxOperations}));
  return pm;
}

/// Returns null if the passes fail. They report nothing else.
OwningOpRef<ModuleOp> FitControlStorePass::applyToCopy(const SizePlan &plan) {
  ScopedDiagnosticHandler errorsOnly(&getContext(), [](Diagnostic &diagnostic) {
    return success(diagnostic.getSeverity() != DiagnosticSeverity::Error);
  });
  OwningOpRef<ModuleOp> copy = getOperation().clone();
  // A pass may run others only within its own op.
  getOperation().push_back(*copy);
  LogicalResult result = apply(plan, *copy);
  (*copy)->remove();
  return succeeded(result) ? std::move(copy) : nullptr;
}

/// The length of the code, exactly only where it may be near the limit.
FailureOr<size_t> FitControlStorePass::measure(ModuleOp module) {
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

FailureOr<SizePlan> FitControlStorePass::search() {
  SizePlan smallest;
  size_t operations = std::numeric_limits<size_t>::max(), length = operations;
  auto consider = [&](const SizePlan &plan) {
    if (length <= controlStoreWords)
      return success();
    OwningOpRef<ModuleOp> candidate = applyToCopy(plan);
    if (!candidate || estimateAll(*candidate) >= operations)
      return success(bool(candidate));
    FailureOr<size_t> measured = measure(*candidate);
    smallest = plan;
    operations = estimateAll(*candidate);
    length = measured.value_or(0);
    return LogicalResult(measured);
  };

  constexpr unsigned budgetRatio = 8;
  for (unsigned budget = controlStoreWords * (model.processors > 2 ? 2 : 1);
       budget >= budgetRatio; budget /= budgetRatio)
    if (failed(consider({budget, true})) || failed(consider({budget, false})))
      return failure();
  for (size_t before = 0; before != operations;) {
    before = operations;
    constexpr double roomForCalls = 0.85;
    SizePlan plan = smallest;
    plan.maxOperations = unsigned(roomForCalls * double(operations) *
                                  controlStoreWords / double(length));
    if (failed(consider(plan)))
      return failure();
  }
  return smallest;
}
