//===- BitFacts.cpp - What is known of a word -----------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "BitFacts.h"

#include "espalier/Dialect/Dataflow/DataflowOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Matchers.h"

#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace espalier;
using namespace espalier::f18a;
using namespace espalier::f18a::codegen;
using ga144::wordBits;
using llvm::ConstantRange;
using llvm::KnownBits;

std::optional<ga144::Word> codegen::getConstant(Value value) {
  APInt number;
  if (!matchPattern(value, m_ConstantInt(&number)))
    return std::nullopt;
  return ga144::toWord(number.getZExtValue());
}

BitFacts::BitFacts(const KnownBits &bits, const ConstantRange &bounds) {
  // The two contradict each other only in a result that is undefined.
  KnownBits both = bits.unionWith(bounds.toKnownBits());
  if (both.hasConflict())
    return;
  ConstantRange common =
      bounds.intersectWith(ConstantRange::fromKnownBits(both, true));
  if (common.isEmptySet())
    return;
  known = both;
  range = common;
}

BitFacts BitFacts::exactly(ga144::Word word) {
  APInt number(wordBits, word);
  return {KnownBits::makeConstant(number), number};
}

BitFacts BitFacts::join(const BitFacts &other) const {
  return {known.intersectWith(other.known), range.unionWith(other.range)};
}

BitFacts BitFacts::meet(const BitFacts &other) const {
  return {known.unionWith(other.known), range.intersectWith(other.range)};
}

//===----------------------------------------------------------------------===//
// Arithmetic
//===----------------------------------------------------------------------===//

static ConstantRange getProducts(const ConstantRange &lhs,
                                 const ConstantRange &rhs) {
  return lhs.signExtend(2 * wordBits).smul_fast(rhs.signExtend(2 * wordBits));
}

bool codegen::isProductExact(const BitFacts &lhs, const BitFacts &rhs) {
  return getProducts(lhs.range, rhs.range).getMinSignedBits() <= wordBits;
}

/// The facts of the signed product, shifted right.
static BitFacts getProductFacts(const BitFacts &lhs, const BitFacts &rhs,
                                unsigned shift, bool isSquare) {
  KnownBits bits = KnownBits::mul(lhs.known.sext(2 * wordBits),
                                  rhs.known.sext(2 * wordBits));
  ConstantRange products = getProducts(lhs.range, rhs.range);
  if (isSquare)
    products = products.smax(APInt::getZero(2 * wordBits));
  return {bits.extractBits(wordBits, shift),
          products.ashr(APInt(2 * wordBits, shift)).truncate(wordBits)};
}

BitFacts codegen::transfer(Operation *op, const BitFacts &lhs,
                           const BitFacts &rhs) {
  const KnownBits &x = lhs.known, &y = rhs.known;
  const ConstantRange &a = lhs.range, &b = rhs.range;
  bool isSquare = op->getOperand(0) == op->getOperand(1);
  // A bitwise op keeps the copies of the sign that both operands have.
  auto bitwise = [&](const KnownBits &bits, const ConstantRange &range) {
    unsigned width = std::max(a.getMinSignedBits(), b.getMinSignedBits());
    ConstantRange extended =
        ConstantRange::getFull(width).sextOrTrunc(wordBits);
    return BitFacts(bits, range.intersectWith(extended));
  };
  return TypeSwitch<Operation *, BitFacts>(op)
      .Case([&](arith::AddIOp) {
        return BitFacts(KnownBits::add(x, y), a.add(b));
      })
      .Case([&](arith::SubIOp) {
        return BitFacts(KnownBits::sub(x, y), a.sub(b));
      })
      .Case([&](arith::AndIOp) { return bitwise(x & y, a.binaryAnd(b)); })
      .Case([&](arith::OrIOp) { return bitwise(x | y, a.binaryOr(b)); })
      .Case([&](arith::XOrIOp) { return bitwise(x ^ y, a.binaryXor(b)); })
      .Case([&](arith::ShLIOp) {
        ConstantRange powers = BitFacts::exactly(1).range.shl(b);
        return BitFacts(KnownBits::shl(x, y), a.multiply(powers));
      })
      .Case([&](arith::ShRSIOp) {
        return BitFacts(KnownBits::ashr(x, y), a.ashr(b));
      })
      .Case([&](arith::ShRUIOp) {
        return BitFacts(KnownBits::lshr(x, y), a.lshr(b));
      })
      .Case(
          [&](arith::MulIOp) { return getProductFacts(lhs, rhs, 0, isSquare); })
      .Case([&](dataflow::MulShiftOp op) {
        return getProductFacts(lhs, rhs, op.getShift(), isSquare);
      })
      .Case([&](arith::DivSIOp) {
        // The one quotient that overflows is missing from LLVM's range.
        bool mayWrap = a.getSignedMin().isMinSignedValue() &&
                       b.contains(APInt::getAllOnes(wordBits));
        return mayWrap ? BitFacts()
                       : BitFacts(KnownBits::sdiv(x, y), a.sdiv(b));
      })
      .Case([&](arith::DivUIOp) {
        return BitFacts(KnownBits::udiv(x, y), a.udiv(b));
      })
      .Case([&](arith::RemSIOp) {
        return BitFacts(KnownBits::srem(x, y), a.srem(b));
      })
      .Case([&](arith::RemUIOp) {
        return BitFacts(KnownBits::urem(x, y), a.urem(b));
      })
      .Default(BitFacts());
}

//===----------------------------------------------------------------------===//
// Conditions
//===----------------------------------------------------------------------===//

/// Turns the range of `result` into that of the one operand that is not
/// constant, and returns that operand, or null if the op has no such inverse.
static Value invertOp(Value result, ConstantRange &range) {
  Operation *op = result.getDefiningOp();
  if (!isa_and_present<arith::AddIOp, arith::SubIOp, arith::XOrIOp>(op))
    return {};
  bool isFirst = !getConstant(op->getOperand(0));
  std::optional<ga144::Word> other = getConstant(op->getOperand(isFirst));
  if (!other)
    return {};
  ConstantRange constant = APInt(wordBits, *other);
  if (isa<arith::AddIOp>(op))
    range = range.sub(constant);
  else if (isa<arith::SubIOp>(op))
    range = isFirst ? range.add(constant) : constant.sub(range);
  else if (range.getSingleMissingElement())
    range = range.inverse().binaryXor(constant).inverse();
  else
    range = range.binaryXor(constant);
  return op->getOperand(!isFirst);
}

std::optional<BitFacts> codegen::narrow(const BitFacts &facts, Value value,
                                        Value condition, bool outcome) {
  using enum arith::CmpIPredicate;
  auto comparison = condition.getDefiningOp<arith::CmpIOp>();
  if (!comparison)
    return facts;
  arith::CmpIPredicate test = comparison.getPredicate();
  APInt zero = APInt::getZero(wordBits);
  ConstantRange allowed =
      test == eq || test == ne
          ? ConstantRange(zero)
          : ConstantRange(zero, APInt::getSignedMinValue(wordBits));
  if (outcome != (test == eq || test == sge))
    allowed = allowed.inverse();

  constexpr unsigned maxOps = 3;
  Value tested = comparison.getLhs();
  for (unsigned count = 0; count < maxOps && tested && tested != value; ++count)
    tested = invertOp(tested, allowed);
  if (tested != value)
    return facts;
  ConstantRange range = facts.range.intersectWith(allowed);
  if (range.isEmptySet() ||
      facts.known.unionWith(range.toKnownBits()).hasConflict())
    return std::nullopt;
  return BitFacts(facts.known, range);
}

std::optional<BitFacts> codegen::narrow(const BitFacts &facts, Value value,
                                        mlir::Block *block) {
  std::optional<BitFacts> narrowed = facts;
  for (; narrowed && block != value.getParentBlock();
       block = block->getParentOp()->getBlock())
    if (auto branch = dyn_cast<scf::IfOp>(block->getParentOp()))
      narrowed = narrow(*narrowed, value, branch.getCondition(),
                        block == branch.thenBlock());
  return narrowed;
}
