//===- Arithmetic.cpp - The numeric tower ---------------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//
//
// Operands keep their order, and exact numbers become flonums where MIT Scheme
// makes them so, because results are to agree with its own bit for bit.
//
//===----------------------------------------------------------------------===//

#include "Machine.h"
#include "Numbers.h"

using namespace mlir;
using namespace espalier;
using namespace espalier::scheme;
using arith::CmpFPredicate;
using arith::CmpIPredicate;

bool scheme::isSmallRatio(Val value) {
  const auto *exact = dyn_cast<Exact>(value);
  constexpr size_t flonumBits = 53;
  return exact && exact->number->get_den() != 1 &&
         mpz_sizeinbase(exact->number->get_num_mpz_t(), 2) <= flonumBits &&
         mpz_sizeinbase(exact->number->get_den_mpz_t(), 2) <= flonumBits;
}

bool scheme::isNumber(Val value) {
  return value->kind <= Kind::Float || isa<Exact>(value) ||
         hasRole(value, ObjectType::Ratio);
}

static bool isExactly(Val value, int64_t integer) {
  return value->kind == Kind::Integer && isConstant(value) &&
         cast<Scalar>(value)->integer == integer;
}

static bool isComparison(Operator op) { return op >= Operator::Equal; }

Val Machine::checkSize(Val number) {
  const auto *exact = dyn_cast<Exact>(number);
  if (!exact)
    return number;
  size_t bits = countBits(*exact->number);
  if (bits > maxExactBits)
    return fail("an exact number has grown to more than " +
                Twine(maxExactBits) + " bits");
  // This counts towards running away, but a run-time loop could not do better.
  constexpr size_t bitsPerStep = 256;
  steps += int64_t(bits / bitsPerStep);
  return number;
}

Val Machine::toFloat(Val value) {
  return split(value, [&](Val number) -> Val {
    if (!isNumber(number))
      return trapType("a number", number);
    if (number->kind == Kind::Float)
      return number;
    if (isConstant(number))
      return arena.getFloat(toDouble(number));
    if (number->kind == Kind::Integer)
      return wrap(emit<arith::SIToFPOp>(getType(Kind::Float), lift(number)));
    return callStandard("%ratio->flonum", number);
  });
}

Val Machine::withInteger(Val value, Continuation next) {
  return split(value, [&](Val option) -> Val {
    if (hasRole(option, ObjectType::Ratio))
      return then(callStandard("%ratio->integer", option), next);
    return option->kind == Kind::Integer ? next(option)
                                         : trapType("an exact integer", option);
  });
}

//===----------------------------------------------------------------------===//
// Static operands
//===----------------------------------------------------------------------===//

template <typename Number>
static bool compareStatic(Operator op, const Number &lhs, const Number &rhs) {
  return op == Operator::Equal  ? lhs == rhs
         : op == Operator::Less ? lhs < rhs
                                : lhs <= rhs;
}

template <typename Number>
static Number combineStatic(Operator op, const Number &lhs, const Number &rhs) {
  switch (op) {
  case Operator::Add:
    return lhs + rhs;
  case Operator::Subtract:
    return lhs - rhs;
  case Operator::Multiply:
    return lhs * rhs;
  case Operator::Divide:
    return lhs / rhs;
  default:
    // A NaN loses against a number.
    if (lhs != lhs || rhs != rhs)    // NOLINT(misc-redundant-expression)
      return lhs != lhs ? rhs : lhs; // NOLINT(misc-redundant-expression)
    return (op == Operator::Minimum ? rhs < lhs : lhs <= rhs) ? rhs : lhs;
  }
}

static Val computeStatic(Machine &machine, Operator op, Val lhs, Val rhs) {
  Arena &arena = machine.arena;
  if (lhs->kind == Kind::Integer && rhs->kind == Kind::Integer) {
    int64_t a = cast<Scalar>(lhs)->integer, b = cast<Scalar>(rhs)->integer;
    if (isComparison(op))
      return machine.getBoolean(compareStatic(op, a, b));
    if (op != Operator::Divide && llvm::isInt<32>(a) && llvm::isInt<32>(b))
      return arena.getInteger(combineStatic(op, a, b));
  }
  if (lhs->kind == Kind::Float || rhs->kind == Kind::Float) {
    double a = toDouble(lhs), b = toDouble(rhs);
    if (!isComparison(op))
      return arena.getFloat(combineStatic(op, a, b));
    if (lhs->kind == rhs->kind || a != b || std::isinf(a))
      return machine.getBoolean(compareStatic(op, a, b));
  }
  if (isComparison(op))
    return machine.getBoolean(
        compareStatic(op, toRational(lhs), toRational(rhs)));
  if (op == Operator::Divide && isExactly(rhs, 0))
    return machine.trap("division by zero");
  return machine.checkSize(
      arena.getExact(combineStatic(op, toRational(lhs), toRational(rhs))));
}

//===----------------------------------------------------------------------===//
// Run-time operands
//===----------------------------------------------------------------------===//

static PartialValue emitFloat(Machine &machine, Operator op, PartialValue a,
                              PartialValue b) {
  switch (op) {
  case Operator::Add:
    return machine.emit<arith::AddFOp>(a, b);
  case Operator::Subtract:
    return machine.emit<arith::SubFOp>(a, b);
  case Operator::Multiply:
    return machine.emit<arith::MulFOp>(a, b);
  case Operator::Divide:
    return machine.emit<arith::DivFOp>(a, b);
  case Operator::Minimum:
    return machine.emit<arith::MinNumFOp>(a, b);
  case Operator::Maximum:
    return machine.emit<arith::MaxNumFOp>(a, b);
  case Operator::Equal:
    return machine.emit<arith::CmpFOp>(CmpFPredicate::OEQ, a, b);
  case Operator::Less:
    return machine.emit<arith::CmpFOp>(CmpFPredicate::OLT, a, b);
  case Operator::LessOrEqual:
    return machine.emit<arith::CmpFOp>(CmpFPredicate::OLE, a, b);
  }
  llvm_unreachable("unknown operator");
}

static PartialValue emitInteger(Machine &machine, Operator op, PartialValue a,
                                PartialValue b) {
  switch (op) {
  case Operator::Add:
    return machine.emit<arith::AddIOp>(a, b);
  case Operator::Subtract:
    return machine.emit<arith::SubIOp>(a, b);
  case Operator::Multiply:
    return machine.emit<arith::MulIOp>(a, b);
  case Operator::Minimum:
    return machine.emit<arith::MinSIOp>(a, b);
  case Operator::Maximum:
    return machine.emit<arith::MaxSIOp>(a, b);
  default:
    return machine.emit<arith::CmpIOp>(op == Operator::Equal ? CmpIPredicate::eq
                                       : op == Operator::Less
                                           ? CmpIPredicate::slt
                                           : CmpIPredicate::sle,
                                       a, b);
  }
}

/// Whether `result`, which is `a` combined with `b`, has not wrapped around.
static PartialValue emitFits(Machine &machine, Operator op, PartialValue a,
                             PartialValue b, PartialValue result) {
  unsigned width = machine.options.integerWidth;
  if (op != Operator::Subtract && isa<Attribute>(a))
    std::swap(a, b);
  auto compare = [&](CmpIPredicate predicate, PartialValue lhs, int64_t rhs) {
    return machine.emit<arith::CmpIOp>(predicate, lhs, machine.getWord(rhs));
  };
  if (std::optional<APInt> known = pe::getStaticInteger(b)) {
    int64_t constant = known->getSExtValue(), least = llvm::minIntN(width),
            most = llvm::maxIntN(width);
    if (op == Operator::Add)
      return constant < 0 ? compare(CmpIPredicate::sge, a, least - constant)
                          : compare(CmpIPredicate::sle, a, most - constant);
    if (op == Operator::Subtract)
      return constant < 0 ? compare(CmpIPredicate::sle, a, most + constant)
                          : compare(CmpIPredicate::sge, a, least + constant);
    if (constant > 0)
      return machine.emit<arith::AndIOp>(
          compare(CmpIPredicate::sge, a, least / constant),
          compare(CmpIPredicate::sle, a, most / constant));
  }
  if (op == Operator::Multiply) {
    Value high = machine.builder
                     .append<arith::MulSIExtendedOp>(machine.getLoc(),
                                                     machine.materialize(a),
                                                     machine.materialize(b))
                     .getHigh();
    return machine.emit<arith::CmpIOp>(
        CmpIPredicate::eq, high,
        machine.emit<arith::ShRSIOp>(result, machine.getWord(width - 1)));
  }
  // The result is below `a` just if `b` is negative, or for a difference
  // positive.
  PartialValue lowers = compare(
      op == Operator::Add ? CmpIPredicate::slt : CmpIPredicate::sgt, b, 0);
  return machine.emit<arith::CmpIOp>(
      CmpIPredicate::eq,
      machine.emit<arith::CmpIOp>(CmpIPredicate::slt, result, a), lowers);
}

static Val computeInteger(Machine &machine, Operator op, Val lhs, Val rhs) {
  PartialValue a = machine.lift(lhs), b = machine.lift(rhs);
  PartialValue result = emitInteger(machine, op, a, b);
  bool mayOverflow = op <= Operator::Multiply && result != a && result != b &&
                     machine.options.checks;
  if (mayOverflow &&
      !machine.require(emitFits(machine, op, a, b, result), "integer overflow"))
    return nullptr;
  return machine.wrap(result);
}

/// Next to a flonum, it hardly matters which kind of number the other is.
static Val computeFloat(Machine &machine, Operator op, Val lhs, Val rhs) {
  Val a = machine.toFloat(lhs), b = a ? machine.toFloat(rhs) : nullptr;
  if (!b)
    return nullptr;
  PartialValue result =
      emitFloat(machine, op, machine.lift(a), machine.lift(b));
  bool isSecond = lhs->kind == Kind::Float;
  Val other = isSecond ? rhs : lhs;
  bool mayVanish =
      op == Operator::Multiply || (op == Operator::Divide && !isSecond);
  if (!mayVanish || other->kind == Kind::Float || isConstant(other))
    return machine.wrap(result);
  // An exact zero gives a zero without a sign, whatever the flonum is.
  PartialValue zero = machine.lift(machine.arena.getFloat(0));
  PartialValue isExact = machine.holds(
      other, [](Val option) { return option->kind != Kind::Float; });
  PartialValue isZero =
      emitFloat(machine, Operator::Equal, machine.lift(isSecond ? b : a), zero);
  return machine.wrap(machine.emit<arith::SelectOp>(
      machine.emit<arith::AndIOp>(isExact, isZero), zero, result));
}

Val Machine::compute(Operator op, Val lhs, Val rhs) {
  bool isFloat = lhs->kind == Kind::Float || rhs->kind == Kind::Float;
  if (isFloat && (isa<Union>(lhs) || isa<Union>(rhs)))
    return computeFloat(*this, op, lhs, rhs);
  if (isa<Union>(lhs))
    return split(lhs, [&](Val option) { return compute(op, option, rhs); });
  if (isa<Union>(rhs))
    return split(rhs, [&](Val option) { return compute(op, lhs, option); });
  for (Val operand : {lhs, rhs})
    if (!isNumber(operand))
      return trapType("a number", operand);

  if (op == Operator::Multiply && isExactly(rhs, 0))
    return rhs;
  if (isExactly(lhs, 0) &&
      (op == Operator::Multiply || (op == Operator::Divide && isFloat)))
    return lhs;
  if (isConstant(lhs) && isConstant(rhs))
    return computeStatic(*this, op, lhs, rhs);
  if (isFloat)
    return computeFloat(*this, op, lhs, rhs);
  auto isWhole = [](Val number) {
    const auto *exact = dyn_cast<Exact>(number);
    return number->kind == Kind::Integer ||
           (exact && exact->number->get_den() == 1);
  };
  if (op != Operator::Divide && isWhole(lhs) && isWhole(rhs))
    return computeInteger(*this, op, lhs, rhs);
  static constexpr StringLiteral onRatios[] = {
      "%ratio+",    "%ratio-", "%ratio*", "%ratio/", "%ratio-min",
      "%ratio-max", "%ratio=", "%ratio<", "%ratio<="};
  return callStandard(onRatios[llvm::to_underlying(op)], {lhs, rhs});
}

//===----------------------------------------------------------------------===//
// Primitives
//===----------------------------------------------------------------------===//

static Val foldLeft(Machine &machine, Operator op, Arguments operands) {
  Val result = operands.front();
  if (operands.size() == 1)
    return machine.split(result, [&](Val only) {
      return isNumber(only) ? only : machine.trapType("a number", only);
    });
  for (Val operand : operands.drop_front())
    result = result ? machine.compute(op, result, operand) : nullptr;
  return result;
}

template <Operator op, int64_t identity = 0>
static Val accumulate(Machine &machine, Arguments operands) {
  return operands.empty() ? machine.arena.getInteger(identity)
                          : foldLeft(machine, op, operands);
}

static Val negate(Machine &machine, Val number) {
  if (number->kind == Kind::Float)
    return machine.wrap(machine.emit<arith::NegFOp>(machine.lift(number)));
  return machine.compute(Operator::Subtract, machine.arena.getInteger(0),
                         number);
}

/// `(- a b c)` is `(- a (+ b c))`, and likewise for division.
template <Operator op, Operator inverse>
static Val takeAway(Machine &machine, Arguments operands) {
  if (operands.size() == 1 && op == Operator::Subtract)
    return machine.split(operands.front(),
                         [&](Val number) { return negate(machine, number); });
  if (operands.size() == 1)
    return machine.compute(op, machine.arena.getInteger(1), operands.front());
  Val rest = operands.size() == 2
                 ? operands.back()
                 : foldLeft(machine, inverse, operands.drop_front());
  return rest ? machine.compute(op, operands.front(), rest) : nullptr;
}

template <Operator op, bool swaps = false>
static Val compareAll(Machine &machine, Arguments operands) {
  Val all = machine.getBoolean(true);
  for (auto [first, second] : llvm::zip(operands, operands.drop_front())) {
    Val one = swaps ? machine.compute(op, second, first)
                    : machine.compute(op, first, second);
    if (!one)
      return nullptr;
    all = all == machine.getBoolean(true)
              ? one
              : machine.wrap(machine.emit<arith::AndIOp>(machine.lift(all),
                                                         machine.lift(one)));
  }
  return all;
}

/// An operation on exact integers: `onStatic` of GMP's, or `Op`.
template <typename Op, void (*onStatic)(mpz_ptr, mpz_srcptr, mpz_srcptr),
          bool divides>
static Val onIntegers(Machine &machine, Arguments operands) {
  for (Val operand : operands)
    if (operand->kind != Kind::Integer &&
        !(isa<Exact>(operand) && toRational(operand).get_den() == 1))
      return machine.trapType("an integer", operand);
  if (divides && isExactly(operands[1], 0))
    return machine.trap("division by zero");
  if (llvm::all_of(operands, isConstant)) {
    mpq_class result, a = toRational(operands[0]), b = toRational(operands[1]);
    onStatic(result.get_num_mpz_t(), a.get_num_mpz_t(), b.get_num_mpz_t());
    return machine.arena.getExact(result);
  }
  PartialValue a = machine.lift(operands[0]), b = machine.lift(operands[1]);
  auto differs = [&](PartialValue value, int64_t from) {
    return machine.emit<arith::CmpIOp>(CmpIPredicate::ne, value,
                                       machine.getWord(from));
  };
  if (divides && !machine.require(differs(b, 0), "division by zero"))
    return nullptr;
  if (std::is_same_v<Op, arith::DivSIOp> &&
      !machine.require(
          machine.emit<arith::OrIOp>(
              differs(a, llvm::minIntN(machine.options.integerWidth)),
              differs(b, -1)),
          "integer overflow"))
    return nullptr;
  return machine.wrap(machine.emit<Op>(a, b));
}

static void shiftRight(mpz_ptr result, mpz_srcptr number, mpz_srcptr amount) {
  mpz_fdiv_q_2exp(result, number, mpz_get_ui(amount));
}

/// The numerator or the denominator, which of a run-time ratio is not reduced.
template <unsigned part>
static Val getRatioPart(Machine &machine, Arguments operands) {
  Val number = operands.front();
  if (number->kind == Kind::Integer)
    return part == 0 ? number : machine.arena.getInteger(1);
  if (!isNumber(number) || number->kind == Kind::Float)
    return machine.trapType("an exact number", number);
  Val ratio = machine.fetch(number);
  return ratio ? cast<Object>(ratio)->initial[part] : nullptr;
}

ArrayRef<Primitive> scheme::getArithmeticPrimitives() {
  using enum Operator;
  constexpr unsigned many = Primitive::many;
  static constexpr Primitive table[] = {
      {"+", 0, many, 0, accumulate<Add>},
      {"*", 0, many, 0, accumulate<Multiply, 1>},
      {"-", 1, many, 0, takeAway<Subtract, Add>},
      {"/", 1, many, 0, takeAway<Divide, Multiply>},
      {"min", 1, many, 0, accumulate<Minimum>},
      {"max", 1, many, 0, accumulate<Maximum>},
      {"=", 1, many, 0, compareAll<Equal>},
      {"<", 1, many, 0, compareAll<Less>},
      {">", 1, many, 0, compareAll<Less, true>},
      {"<=", 1, many, 0, compareAll<LessOrEqual>},
      {">=", 1, many, 0, compareAll<LessOrEqual, true>},
      {"%quotient", 2, 2, 2, onIntegers<arith::DivSIOp, mpz_tdiv_q, true>},
      {"%remainder", 2, 2, 2, onIntegers<arith::RemSIOp, mpz_tdiv_r, true>},
      {"%bitwise-and", 2, 2, 2, onIntegers<arith::AndIOp, mpz_and, false>},
      {"%bitwise-or", 2, 2, 2, onIntegers<arith::OrIOp, mpz_ior, false>},
      {"%bitwise-xor", 2, 2, 2, onIntegers<arith::XOrIOp, mpz_xor, false>},
      {"%shift-right", 2, 2, 2, onIntegers<arith::ShRSIOp, shiftRight, false>},
      {"%integer-width", 0, 0, 0,
       [](Machine &machine, Arguments) {
         return machine.arena.getInteger(machine.options.integerWidth);
       }},
      {"%numerator", 1, 1, 1, getRatioPart<0>},
      {"%denominator", 1, 1, 1, getRatioPart<1>},
      {"%make-ratio", 2, 2, 2, [](Machine &machine, Arguments parts) {
         return machine.create(machine.constants.ratio, parts);
       }}};
  return table;
}
