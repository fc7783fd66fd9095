//===- Calls.cpp - Calls, recursion and continuations ---------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "Machine.h"

#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace espalier;
using namespace espalier::scheme;

/// Limits on unfolding a recursion, beyond which it becomes a function.
constexpr unsigned maxRecursionDepth = 60'000;
constexpr int64_t maxRecursionWork = 12'000'000;
constexpr int64_t maxRecursionSize = 1 << 19, minGuardedRecursionSize = 2048;
constexpr unsigned maxSuspicion = 12, suspicionOfRepeat = 4;
/// How often a procedure is unfolded in one chain of tail calls, for different
/// procedures as arguments, before that counts as a loop.
constexpr unsigned maxTailUnfoldings = 4;

/// Hashes are only compared, so addresses do not show in the output.
static uint64_t mixIn(uint64_t hash, const void *pointer) {
  return llvm::hash_combine(hash, pointer);
}

Val Machine::trapArity(StringRef name, size_t given, unsigned least,
                       unsigned most) {
  std::string expected = std::to_string(least);
  if (most == Primitive::many)
    expected = "at least " + expected;
  else if (most != least)
    expected += " to " + std::to_string(most);
  return trap("'" + name.ltrim('%') + "' takes " + expected +
              (expected == "1" || expected == "at least 1" ? " argument"
                                                           : " arguments") +
              ", but got " + Twine(given));
}

bool Machine::accepts(Val procedure, size_t count) const {
  if (procedure->kind == Kind::Primitive) {
    const Primitive &primitive = primitives[cast<Atom>(procedure)->index];
    return count >= primitive.minArguments && count <= primitive.maxArguments;
  }
  if (hasRole(procedure, ObjectType::Foreign))
    return count == static_cast<const ForeignType &>(*getObjectType(procedure))
                        .signature.getNumInputs();
  if (!hasRole(procedure, ObjectType::Closure))
    return true;
  const Lambda &lambda = *getObjectType(procedure)->lambda;
  return count >= lambda.required &&
         (lambda.hasRest || count <= lambda.parameters.size());
}

Val Machine::callPrimitive(const Primitive &primitive, Arguments arguments,
                           size_t inspected) {
  for (; inspected < std::min<size_t>(primitive.inspected, arguments.size());
       ++inspected) {
    if (!isa<Union>(arguments[inspected]))
      continue;
    return split(arguments[inspected], [&](Val option) {
      Vals chosen(arguments);
      chosen[inspected] = option;
      return callPrimitive(primitive, chosen, inspected + 1);
    });
  }
  Val result = primitive.run(*this, arguments);
  return isUnwinding() ? nullptr : result;
}

Val Machine::call(Val callee, Arguments arguments, bool isTail) {
  if (callee->kind == Kind::Primitive) {
    const Primitive &primitive = primitives[cast<Atom>(callee)->index];
    if (!accepts(callee, arguments.size()))
      return trapArity(primitive.name, arguments.size(), primitive.minArguments,
                       primitive.maxArguments);
    llvm::SaveAndRestore<StringRef> named(operation, primitive.name);
    llvm::SaveAndRestore inPosition(inTailCall, isTail);
    return callPrimitive(primitive, arguments, 0);
  }
  if (isa<Union>(callee))
    return split(callee,
                 [&](Val option) { return call(option, arguments, isTail); });
  if (hasRole(callee, ObjectType::Closure))
    return then(fetch(callee), [&](Val closure) {
      return callClosure(closure, arguments, isTail);
    });
  if (hasRole(callee, ObjectType::Foreign))
    return callForeign(static_cast<const ForeignType &>(*getObjectType(callee)),
                       arguments);
  if (!hasRole(callee, ObjectType::Continuation))
    return trap(describe(callee) + " is called, but is not a procedure");
  const ObjectType *exit = getObjectType(callee)->exit;
  if (!exit)
    return fail(
        "re-entering a continuation is not supported; it may only escape");
  ++effects;
  return then(arguments.size() == 1 ? arguments.front()
                                    : callStandard("values", arguments),
              [&](Val value) { return createStatic(*exit, nullptr, value); });
}

Val Machine::callStandard(StringRef name, Arguments arguments) {
  return call(globals[*program.standard.lookup(name)->global], arguments);
}

//===----------------------------------------------------------------------===//
// Closures
//===----------------------------------------------------------------------===//

/// Tells which procedures are among `values`, or captured by those.
static uint64_t getSignature(Arguments values, unsigned levels = 2) {
  uint64_t signature = 0;
  for (Val value : values) {
    if (value->kind == Kind::Primitive)
      signature = mixIn(signature, value);
    if (!hasRole(value, ObjectType::Closure))
      continue;
    signature = mixIn(signature, getObjectType(value));
    if (const auto *closure = dyn_cast<Object>(value); closure && levels > 1)
      signature += getSignature(closure->initial, levels - 1);
  }
  return signature;
}

/// The activation that a tail call in `active` starts again, if any.
static Activation *findLoopHead(Activation *active, const Lambda *lambda,
                                uint64_t signature) {
  SmallVector<Activation *, maxTailUnfoldings> others;
  for (; active; active = active->isTailCall ? active->caller : nullptr) {
    if (active->lambda != lambda)
      continue;
    if (active->signature == signature || active->function)
      return active;
    others.push_back(active);
  }
  return others.size() < maxTailUnfoldings ? nullptr : others.back();
}

/// Recursion adds nothing to the context, which keeps the classes few.
static uint64_t getCallContext(const Activation &activation) {
  constexpr unsigned searched = 8;
  const Activation *earlier = activation.previous;
  for (unsigned count = 1; earlier; earlier = earlier->previous, ++count)
    if (count == searched ||
        (earlier->site == activation.site && earlier->loc == activation.loc))
      return earlier->context;
  return mixIn(activation.caller->context, activation.site);
}

Val Machine::callClosure(Val closure, Arguments arguments, bool isTail) {
  const Lambda &lambda = *getObjectType(closure)->lambda;
  size_t fixed = lambda.parameters.size() - lambda.hasRest;
  if (!accepts(closure, arguments.size()))
    return trapArity(lambda.type.name, arguments.size(), lambda.required,
                     lambda.hasRest ? Primitive::many : fixed);
  Vals state = {closure};
  llvm::append_range(state, arguments.take_front(fixed));
  if (state.size() <= fixed)
    state.resize(fixed + 1, constants.intern(Kind::Marker, "#!default"));
  if (lambda.hasRest && !state.emplace_back(createList(arguments.drop_front(
                            std::min(fixed, arguments.size())))))
    return nullptr;
  return enter(std::move(state), isTail);
}

Val Machine::callWithRest(Val closure, Arguments arguments) {
  Vals state = {fetch(closure)};
  llvm::append_range(state, arguments);
  return state.front() ? enter(std::move(state), /*isTail=*/false) : nullptr;
}

Val Machine::enter(Vals state, bool isTail) {
  const Lambda &lambda = *getObjectType(state.front())->lambda;
  Activation activation{&lambda, state, active, isTail, site, here};
  activation.signature = getSignature(state);

  if (Activation *head =
          isTail ? findLoopHead(active, &lambda, activation.signature)
                 : nullptr) {
    if (!head->jump)
      head->jump = arena.createType({ObjectType::Jump, "loop"});
    return createStatic(*head->jump, nullptr, state);
  }
  activation.previous = newest.lookup(&lambda);
  if (activation.previous && activation.previous->function)
    return callFunction(*activation.previous->function, state);
  activation.context = getCallContext(activation);
  activation.key = findClass(lambda.type, ~activation.context);
  activation.guards = evaluator.countGuards();
  activation.workAtStart = budget.work;
  activation.sizeAtStart = builder.getSize();
  abandoned = findRunaway(activation);
  if (abandoned) {
    unwinding = Unwinding::ToActivation;
    return nullptr;
  }
  newest[&lambda] = active = &activation;
  Val result = activate(activation);
  newest[&lambda] = activation.previous;
  active = activation.caller;
  return result;
}

Val Machine::runBody(Activation &activation, Arguments state) {
  if (isa<Union, Reference>(state.front()))
    return split(state.front(), [&](Val option) {
      Vals chosen(state);
      chosen.front() = fetch(option);
      return chosen.front() ? runBody(activation, chosen) : nullptr;
    });
  const Lambda &lambda = *activation.lambda;
  Arguments fields = cast<Object>(state.front())->initial;
  SmallVector<Val, 16> frame(lambda.frameSize);
  for (auto [slot, field] : lambda.fieldSlots)
    frame[slot] = fields[field];
  for (auto [slot, sibling] : lambda.siblingSlots)
    frame[slot] =
        sibling == &lambda
            ? state.front()
            : createStatic(sibling->type, findClass(sibling->type, 0), fields);
  for (auto [parameter, value] :
       llvm::zip(lambda.parameters, state.drop_front()))
    bindVariable(parameter, value, frame);
  return eval(*lambda.body, frame);
}

Val Machine::activate(Activation &activation) {
  if (lessons.subroutines.contains(activation.lambda))
    return buildFunction(activation, "the procedure is a subroutine");
  if (StringRef reason = lessons.keptCalls.lookup(activation.getKey());
      !reason.empty())
    return buildFunction(activation, reason);
  pe::Evaluator::Checkpoint start = evaluator.getCheckpoint();
  // A loop puts the arguments of each iteration in their place.
  Vals arguments = activation.state;
  Val result = runLoop(activation);
  if (unwinding != Unwinding::ToActivation || abandoned != &activation)
    return result;
  unwinding = Unwinding::No;
  evaluator.rollback(start);
  activation.state = arguments;
  budget.work = activation.workAtStart;
  lessons.keptCalls[activation.getKey()] = whyAbandoned;
  return buildFunction(activation, whyAbandoned);
}

//===----------------------------------------------------------------------===//
// Recursion
//===----------------------------------------------------------------------===//

/// The static pairs, vectors and records in `value`, up to about `limit`.
int64_t Machine::measure(Val value, int64_t limit) {
  int64_t largest = 0;
  for (Val option : getOptions(value)) {
    const auto *object = dyn_cast_if_present<Object>(option);
    if (!object || !llvm::is_contained({ObjectType::Pair, ObjectType::Vector,
                                        ObjectType::Record},
                                       object->type->role))
      continue;
    int64_t size = 1;
    for (size_t index = 0; index < object->initial.size() && size < limit;
         ++index)
      size += measure(peek(*object, int64_t(index)), limit - size);
    largest = std::max(largest, size);
  }
  return largest;
}

/// Whether an argument is static data that has got smaller.
bool Machine::shrinks(Arguments before, Arguments after) {
  constexpr int64_t limit = 4096;
  return llvm::any_of(llvm::zip(before, after), [&](auto values) {
    auto [first, second] = values;
    return first != second && !isa<Reference>(second) &&
           measure(second, limit) < measure(first, limit);
  });
}

/// The activation from which on a recursion has to be a function, if any.
Activation *Machine::findRunaway(Activation &activation) {
  Activation *previous = activation.previous;
  activation.root = previous ? previous->root : &activation;
  if (!previous)
    return nullptr;
  activation.guardedRoot = previous->guardedRoot;
  activation.suspicion = previous->suspicion;
  if (activation.guards > previous->guards) {
    if (!activation.guardedRoot)
      activation.guardedRoot = previous;
    if (!shrinks(previous->state, activation.state))
      activation.suspicion +=
          activation.signature == previous->signature ? suspicionOfRepeat : 1;
    whyAbandoned = "the depth of its recursion is known only at run time";
    bool isTooLarge =
        activation.sizeAtStart - activation.guardedRoot->sizeAtStart >
        std::max(budget.unroll / 4, minGuardedRecursionSize);
    if (activation.suspicion > maxSuspicion ||
        (isTooLarge && activation.signature == previous->signature))
      return activation.guardedRoot;
  }
  whyAbandoned = "its recursion does not end within the budgets";
  Activation *root = activation.root;
  bool isOver = depth > maxRecursionDepth ||
                root->workAtStart - budget.work > maxRecursionWork ||
                activation.sizeAtStart - root->sizeAtStart > maxRecursionSize;
  return isOver ? root : nullptr;
}

//===----------------------------------------------------------------------===//
// Control primitives
//===----------------------------------------------------------------------===//

Val Machine::callWithContinuation(Val receiver) {
  const ObjectType *exit = arena.createType({ObjectType::Jump, "escape"});
  ObjectType *type = arena.createType(
      {ObjectType::Continuation, "continuation", 0, nullptr, exit});
  Val result =
      tailCall(receiver, createStatic(*type, findClass(constants.box, -1), {}));
  type->exit = nullptr;
  auto isEscape = [&](Val option) { return getObjectType(option) == exit; };
  Val escape = result ? narrow(result, isEscape) : nullptr;
  if (!escape)
    return result;
  return branch(
      holds(result, isEscape),
      [&] { return cast<Object>(escape)->initial.front(); },
      [&] { return narrow(result, std::not_fn(isEscape)); });
}

Val Machine::callWithUnrolling(Val thunk, bool isForced) {
  constexpr int64_t forcedBudget = 1 << 20;
  llvm::SaveAndRestore asked(unrolling, isForced ? Unrolling::Forced
                                                 : Unrolling::Forbidden);
  llvm::SaveAndRestore allowed(budget.unroll,
                               isForced ? forcedBudget : options.unrollBudget);
  if (!isForced)
    return call(thunk, {});
  llvm::SaveAndRestore unhurried(budget.work,
                                 std::numeric_limits<int64_t>::max());
  return call(thunk, {});
}

/// A copy of a promise, or one from outside a residual block, forgets that it
/// was forced. Nobody can tell, as long as its body has no effects and reads
/// nothing that changes.
Val Machine::force(Val promise, Val thunk) {
  const auto *object = dyn_cast<Object>(promise);
  bool mayRepeat = object && (object->isShared || object->serial < blockStart);
  llvm::SaveAndRestore speculating(isSpeculating, isSpeculating || mayRepeat);
  llvm::SaveAndRestore forcing(forceStart, arena.now());
  int64_t before = effects + transfers;
  return then(call(thunk, {}), [&](Val value) -> Val {
    if (mayRepeat && effects + transfers != before)
      pin(object->origin, "promise stays in memory: forcing it has effects");
    Val memo = createList(value);
    if (!memo || isUnwinding())
      return nullptr;
    if (!object)
      return setField(promise, 0, memo) ? value : nullptr;
    memoCells.insert(object->serial);
    poke(*object, 0, memo);
    return value;
  });
}
