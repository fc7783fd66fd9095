//===- FloatModels.cpp - Floating-point arith and math --------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//
//
// IEEE operations are correctly rounded in every format. The other functions
// of `math` come from the host's libm, as they do in native code.
//
//===----------------------------------------------------------------------===//

#include "Models.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "llvm/ADT/APSInt.h"

#include <cmath>

using namespace mlir;
using namespace espalier;
using namespace espalier::interpreter;
using llvm::fltSemantics;
using llvm::RoundingMode;

using Bits = const APInt &;
using Float = const APFloat &;

static constexpr RoundingMode nearest = RoundingMode::NearestTiesToEven;

static const fltSemantics *getFormat(Value value) {
  return &cast<FloatType>(value.getType()).getFloatSemantics();
}

static APFloat convert(APFloat value, const fltSemantics &format,
                       RoundingMode mode = nearest) {
  bool losesInfo = false;
  value.convert(format, mode, &losesInfo);
  return value;
}

static APInt toBits(Float value) { return value.bitcastToAPInt(); }
static APInt toBits(bool value) { return {1, value}; }

/// Applies `compute` to the operands of `op` as APFloats.
template <size_t Arity, typename Compute>
static void emitExact(Operation *op, Translator &translator, Compute compute) {
  const fltSemantics *format = getFormat(op->getOperand(0));
  emitScalar<Arity>(op, translator, [=](const auto &...bits) {
    return toBits(compute(APFloat(*format, bits)...));
  });
}

template <typename Op, size_t Arity, typename Compute>
static void defineExact(MLIRContext *context, Compute) {
  define<Op>(context, [](Op op, Translator &translator) {
    emitExact<Arity>(op, translator, Compute());
  });
}

/// The host's arithmetic gives the same bits as APFloat's, much sooner.
template <typename Op, typename Compute>
static void defineArithmetic(MLIRContext *context) {
  define<Op>(context, [](Op op, Translator &translator) {
    if (!op.getType().isF64())
      return emitExact<2>(op, translator, Compute());
    emitScalar<2>(op, translator, [](Bits a, Bits b) {
      return APInt::doubleToBits(Compute()(a.bitsToDouble(), b.bitsToDouble()));
    });
  });
}

/// Applies a function of libm, given in its two precisions.
template <size_t Arity, typename Wide, typename Narrow>
static void emitLibm(Operation *op, Translator &translator, Wide *wide,
                     Narrow *narrow, unsigned resultNumber = 0) {
  Value result = op->getResult(resultNumber);
  const fltSemantics *format = getFormat(result);
  bool isWide = result.getType().isF64();
  if (getWidth(result.getType()) > 64) {
    translator.reject() << "the interpreter cannot run '" << op->getName()
                        << "' on " << result.getType();
    return;
  }
  auto compute = [=](const auto &...bits) {
    if (isWide)
      return APInt::doubleToBits(wide(bits.bitsToDouble()...));
    float value = narrow(APFloat(*format, bits).convertToFloat()...);
    return toBits(convert(APFloat(value), *format));
  };
  emitScalar<Arity>(op, translator, compute, nullptr, resultNumber);
}

template <typename Op, double (*Wide)(double), float (*Narrow)(float)>
static void defineLibm(MLIRContext *context) {
  define<Op>(context, [](Op op, Translator &translator) {
    emitLibm<1>(op, translator, Wide, Narrow);
  });
}

template <typename Op, RoundingMode Mode>
static void defineRounding(MLIRContext *context) {
  defineExact<Op, 1>(context, [](APFloat a) {
    a.roundToIntegral(Mode);
    return a;
  });
}

template <typename Op, bool IsSigned>
static void translateFromInteger(Op op, Translator &translator) {
  emitScalar<1>(op, translator, [format = getFormat(op)](Bits a) {
    APFloat result(*format);
    result.convertFromAPInt(a, IsSigned, nearest);
    return toBits(result);
  });
}

template <typename Op, bool IsSigned>
static void translateToInteger(Op op, Translator &translator) {
  auto compute = [format = getFormat(op.getIn()),
                  width =
                      getWidth(op.getType())](Bits a) -> std::optional<APInt> {
    APSInt result(width, /*isUnsigned=*/!IsSigned);
    bool isExact = false;
    if (APFloat(*format, a)
            .convertToInteger(result, RoundingMode::TowardZero, &isExact) ==
        APFloat::opInvalidOp)
      return std::nullopt;
    return result;
  };
  emitScalar<1>(op, translator, compute,
                translator.addPoison("a float that the integer cannot hold"));
}

static RoundingMode getRoundingMode(arith::TruncFOp op) {
  using enum arith::RoundingMode;
  switch (op.getRoundingmode().value_or(to_nearest_even)) {
  case to_nearest_even:
    return nearest;
  case downward:
    return RoundingMode::TowardNegative;
  case upward:
    return RoundingMode::TowardPositive;
  case toward_zero:
    return RoundingMode::TowardZero;
  case to_nearest_away:
    return RoundingMode::NearestTiesToAway;
  }
  llvm_unreachable("unknown rounding mode");
}

static void emitConversion(Operation *op, Translator &translator,
                           RoundingMode mode) {
  const fltSemantics *format = getFormat(op->getResult(0));
  emitExact<1>(op, translator,
               [=](Float a) { return convert(a, *format, mode); });
}

static void defineFloatCasts(MLIRContext *context) {
  using arith::FPToSIOp, arith::FPToUIOp, arith::SIToFPOp, arith::UIToFPOp;
  define<SIToFPOp, translateFromInteger<SIToFPOp, true>>(context);
  define<UIToFPOp, translateFromInteger<UIToFPOp, false>>(context);
  define<FPToSIOp, translateToInteger<FPToSIOp, true>>(context);
  define<FPToUIOp, translateToInteger<FPToUIOp, false>>(context);
  define<arith::ExtFOp>(context, [](auto op, Translator &translator) {
    emitConversion(op, translator, nearest);
  });
  define<arith::TruncFOp>(context, [](auto op, Translator &translator) {
    emitConversion(op, translator, getRoundingMode(op));
  });
}

static void translateCompare(arith::CmpFOp op, Translator &translator) {
  emitExact<2>(op, translator, [test = op.getPredicate()](Float a, Float b) {
    return arith::applyCmpPredicate(test, a, b);
  });
}

static void defineFloatArith(MLIRContext *context, arith::ArithDialect *) {
  defineArithmetic<arith::AddFOp, std::plus<>>(context);
  defineArithmetic<arith::SubFOp, std::minus<>>(context);
  defineArithmetic<arith::MulFOp, std::multiplies<>>(context);
  defineArithmetic<arith::DivFOp, std::divides<>>(context);
  defineExact<arith::NegFOp, 1>(context, std::negate<>());
  defineExact<arith::RemFOp, 2>(context, [](APFloat a, Float b) {
    a.mod(b);
    return a;
  });
  defineExact<arith::MinimumFOp, 2>(
      context, [](Float a, Float b) { return llvm::minimum(a, b); });
  defineExact<arith::MaximumFOp, 2>(
      context, [](Float a, Float b) { return llvm::maximum(a, b); });
  defineExact<arith::MinNumFOp, 2>(
      context, [](Float a, Float b) { return llvm::minnum(a, b); });
  defineExact<arith::MaxNumFOp, 2>(
      context, [](Float a, Float b) { return llvm::maxnum(a, b); });
  define<arith::CmpFOp, translateCompare>(context);
  defineFloatCasts(context);
}

template <typename Real>
static Real reciprocalRoot(Real value) {
  return 1 / std::sqrt(value);
}

static void defineLibmFunctions(MLIRContext *context) {
  using namespace math;
  defineLibm<AcosOp, acos, acosf>(context);
  defineLibm<AcoshOp, acosh, acoshf>(context);
  defineLibm<AsinOp, asin, asinf>(context);
  defineLibm<AsinhOp, asinh, asinhf>(context);
  defineLibm<AtanOp, atan, atanf>(context);
  defineLibm<AtanhOp, atanh, atanhf>(context);
  defineLibm<CbrtOp, cbrt, cbrtf>(context);
  defineLibm<CosOp, cos, cosf>(context);
  defineLibm<CoshOp, cosh, coshf>(context);
  defineLibm<ErfOp, erf, erff>(context);
  defineLibm<ErfcOp, erfc, erfcf>(context);
  defineLibm<ExpOp, exp, expf>(context);
  defineLibm<Exp2Op, exp2, exp2f>(context);
  defineLibm<ExpM1Op, expm1, expm1f>(context);
  defineLibm<LogOp, log, logf>(context);
  defineLibm<Log10Op, log10, log10f>(context);
  defineLibm<Log1pOp, log1p, log1pf>(context);
  defineLibm<Log2Op, log2, log2f>(context);
  defineLibm<RsqrtOp, reciprocalRoot, reciprocalRoot>(context);
  defineLibm<SinOp, sin, sinf>(context);
  defineLibm<SinhOp, sinh, sinhf>(context);
  defineLibm<SqrtOp, sqrt, sqrtf>(context);
  defineLibm<TanOp, tan, tanf>(context);
  defineLibm<TanhOp, tanh, tanhf>(context);
  define<SincosOp>(context, [](auto op, Translator &translator) {
    emitLibm<1>(op, translator, sin, sinf);
    emitLibm<1>(op, translator, cos, cosf, /*resultNumber=*/1);
  });
  define<Atan2Op>(context, [](auto op, Translator &translator) {
    emitLibm<2>(op, translator, atan2, atan2f);
  });
  define<PowFOp>(context, [](auto op, Translator &translator) {
    emitLibm<2>(op, translator, pow, powf);
  });
}

/// Squares and multiplies in the order that LLVM's `powi` does.
static void translatePower(math::FPowIOp op, Translator &translator) {
  emitScalar<2>(op, translator, [format = getFormat(op)](Bits a, Bits power) {
    APFloat one = APFloat::getOne(*format);
    APFloat result = one;
    APFloat square(*format, a);
    for (APInt rest = power.abs(); !rest.isZero(); rest.lshrInPlace(1)) {
      if (rest[0])
        result = result * square;
      square = square * square;
    }
    return toBits(power.isNegative() ? one / result : result);
  });
}

static void defineFloatMath(MLIRContext *context, math::MathDialect *) {
  using namespace math;
  defineLibmFunctions(context);
  define<FPowIOp, translatePower>(context);
  defineRounding<CeilOp, RoundingMode::TowardPositive>(context);
  defineRounding<FloorOp, RoundingMode::TowardNegative>(context);
  defineRounding<RoundOp, RoundingMode::NearestTiesToAway>(context);
  defineRounding<RoundEvenOp, nearest>(context);
  defineRounding<TruncOp, RoundingMode::TowardZero>(context);
  defineExact<AbsFOp, 1>(context, [](Float a) { return llvm::abs(a); });
  defineExact<IsFiniteOp, 1>(context, [](Float a) { return a.isFinite(); });
  defineExact<IsInfOp, 1>(context, [](Float a) { return a.isInfinity(); });
  defineExact<IsNaNOp, 1>(context, [](Float a) { return a.isNaN(); });
  defineExact<IsNormalOp, 1>(context, [](Float a) { return a.isNormal(); });
  defineExact<CopySignOp, 2>(
      context, [](Float a, Float b) { return APFloat::copySign(a, b); });
  defineExact<ClampFOp, 3>(context, [](Float a, Float low, Float high) {
    return llvm::maximum(llvm::minimum(a, high), low);
  });
  defineExact<FmaOp, 3>(context, [](APFloat a, Float b, Float c) {
    a.fusedMultiplyAdd(b, c, nearest);
    return a;
  });
}

void interpreter::registerFloatModels(DialectRegistry &registry) {
  registry.addExtension(defineFloatArith);
  registry.addExtension(defineFloatMath);
}
