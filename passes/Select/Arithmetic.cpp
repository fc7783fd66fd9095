//===- Arithmetic.cpp - Selection for arith and math ----------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "Numbers.h"
#include "Selector.h"

#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/UB/IR/UBOps.h"

using namespace mlir;
using namespace espalier;
using namespace espalier::select;

unsigned select::getWidth(Type type) {
  return type.isIndex() ? IndexType::kInternalStorageBitWidth
                        : type.getIntOrFloatBitWidth();
}

static const llvm::fltSemantics &getSemantics(Value value) {
  return cast<FloatType>(value.getType()).getFloatSemantics();
}

Word select::getConstantWord(Attribute number) {
  if (auto real = dyn_cast<FloatAttr>(number))
    return Word::real(real.getValueAsDouble());
  APInt bits = cast<IntegerAttr>(number).getValue();
  return bits.getBitWidth() == 1 ? bits.isOne() : bits.getSExtValue();
}

Word Selector::getExtended(Value value, bool isSigned) {
  return (isSigned ? signExtend : zeroExtend)(code, get(value),
                                              getWidth(value.getType()));
}

void Selector::set(Value value, Word word) {
  words[value] =
      value.getType().isInteger(1) ? zeroExtend(code, word, 1) : word;
}

static bool isSignedDivision(Opcode opcode) {
  return opcode == Opcode::IDiv || opcode == Opcode::IRem;
}

Word Selector::divide(Operation *op, Opcode opcode) {
  Word divisor = getExtended(op->getOperand(1), isSignedDivision(opcode));
  require(code.compute(Opcode::INe, divisor, 0), "division by zero");
  return code.compute(opcode,
                      getExtended(op->getOperand(0), isSignedDivision(opcode)),
                      divisor);
}

Word Selector::divideRounding(Operation *op, Opcode opcode, bool isUpward) {
  Word quotient = divide(op, opcode);
  Word dividend = getExtended(op->getOperand(0), isSignedDivision(opcode));
  Word divisor = getExtended(op->getOperand(1), isSignedDivision(opcode));
  Word isNegative =
      isSignedDivision(opcode)
          ? code.compute(Opcode::ILt, code.bitXor(dividend, divisor), 0)
          : 0;
  Word isInexact =
      code.compute(Opcode::INe, code.multiply(quotient, divisor), dividend);
  if (isUpward)
    return code.add(quotient, code.bitAnd(isInexact, code.negate(isNegative)));
  return code.subtract(quotient, code.bitAnd(isInexact, isNegative));
}

Word Selector::compare(arith::CmpIOp op) {
  using enum arith::CmpIPredicate;
  arith::CmpIPredicate test = op.getPredicate();
  bool isSigned = llvm::is_contained({slt, sle, sgt, sge}, test);
  bool extendsSign = isSigned;
  if (test == eq || test == ne) {
    // Either extension will do, so take the one that may cost nothing.
    unsigned width = getWidth(op.getLhs().getType());
    extendsSign = code.getRange(get(op.getLhs())).getMinSignedBits() <= width;
  }
  Word a = getExtended(op.getLhs(), extendsSign);
  Word b = getExtended(op.getRhs(), extendsSign);
  if (test == eq || test == ne)
    return code.compute(test == eq ? Opcode::IEq : Opcode::INe, a, b);
  if (llvm::is_contained({sgt, sge, ugt, uge}, test))
    std::swap(a, b);
  if (llvm::is_contained({slt, sgt, ult, ugt}, test))
    return code.compute(isSigned ? Opcode::ILt : Opcode::ULt, a, b);
  return code.compute(isSigned ? Opcode::ILe : Opcode::ULe, a, b);
}

Word Selector::compare(arith::CmpFOp op) {
  using enum arith::CmpFPredicate;
  Word a = get(op.getLhs()), b = get(op.getRhs());
  auto less = [&](Word x, Word y) { return code.compute(Opcode::FLt, x, y); };
  auto atMost = [&](Word x, Word y) { return code.compute(Opcode::FLe, x, y); };
  auto equal = [&](Word x, Word y) { return code.compute(Opcode::FEq, x, y); };
  switch (op.getPredicate()) {
  case AlwaysFalse:
    return 0;
  case AlwaysTrue:
    return 1;
  case OEQ:
    return equal(a, b);
  case UNE:
    return code.compute(Opcode::FNe, a, b);
  case OLT:
    return less(a, b);
  case OGT:
    return less(b, a);
  case OLE:
    return atMost(a, b);
  case OGE:
    return atMost(b, a);
  case ULT:
    return code.negate(atMost(b, a));
  case UGT:
    return code.negate(atMost(a, b));
  case ULE:
    return code.negate(less(b, a));
  case UGE:
    return code.negate(less(a, b));
  case ONE:
    return code.bitOr(less(a, b), less(b, a));
  case UEQ:
    return code.negate(code.bitOr(less(a, b), less(b, a)));
  case ORD:
    return code.bitAnd(equal(a, a), equal(b, b));
  case UNO:
    return code.negate(code.bitAnd(equal(a, a), equal(b, b)));
  }
  llvm_unreachable("unknown predicate");
}

/// The low and the high word of the exact product.
std::pair<Word, Word> Selector::multiplyExtended(Operation *op, bool isSigned) {
  Word a = getExtended(op->getOperand(0), isSigned);
  Word b = getExtended(op->getOperand(1), isSigned);
  return {code.multiply(a, b), multiplyHigh(code, a, b, isSigned)};
}

/// The `width` bits of a double word from bit `first` on.
static Word extractBits(CodeBuilder &code, std::pair<Word, Word> product,
                        unsigned first, unsigned width) {
  auto [low, high] = product;
  if (first >= 64)
    return code.compute(Opcode::Sar, high, std::min(first - 64, 63U));
  if (first + width <= 64)
    return code.compute(Opcode::Sar, low, first);
  return code.bitOr(code.compute(Opcode::Shr, low, first),
                    code.compute(Opcode::Shl, high, 64 - first));
}

Word Selector::selectInteger(Operation *op) {
  using namespace arith;
  auto operand = [&](unsigned number, bool isSigned) {
    return getExtended(op->getOperand(number), isSigned);
  };
  auto plain = [&](Opcode opcode) {
    return [=, this](Operation *) {
      return code.compute(opcode, get(op->getOperand(0)),
                          get(op->getOperand(1)));
    };
  };
  auto extreme = [&](bool isSigned, bool isMinimum) {
    return [=, this](Operation *) {
      Word a = operand(0, isSigned), b = operand(1, isSigned);
      Word isLess = code.compute(isSigned ? Opcode::ILt : Opcode::ULt, a, b);
      return isMinimum ? code.select(isLess, a, b) : code.select(isLess, b, a);
    };
  };
  unsigned width = getWidth(op->getResult(0).getType());
  return TypeSwitch<Operation *, Word>(op)
      .Case<AddIOp>(plain(Opcode::IAdd))
      .Case<SubIOp>(plain(Opcode::ISub))
      .Case<MulIOp>(plain(Opcode::IMul))
      .Case<AndIOp>(plain(Opcode::And))
      .Case<OrIOp>(plain(Opcode::Or))
      .Case<XOrIOp>(plain(Opcode::Xor))
      .Case<MinSIOp>(extreme(true, true))
      .Case<MaxSIOp>(extreme(true, false))
      .Case<MinUIOp>(extreme(false, true))
      .Case<MaxUIOp>(extreme(false, false))
      .Case([&](ShLIOp shift) {
        return code.compute(Opcode::Shl, get(shift.getLhs()),
                            operand(1, false));
      })
      .Case([&](ShRSIOp) {
        return code.compute(Opcode::Sar, operand(0, true), operand(1, false));
      })
      .Case([&](ShRUIOp) {
        return code.compute(Opcode::Shr, operand(0, false), operand(1, false));
      })
      .Case([&](DivSIOp) { return divide(op, Opcode::IDiv); })
      .Case([&](DivUIOp) { return divide(op, Opcode::UDiv); })
      .Case([&](RemSIOp) { return divide(op, Opcode::IRem); })
      .Case([&](RemUIOp) { return divide(op, Opcode::URem); })
      .Case([&](CeilDivSIOp) { return divideRounding(op, Opcode::IDiv, true); })
      .Case([&](CeilDivUIOp) { return divideRounding(op, Opcode::UDiv, true); })
      .Case(
          [&](FloorDivSIOp) { return divideRounding(op, Opcode::IDiv, false); })
      .Case<CmpIOp, CmpFOp>([&](auto test) { return compare(test); })
      .Case([&](TruncIOp cast) { return get(cast.getIn()); })
      .Case<ExtSIOp, IndexCastOp>([&](auto) { return operand(0, true); })
      .Case<ExtUIOp, IndexCastUIOp>([&](auto) { return operand(0, false); })
      .Case([&](FPToSIOp cast) {
        return code.compute(Opcode::FToI, get(cast.getIn()));
      })
      .Case([&](FPToUIOp cast) {
        Word value = get(cast.getIn()), half = Word::real(0x1p63);
        Word small = code.compute(Opcode::FToI, value);
        Word large =
            code.compute(Opcode::FToI, code.compute(Opcode::FSub, value, half));
        return code.select(width < 64 ? 1
                                      : code.compute(Opcode::FLt, value, half),
                           small, large + std::numeric_limits<int64_t>::min());
      })
      .Case([&](dataflow::MulShiftOp product) {
        return extractBits(code, multiplyExtended(op, true), product.getShift(),
                           width);
      })
      .Case([&](math::AbsIOp) {
        Word a = operand(0, true);
        return code.select(code.compute(Opcode::ILt, a, 0), code.subtract(0, a),
                           a);
      })
      .Case([&](math::CtPopOp) { return countOnes(code, operand(0, false)); })
      .Case([&](math::CountLeadingZerosOp) {
        return countLeadingZeros(code, operand(0, false), width);
      })
      .Case([&](math::CountTrailingZerosOp count) {
        Word a = get(count.getOperand());
        return countOnes(
            code,
            zeroExtend(code, code.bitAnd(a + -1, code.bitXor(a, -1)), width));
      })
      .DefaultUnreachable("checkSelectable admits no other op");
}

Word Selector::selectFloat(Operation *op) {
  using namespace arith;
  const llvm::fltSemantics &format = getSemantics(op->getResult(0));
  Word a = get(op->getOperands().front());
  Word b = op->getNumOperands() > 1 ? get(op->getOperand(1)) : 0;
  auto exact = [&](Opcode opcode) {
    return [=, this](Operation *) { return code.compute(opcode, a, b); };
  };
  auto rounded = [&](Opcode opcode) {
    return [=, this, &format](Operation *) {
      bool mayReassociate = state.fastMath && opcode == Opcode::FAdd &&
                            op->getResult(0).getType().isF64();
      return roundFloat(code, code.compute(opcode, a, b, mayReassociate),
                        format,
                        /*isBounded=*/true);
    };
  };
  auto ignoringNaN = [&](Opcode opcode) {
    return [=, this](Operation *) {
      auto orElse = [&](Word x, Word y) {
        return code.select(code.compute(Opcode::FEq, x, x), x, y);
      };
      return code.compute(opcode, orElse(a, b), orElse(b, a));
    };
  };
  return TypeSwitch<Operation *, Word>(op)
      .Case<AddFOp>(rounded(Opcode::FAdd))
      .Case<SubFOp>(rounded(Opcode::FSub))
      .Case<MulFOp>(rounded(Opcode::FMul))
      .Case<DivFOp>(rounded(Opcode::FDiv))
      .Case<math::SqrtOp>(rounded(Opcode::FSqrt))
      .Case<RemFOp>(exact(Opcode::FRem))
      .Case<NegFOp>(exact(Opcode::FNeg))
      .Case<math::AbsFOp>(exact(Opcode::FAbs))
      .Case<math::RoundEvenOp>(exact(Opcode::FRound))
      .Case<MinimumFOp>(exact(Opcode::FMin))
      .Case<MaximumFOp>(exact(Opcode::FMax))
      .Case<MinNumFOp>(ignoringNaN(Opcode::FMin))
      .Case<MaxNumFOp>(ignoringNaN(Opcode::FMax))
      .Case([&](ExtFOp) { return a; })
      .Case([&](TruncFOp) {
        return roundFloat(code, a, format, /*isBounded=*/false);
      })
      .Case<SIToFPOp, UIToFPOp>([&](auto cast) {
        bool isSigned = isa<SIToFPOp>(op);
        return convertToFloat(code, getExtended(cast.getIn(), isSigned),
                              isSigned, format);
      })
      .DefaultUnreachable("checkSelectable admits no other op");
}

void Selector::selectArithmetic(Operation *op) {
  Value result = op->getResult(0);
  if (auto constant = dyn_cast<arith::ConstantOp>(op))
    return set(result, getConstantWord(constant.getValue()));
  if (isa<ub::PoisonOp>(op))
    return unflatten(result, Words(getWordRanges(result.getType()).size()));
  if (auto choice = dyn_cast<arith::SelectOp>(op)) {
    Words chosen = flatten(choice.getTrueValue());
    for (auto [word, other] :
         llvm::zip_equal(chosen, flatten(choice.getFalseValue())))
      word = code.select(get(choice.getCondition()), word, other);
    return unflatten(result, chosen);
  }
  if (auto cast = dyn_cast<arith::BitcastOp>(op)) {
    Word bits = get(cast.getIn());
    if (isa<FloatType>(cast.getIn().getType()))
      bits = encodeFloat(code, bits, getSemantics(cast.getIn()));
    if (isa<FloatType>(result.getType()))
      bits = decodeFloat(code, bits, getSemantics(result));
    return set(result, bits);
  }
  unsigned width = getWidth(result.getType());
  if (auto sum = dyn_cast<arith::AddUIExtendedOp>(op)) {
    set(result, code.add(get(sum.getLhs()), get(sum.getRhs())));
    return set(sum.getOverflow(),
               code.compute(Opcode::ULt, getExtended(result, false),
                            getExtended(sum.getLhs(), false)));
  }
  if (isa<arith::MulSIExtendedOp, arith::MulUIExtendedOp>(op)) {
    auto product = multiplyExtended(op, isa<arith::MulSIExtendedOp>(op));
    set(result, product.first);
    return set(op->getResult(1), extractBits(code, product, width, width));
  }
  set(result,
      isa<FloatType>(result.getType()) ? selectFloat(op) : selectInteger(op));
}
