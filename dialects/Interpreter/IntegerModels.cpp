//===- IntegerModels.cpp - Integer arith and math -------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "Models.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/UB/IR/UBOps.h"

using namespace mlir;
using namespace espalier;
using namespace espalier::interpreter;
namespace APIntOps = llvm::APIntOps;

using Bits = const APInt &;

bool interpreter::requireDivisor(Process &process, const Scalar &divisor) {
  if (!process.require(divisor, "the divisor"))
    return false;
  if (divisor.bits.isZero())
    process.fail() << "division by zero";
  return !divisor.bits.isZero();
}

void interpreter::emitConstant(Translator &translator, Slot slot,
                               const Scalar &value) {
  translator.emit(
      [=](Process &process) { process[slot].set(value.bits, value.poison); });
}

Slot interpreter::emitConstant(Translator &translator, const APInt &value) {
  Slot slot = translator.addSlot();
  emitConstant(translator, slot, {value});
  return slot;
}

template <typename Op, typename Compute>
static void defineUnary(MLIRContext *context, Compute) {
  define<Op>(context, [](Op op, Translator &translator) {
    unsigned width = getWidth(op.getType());
    emitScalar<1>(op, translator, [=](Bits a) { return Compute()(a, width); });
  });
}

template <typename Op, typename Compute>
static void defineBinary(MLIRContext *context, Compute) {
  define<Op>(context, [](Op op, Translator &translator) {
    emitScalar<2>(op, translator, Compute());
  });
}

template <typename Op, typename Low, typename High>
static void defineExtended(MLIRContext *context, Low, High) {
  define<Op>(context, [](Op op, Translator &translator) {
    emitScalar<2>(op, translator, Low());
    emitScalar<2>(op, translator, High(), nullptr, /*resultNumber=*/1);
  });
}

/// An op that wraps, unless its flags make overflow poison.
template <typename Op, typename Compute>
static void defineWrapping(MLIRContext *context, Compute) {
  define<Op>(context, [](Op op, Translator &translator) {
    using Flags = arith::IntegerOverflowFlags;
    Flags flags = op.getOverflowFlags();
    if (flags == Flags::none)
      return emitScalar<2>(op, translator, Compute());
    auto checked = [flags](Bits a, Bits b) -> std::optional<APInt> {
      unsigned wide = 2 * a.getBitWidth();
      APInt result = Compute()(a, b);
      if (bitEnumContainsAll(flags, Flags::nsw) &&
          Compute()(a.sext(wide), b.sext(wide)) != result.sext(wide))
        return std::nullopt;
      if (bitEnumContainsAll(flags, Flags::nuw) &&
          Compute()(a.zext(wide), b.zext(wide)) != result.zext(wide))
        return std::nullopt;
      return result;
    };
    emitScalar<2>(op, translator, checked,
                  translator.addPoison("an overflow that the op rules out"));
  });
}

template <typename Op, typename Compute>
static void defineShift(MLIRContext *context, Compute) {
  define<Op>(context, [](Op op, Translator &translator) {
    auto shift = [](Bits a, Bits amount) -> std::optional<APInt> {
      if (amount.uge(a.getBitWidth()))
        return std::nullopt;
      return Compute()(a, unsigned(amount.getZExtValue()));
    };
    emitScalar<2>(op, translator, shift,
                  translator.addPoison("a shift by the type's width or more"));
  });
}

/// The most negative number divided by -1 wraps.
template <typename Op, typename Compute>
static void defineDivision(MLIRContext *context, Compute) {
  define<Op>(context, [](Op op, Translator &translator) {
    translator.emit([slot = translator.getSlot(op.getRhs())](Process &process) {
      requireDivisor(process, process[slot]);
    });
    emitScalar<2>(op, translator, Compute());
  });
}

static void translateConstant(arith::ConstantOp op, Translator &translator) {
  emitConstant(translator, translator.getSlot(op), {getBits(op.getValue())});
}

static void translatePoison(ub::PoisonOp op, Translator &translator) {
  if (!op.getType().isIntOrIndexOrFloat()) {
    translator.reject() << "the interpreter has no poison of type "
                        << op.getType();
    return;
  }
  emitConstant(translator, translator.getSlot(op),
               {APInt::getZero(getWidth(op.getType())),
                translator.addPoison("this poison value")});
}

static void translateCompare(arith::CmpIOp op, Translator &translator) {
  emitScalar<2>(op, translator, [test = op.getPredicate()](Bits a, Bits b) {
    return APInt(1, arith::applyCmpPredicate(test, a, b));
  });
}

static void translateSelect(arith::SelectOp op, Translator &translator) {
  Slots operands = translator.getSlots(op->getOperands());
  translator.emit([=, result = translator.getSlot(op)](Process &process) {
    const Scalar &condition = process[operands[0]];
    const Datum &chosen = process[operands[condition.bits.isOne() ? 1 : 2]];
    if (chosen.array && !process.require(condition, "the condition"))
      return;
    process[result] = chosen;
    if (condition.poison)
      process[result].poison = condition.poison;
  });
}

static void translatePower(math::IPowIOp op, Translator &translator) {
  auto power = [](APInt base, APInt exponent) -> std::optional<APInt> {
    if (exponent.isNegative() && base.isZero())
      return std::nullopt;
    if (exponent.isNegative() && !base.abs().isOne())
      return APInt::getZero(base.getBitWidth());
    APInt result(base.getBitWidth(), 1);
    for (; !exponent.isZero(); exponent.lshrInPlace(1), base *= APInt(base))
      if (exponent[0])
        result *= base;
    return result;
  };
  emitScalar<2>(op, translator, power,
                translator.addPoison("a negative power of zero"));
}

static void defineDivisions(MLIRContext *context) {
  using namespace arith;
  using enum APInt::Rounding;
  defineDivision<DivSIOp>(context, [](Bits a, Bits b) { return a.sdiv(b); });
  defineDivision<DivUIOp>(context, [](Bits a, Bits b) { return a.udiv(b); });
  defineDivision<RemSIOp>(context, [](Bits a, Bits b) { return a.srem(b); });
  defineDivision<RemUIOp>(context, [](Bits a, Bits b) { return a.urem(b); });
  defineDivision<CeilDivSIOp>(
      context, [](Bits a, Bits b) { return APIntOps::RoundingSDiv(a, b, UP); });
  defineDivision<CeilDivUIOp>(
      context, [](Bits a, Bits b) { return APIntOps::RoundingUDiv(a, b, UP); });
  defineDivision<FloorDivSIOp>(context, [](Bits a, Bits b) {
    return APIntOps::RoundingSDiv(a, b, DOWN);
  });
}

static void defineIntegerCasts(MLIRContext *context) {
  using namespace arith;
  auto signedCast = [](Bits a, unsigned width) { return a.sextOrTrunc(width); };
  auto plainCast = [](Bits a, unsigned width) { return a.zextOrTrunc(width); };
  defineUnary<ExtSIOp>(context, signedCast);
  defineUnary<IndexCastOp>(context, signedCast);
  defineUnary<ExtUIOp>(context, plainCast);
  defineUnary<IndexCastUIOp>(context, plainCast);
  defineUnary<TruncIOp>(context, plainCast);
  defineUnary<BitcastOp>(context, plainCast);
}

static void defineIntegerArith(MLIRContext *context, arith::ArithDialect *) {
  using namespace arith;
  define<ConstantOp, translateConstant>(context);
  define<CmpIOp, translateCompare>(context);
  define<SelectOp, translateSelect>(context);
  auto add = [](Bits a, Bits b) { return a + b; };
  auto multiply = [](Bits a, Bits b) { return a * b; };
  defineWrapping<AddIOp>(context, add);
  defineWrapping<SubIOp>(context, [](Bits a, Bits b) { return a - b; });
  defineWrapping<MulIOp>(context, multiply);
  defineExtended<AddUIExtendedOp>(
      context, add, [](Bits a, Bits b) { return APInt(1, (a + b).ult(a)); });
  defineExtended<MulSIExtendedOp>(
      context, multiply, [](Bits a, Bits b) { return APIntOps::mulhs(a, b); });
  defineExtended<MulUIExtendedOp>(
      context, multiply, [](Bits a, Bits b) { return APIntOps::mulhu(a, b); });
  defineBinary<AndIOp>(context, [](Bits a, Bits b) { return a & b; });
  defineBinary<OrIOp>(context, [](Bits a, Bits b) { return a | b; });
  defineBinary<XOrIOp>(context, [](Bits a, Bits b) { return a ^ b; });
  defineBinary<MinSIOp>(context,
                        [](Bits a, Bits b) { return a.slt(b) ? a : b; });
  defineBinary<MaxSIOp>(context,
                        [](Bits a, Bits b) { return a.sgt(b) ? a : b; });
  defineBinary<MinUIOp>(context,
                        [](Bits a, Bits b) { return a.ult(b) ? a : b; });
  defineBinary<MaxUIOp>(context,
                        [](Bits a, Bits b) { return a.ugt(b) ? a : b; });
  defineShift<ShLIOp>(context, [](Bits a, unsigned n) { return a.shl(n); });
  defineShift<ShRSIOp>(context, [](Bits a, unsigned n) { return a.ashr(n); });
  defineShift<ShRUIOp>(context, [](Bits a, unsigned n) { return a.lshr(n); });
  defineDivisions(context);
  defineIntegerCasts(context);
}

static void defineIntegerMath(MLIRContext *context, math::MathDialect *) {
  using namespace math;
  define<IPowIOp, translatePower>(context);
  defineUnary<AbsIOp>(context, [](Bits a, unsigned) { return a.abs(); });
  defineUnary<CtPopOp>(context, [](Bits a, unsigned width) {
    return APInt(width, a.popcount());
  });
  defineUnary<CountLeadingZerosOp>(context, [](Bits a, unsigned width) {
    return APInt(width, a.countl_zero());
  });
  defineUnary<CountTrailingZerosOp>(context, [](Bits a, unsigned width) {
    return APInt(width, a.countr_zero());
  });
}

void interpreter::registerIntegerModels(DialectRegistry &registry) {
  registry.addExtension(defineIntegerArith);
  registry.addExtension(defineIntegerMath);
  registry.addExtension(+[](MLIRContext *context, ub::UBDialect *) {
    define<ub::PoisonOp, translatePoison>(context);
  });
}
