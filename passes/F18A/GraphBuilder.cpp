//===- GraphBuilder.cpp - Arithmetic in terms of primitives ---------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "GraphBuilder.h"

#include "llvm/Support/SaveAndRestore.h"

using namespace espalier;
using namespace espalier::f18a::codegen;
using ga144::toWord;
using ga144::wordBits;
using ga144::wordMask;

Term::Term(ValueId value) {
  if (f18a::codegen::isConstant(value))
    offset = getWord(value);
  else
    this->value = value;
}

Term Term::operator+(int64_t addend) const {
  Term sum = *this;
  sum.offset = toWord(offset + addend);
  return sum;
}

Term Term::operator~() const {
  if (isConstant())
    return constant(~offset);
  Term inverse = *this;
  inverse.inverted = !inverted;
  inverse.offset = toWord(-offset);
  return inverse;
}

//===----------------------------------------------------------------------===//
// Nodes and branches
//===----------------------------------------------------------------------===//

Values GraphBuilder::append(Node node, unsigned numResults) {
  node.origin = origin;
  return graph.addNode(block, std::move(node), numResults);
}

void GraphBuilder::fill(BlockId inner, Arm body) {
  llvm::SaveAndRestore inBlock(block, inner);
  llvm::SaveAndRestore keepOrigin(origin);
  Values yields = body();
  graph.blocks[inner].yields = std::move(yields);
}

Values GraphBuilder::apply(Primitive primitive, Values operands) {
  auto [entry, isNew] = applied.try_emplace({block, primitive, operands});
  if (isNew)
    entry->second = append({.primitive = primitive, .operands = operands},
                           primitive.getNumResults());
  return entry->second;
}

ValueId GraphBuilder::applyOne(Primitive::Kind kind, Values operands,
                               unsigned amount) {
  return apply({kind, uint8_t(amount)}, std::move(operands)).front();
}

ValueId GraphBuilder::compute(Term term) {
  if (term.isConstant())
    return constant(term.offset);
  ValueId value = term.value;
  if (term.inverted)
    value = applyOne(Primitive::Not, {value});
  if (term.offset)
    value = applyOne(Primitive::Add, {value, constant(term.offset)});
  return value;
}

void GraphBuilder::setFacts(ValueId value, const BitFacts &known) {
  if (isVariable(value))
    facts.try_emplace(value, known);
}

BitFacts GraphBuilder::getFacts(ValueId value) const {
  return isConstant(value) ? BitFacts::exactly(getWord(value))
                           : facts.lookup(value);
}

Test GraphBuilder::isNegative(Term term) {
  return {compute(term.inverted ? ~term : term), Opcode::MinusIf,
          term.inverted};
}

Test GraphBuilder::isZero(Term term) {
  if (term.isConstant())
    return {compute(term), Opcode::If, true};
  Word match = term.inverted ? term.offset - 1 : -term.offset;
  return {compute(bitXor(term.value, constant(match))), Opcode::If, true};
}

Values GraphBuilder::branch(Test test, Arm yes, Arm no) {
  Node node{.kind = Node::If, .test = test.opcode, .operands = {test.value}};
  node.blocks = {graph.addBlock(0.5), graph.addBlock(0.5)};
  fill(node.blocks[test.holdsIfTaken], yes);
  fill(node.blocks[!test.holdsIfTaken], no);
  unsigned numResults = graph.blocks[node.blocks[0]].yields.size();
  return append(std::move(node), numResults);
}

ValueId GraphBuilder::changeIfNegative(ValueId sign, ValueId value,
                                       llvm::function_ref<Term(Term)> change) {
  if (getFacts(sign).isNonNegative())
    return value;
  if (getFacts(sign).known.isNegative())
    return compute(change(value));
  return branch(
      isNegative(sign), [&] { return Values{compute(change(value))}; },
      [&] { return Values{value}; })[0];
}

//===----------------------------------------------------------------------===//
// Sums, bits and shifts
//===----------------------------------------------------------------------===//

Term GraphBuilder::add(Term lhs, Term rhs) {
  if (rhs.isConstant())
    return lhs + rhs.offset;
  if (lhs.isConstant())
    return rhs + lhs.offset;

  Word offset = toWord(lhs.offset + rhs.offset);
  auto sum = [&](Term x, Term y) -> Term {
    return applyOne(Primitive::Add, {compute(x), compute(y)});
  };
  Term x = lhs.value, y = rhs.value;
  if (lhs.inverted && rhs.inverted)
    return ~sum(x, y) + (int64_t(offset) - 1);
  if (!lhs.inverted && !rhs.inverted)
    return sum(x, y) + offset;
  // x - y is ~(~x + y), which needs no constant.
  if (offset == 1)
    return ~(lhs.inverted ? sum(x, ~y) : sum(~x, y));
  return (lhs.inverted ? sum(~x, y) : sum(x, ~y)) + offset;
}

/// The bits that may be set.
static Word getPossibleBits(const BitFacts &facts) {
  return facts.known.getMaxValue().getZExtValue();
}

ValueId GraphBuilder::bitAnd(ValueId lhs, ValueId rhs) {
  if (isConstant(lhs))
    std::swap(lhs, rhs);
  if (isConstant(rhs) && !(getPossibleBits(getFacts(lhs)) & ~getWord(rhs)))
    return lhs;
  return applyOne(Primitive::And, {lhs, rhs});
}

ValueId GraphBuilder::bitOr(ValueId lhs, ValueId rhs) {
  if (getPossibleBits(getFacts(lhs)) & getPossibleBits(getFacts(rhs)))
    return applyOne(Primitive::Or, {lhs, rhs});
  return compute(bitXor(lhs, rhs));
}

Term GraphBuilder::bitXor(Term lhs, Term rhs) {
  if (lhs.isConstant())
    std::swap(lhs, rhs);
  if (rhs.isConstant() && rhs.offset == 0)
    return lhs;
  if (rhs.isConstant() && rhs.offset == wordMask)
    return ~lhs;
  return applyOne(Primitive::Xor, {compute(lhs), compute(rhs)});
}

ValueId GraphBuilder::shiftLeft(ValueId value, ValueId amount) {
  if (isVariable(amount))
    return applyOne(Primitive::ShiftLeftBy, {value, amount});
  unsigned bits = std::min(getWord(amount), wordBits);
  if (isConstant(value))
    return constant(int64_t(getWord(value)) << bits);
  return bits ? applyOne(Primitive::ShiftLeft, {value}, bits) : value;
}

ValueId GraphBuilder::shiftRight(ValueId value, ValueId amount, bool isSigned) {
  BitFacts known = getFacts(value);
  bool keepsSign = isSigned || known.isNonNegative();
  if (isVariable(amount)) {
    if (!keepsSign)
      return applyOne(Primitive::ShiftRightUnsignedBy, {value, amount});
    return applyOne(known.signBits > 1 ? Primitive::ShiftNarrowRightBy
                                       : Primitive::ShiftRightBy,
                    {value, amount});
  }
  unsigned bits = std::min(getWord(amount), wordBits - 1);
  if (bits == 0)
    return value;
  // What a long shift leaves may be just the sign, or one carry.
  constexpr unsigned longShift = 12;
  bool isSign =
      isSigned && !known.isNonNegative() && bits + known.signBits >= wordBits;
  bool isBit =
      (!isSigned || known.isNonNegative()) && known.getWidth() == bits + 1;
  if (bits >= longShift && (isSign || isBit) &&
      style.has(Style::BranchingShifts))
    return branch(
        isNegative(
            shiftLeft(value, constant(isSign ? 0 : wordBits - 1 - bits))),
        [&] { return Values{constant(isSign ? -1 : 1)}; },
        [&] { return Values{constant(0)}; })[0];

  ValueId shifted = applyOne(Primitive::ShiftRight, {value}, bits);
  return keepsSign ? shifted : bitAnd(shifted, constant(wordMask >> bits));
}
