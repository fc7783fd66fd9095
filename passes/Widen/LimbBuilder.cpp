//===- LimbBuilder.cpp - Arithmetic on several words ----------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "passes/Widen/LimbBuilder.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace espalier;
using namespace espalier::widen;
using arith::CmpIPredicate;

//===----------------------------------------------------------------------===//
// Forms of a number
//===----------------------------------------------------------------------===//

Number LimbBuilder::constant(const APInt &value) {
  Number number{{}, value.getBitWidth()};
  for (unsigned bit = 0; bit < number.bits; bit += limbBits)
    number.limbs.push_back(constant(value.extractBitsAsZExtValue(
        std::min(limbBits, number.bits - bit), bit)));
  return number;
}

std::optional<APInt> LimbBuilder::getConstant(const Number &number) {
  APInt value(number.limbs.size() * limbBits, 0);
  for (auto [index, limb] : llvm::enumerate(number.limbs)) {
    APInt word;
    if (!matchPattern(limb, m_ConstantInt(&word)))
      return std::nullopt;
    value.insertBits(word.trunc(limbBits), index * limbBits);
  }
  return value.trunc(number.bits);
}

void LimbBuilder::markMasked(Value word) {
  setRange(word, ConstantIntRanges::fromUnsigned(
                     APInt::getZero(wordBits),
                     APInt::getLowBitsSet(wordBits, limbBits)));
}

Value LimbBuilder::shl(Value word, unsigned amount) {
  return make<arith::ShLIOp>(word, constant(amount));
}

Value LimbBuilder::shr(Value word, unsigned amount) {
  if (amount == 0 || fitsIn(word, 1))
    return word;
  // The machine is quickest at getting the sign alone.
  if (fitsIn(word, amount + 1))
    amount = wordBits - 1;
  return make<arith::ShRSIOp>(word, constant(amount));
}

bool LimbBuilder::fitsIn(Value word, unsigned bits) const {
  ConstantIntRanges range = getRange(word);
  return range.smin().isSignedIntN(bits) && range.smax().isSignedIntN(bits);
}

Value LimbBuilder::getTop(const Number &number, bool isSigned) {
  Value top = number.limbs.back();
  unsigned bits = number.getTopBits(), spare = wordBits - bits;
  if (!isSigned)
    return zeroExtend(top, bits);
  // A few shifts are smaller than the constants of a mask.
  constexpr unsigned maxShift = 5;
  if (fitsIn(top, bits) || spare > maxShift)
    return signExtend(top, bits);
  return shr(shl(top, spare), spare);
}

Number LimbBuilder::resize(Number number, unsigned bits, bool isSigned) {
  if (bits > number.bits) {
    Value top = number.limbs.back() = getTop(number, isSigned);
    number.limbs.resize(countLimbs(bits), shr(top, wordBits - 1));
  }
  number.limbs.truncate(countLimbs(bits));
  number.bits = bits;
  return number;
}

Number LimbBuilder::unpack(Words words) {
  unsigned bits = (words.size() - 1) * limbBits + wordBits;
  words.push_back(shr(words.back(), limbBits));
  return {words, bits};
}

Words LimbBuilder::pack(const Number &number, const Layout &layout) {
  if (!layout.isShortened())
    return number.limbs;
  unsigned numWords = layout.getNumWords(), bits = numWords * limbBits;
  Number low = resize(number, bits, /*isSigned=*/true);
  Value &top = low.limbs.back();
  if (layout.usedBits <= limbBits)
    return low.limbs;
  if (layout.isNonNegative() && layout.getSignedBits() <= bits + 1) {
    top = mask(top);
  } else if (layout.getSignedBits() <= bits) {
    top = getTop(low, /*isSigned=*/true);
  } else {
    Value next = resize(number, bits + 2, /*isSigned=*/true).limbs.back();
    Value rest = shl(next, limbBits);
    top = make<arith::XOrIOp>(mask(top), rest);
  }
  return low.limbs;
}

Words LimbBuilder::getDigits(const Number &number) {
  Words digits;
  for (Value limb : llvm::drop_end(number.limbs))
    digits.push_back(mask(limb));
  digits.push_back(getTop(number, /*isSigned=*/false));
  while (digits.size() > 1 && matchPattern(digits.back(), m_Zero()))
    digits.pop_back();
  return digits;
}

Number LimbBuilder::fromDigits(Words digits, unsigned bits) {
  digits.resize(countLimbs(bits), constant(0));
  return {digits, bits};
}

//===----------------------------------------------------------------------===//
// Sums and shifts
//===----------------------------------------------------------------------===//

Number LimbBuilder::add(const Number &lhs, const Number &rhs) {
  Number sum = lhs;
  Value carry = constant(0);
  for (auto [limb, other] : llvm::zip_equal(sum.limbs, rhs.limbs)) {
    bool isTop = &limb == &sum.limbs.back();
    Value left = isTop ? limb : mask(limb);
    Value right = isTop ? other : mask(other);
    limb = make<arith::AddIOp>(make<arith::AddIOp>(left, right), carry);
    carry = shr(limb, limbBits);
  }
  return sum;
}

Words LimbBuilder::subtractDigits(ArrayRef<Value> lhs, ArrayRef<Value> rhs) {
  Words difference;
  Value borrow = constant(0);
  for (auto [left, right] : llvm::zip_equal(lhs, rhs)) {
    difference.push_back(
        make<arith::AddIOp>(make<arith::SubIOp>(left, right), borrow));
    borrow = shr(difference.back(), wordBits - 1);
  }
  return difference;
}

Number LimbBuilder::subtract(const Number &lhs, const Number &rhs) {
  Words left = lhs.limbs, right = rhs.limbs;
  for (Words *limbs : {&left, &right})
    for (Value &limb : llvm::drop_end(*limbs))
      limb = mask(limb);
  return {subtractDigits(left, right), lhs.bits};
}

Number LimbBuilder::negate(const Number &number) {
  return subtract(constant(APInt::getZero(number.bits)), number);
}

Number LimbBuilder::shiftLeft(const Number &number, unsigned amount) {
  unsigned skipped = amount / limbBits, rest = amount % limbBits;
  Number result = constant(APInt::getZero(number.bits));
  for (unsigned index = 0; index + skipped < number.limbs.size(); ++index) {
    Value &limb = result.limbs[index + skipped];
    limb = shl(number.limbs[index], rest);
    if (index && rest)
      limb = make<arith::XOrIOp>(
          limb, shr(mask(number.limbs[index - 1]), limbBits - rest));
  }
  return result;
}

Number LimbBuilder::shiftRight(const Number &number, unsigned amount,
                               bool isSigned) {
  unsigned skipped = amount / limbBits, rest = amount % limbBits;
  Words limbs = number.limbs;
  Value top = limbs.back() = getTop(number, isSigned);
  Number result{Words(limbs.size(), shr(top, wordBits - 1)), number.bits};
  for (unsigned index = skipped; index < limbs.size(); ++index) {
    Value &limb = result.limbs[index - skipped];
    if (index + 1 == limbs.size() || rest == 0) {
      limb = shr(limbs[index], rest);
      continue;
    }
    Value low = shr(mask(limbs[index]), rest);
    limb = make<arith::XOrIOp>(low, shl(limbs[index + 1], limbBits - rest));
  }
  return result;
}

//===----------------------------------------------------------------------===//
// Conditions
//===----------------------------------------------------------------------===//

WordCondition LimbBuilder::isNegative(const Number &number) {
  Value top = number.limbs.back();
  if (fitsIn(top, number.getTopBits()))
    return {top, CmpIPredicate::slt};
  return {make<arith::AndIOp>(top, constant(1 << (number.getTopBits() - 1))),
          CmpIPredicate::ne};
}

WordCondition LimbBuilder::compare(CmpIPredicate predicate, const Number &lhs,
                                   const Number &rhs) {
  using enum CmpIPredicate;
  if (predicate == eq || predicate == ne) {
    Number difference = combine<arith::XOrIOp>(lhs, rhs);
    Value any = difference.limbs.pop_back_val();
    if (difference.getTopBits() < limbBits)
      any = zeroExtend(any, difference.getTopBits());
    for (Value limb : difference.limbs)
      any = make<arith::OrIOp>(any, limb);
    return {mask(any), predicate};
  }
  if (predicate == sgt || predicate == ugt)
    return compare(predicate == sgt ? slt : ult, rhs, lhs);
  if (predicate != slt && predicate != ult)
    return !compare(arith::invertPredicate(predicate), lhs, rhs);
  if (std::optional<APInt> bound = getConstant(rhs);
      predicate == slt && bound && bound->isZero())
    return isNegative(lhs);

  // The highest limbs that differ decide.
  Value sign;
  for (auto [left, right] : llvm::zip_equal(lhs.limbs, rhs.limbs)) {
    bool isTop = &left == &lhs.limbs.back();
    Value x = isTop ? getTop(lhs, predicate == slt) : mask(left);
    Value y = isTop ? getTop(rhs, predicate == slt) : mask(right);
    Value difference = make<arith::SubIOp>(x, y);
    sign = sign ? select({difference, ne}, difference, sign) : difference;
  }
  return {sign, slt};
}

Number LimbBuilder::select(WordCondition condition, Number ifTrue,
                           const Number &ifFalse) {
  for (auto [limb, other] : llvm::zip_equal(ifTrue.limbs, ifFalse.limbs))
    limb = select(condition, limb, other);
  return ifTrue;
}
