//===- Eval.cpp - Expressions, scalars and errors -------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "Machine.h"

#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace espalier;
using namespace espalier::scheme;

/// The work budget of each top-level form. A loop may take a quarter.
constexpr int64_t workPerForm = 24'000'000;
/// What the stack holds. A recursion has become a function long before.
constexpr unsigned maxEvalDepth = 120'000;
/// The callers that a diagnostic names.
constexpr unsigned maxCallers = 12;

Machine::Machine(Program &program, ArrayRef<Primitive> primitives,
                 const SchemeOptions &options, Lessons &lessons, Block &body,
                 MLIRContext *context)
    : program(program), constants(program.constants), options(options),
      lessons(lessons), budget{options.unrollBudget, workPerForm},
      evaluator(body, context, budget), builder(evaluator.getBuilder()),
      primitives(primitives), context(context), store(evaluator.getStore()),
      fieldsObject(store.create({{this, 0}})),
      factsObject(store.create({{this, 1}})),
      heapObject(store.create({{this, 2}})), globals(program.globals.size()),
      here(program.main.loc) {
  if (options.remarks)
    builder.enableExplanations();
  auto heapType = MemRefType::get({options.heapWords}, getType(Kind::Integer));
  words = builder.append<memref::GetGlobalOp>(here, heapType, wordsSymbol);
  tags = builder.append<memref::GetGlobalOp>(here, heapType, tagsSymbol);
  // Address 0 stands where a reference does not matter.
  setHeapTop(getWord(1));
}

Machine::Outcome Machine::run() {
  for (Class &origin : lessons.classes)
    origin.hasStaticObjects = false;
  Activation main{&program.main, {}, nullptr, false, nullptr, here};
  active = &main;
  for (const Syntax *datum : program.quotations) {
    here = datum->loc ? Location(datum->loc) : main.loc;
    quotations.push_back(quote(*datum));
  }
  for (const Variable *variable : program.globals)
    if (variable->isAssigned)
      globals[*variable->global] = createStatic(
          constants.box, findClass(constants.box, *variable->global),
          constants.unassigned);
  for (Val &box : globals)
    if (box && cast<Object>(box)->origin->getLeader().isPinned)
      box = createInHeap(constants.box, cast<Object>(box)->origin,
                         constants.unassigned);

  // `exit` is a continuation that leads here.
  ObjectType leave{ObjectType::Jump, "exit"};
  ObjectType exit{ObjectType::Continuation, "exit", 0, nullptr, &leave};
  globals[*program.standard.lookup("%exit")->global] =
      createStatic(exit, findClass(constants.box, -1), {});
  Vals frame(program.main.frameSize);
  if (!isUnwinding())
    eval(*program.main.body, frame);
  builder.append<func::ReturnOp>(main.loc);
  if (unwinding == Unwinding::Failed)
    return Outcome::Failed;
  return isStale ? Outcome::Again : Outcome::Done;
}

//===----------------------------------------------------------------------===//
// Scalars
//===----------------------------------------------------------------------===//

Type Machine::getType(Kind kind) const {
  if (kind == Kind::Float)
    return Float64Type::get(context);
  return IntegerType::get(context,
                          kind == Kind::Boolean ? 1 : options.integerWidth);
}

PartialValue Machine::getWord(int64_t value) const {
  return IntegerAttr::get(getType(Kind::Integer),
                          APInt(64, value).sextOrTrunc(options.integerWidth));
}

PartialValue Machine::getBit(bool value) const {
  return BoolAttr::get(context, value);
}

PartialValue Machine::lift(Val value) {
  const auto *scalar = dyn_cast<Scalar>(value);
  if (scalar && scalar->residual)
    return scalar->residual;
  if (value->kind == Kind::Float)
    return FloatAttr::get(getType(Kind::Float), scalar->real);
  if (value->kind == Kind::Boolean)
    return getBit(scalar->integer);
  if (scalar && llvm::isIntN(options.integerWidth, scalar->integer))
    return getWord(scalar->integer);
  fail(describe(value) + " is needed at run time, where integers have " +
       Twine(options.integerWidth) + " bits");
  return getWord(0);
}

Val Machine::wrap(PartialValue value) {
  Type type = mlir::getType(value);
  if (auto residual = dyn_cast<Value>(value))
    return arena.create(Scalar{{type.isF64()        ? Kind::Float
                                : type.isInteger(1) ? Kind::Boolean
                                                    : Kind::Integer},
                               residual});
  if (type.isF64())
    return arena.getFloat(
        cast<FloatAttr>(cast<Attribute>(value)).getValueAsDouble());
  int64_t integer = pe::getStaticInteger(value)->getSExtValue();
  return type.isInteger(1) ? getBoolean(integer) : arena.getInteger(integer);
}

//===----------------------------------------------------------------------===//
// Errors
//===----------------------------------------------------------------------===//

/// The calls in the user's program that led to `here`, each place once.
static SmallVector<Location> getCallers(Location here,
                                        const Activation *active) {
  llvm::SmallSetVector<Location, maxCallers> places;
  places.insert(here);
  for (; active->caller && places.size() < maxCallers; active = active->caller)
    places.insert(active->loc);
  return SmallVector<Location>(places.getArrayRef().drop_front());
}

Location Machine::getLocWithCallers() const {
  SmallVector<Location> callers = getCallers(here, active);
  return callers.empty() ? here : CallSiteLoc::get(here, callers);
}

Val Machine::fail(const Twine &message) {
  if (isUnwinding())
    return nullptr;
  // The error may come from an assumption that has turned out wrong.
  unwinding = isStale ? Unwinding::Again : Unwinding::Failed;
  if (isStale)
    return nullptr;
  InFlightDiagnostic diagnostic = emitError(here, message);
  for (Location caller : getCallers(here, active))
    diagnostic.attachNote(caller) << "called from here";
  return nullptr;
}

Val Machine::failUnlessUnrolled(const Twine &message) {
  const Activation *loop = active;
  while (loop && !(loop->isKeptLoop &&
                   lessons.unrolledLoops.insert(loop->lambda).second))
    loop = loop->caller;
  if (!isUnwinding() &&
      (loop || !std::exchange(lessons.unrollsSkeletons, true))) {
    // What had to stay inside a loop need not, once that is unrolled.
    lessons.keptCalls.clear();
    lessons.keptLoops.clear();
    isStale = true;
  }
  return fail(message);
}

Val Machine::trap(const Twine &message) {
  if (evaluator.surelyRuns())
    return fail(message);
  if (options.checks)
    builder.append<cf::AssertOp>(getLocWithCallers(),
                                 materialize(getBit(false)), message.str());
  return nullptr;
}

Val Machine::trapType(StringRef expected, Val value) {
  return trap("'" + operation.ltrim('%') + "' expects " + expected +
              ", but got " + describe(value));
}

bool Machine::require(PartialValue condition, const Twine &message) {
  if (std::optional<bool> known = findKnown(condition))
    return *known ? !isUnwinding() : bool(trap(message));
  if (options.checks)
    builder.append<cf::AssertOp>(getLocWithCallers(), materialize(condition),
                                 message.str());
  assume(condition, true);
  return !isUnwinding();
}

bool Machine::spend(int64_t work) {
  evaluator.spend(work);
  steps += work;
  const ImportLimits &limits = options.limits;
  if (uint64_t(steps) > limits.staticSteps)
    fail("evaluation at compile time does not end within " +
         Twine(limits.staticSteps) +
         " steps; --max-static-steps raises the limit");
  else if (evaluator.getBuilder().getSize() > int64_t(limits.ops))
    fail("by here the program has more than " + Twine(limits.ops) +
         " operations; --max-ops raises the limit");
  else if (arena.getBytes() > limits.staticBytes)
    fail("evaluation at compile time allocates more than " +
         Twine(limits.staticBytes >> 20) +
         " MiB; --max-static-memory raises the limit");
  else if (depth > maxEvalDepth)
    fail("evaluation at compile time nests too deeply");
  return !isUnwinding();
}

//===----------------------------------------------------------------------===//
// Variables
//===----------------------------------------------------------------------===//

Val &Machine::getSlot(const Use &use, Frame frame) {
  return use.variable->global ? globals[*use.variable->global]
                              : frame[use.slot];
}

void Machine::bindVariable(const Use &use, Val value, Frame frame) {
  if (use.variable->isBoxed()) {
    // Each variable has a class of its own.
    llvm::SaveAndRestore<const void *> distinct(site, use.variable);
    value = create(constants.box, value);
  }
  frame[use.slot] = value;
}

Val Machine::defineVariable(const Use &use, Val value, Frame frame) {
  if (use.variable->isBoxed())
    return setField(getSlot(use, frame), 0, value);
  getSlot(use, frame) = value;
  return constants.unspecified;
}

Val Machine::readVariable(const Use &use, Frame frame) {
  const Variable &variable = *use.variable;
  Val value = getSlot(use, frame);
  if (variable.isBoxed())
    value = getField(value, 0);
  if (!value && variable.isBoxed())
    return nullptr;
  // In the heap, a variable looks as if it might still be unassigned.
  if (isa_and_present<Union>(value) && variable.isBoxed()) {
    auto isSet = [&](Val option) { return option != constants.unassigned; };
    if (!require(holds(value, isSet),
                 "'" + variable.name + "' has no value yet"))
      return nullptr;
    return narrow(value, isSet);
  }
  if (value && value != constants.unassigned)
    return value;
  if (variable.shadowed)
    return readVariable({variable.shadowed}, frame);
  if (!variable.global)
    return trap("'" + variable.name + "' has no value yet");
  return fail("unbound variable '" + variable.name + "'");
}

//===----------------------------------------------------------------------===//
// Expressions
//===----------------------------------------------------------------------===//

Val Machine::quote(const Syntax &datum) {
  if (datum.constant || datum.name)
    return datum.name ? datum.name->symbol : datum.constant;
  Vals items;
  for (const Syntax *item : datum.items)
    items.push_back(quote(*item));
  Val tail = datum.tail ? quote(*datum.tail) : constants.nil;
  if (isUnwinding())
    return nullptr;
  llvm::SaveAndRestore<const void *> distinct(site, &datum);
  return datum.form == Syntax::Vector ? create(constants.vector, items)
                                      : createList(items, tail);
}

Val Machine::evalClose(const Node &node, Frame frame) {
  Vals fields;
  for (const Use &capture : node.group->captures)
    fields.push_back(frame[capture.slot]);
  Val result = nullptr;
  for (auto [position, lambda] : llvm::enumerate(node.group->members)) {
    result = create(lambda->type, fields);
    if (!result || (!node.uses.empty() &&
                    !defineVariable(node.uses[position], result, frame)))
      return nullptr;
  }
  return result;
}

Val Machine::evalBody(const Node &node, size_t first, Frame frame) {
  for (size_t next = first + 1; next < node.children.size(); ++next) {
    if (&node == program.main.body)
      budget.work = workPerForm;
    Val value = eval(*node.children[next - 1], frame);
    if (!value || value->mayJump)
      return then(value, [&](Val) { return evalBody(node, next, frame); });
  }
  return eval(*node.children.back(), frame);
}

/// Evaluates the first `count` children from right to left, as MIT Scheme does,
/// and then completes a `Let` or a `Call`.
Val Machine::evalOperands(const Node &node, size_t count, Vals values,
                          Frame frame) {
  while (count-- != 0) {
    values[count] = eval(*node.children[count], frame);
    if (!values[count] || values[count]->mayJump)
      return then(values[count], [&](Val value) {
        values[count] = value;
        return evalOperands(node, count, values, frame);
      });
  }
  if (node.op == Node::Call)
    return call(values.front(), ArrayRef(values).drop_front(), node.isTail);
  for (auto [use, value] : llvm::zip(node.uses, values))
    bindVariable(use, value, frame);
  return eval(*node.children.back(), frame);
}

Val Machine::eval(const Node &node, Frame frame) {
  llvm::SaveAndRestore deeper(depth, depth + 1);
  llvm::SaveAndRestore atPlace(here, node.loc ? Location(node.loc) : here);
  llvm::SaveAndRestore<const void *> atNode(site, &node);
  if (!spend(1))
    return nullptr;
  switch (node.op) {
  case Node::Constant:
    return node.constant;
  case Node::Quotation:
    return quotations[node.quotation];
  case Node::Read:
    return readVariable(node.uses.front(), frame);
  case Node::Assign:
  case Node::Define:
    return then(eval(*node.children.front(), frame), [&](Val value) -> Val {
      const Use &use = node.uses.front();
      if (use.variable->isUnbound)
        return fail("unbound variable '" + use.variable->name + "'");
      return defineVariable(use, value, frame);
    });
  case Node::If:
    return then(eval(*node.children[0], frame), [&](Val test) {
      if (!isa<Union>(test) &&
          (test->kind != Kind::Boolean || isConstant(test)))
        return eval(*node.children[test == getBoolean(false) ? 2 : 1], frame);
      return branch(
          isTrue(test), [&] { return eval(*node.children[1], frame); },
          [&] { return eval(*node.children[2], frame); });
    });
  case Node::Close:
    return evalClose(node, frame);
  case Node::Body:
    for (const Use &use : node.uses)
      bindVariable(use, constants.unassigned, frame);
    return evalBody(node, 0, frame);
  case Node::Let:
    return evalOperands(node, node.uses.size(), Vals(node.uses.size()), frame);
  case Node::Call:
    return evalOperands(node, node.children.size(), Vals(node.children.size()),
                        frame);
  }
  llvm_unreachable("unknown node");
}
