//===- ControlModels.cpp - The scf and cf dialects ------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "Models.h"

#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace espalier;
using namespace espalier::interpreter;

void interpreter::emitLoopNest(Translator &translator, ValueRange counters,
                               ArrayRef<Slot> lower, ArrayRef<Slot> upper,
                               ArrayRef<Slot> steps,
                               function_ref<void()> emitIteration) {
  if (counters.empty())
    return emitIteration();
  Slot counter = translator.getSlot(counters.front());
  translator.emit([counter, first = lower.front()](Process &process) {
    process[counter] = process[first];
  });
  translator.emitLoop(
      counter, upper.front(), steps.front(), /*isUnsigned=*/false, [&] {
        emitLoopNest(translator, counters.drop_front(), lower.drop_front(),
                     upper.drop_front(), steps.drop_front(), emitIteration);
      });
}

void interpreter::emitIf(Translator &translator, Slot condition,
                         Operation *op) {
  Label otherwise = translator.addLabel();
  Label exit = translator.addLabel();
  translator.emitJumpUnless(condition, otherwise);
  translator.emitRegion(op->getRegion(0), op->getResults());
  if (!op->getRegion(1).empty())
    translator.emitJump(exit);
  translator.bind(otherwise);
  translator.emitRegion(op->getRegion(1), op->getResults());
  translator.bind(exit);
}

void interpreter::emitWhile(Translator &translator, Operation *op,
                            ValueRange forwarded,
                            function_ref<Slot()> emitTest) {
  Region &before = op->getRegion(0);
  Region &after = op->getRegion(1);
  Label test = translator.addLabel();
  Label exit = translator.addLabel();
  translator.emitCopy(op->getOperands(), before.getArguments());
  translator.bind(test);
  translator.emitBody(before.front());
  translator.emitJumpUnless(emitTest(), exit);
  translator.emitCopy(forwarded, after.getArguments());
  translator.emitRegion(after, before.getArguments());
  translator.emitJump(test);
  translator.bind(exit);
  translator.emitCopy(forwarded, op->getResults());
}

/// Jumps to the target whose case equals `selector`, or else falls through.
static void emitSwitch(Translator &translator, Value selector,
                       SmallVector<std::pair<APInt, Label>> cases) {
  translator.emit([slot = translator.getSlot(selector),
                   cases = std::move(cases)](Process &process) {
    if (!process.require(process[slot], "the selector"))
      return;
    for (const auto &[value, target] : cases)
      if (value == process[slot].bits)
        return process.jump(target);
  });
}

static void translateFor(scf::ForOp op, Translator &translator) {
  translator.emitCopy(op.getLowerBound(), op.getInductionVar());
  translator.emitCopy(op.getInitArgs(), op.getRegionIterArgs());
  translator.emitLoop(
      translator.getSlot(op.getInductionVar()),
      translator.getSlot(op.getUpperBound()), translator.getSlot(op.getStep()),
      op.getUnsignedCmp(),
      [&] { translator.emitRegion(op.getRegion(), op.getRegionIterArgs()); });
  translator.emitCopy(op.getRegionIterArgs(), op.getResults());
}

/// Iterations run in row-major order.
static void translateParallel(scf::ParallelOp op, Translator &translator) {
  translator.emitCopy(op.getInitVals(), op.getResults());
  auto emitIteration = [&] {
    auto reduce = cast<scf::ReduceOp>(translator.emitBody(*op.getBody()));
    for (auto [total, value, combine] : llvm::zip_equal(
             op.getResults(), reduce.getOperands(), reduce.getReductions())) {
      translator.emitCopy({total, value}, combine.getArguments());
      translator.emitRegion(combine, total);
    }
  };
  emitLoopNest(translator, op.getInductionVars(),
               translator.getSlots(op.getLowerBound()),
               translator.getSlots(op.getUpperBound()),
               translator.getSlots(op.getStep()), emitIteration);
}

static void translateIndexSwitch(scf::IndexSwitchOp op,
                                 Translator &translator) {
  SmallVector<std::pair<APInt, Label>> cases;
  for (int64_t value : op.getCases())
    cases.emplace_back(APInt(64, value), translator.addLabel());
  emitSwitch(translator, op.getArg(), cases);
  Label exit = translator.addLabel();
  translator.emitRegion(op.getDefaultRegion(), op.getResults());
  for (auto [entry, region] : llvm::zip_equal(cases, op.getCaseRegions())) {
    translator.emitJump(exit);
    translator.bind(entry.second);
    translator.emitRegion(region, op.getResults());
  }
  translator.bind(exit);
}

static void defineSCF(MLIRContext *context, scf::SCFDialect *) {
  define<scf::ForOp, translateFor>(context);
  define<scf::ParallelOp, translateParallel>(context);
  define<scf::IndexSwitchOp, translateIndexSwitch>(context);
  define<scf::IfOp>(context, [](scf::IfOp op, Translator &translator) {
    emitIf(translator, translator.getSlot(op.getCondition()), op);
  });
  define<scf::WhileOp>(context, [](auto op, Translator &translator) {
    scf::ConditionOp condition = op.getConditionOp();
    emitWhile(translator, op, condition.getArgs(),
              [&] { return translator.getSlot(condition.getCondition()); });
  });
  define<scf::ExecuteRegionOp>(context, [](auto op, Translator &translator) {
    translator.emitRegion(op.getRegion(), op.getResults());
  });
}

static void emitBranch(Translator &translator, Block *target,
                       ValueRange operands) {
  translator.emitCopy(operands, target->getArguments());
  translator.emitJump(translator.getLabel(target));
}

static void translateCondBranch(cf::CondBranchOp op, Translator &translator) {
  Label otherwise = translator.addLabel();
  translator.emitJumpUnless(translator.getSlot(op.getCondition()), otherwise);
  emitBranch(translator, op.getTrueDest(), op.getTrueDestOperands());
  translator.bind(otherwise);
  emitBranch(translator, op.getFalseDest(), op.getFalseDestOperands());
}

static void translateSwitch(cf::SwitchOp op, Translator &translator) {
  SmallVector<std::pair<APInt, Label>> cases;
  if (DenseIntElementsAttr values = op.getCaseValuesAttr())
    for (const APInt &value : values)
      cases.emplace_back(value, translator.addLabel());
  emitSwitch(translator, op.getFlag(), cases);
  emitBranch(translator, op.getDefaultDestination(), op.getDefaultOperands());
  for (auto [index, entry] : llvm::enumerate(cases)) {
    translator.bind(entry.second);
    emitBranch(translator, op.getCaseDestinations()[index],
               op.getCaseOperands(index));
  }
}

static void translateAssert(cf::AssertOp op, Translator &translator) {
  translator.emit([slot = translator.getSlot(op.getArg()),
                   message = op.getMsg()](Process &process) {
    if (process.require(process[slot], "the condition") &&
        process[slot].bits.isZero())
      process.fail() << message;
  });
}

static void defineCF(MLIRContext *context, cf::ControlFlowDialect *) {
  define<cf::CondBranchOp, translateCondBranch>(context);
  define<cf::SwitchOp, translateSwitch>(context);
  define<cf::AssertOp, translateAssert>(context);
  define<cf::BranchOp>(context, [](auto op, Translator &translator) {
    emitBranch(translator, op.getDest(), op.getDestOperands());
  });
}

void interpreter::registerControlModels(DialectRegistry &registry) {
  registry.addExtension(defineSCF);
  registry.addExtension(defineCF);
}
