//===- Primitives.cpp - Primitives for data and control -------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//
//
// The prelude defines the rest of the language with these. Those whose names
// start with `%` trust it to pass the right kinds of argument.
//
//===----------------------------------------------------------------------===//

#include "Machine.h"

#include "espalier/Dialect/Dataflow/DataflowOps.h"

using namespace mlir;
using namespace espalier;
using namespace espalier::scheme;

template <bool (*predicate)(Val)>
static Val testType(Machine &machine, Arguments operands) {
  Val value = operands.front();
  return isa<Union>(value) ? machine.wrap(machine.holds(value, predicate))
                           : machine.getBoolean(predicate(value));
}

template <Kind kind>
static bool hasKind(Val value) {
  return value->kind == kind;
}

template <ObjectType::Role role>
static bool isObjectOf(Val value) {
  return hasRole(value, role);
}

static bool isNil(Val value) {
  return value->kind == Kind::Marker && cast<Atom>(value)->text == "()";
}

static bool isWholeAndExact(Val value) {
  const auto *exact = dyn_cast<Exact>(value);
  return value->kind == Kind::Integer ||
         (exact && exact->number->get_den() == 1);
}

static Val isSame(Machine &machine, Arguments operands) {
  for (auto [value, other] :
       {std::pair(operands[0], operands[1]), {operands[1], operands[0]}})
    if (isa<Union>(value) && isa<Atom>(other))
      return machine.wrap(
          machine.holds(value, [&](Val option) { return option == other; }));
  return machine.split(operands[0], [&](Val first) {
    return machine.split(
        operands[1], [&](Val second) { return machine.isEqv(first, second); });
  });
}

template <int64_t field>
static Val getPairField(Machine &machine, Arguments operands) {
  return hasRole(operands[0], ObjectType::Pair)
             ? machine.getField(operands[0], field)
             : machine.trapType("a pair", operands[0]);
}

template <int64_t field>
static Val setPairField(Machine &machine, Arguments operands) {
  return hasRole(operands[0], ObjectType::Pair)
             ? machine.setField(operands[0], field, operands[1])
             : machine.trapType("a pair", operands[0]);
}

//===----------------------------------------------------------------------===//
// Records: each takes the descriptor first
//===----------------------------------------------------------------------===//

static const ObjectType *getDescribed(Arguments operands) {
  return cast<Atom>(operands.front())->described;
}

/// Takes the record, the position of the field, the name of the procedure and
/// perhaps a new value.
static Val accessRecord(Machine &machine, Arguments operands) {
  const ObjectType *type = getDescribed(operands);
  if (getObjectType(operands[1]) != type)
    return machine.trap("'" + toText(operands[3]) + "' expects a " +
                        type->name + ", but got " +
                        machine.describe(operands[1]));
  int64_t field = cast<Scalar>(operands[2])->integer;
  return operands.size() == 4
             ? machine.getField(operands[1], field)
             : machine.setField(operands[1], field, operands[4]);
}

//===----------------------------------------------------------------------===//
// Control
//===----------------------------------------------------------------------===//

/// Calls `procedure` with `leading` and the items of `list`.
static Val spread(Machine &machine, Val procedure, Vals leading, Val list) {
  constexpr size_t maxSpread = 1 << 20;
  while (isa<Object>(list) && hasRole(list, ObjectType::Pair) &&
         leading.size() < maxSpread) {
    leading.push_back(machine.getField(list, 0));
    list = machine.getField(list, 1);
  }
  if (isNil(list))
    return machine.tailCall(procedure, leading);
  if (isa<Union>(list))
    return machine.split(list, [&](Val option) {
      return spread(machine, procedure, leading, option);
    });
  if (!isa<Reference>(list) || !hasRole(list, ObjectType::Pair))
    return machine.trapType("a list", list);
  Val all = machine.createList(leading, list);
  return all ? machine.callStandard("%apply-to-run-time-list", {procedure, all})
             : nullptr;
}

/// For a closure, the number of arguments before the rest, or `#f` if it takes
/// no rest.
static Val countFixedParameters(Machine &machine, Arguments operands) {
  const ObjectType *type = getObjectType(operands.front());
  if (!type || !type->lambda || !type->lambda->hasRest)
    return machine.getBoolean(false);
  return machine.arena.getInteger(int64_t(type->lambda->parameters.size()) - 1);
}

static Val callWithValues(Machine &machine, Arguments operands) {
  return machine.then(machine.call(operands[0], {}), [&](Val result) {
    return machine.then(
        machine.callStandard("%values->list", result),
        [&](Val list) { return spread(machine, operands[1], {}, list); });
  });
}

/// Calls the second thunk however the first ends.
static Val callAndThen(Machine &machine, Arguments thunks) {
  Val result = machine.call(thunks[0], {});
  return machine.then(result ? machine.call(thunks[1], {}) : nullptr,
                      [&](Val) { return result; });
}

static Val keepAsSubroutine(Machine &machine, Arguments operands) {
  if (!hasRole(operands.front(), ObjectType::Closure))
    return machine.trapType("a procedure made by lambda", operands.front());
  machine.lessons.subroutines.insert(getObjectType(operands.front())->lambda);
  return operands.front();
}

static Val keepInMemory(Machine &machine, Arguments operands) {
  if (!hasRole(operands.front(), ObjectType::Vector))
    return machine.trapType("a vector", operands.front());
  machine.pin(cast<Compound>(operands.front())->origin,
              "vector stays in memory: the program asks for that");
  return operands.front();
}

static Val isEndOfFile(Machine &machine, Arguments operands) {
  // In a stage, the argument of a block is more likely an item than input.
  auto mayBeInput = [&](Val option) {
    const auto *scalar = dyn_cast_if_present<Scalar>(option);
    return scalar && scalar->kind == Kind::Float && scalar->residual &&
           (scalar->residual.getDefiningOp<dataflow::ReadOp>() ||
            (isa<BlockArgument>(scalar->residual) && !machine.isInStage));
  };
  Arguments options = getOptions(operands.front());
  if (!llvm::is_contained(options, machine.constants.eof) &&
      llvm::any_of(options, mayBeInput))
    return machine.fail("testing for the end of the input is not supported; "
                        "read a count first");
  return machine.wrap(machine.holds(operands.front(), [&](Val option) {
    return option == machine.constants.eof;
  }));
}

ArrayRef<Primitive> scheme::getDataPrimitives() {
  using enum ObjectType::Role;
  constexpr unsigned many = Primitive::many;
  static constexpr Primitive table[] = {
      {"pair?", 1, 1, 0, testType<isObjectOf<Pair>>},
      {"vector?", 1, 1, 0, testType<isObjectOf<Vector>>},
      {"promise?", 1, 1, 0, testType<isObjectOf<Promise>>},
      {"%ratio?", 1, 1, 0, testType<isObjectOf<Ratio>>},
      {"null?", 1, 1, 0, testType<isNil>},
      {"procedure?", 1, 1, 0, testType<isProcedure>},
      {"number?", 1, 1, 0, testType<isNumber>},
      {"%integer?", 1, 1, 0, testType<isWholeAndExact>},
      {"flonum?", 1, 1, 0, testType<hasKind<Kind::Float>>},
      {"boolean?", 1, 1, 0, testType<hasKind<Kind::Boolean>>},
      {"symbol?", 1, 1, 0, testType<hasKind<Kind::Symbol>>},
      {"%string?", 1, 1, 0, testType<hasKind<Kind::String>>},
      {"char?", 1, 1, 0, testType<hasKind<Kind::Character>>},

      {"%static?", 1, 1, 0,
       [](Machine &machine, Arguments operands) {
         return machine.getBoolean(isConstant(operands.front()));
       }},
      {"eof-object?", 1, 1, 0, isEndOfFile},
      {"eqv?", 2, 2, 0, isSame},
      {"not", 1, 1, 0,
       [](Machine &machine, Arguments operands) {
         if (isConstant(operands.front()))
           return machine.getBoolean(operands.front() ==
                                     machine.getBoolean(false));
         return machine.wrap(machine.emit<arith::XOrIOp>(
             machine.isTrue(operands.front()), machine.getBit(true)));
       }},

      {"cons", 2, 2, 0,
       [](Machine &machine, Arguments fields) {
         return machine.create(machine.constants.pair, fields);
       }},
      {"list", 0, many, 0,
       [](Machine &machine, Arguments items) {
         return machine.createList(items);
       }},
      {"car", 1, 1, 1, getPairField<0>},
      {"cdr", 1, 1, 1, getPairField<1>},
      {"set-car!", 2, 2, 1, setPairField<0>},
      {"set-cdr!", 2, 2, 1, setPairField<1>},

      {"vector", 0, many, 0,
       [](Machine &machine, Arguments items) {
         return machine.create(machine.constants.vector, items);
       }},
      {"make-vector", 1, 2, 1,
       [](Machine &machine, Arguments operands) {
         return machine.createVector(
             operands[0],
             operands.size() == 2 ? operands[1] : machine.getBoolean(false));
       }},
      {"vector-length", 1, 1, 1,
       [](Machine &machine, Arguments operands) {
         return hasRole(operands[0], Vector)
                    ? machine.getLength(operands[0])
                    : machine.trapType("a vector", operands[0]);
       }},
      {"vector-ref", 2, 2, 1,
       [](Machine &machine, Arguments operands) {
         return machine.getElement(operands[0], operands[1]);
       }},
      {"vector-set!", 3, 3, 1,
       [](Machine &machine, Arguments operands) {
         return machine.setElement(operands[0], operands[1], operands[2]);
       }},

      {"%make-record", 1, many, 1,
       [](Machine &machine, Arguments operands) {
         return machine.create(*getDescribed(operands), operands.drop_front());
       }},
      {"%record?", 2, 2, 1,
       [](Machine &machine, Arguments operands) {
         return machine.wrap(machine.holds(operands[1], [&](Val option) {
           return getObjectType(option) == getDescribed(operands);
         }));
       }},
      {"%record-field", 4, 5, 2, accessRecord},

      {"%make-promise", 1, 1, 0,
       [](Machine &machine, Arguments state) {
         return machine.create(machine.constants.promise, state);
       }},
      {"%promise-state", 1, 1, 1,
       [](Machine &machine, Arguments operands) {
         return hasRole(operands[0], Promise)
                    ? machine.getField(operands[0], 0)
                    : machine.trapType("a promise", operands[0]);
       }},
      {"%force", 2, 2, 1,
       [](Machine &machine, Arguments operands) {
         return hasRole(operands[0], Promise)
                    ? machine.force(operands[0], operands[1])
                    : machine.trapType("a promise", operands[0]);
       }},

      {"apply", 2, many, 0,
       [](Machine &machine, Arguments operands) {
         return spread(machine, operands.front(),
                       Vals(operands.drop_front().drop_back()),
                       operands.back());
       }},
      {"%fixed-parameters", 1, 1, 1, countFixedParameters},
      {"%call-with-rest", 2, many, 1,
       [](Machine &machine, Arguments operands) {
         return hasRole(operands.front(), Closure)
                    ? machine.callWithRest(operands.front(),
                                           operands.drop_front())
                    : nullptr;
       }},
      {"call-with-values", 2, 2, 0, callWithValues},
      {"call/cc", 1, 1, 0,
       [](Machine &machine, Arguments operands) {
         return machine.callWithContinuation(operands.front());
       }},
      {"%and-then", 2, 2, 0, callAndThen},
      {"%with-unrolling", 2, 2, 0,
       [](Machine &machine, Arguments operands) {
         return machine.callWithUnrolling(
             operands[1], operands[0] == machine.getBoolean(true));
       }},
      {"subroutine", 1, 1, 1, keepAsSubroutine},
      {"c-procedure", 3, 3, 0,
       [](Machine &machine, Arguments operands) {
         return machine.declareForeign(operands[0], operands[1], operands[2]);
       }},
      {"in-memory", 1, 1, 1, keepInMemory},
  };
  return table;
}
