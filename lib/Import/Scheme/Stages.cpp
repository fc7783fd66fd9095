//===- Stages.cpp - The functions of a skeleton ---------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//
//
// A stage is the body of a loop that runs elsewhere. What it changes in the
// store is merged as in any loop and becomes its state, and is then undone,
// since no other process sees it. The heap is copied for it as a whole.
//
//===----------------------------------------------------------------------===//

#include "Run.h"

#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace espalier;
using namespace espalier::scheme;

/// A result that has not settled by then is taken to grow for ever.
constexpr unsigned maxReductionRounds = 6;

/// Builds the function of a stage or a reduction.
class Machine::Run::Stage {
public:
  Stage(Run &run, Plan &plan);

  /// Gives false after an error. Leaves the store as it was, but for the end of
  /// the heap.
  bool build();

  /// Whether the function has widened the format of its result.
  bool hasWidened = false;

private:
  /// Runs the procedure on the arguments of `body`. Gives false if the state
  /// has turned out to be more than was assumed, and otherwise ends the block.
  bool runRound(Block &body, PartialValue base);
  Val callProcedure(ArrayRef<Value> items);
  SmallVector<Value> sendResult(Val result);
  SmallVector<Value> getNextState(ValueRange state, PartialValue base,
                                  bool returns);

  Machine &machine;
  Plan &plan;
  /// Tells this stage's classes and calls from those of the others.
  const Class *key;
  pe::Evaluator::Checkpoint start;
  Merge carried;
  /// Whether what it allocates may outlive an item. If so, the end of the heap
  /// and the limit for its next collection are the last of the state.
  bool collects = false;
  SmallVector<Type> resultTypes;
};

Machine::Run::Stage::Stage(Run &run, Plan &plan)
    : machine(run.machine), plan(plan),
      key(machine.findClass(
          *plan.type,
          llvm::hash_combine(machine.active->context, run.stageCount))),
      start(machine.evaluator.getCheckpoint()),
      carried{machine.arena.now(), start.store, /*isCyclic=*/true} {}

Val Machine::Run::Stage::callProcedure(ArrayRef<Value> items) {
  const FormatRef &format = plan.first ? plan.output : plan.input;
  size_t count = plan.first ? 2 : format != nullptr;
  Vals arguments;
  for (size_t index : llvm::seq(count)) {
    size_t size = items.size() / count;
    if (!arguments.emplace_back(
            machine.receive(*format, items.slice(index * size, size),
                            llvm::hash_combine(key, index))))
      return nullptr;
  }
  llvm::SaveAndRestore<const void *> distinct(machine.site, key);
  Val result = machine.call(plan.procedure, arguments);
  if (result && result->mayJump)
    return machine.fail("'" + plan.name +
                        "' is a stage, and cannot leave its process by 'exit' "
                        "or a continuation");
  return result;
}

SmallVector<Value> Machine::Run::Stage::sendResult(Val result) {
  SmallVector<Value> results;
  PartialValue isItem = machine.getBit(result != nullptr);
  if (!plan.input) {
    auto isNoEnd = [&](Val option) { return option != machine.constants.eof; };
    if (result) {
      isItem = machine.holds(result, isNoEnd);
      result = machine.narrow(result, isNoEnd);
    }
    results.push_back(machine.materialize(isItem));
  }
  if (!plan.output)
    return results;
  hasWidened |= machine.widen(*plan.output, result);
  if (!machine.isUnwinding())
    results.append(machine.send(*plan.output, result, isItem));
  return results;
}

SmallVector<Value> Machine::Run::Stage::getNextState(ValueRange state,
                                                     PartialValue base,
                                                     bool returns) {
  if (!returns)
    return state;
  SmallVector<Value> next = machine.materialize(carried, {});
  if (!collects) {
    next.resize(state.size());
    return next;
  }
  next.push_back(state.back());
  return machine.builder.materialize(
      machine.collectGarbage(carried, base, PartialValues(ValueRange(next))),
      machine.getLoc());
}

bool Machine::Run::Stage::runRound(Block &body, PartialValue base) {
  llvm::SaveAndRestore inBlock(machine.blockStart, carried.start);
  SmallVector<Value> arguments(body.getArguments());
  ArrayRef<Value> state = ArrayRef(arguments).take_front(plan.operands.size());
  PartialValues scalars(state);
  if (collects)
    scalars.pop_back();
  else if (carried.allocates)
    scalars.push_back(base);
  machine.assemble(carried, scalars);

  int64_t referenceStores = machine.referenceStores;
  Val result = callProcedure(ArrayRef(arguments).drop_front(state.size()));
  if (result && !machine.isUnwinding())
    machine.widen(carried, {});
  bool keepsReferences =
      machine.referenceStores != referenceStores || hasReferences(carried);
  if (carried.widened || machine.isUnwinding() ||
      (carried.allocates && keepsReferences && !std::exchange(collects, true)))
    return false;

  // The item leaves first, for a collection would move it.
  PartialValue top = machine.getHeapTop();
  SmallVector<Value> item = sendResult(result);
  machine.setHeapTop(top);
  if (machine.isUnwinding())
    return false;
  SmallVector<Value> results = getNextState(state, base, result != nullptr);
  results.append(item);
  machine.builder.append<func::ReturnOp>(machine.getLoc(), results);
  resultTypes = llvm::to_vector(ValueRange(results).getTypes());
  return true;
}

bool Machine::Run::Stage::build() {
  llvm::SaveAndRestore atPlace(machine.here, Location(plan.type->loc));
  llvm::SaveAndRestore inStage(machine.isInStage, true);
  // The calls around the run are those of another process.
  llvm::SaveAndRestore apart(machine.newest, decltype(machine.newest)());
  llvm::SaveAndRestore ownBudget(machine.budget.work);

  for (unsigned round = 0; machine.startRound(carried, round);
       ++round, machine.evaluator.rollback(start)) {
    do
      machine.widen(carried, {});
    while (std::exchange(carried.widened, false) && !machine.isUnwinding());
    if (machine.isUnwinding())
      break;
    plan.operands = machine.materialize(carried, {});
    PartialValue base = machine.getHeapTop();
    if (collects)
      plan.operands.push_back(
          machine.materialize(machine.getCollectionLimit(base)));
    else if (carried.allocates)
      plan.operands.pop_back();

    auto types = llvm::to_vector(ValueRange(plan.operands).getTypes());
    for (const FormatRef &format : {plan.first ? plan.output : plan.input,
                                    plan.first ? plan.output : nullptr})
      if (format)
        types.append(machine.getTypes(*format));
    auto body = std::make_unique<Block>();
    body->addArguments(types,
                       SmallVector<Location>(types.size(), machine.getLoc()));
    bool isDone = succeeded(
        machine.evaluator.runBlock(*body, /*guarded=*/true, start.store, [&] {
          return success(runRound(*body, base));
        }));
    machine.store.rollback(start.store);
    if (!isDone || machine.isUnwinding())
      continue;

    machine.setHeapTop(base);
    plan.callee = machine.nameFunction(plan.name);
    const ObjectType *closure = getObjectType(plan.procedure);
    machine.appendFunction(closure ? closure->lambda : nullptr, plan.callee,
                           std::move(body), resultTypes);
    return true;
  }
  return false;
}

bool Machine::Run::buildStage(Plan &plan) {
  std::string ban;
  if (plan.input)
    ban = ("only a source may read the input, but '" + plan.name +
           "' stands later in its stream")
              .str();
  else if (reader)
    ban = ("only one source may read the input, and '" + reader->name +
           "' does already")
              .str();
  llvm::SaveAndRestore<StringRef> reading(machine.whyNotToRead, ban);
  int64_t reads = machine.reads;
  bool isBuilt = Stage(*this, plan).build();
  if (machine.reads != reads)
    reader = &plan;
  return isBuilt;
}

bool Machine::Run::buildReduction(Plan &plan) {
  llvm::SaveAndRestore atPlace(machine.here, Location(plan.type->loc));
  llvm::SaveAndRestore<StringRef> reading(
      machine.whyNotToRead, "only a source may read the input, and the "
                            "procedure of 'par-reduce' is none");
  Format &format = *plan.output;
  formatsWidened |= machine.widen(format, plan.first);
  pe::Evaluator::Checkpoint start = machine.evaluator.getCheckpoint();
  for (unsigned round = 0; !machine.isUnwinding(); ++round) {
    if (round == maxReductionRounds || hasArrays(getItemSlots(format)))
      return shareWholeItems(plan, "they or their results are large, or of a "
                                   "size that is known only at run time");
    Stage stage(*this, plan);
    if (!stage.build())
      break;
    if (!plan.operands.empty())
      return shareWholeItems(plan, "its procedure keeps state");
    if (!stage.hasWidened) {
      plan.operands = machine.send(format, plan.first, machine.getBit(true));
      return !machine.isUnwinding();
    }
    formatsWidened = true;
    machine.evaluator.rollback(start);
  }
  return false;
}
