//===- GraphBuilder.cpp - Arithmetic in terms of primitives ---------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "GraphBuilder.h"

#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace espalier;
using namespace espalier::f18a::codegen;
using ga144::toWord;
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

void GraphBuilder::fill(BlockId inner, llvm::function_ref<Values()> body) {
  FactTable::ScopeTy scope(facts);
  llvm::SaveAndRestore inBlock(block, inner);
  llvm::SaveAndRestore keepOrigin(origin);
  Values yields = body();
  graph.blocks[inner].yields = std::move(yields);
}

Values GraphBuilder::apply(Primitive primitive, const Values &operands) {
  auto [entry, isNew] = applied.try_emplace({block, primitive, operands});
  if (isNew)
    entry->second = append({.primitive = primitive, .operands = operands},
                           primitive.getNumResults());
  return entry->second;
}

ValueId GraphBuilder::applyOne(Primitive::Kind kind, const Values &operands,
                               unsigned amount) {
  return apply({kind, uint8_t(amount)}, operands).front();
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

Values GraphBuilder::computeAll(llvm::ArrayRef<Term> terms) {
  return llvm::map_to_vector<4>(terms,
                                [&](Term term) { return compute(term); });
}

const Node *GraphBuilder::getProducer(ValueId value,
                                      Primitive::Kind kind) const {
  NodeId id = isVariable(value) ? graph.variables[value].node : none;
  const Node *node = id == none ? nullptr : &graph.nodes[id];
  return node && node->kind == Node::Compute && node->primitive.kind == kind
             ? node
             : nullptr;
}

void GraphBuilder::addFacts(ValueId value, const BitFacts &known) {
  if (isVariable(value))
    facts.insert(value,
                 facts.count(value) ? known.meet(facts.lookup(value)) : known);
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

Terms GraphBuilder::branch(Test test, Arm yes, Arm no) {
  if (isConstant(test.value)) {
    Word bits = test.opcode == Opcode::If ? wordMask : ga144::signBit;
    bool isTaken = !(getWord(test.value) & bits);
    llvm::SaveAndRestore keepOrigin(origin);
    return isTaken == test.holdsIfTaken ? yes() : no();
  }

  Node node{.kind = Node::If, .test = test.opcode, .operands = {test.value}};
  node.blocks = {graph.addBlock(0.5), graph.addBlock(0.5)};
  std::array<Terms, 2> yields;
  for (bool isYes : {true, false})
    fill(node.blocks[isYes == test.holdsIfTaken], [&] {
      yields[isYes == test.holdsIfTaken] = isYes ? yes() : no();
      return Values();
    });

  // An inversion that both arms end with is left to the users.
  llvm::SmallVector<bool> inverts;
  for (auto [first, second] : llvm::zip_equal(yields[0], yields[1])) {
    bool isCommon = (first.inverted || first.isConstant()) &&
                    (second.inverted || second.isConstant());
    inverts.push_back((first.inverted || second.inverted) &&
                      (isCommon || style.ask({Style::Polarity, origin,
                                              unsigned(inverts.size())})));
    if (inverts.back())
      std::tie(first, second) = std::pair(~first, ~second);
  }
  for (unsigned arm : {0, 1})
    fill(node.blocks[arm], [&] { return computeAll(yields[arm]); });

  Terms results = toTerms(append(std::move(node), inverts.size()));
  for (auto [result, isInverted] : llvm::zip_equal(results, inverts))
    result.inverted = isInverted;
  return results;
}

ValueId GraphBuilder::changeIfNegative(ValueId sign, ValueId value,
                                       llvm::function_ref<Term(Term)> change) {
  if (getFacts(sign).isNonNegative())
    return value;
  if (getFacts(sign).known.isNegative())
    return compute(change(value));
  return compute(branch(
      isNegative(sign), [&] { return Terms{change(value)}; },
      [&] { return Terms{value}; })[0]);
}

//===----------------------------------------------------------------------===//
// Sums and bits
//===----------------------------------------------------------------------===//

/// The sum, if `choice` is picked by a branch from 0 and another constant.
std::optional<Term> GraphBuilder::addInBranch(Term choice, Term other) {
  const Variable &variable = graph.variables[choice.value];
  if (variable.node == none || variable.block != block ||
      graph.nodes[variable.node].kind != Node::If)
    return std::nullopt;
  const Node &node = graph.nodes[variable.node];
  unsigned index =
      llvm::find(node.results, choice.value) - node.results.begin();
  ValueId skipped = graph.blocks[node.blocks[0]].yields[index];
  ValueId taken = graph.blocks[node.blocks[1]].yields[index];
  if (!isConstant(skipped) || !isConstant(taken) ||
      (getWord(skipped) && getWord(taken)) || node.writes ||
      !style.has(Style::BranchingSums, origin))
    return std::nullopt;

  Test test = {node.operands[0], node.test, true};
  // ~c is -c - 1.
  int64_t sign = choice.inverted ? -1 : 1;
  int64_t offset = int64_t(other.offset) + choice.offset - choice.inverted;
  other.offset = 0;
  Term base = compute(other);
  return branch(
             test, [&] { return Terms{base + sign * getWord(taken)}; },
             [&] { return Terms{base + sign * getWord(skipped)}; })[0] +
         offset;
}

Term GraphBuilder::add(Term lhs, Term rhs) {
  if (rhs.isConstant())
    return lhs + rhs.offset;
  if (lhs.isConstant())
    return rhs + lhs.offset;

  for (auto [choice, other] : {std::pair(rhs, lhs), std::pair(lhs, rhs)})
    if (std::optional<Term> sum = addInBranch(choice, other))
      return *sum;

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

ValueId GraphBuilder::bitAnd(ValueId lhs, ValueId rhs) {
  if (isConstant(lhs))
    std::swap(lhs, rhs);
  if (isConstant(lhs) || rhs == constant(0))
    return constant(getWord(lhs) & getWord(rhs));
  if (isConstant(rhs) && !(getFacts(lhs).getPossibleBits() & ~getWord(rhs)))
    return lhs;
  return applyOne(Primitive::And, {lhs, rhs});
}

ValueId GraphBuilder::bitOr(ValueId lhs, ValueId rhs) {
  if (isConstant(lhs) && isConstant(rhs))
    return lhs | rhs;
  if (getFacts(lhs).getPossibleBits() & getFacts(rhs).getPossibleBits())
    return applyOne(Primitive::Or, {lhs, rhs});
  return compute(bitXor(lhs, rhs));
}

Term GraphBuilder::bitXor(Term lhs, Term rhs) {
  if (lhs.isConstant())
    std::swap(lhs, rhs);
  if (lhs.isConstant())
    return constant(lhs.offset ^ rhs.offset);
  if (rhs.isConstant() && rhs.offset == 0)
    return lhs;
  if (rhs.isConstant() && rhs.offset == wordMask)
    return ~lhs;
  return applyOne(Primitive::Xor, {compute(lhs), compute(rhs)});
}
