//===- Branches.cpp - Run-time conditions and unions ----------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "Machine.h"

#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace espalier;
using namespace espalier::scheme;
using Arm = pe::Evaluator::Arm;

static int64_t getFactPosition(PartialValue condition) {
  return reinterpret_cast<intptr_t>(condition.getOpaqueValue());
}

std::optional<bool> Machine::findKnown(PartialValue condition) const {
  if (isa<Value>(condition))
    condition = store.read({factsObject, getFactPosition(condition)});
  if (!condition)
    return std::nullopt;
  return pe::getStaticInteger(condition)->isOne();
}

void Machine::assume(PartialValue condition, bool outcome) {
  store.write({factsObject, getFactPosition(condition)}, getBit(outcome));
  auto negation = cast<Value>(condition).getDefiningOp<arith::XOrIOp>();
  if (negation && pe::toPartialValue(negation.getRhs()) == getBit(true))
    assume(negation.getLhs(), !outcome);
}

//===----------------------------------------------------------------------===//
// Unions
//===----------------------------------------------------------------------===//

PartialValue Machine::getTag(size_t position, size_t count) const {
  return count == 2 ? getBit(position) : getWord(int64_t(position));
}

Val Machine::createUnion(PartialValue tag, Arguments choices) {
  auto present =
      llvm::make_filter_range(choices, [](Val option) { return option; });
  if (!llvm::hasNItemsOrMore(present, 2))
    return present.empty() ? nullptr : *present.begin();
  if (std::optional<APInt> known = pe::getStaticInteger(tag))
    return choices[known->getZExtValue()];
  bool mayJump =
      llvm::any_of(present, [](Val option) { return option->mayJump; });
  return arena.create(Union{{Kind::Union, mayJump}, tag, arena.copy(choices)});
}

/// What is left of `value` where `predicate` holds, if anything.
Val Machine::narrow(Val value, Predicate predicate) {
  const auto *choice = dyn_cast<Union>(value);
  if (!choice)
    return predicate(value) ? value : nullptr;
  Vals left;
  for (Val option : choice->options)
    left.push_back(option && predicate(option) ? option : nullptr);
  return createUnion(choice->tag, left);
}

PartialValue Machine::isOption(Val value, size_t position) {
  const auto *choice = dyn_cast<Union>(value);
  if (!choice)
    return getBit(true);
  if (choice->options.size() == 2)
    return position == 1 ? choice->tag
                         : emit<arith::XOrIOp>(choice->tag, getBit(true));
  return emit<arith::CmpIOp>(arith::CmpIPredicate::eq, choice->tag,
                             getWord(int64_t(position)));
}

PartialValue Machine::holds(Val value, Predicate predicate) {
  SmallVector<size_t> passing, failing;
  for (auto [position, option] : llvm::enumerate(getOptions(value)))
    if (option)
      (predicate(option) ? passing : failing).push_back(position);
  if (passing.empty() || failing.empty())
    return getBit(failing.empty());
  bool negates = failing.size() < passing.size();
  PartialValue any;
  for (size_t position : negates ? failing : passing)
    any = any ? emit<arith::OrIOp>(any, isOption(value, position))
              : isOption(value, position);
  return negates ? emit<arith::XOrIOp>(any, getBit(true)) : any;
}

PartialValue Machine::isTrue(Val value) {
  auto isBoolean = [](Val option) { return option->kind == Kind::Boolean; };
  PartialValue isOther = holds(value, std::not_fn(isBoolean));
  Val boolean = narrow(value, isBoolean);
  return boolean ? emit<arith::OrIOp>(isOther, lift(boolean)) : isOther;
}

Val Machine::split(Val value, Continuation next) {
  const auto *choice = dyn_cast<Union>(value);
  if (!choice)
    return next(value);
  const Val *first =
      llvm::find_if(choice->options, [](Val option) { return option; });
  Vals others(choice->options);
  size_t position = first - choice->options.begin();
  others[position] = nullptr;
  Val rest = createUnion(choice->tag, others);
  return branch(
      isOption(value, position), [&] { return next(*first); },
      [&] { return split(rest, next); });
}

Val Machine::guardJumps(Val value, Continuation next) {
  auto isJump = [](Val option) { return option->mayJump; };
  Val normal = narrow(value, std::not_fn(isJump));
  if (!normal)
    return value;
  return branch(
      holds(value, isJump), [&] { return narrow(value, isJump); },
      [&] { return next(normal); });
}

//===----------------------------------------------------------------------===//
// Branches
//===----------------------------------------------------------------------===//

void Machine::replay(const pe::Changes &changes) {
  for (auto [cell, value] : changes.cells)
    store.write(cell, value);
}

/// Where one arm never ends, the other needs no branch around it.
void Machine::leaveDeadArm(Value condition, MutableArrayRef<Arm> arms,
                           bool thenLives) {
  Arm live = std::exchange(arms[thenLives ? 0 : 1], Arm());
  Block &dead = *arms[thenLives ? 1 : 0].block;
  auto check = llvm::hasSingleElement(dead)
                   ? dyn_cast<cf::AssertOp>(dead.front())
                   : nullptr;
  if (check)
    builder.append<cf::AssertOp>(
        check.getLoc(),
        materialize(emit<arith::XOrIOp>(condition, getBit(!thenLives))),
        check.getMsgAttr());
  else
    evaluator.choose(getLoc(), condition, arms, {}, {});
  builder.splice(*live.block);
  replay(live.changes);
}

PartialValues Machine::chooseScalars(Value condition, MutableArrayRef<Arm> arms,
                                     std::array<PartialValues, 2> scalars) {
  // A scalar that matters in one arm only needs no choice, if both can see it.
  for (size_t index : {0, 1}) {
    for (auto [scalar, other] : llvm::zip(scalars[index], scalars[1 - index])) {
      if (scalar || !other)
        continue;
      auto residual = dyn_cast<Value>(other);
      bool isVisible =
          !residual || residual.getParentBlock() != arms[1 - index].block.get();
      scalar =
          isVisible ? other : Builder(context).getZeroAttr(residual.getType());
    }
  }
  return evaluator.choose(getLoc(), condition, arms, scalars[0], scalars[1]);
}

PartialValues Machine::choose(PartialValue condition,
                              function_ref<PartialValues()> thenArm,
                              function_ref<PartialValues()> elseArm) {
  if (std::optional<bool> known = findKnown(condition))
    return *known ? thenArm() : elseArm();
  pe::Store::Mark mark = store.getMark();
  std::array<Arm, 2> arms;
  std::array<PartialValues, 2> scalars;
  for (size_t index : {0, 1}) {
    (void)evaluator.runBlock(*arms[index].block, /*guarded=*/true, mark, [&] {
      assume(condition, index == 0);
      scalars[index] = index == 0 ? thenArm() : elseArm();
      scalars[index].push_back(getHeapTop());
      return success();
    });
    store.rollback(mark);
  }
  PartialValues chosen = chooseScalars(cast<Value>(condition), arms, scalars);
  if (PartialValue top = chosen.pop_back_val(); top != getHeapTop())
    setHeapTop(top);
  return chosen;
}

Val Machine::mergeArms(Value condition, MutableArrayRef<Arm> arms,
                       Arguments results, Merge &merge) {
  auto inEachArm = [&](function_ref<void(size_t)> visit) {
    for (auto [index, arm] : llvm::enumerate(arms)) {
      pe::ResidualBuilder::Scope scope(builder, *arm.block);
      replay(arm.changes);
      visit(index);
      store.rollback(merge.mark);
    }
  };
  do
    inEachArm([&](size_t index) { widen(merge, results[index]); });
  while (std::exchange(merge.widened, false) && !isUnwinding());
  if (isUnwinding())
    return nullptr;
  std::array<PartialValues, 2> scalars;
  inEachArm(
      [&](size_t index) { scalars[index] = flatten(merge, results[index]); });
  if (isUnwinding())
    return nullptr;
  PartialValues chosen = chooseScalars(condition, arms, scalars);
  for (auto [scalar, type] : llvm::zip(chosen, getTypes(merge)))
    if (!scalar)
      scalar = Builder(context).getZeroAttr(type);
  return assemble(merge, chosen).front();
}

Val Machine::branch(PartialValue condition, Thunk thenArm, Thunk elseArm) {
  if (std::optional<bool> known = findKnown(condition))
    return *known ? thenArm() : elseArm();
  Merge merge{arena.now(), store.getMark()};
  std::array<Arm, 2> arms;
  std::array<Val, 2> results;
  for (size_t index : {0, 1}) {
    llvm::SaveAndRestore inArm(blockStart, merge.start);
    FailureOr<pe::Changes> changes = evaluator.runBlock(
        *arms[index].block, /*guarded=*/true, merge.mark, [&] {
          assume(condition, index == 0);
          results[index] = index == 0 ? thenArm() : elseArm();
          return failure(isUnwinding());
        });
    store.rollback(merge.mark);
    if (failed(changes))
      return nullptr;
    arms[index].changes = std::move(*changes);
  }
  if (results[0] && results[1])
    return mergeArms(cast<Value>(condition), arms, results, merge);
  leaveDeadArm(cast<Value>(condition), arms, results[0]);
  return results[0] ? results[0] : results[1];
}
