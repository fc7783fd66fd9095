//===- MathFunctions.cpp - Roots, rounding and libm -----------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "Machine.h"
#include "Numbers.h"

#include "mlir/Dialect/Math/IR/Math.h"

using namespace mlir;
using namespace espalier;
using namespace espalier::scheme;

static bool isStaticExact(Val value) {
  return isNumber(value) && isConstant(value) && value->kind != Kind::Float;
}

static Val trapComplex(Machine &machine) {
  return machine.trap("the result of '" + machine.operation.ltrim('%') +
                      "' is a complex number, which is not supported");
}

/// A function of a flonum. A static one is the C library's, as in MIT Scheme.
template <typename Op, double (*function)(double)>
static Val onFlonum(Machine &machine, Arguments operands) {
  return machine.then(machine.toFloat(operands.front()), [&](Val real) {
    if (!isConstant(real))
      return machine.wrap(machine.emit<Op>(machine.lift(real)));
    double result = function(toDouble(real));
    return std::isnan(result) && std::isfinite(toDouble(real))
               ? trapComplex(machine)
               : machine.arena.getFloat(result);
  });
}

template <typename Op, double (*function)(double, double)>
static Val onFlonums(Machine &machine, Arguments operands) {
  return machine.then(machine.toFloat(operands[0]), [&](Val a) {
    return machine.then(machine.toFloat(operands[1]), [&](Val b) {
      if (!isConstant(a) || !isConstant(b))
        return machine.wrap(machine.emit<Op>(machine.lift(a), machine.lift(b)));
      double result = function(toDouble(a), toDouble(b));
      return std::isnan(result) && !std::isnan(toDouble(a) + toDouble(b))
                 ? trapComplex(machine)
                 : machine.arena.getFloat(result);
    });
  });
}

/// Likewise, but exact at one point.
template <typename Op, double (*function)(double), int argument, int result>
static Val transcendental(Machine &machine, Arguments operands) {
  if (isStaticExact(operands.front()) &&
      toRational(operands.front()) == argument)
    return machine.arena.getInteger(result);
  return onFlonum<Op, function>(machine, operands);
}

/// The exact root of a static exact number, or `#f`.
static Val getExactRoot(Machine &machine, Arguments operands) {
  std::optional<mpq_class> root;
  if (isStaticExact(operands[0]) && isStaticExact(operands[1]) &&
      operands[1]->kind == Kind::Integer)
    root = findExactRoot(toRational(operands[0]),
                         cast<Scalar>(operands[1])->integer);
  return root ? machine.arena.getExact(*root) : machine.getBoolean(false);
}

static Val squareRoot(Machine &machine, Arguments operands) {
  if (isStaticExact(operands.front()))
    if (std::optional<mpq_class> root =
            findExactRoot(toRational(operands.front()), 2))
      return machine.arena.getExact(*root);
  return onFlonum<math::SqrtOp, std::sqrt>(machine, operands);
}

static Val toExact(Machine &machine, Arguments operands) {
  Val number = operands.front();
  if (number->kind != Kind::Float)
    return isNumber(number) ? number : machine.trapType("a number", number);
  if (isConstant(number))
    return std::isfinite(toDouble(number))
               ? machine.arena.getExact(toRational(number))
               : machine.trapType("a finite number", number);
  PartialValue real = machine.lift(number);
  double limit = std::ldexp(1, int(machine.options.integerWidth) - 1);
  PartialValue fits = machine.emit<arith::CmpFOp>(
      arith::CmpFPredicate::OLT, machine.emit<math::AbsFOp>(real),
      machine.lift(machine.arena.getFloat(limit)));
  bool isRounded =
      isa_and_present<math::RoundEvenOp, math::FloorOp, math::CeilOp,
                      math::TruncOp>(cast<Value>(real).getDefiningOp());
  if (!machine.require(fits, "integer overflow in 'exact'") ||
      (!isRounded &&
       !machine.require(
           machine.emit<arith::CmpFOp>(arith::CmpFPredicate::OEQ, real,
                                       machine.emit<math::RoundEvenOp>(real)),
           "'exact' of a run-time flonum that is not whole is not supported")))
    return nullptr;
  return machine.wrap(
      machine.emit<arith::FPToSIOp>(machine.getType(Kind::Integer), real));
}

ArrayRef<Primitive> scheme::getMathPrimitives() {
  static constexpr Primitive table[] = {
      {"sqrt", 1, 1, 1, squareRoot},
      {"exp", 1, 1, 1, transcendental<math::ExpOp, std::exp, 0, 1>},
      {"%log", 1, 1, 1, transcendental<math::LogOp, std::log, 1, 0>},
      {"sin", 1, 1, 1, transcendental<math::SinOp, std::sin, 0, 0>},
      {"cos", 1, 1, 1, transcendental<math::CosOp, std::cos, 0, 1>},
      {"tan", 1, 1, 1, transcendental<math::TanOp, std::tan, 0, 0>},
      {"asin", 1, 1, 1, transcendental<math::AsinOp, std::asin, 0, 0>},
      {"acos", 1, 1, 1, transcendental<math::AcosOp, std::acos, 1, 0>},
      {"%atan", 1, 1, 1, transcendental<math::AtanOp, std::atan, 0, 0>},
      {"sinh", 1, 1, 1, transcendental<math::SinhOp, std::sinh, 0, 0>},
      {"cosh", 1, 1, 1, transcendental<math::CoshOp, std::cosh, 0, 1>},
      {"tanh", 1, 1, 1, transcendental<math::TanhOp, std::tanh, 0, 0>},
      {"log1p", 1, 1, 1, transcendental<math::Log1pOp, std::log1p, 0, 0>},
      {"expm1", 1, 1, 1, transcendental<math::ExpM1Op, std::expm1, 0, 0>},
      {"log10", 1, 1, 0, onFlonum<math::Log10Op, std::log10>},
      {"log2", 1, 1, 0, onFlonum<math::Log2Op, std::log2>},
      {"exp2", 1, 1, 0, onFlonum<math::Exp2Op, std::exp2>},
      {"%abs", 1, 1, 0, onFlonum<math::AbsFOp, std::fabs>},
      {"%floor", 1, 1, 0, onFlonum<math::FloorOp, std::floor>},
      {"%ceiling", 1, 1, 0, onFlonum<math::CeilOp, std::ceil>},
      {"%truncate", 1, 1, 0, onFlonum<math::TruncOp, std::trunc>},
      {"%round", 1, 1, 0, onFlonum<math::RoundEvenOp, std::nearbyint>},
      {"%atan2", 2, 2, 0, onFlonums<math::Atan2Op, std::atan2>},
      {"%expt", 2, 2, 0, onFlonums<math::PowFOp, std::pow>},
      {"%exact-root", 2, 2, 0, getExactRoot},
      {"exact", 1, 1, 1, toExact},
      {"inexact", 1, 1, 0, [](Machine &machine, Arguments operands) {
         return machine.toFloat(operands.front());
       }}};
  return table;
}
