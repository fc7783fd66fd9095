//===- LongArithmetic.cpp - Products, quotients and variable shifts -------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "espalier/Dialect/Dataflow/DataflowOps.h"
#include "mlir/IR/Matchers.h"
#include "passes/Common/Inlining.h"
#include "passes/Common/Residual.h"
#include "passes/Widen/LimbBuilder.h"

using namespace mlir;
using namespace espalier;
using namespace espalier::widen;

//===----------------------------------------------------------------------===//
// Subroutines and loops
//===----------------------------------------------------------------------===//

Words LimbBuilder::call(Routine routine, const Words &lhs, const Words &rhs,
                        unsigned numResults,
                        function_ref<Words(Words, Words)> body) {
  Words arguments = lhs;
  arguments.append(rhs);
  spatial::SubroutineOp &callee =
      subroutines[{routine, lhs.size(), rhs.size(), numResults}];
  if (!callee) {
    InsertionGuard guard(*this);
    Block *outermost = getBlock();
    while (!outermost->getParentOp()->hasTrait<OpTrait::IsIsolatedFromAbove>())
      outermost = outermost->getParentOp()->getBlock();
    setInsertionPointToStart(outermost);
    callee = createSubroutine(*this, getLoc(), ValueRange(arguments).getTypes(),
                              [&](ValueRange words) -> SmallVector<Value> {
                                for (Value word : words)
                                  markMasked(word);
                                return body(words.take_front(lhs.size()),
                                            words.drop_front(lhs.size()));
                              });
  }
  Words results =
      spatial::CallOp::create(*this, callee, arguments).getResults();
  for (auto [result, yielded] : llvm::zip(results, callee.getYielded()))
    setRange(result, getRange(yielded));
  return results;
}

void LimbBuilder::inlineUnshared() {
  for (spatial::SubroutineOp subroutine : llvm::make_second_range(subroutines))
    if (!subroutine.getResult().hasNUsesOrMore(2))
      inlineCalls(subroutine);
}

Words LimbBuilder::repeat(Value count, const Words &initial, Body body) {
  if (matchPattern(count, m_Zero()))
    return initial;
  Value zero = constant(0), one = constant(1);
  auto loop = scf::ForOp::create(*this, zero, count, one, initial);
  loop.setUnsignedCmp(true);
  InsertionGuard guard(*this);
  setInsertionPointToStart(loop.getBody());
  for (auto [argument, result] :
       llvm::zip(loop.getRegionIterArgs(), loop.getResults())) {
    markMasked(argument);
    markMasked(result);
  }
  Words next = body(Words(loop.getRegionIterArgs()));
  for (Value &limb : next)
    limb = mask(limb);
  scf::YieldOp::create(*this, next);
  return loop.getResults();
}

Words LimbBuilder::shiftIn(Words digits, Value bit) {
  for (Value &digit : digits) {
    Value doubled = make<arith::XOrIOp>(shl(digit, 1), bit);
    bit = shr(digit, limbBits - 1);
    digit = &digit == &digits.back() ? doubled : mask(doubled);
  }
  return digits;
}

//===----------------------------------------------------------------------===//
// Multiplication
//===----------------------------------------------------------------------===//

/// The low limb of the product, and all the rest as a word. The factors must
/// have a bit to spare.
std::pair<Value, Value> LimbBuilder::multiplyLimbs(Value lhs, Value rhs) {
  ConstantIntRanges left = getRange(lhs), right = getRange(rhs);
  bool isUnsigned = isNonNegative(lhs) && isNonNegative(rhs);
  if (isUnsigned && llvm::isUIntN(wordBits, left.umax().getZExtValue() *
                                                right.umax().getZExtValue())) {
    Value product = make<arith::MulIOp>(lhs, rhs);
    return {product, make<arith::ShRUIOp>(product, constant(limbBits))};
  }
  // Doubling both factors moves the end of the limb to the end of the word.
  Value x = shl(lhs, 1), y = shl(rhs, 1);
  auto product = arith::MulSIExtendedOp::create(*this, x, y);
  if (isUnsigned)
    markMasked(product.getHigh());
  return {shr(product.getLow(), 2), product.getHigh()};
}

Number LimbBuilder::multiply(Value lhs, Value rhs, unsigned bits) {
  if (fitsIn(lhs, wordBits - 1) && fitsIn(rhs, wordBits - 1)) {
    auto [low, high] = multiplyLimbs(lhs, rhs);
    return resize(unpack({low, high}), bits, /*isSigned=*/true);
  }
  auto product = arith::MulSIExtendedOp::create(*this, lhs, rhs);
  Words limbs = {product.getLow(),
                 make<dataflow::MulShiftOp>(lhs, rhs, limbBits),
                 shr(product.getHigh(), 2 * limbBits - wordBits)};
  return resize({limbs, 2 * wordBits}, bits, /*isSigned=*/true);
}

Words LimbBuilder::multiplyByRows(const Words &lhs, const Words &rhs,
                                  unsigned numLimbs) {
  Words sum(numLimbs, constant(0));
  for (auto [row, factor] : llvm::enumerate(rhs)) {
    Value carry = constant(0);
    unsigned column = row;
    for (; column + 1 < numLimbs && column < row + lhs.size(); ++column) {
      auto [low, high] = multiplyLimbs(lhs[column - row], factor);
      Value &limb = sum[column];
      limb = mask(limb);
      limb = make<arith::AddIOp>(make<arith::AddIOp>(limb, mask(low)), carry);
      carry = make<arith::AddIOp>(
          high, make<arith::ShRUIOp>(limb, constant(limbBits)));
    }
    if (column < row + lhs.size())
      carry = make<arith::AddIOp>(
          carry, make<arith::MulIOp>(lhs[column - row], factor));
    sum[column] = make<arith::AddIOp>(sum[column], carry);
  }
  return sum;
}

/// Slow, but its size grows only as the width does.
Words LimbBuilder::multiplyByBits(const Words &lhs, const Words &rhs,
                                  unsigned numLimbs) {
  unsigned bits = numLimbs * limbBits;
  Number factor = fromDigits(lhs, bits);
  Words initial(numLimbs, constant(0));
  initial.append(rhs);
  Words state =
      repeat(constant(rhs.size() * limbBits), initial, [&](Words state) {
        Words sum(ArrayRef(state).take_front(numLimbs));
        Words rest(ArrayRef(state).drop_front(numLimbs));
        Number addend = select(isNegative({rest, limbBits}), factor,
                               constant(APInt::getZero(bits)));
        state = add({shiftIn(sum, constant(0)), bits}, addend).limbs;
        state.append(shiftIn(rest, constant(0)));
        return state;
      });
  state.truncate(numLimbs);
  return state;
}

Number LimbBuilder::multiplyUnsigned(const Number &lhs, const Number &rhs,
                                     unsigned bits) {
  std::optional<APInt> factor = getConstant(rhs);
  if (factor && factor->isPowerOf2())
    return shiftLeft(resize(lhs, bits, /*isSigned=*/false), factor->logBase2());
  Words left = getDigits(resize(lhs, std::min(bits, lhs.bits), false));
  Words right = getDigits(resize(rhs, std::min(bits, rhs.bits), false));
  unsigned numLimbs =
      std::min<unsigned>(countLimbs(bits), left.size() + right.size());
  unsigned numProducts = 0;
  for (unsigned row = 0; row < right.size(); ++row)
    numProducts += std::min<unsigned>(left.size(), numLimbs - row);

  // A few products are little more than the code that would pass their factors.
  constexpr unsigned maxInline = 4, maxUnrolled = 16;
  auto multiply = [&](const Words &x, const Words &y) {
    return numProducts > maxUnrolled ? multiplyByBits(x, y, numLimbs)
                                     : multiplyByRows(x, y, numLimbs);
  };
  return fromDigits(numProducts > maxInline ? call(Routine::Multiply, left,
                                                   right, numLimbs, multiply)
                                            : multiply(left, right),
                    bits);
}

Number LimbBuilder::multiply(const Number &lhs, const Number &rhs,
                             unsigned bits, bool isSigned) {
  Number product = multiplyUnsigned(lhs, rhs, bits);
  // A negative factor was taken as 2^width too large.
  auto correct = [&](const Number &factor, const Number &other,
                     bool isOtherSigned) {
    if (!isSigned || factor.bits >= bits)
      return;
    Number excess = resize(other, bits - factor.bits, isOtherSigned);
    WordCondition isTooLarge = isNegative(factor);
    excess = select(isTooLarge, excess, constant(APInt::getZero(excess.bits)));
    product =
        subtract(product, shiftLeft(resize(excess, bits, false), factor.bits));
  };
  correct(lhs, rhs, /*isOtherSigned=*/false);
  correct(rhs, lhs, /*isOtherSigned=*/true);
  return product;
}

//===----------------------------------------------------------------------===//
// Division
//===----------------------------------------------------------------------===//

/// Shifts the dividend into the remainder from the top, and the quotient into
/// the dividend from the bottom.
Words LimbBuilder::divideDigits(const Words &lhs, const Words &rhs,
                                bool givesRemainder) {
  Words initial = lhs;
  initial.append(rhs.size(), constant(0));
  Words state =
      repeat(constant(lhs.size() * limbBits), initial, [&](Words state) {
        Words dividend(ArrayRef(state).take_front(lhs.size()));
        Words remainder = shiftIn(Words(ArrayRef(state).drop_front(lhs.size())),
                                  shr(dividend.back(), limbBits - 1));
        Words reduced = subtractDigits(remainder, rhs);
        WordCondition fits{reduced.back(), arith::CmpIPredicate::sge};
        Value zero = constant(0);
        state = shiftIn(
            dividend, givesRemainder ? zero : select(fits, constant(1), zero));
        state.append(select(fits, Number{reduced}, Number{remainder}).limbs);
        return state;
      });
  return Words(givesRemainder ? ArrayRef(state).drop_front(lhs.size())
                              : ArrayRef(state).take_front(lhs.size()));
}

Number LimbBuilder::divideUnsigned(const Number &lhs, const Number &rhs,
                                   unsigned bits, bool givesRemainder) {
  if (std::optional<APInt> divisor = getConstant(rhs);
      divisor && divisor->isPowerOf2()) {
    Number wide = resize(lhs, bits, /*isSigned=*/false);
    unsigned shift = divisor->logBase2();
    return givesRemainder
               ? combine<arith::AndIOp>(
                     wide, constant(APInt::getLowBitsSet(bits, shift)))
               : shiftRight(wide, shift, /*isSigned=*/false);
  }
  Words left = getDigits(lhs), right = getDigits(rhs);
  return fromDigits(call(givesRemainder ? Routine::Remainder : Routine::Divide,
                         left, right, 0,
                         [&](const Words &x, const Words &y) {
                           return divideDigits(x, y, givesRemainder);
                         }),
                    bits);
}

Number LimbBuilder::divide(const Number &lhs, const Number &rhs, unsigned bits,
                           bool isSigned, bool givesRemainder) {
  if (!isSigned)
    return divideUnsigned(lhs, rhs, bits, givesRemainder);
  auto negateIf = [&](WordCondition condition, const Number &number) {
    return select(condition, negate(number), number);
  };
  WordCondition isLeftNegative = isNegative(lhs);
  WordCondition isRightNegative = isNegative(rhs);
  Number left = negateIf(isLeftNegative, lhs);
  Number result = divideUnsigned(left, negateIf(isRightNegative, rhs), bits,
                                 givesRemainder);
  if (givesRemainder || decide(isRightNegative) == false)
    return negateIf(isLeftNegative, result);
  Number x = resize(lhs, bits, isSigned), y = resize(rhs, bits, isSigned);
  return negateIf(isNegative(combine<arith::XOrIOp>(x, y)), result);
}

//===----------------------------------------------------------------------===//
// Shifts by a variable
//===----------------------------------------------------------------------===//

Number LimbBuilder::shiftLeft(const Number &number, Value amount) {
  auto shift = [&](Words limbs, Words amounts) {
    limbs = repeat(shr(amounts[0], llvm::Log2_32(limbBits)), limbs,
                   [&](Words limbs) {
                     limbs.pop_back();
                     limbs.insert(limbs.begin(), constant(0));
                     return limbs;
                   });
    Value up = make<arith::AndIOp>(amounts[0], constant(limbBits - 1));
    Value down = make<arith::SubIOp>(constant(limbBits), up);
    Value carry = constant(0);
    for (Value &limb : limbs) {
      Value shifted = make<arith::XOrIOp>(make<arith::ShLIOp>(limb, up), carry);
      carry = make<arith::ShRSIOp>(std::exchange(limb, shifted), down);
    }
    return limbs;
  };
  Words limbs = llvm::map_to_vector<4>(number.limbs,
                                       [&](Value limb) { return mask(limb); });
  // An amount that gives poison must not take long either.
  amount = zeroExtend(amount, llvm::Log2_32_Ceil(number.bits));
  return {call(Routine::ShiftLeft, limbs, {amount}, 0, shift), number.bits};
}

Number LimbBuilder::shiftRight(const Number &number, Value amount,
                               bool isSigned) {
  // The second operands are the amount and, if signed, a limb of sign bits.
  auto shift = [&](Words limbs, Words others) {
    Value fill = isSigned ? others[1] : constant(0);
    limbs = repeat(shr(others[0], llvm::Log2_32(limbBits)), limbs,
                   [&](Words limbs) {
                     limbs.erase(limbs.begin());
                     limbs.push_back(fill);
                     return limbs;
                   });
    Value down = make<arith::AndIOp>(others[0], constant(limbBits - 1));
    Value up = make<arith::SubIOp>(constant(limbBits), down);
    for (Value &limb : llvm::reverse(limbs)) {
      Value carry = make<arith::ShLIOp>(std::exchange(fill, limb), up);
      limb = make<arith::XOrIOp>(make<arith::ShRSIOp>(limb, down), carry);
    }
    return limbs;
  };
  Words limbs =
      resize(number, (number.limbs.size() + 1) * limbBits, isSigned).limbs;
  for (Value &limb : limbs)
    limb = mask(limb);
  Words others = {zeroExtend(amount, llvm::Log2_32_Ceil(number.bits)),
                  limbs.pop_back_val()};
  others.truncate(1 + isSigned);
  return {call(Routine::ShiftRight, limbs, others, 0, shift), number.bits};
}
