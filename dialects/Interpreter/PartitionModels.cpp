//===- PartitionModels.cpp - Annotated and partitioned code ---------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//
//
// Partitioned code is still one sequential program. Partitions matter in one
// way only: their copies of a count or a condition have to agree.
//
//===----------------------------------------------------------------------===//

#include "Models.h"
#include "espalier/Dialect/Spatial/SpatialOps.h"

using namespace mlir;
using namespace espalier;
using namespace espalier::interpreter;
using namespace espalier::spatial;

/// Returns a slot that gets what `decide` makes of each of `copies`.
template <typename Decide>
static Slot emitAgreement(Translator &translator, ValueRange copies,
                          StringLiteral role, Decide decide) {
  Slot result = translator.addSlot();
  translator.emit([=, slots = translator.getSlots(copies)](Process &process) {
    APInt decision = decide(process[slots.front()].bits);
    for (Slot slot : slots) {
      if (!process.require(process[slot], role))
        return;
      if (decide(process[slot].bits) != decision) {
        process.fail() << "the partitions disagree about " << role;
        return;
      }
    }
    process[result].set(decision);
  });
  return result;
}

static bool holds(Test test, const APInt &value) {
  switch (test) {
  case Test::NonZero:
    return !value.isZero();
  case Test::Zero:
    return value.isZero();
  case Test::Negative:
    return value.isNegative();
  case Test::NonNegative:
    return value.isNonNegative();
  case Test::Always:
    return true;
  }
  llvm_unreachable("unknown test");
}

static Slot emitTest(Translator &translator, Test test, ValueRange copies) {
  if (copies.empty())
    return emitConstant(translator, APInt(1, 1));
  return emitAgreement(
      translator, copies, "the condition",
      [test](const APInt &value) { return APInt(1, holds(test, value)); });
}

static void translateFor(ForOp op, Translator &translator) {
  Slot count =
      op.getCounts().empty()
          ? emitConstant(translator, APInt(64, op.getStaticCount().value_or(0)))
          : emitAgreement(translator, op.getCounts(), "the count",
                          [](const APInt &value) {
                            return APInt(64, value.getLimitedValue());
                          });
  Slot counter = emitConstant(translator, APInt(64, 0));
  translator.getState<Slot>(op) = counter;
  ValueRange carried = op.getRegion().getArguments();
  translator.emitCopy(op.getInits(), carried);
  translator.emitLoop(counter, count, emitConstant(translator, APInt(64, 1)),
                      /*isUnsigned=*/true,
                      [&] { translator.emitRegion(op.getRegion(), carried); });
  translator.emitCopy(carried, op.getResults());
}

static void translateIteration(IterationOp op, Translator &translator) {
  translator.emit(
      [counter = translator.getState<Slot>(op->getParentOp()),
       result = translator.getSlot(op),
       width = getWidth(op.getType().getValueType())](Process &process) {
        process[result].set(process[counter].bits.zextOrTrunc(width));
      });
}

static void translateWhile(WhileOp op, Translator &translator) {
  ConditionOp condition = op.getConditionOp();
  emitWhile(translator, op, condition.getValues(), [&] {
    return emitTest(translator, condition.getTest(), condition.getConditions());
  });
}

namespace {
/// A subroutine runs in its caller's frame, whose arrays it uses. Without
/// recursion, one slot can hold its return address.
struct Linkage {
  Label entry;
  Slot returnTo;
};
} // namespace

static void translateSubroutine(SubroutineOp op, Translator &translator) {
  Linkage linkage = {translator.addLabel(), translator.addSlot()};
  translator.getState<Linkage>(op) = linkage;
  Label after = translator.addLabel();
  translator.emitJump(after);
  translator.bind(linkage.entry);
  translator.emitBody(*op.getBody());
  translator.emit([=](Process &process) {
    process.jump(Label(process[linkage.returnTo].bits.getZExtValue()));
  });
  translator.bind(after);
}

static void translateCall(CallOp op, Translator &translator) {
  SubroutineOp callee = op.getSubroutine();
  Label back = translator.addLabel();
  translator.emitCopy(op.getArguments(), callee.getBody()->getArguments());
  translator.emit(
      [back, linkage = translator.getState<Linkage>(callee)](Process &process) {
        process[linkage.returnTo].set(APInt(32, llvm::to_underlying(back)));
        process.jump(linkage.entry);
      });
  translator.bind(back);
  translator.emitCopy(callee.getYielded(), op.getResults());
}

static void defineSpatial(MLIRContext *context, SpatialDialect *) {
  define<ForOp, translateFor>(context);
  define<IterationOp, translateIteration>(context);
  define<WhileOp, translateWhile>(context);
  define<SubroutineOp, translateSubroutine>(context);
  define<CallOp, translateCall>(context);
  define<ActorOp>(context, [](ActorOp, Translator &) {});
  define<AtOp, OnOp, MoveOp>(context, [](auto op, Translator &translator) {
    translator.emitCopy(op->getOperands(), op->getResults());
  });
  define<IfOp>(context, [](IfOp op, Translator &translator) {
    emitIf(translator, emitTest(translator, op.getTest(), op.getConditions()),
           op);
  });
  define<ComputeOp>(context, [](ComputeOp op, Translator &translator) {
    translator.emitCopy(op.getInputs(), op.getRegion().getArguments());
    translator.emitRegion(op.getRegion(), op.getResults());
  });
  define<StorageOp>(context, [](StorageOp op, Translator &translator) {
    emitStaticArray(translator, op, op.getContentsAttr(), op);
  });
}

void interpreter::registerPartitionModels(DialectRegistry &registry) {
  registry.addExtension(defineSpatial);
}
