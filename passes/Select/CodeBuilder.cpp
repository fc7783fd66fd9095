//===- CodeBuilder.cpp - Machine operations on words ----------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "CodeBuilder.h"

#include "llvm/IR/Instructions.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace espalier;
using namespace espalier::select;

CodeBuilder::CodeBuilder(Draft &draft, FunctionId routine)
    : draft(draft), routine(routine) {
  blocks().emplace_back();
  definitions.push_back({.range = between(0, 0)});
}

ConstantRange CodeBuilder::between(int64_t low, int64_t high) {
  return ConstantRange::getNonEmpty(llvm::APInt(64, low),
                                    llvm::APInt(64, high) + 1);
}

ConstantRange CodeBuilder::getRange(Word word) const {
  return definitions[word.definition].range.add(llvm::APInt(64, word.addend));
}

Word CodeBuilder::define(Definition definition) {
  Word word;
  word.definition = definitions.size();
  definitions.push_back(std::move(definition));
  return word;
}

NodeId CodeBuilder::getRead(VariableId variable, BlockId block) {
  auto [entry, isNew] = reads.try_emplace({block, variable});
  if (isNew)
    entry->second = blocks()[block].add(
        {.kind = Node::Kind::Read, .object = variable, .origin = origin});
  return entry->second;
}

NodeId CodeBuilder::getNode(Word word, BlockId block) {
  if (word.isConstant()) {
    auto [entry, isNew] = constants.try_emplace({block, word.addend});
    if (isNew)
      entry->second = blocks()[block].add({.immediate = word.addend});
    return entry->second;
  }
  if (word.addend != 0) {
    word = emitIn(block, {.kind = Node::Kind::Compute, .opcode = Opcode::IAdd},
                  {word.withoutAddend(), word.addend}, getRange(word));
  }
  Definition &definition = definitions[word.definition];
  if (definition.node && definition.block == block)
    return *definition.node;
  if (!definition.variable) {
    definition.variable = addLocal();
    blocks()[definition.block].writes[*definition.variable] = *definition.node;
  }
  return getRead(*definition.variable, block);
}

Word CodeBuilder::emitIn(BlockId block, Node node,
                         llvm::ArrayRef<Word> operands, ConstantRange range) {
  Word *shared = nullptr;
  if (node.kind == Node::Kind::Compute || node.kind == Node::Kind::Select) {
    std::array<Word, 3> key;
    llvm::copy(operands, key.begin());
    auto [entry, isNew] = computed.try_emplace({block, node.opcode, key});
    if (!isNew)
      return entry->second;
    shared = &entry->second;
  }
  for (Word operand : operands)
    node.operands.push_back(getNode(operand, block));
  node.origin = origin;
  Word word = define({.block = block,
                      .node = blocks()[block].add(std::move(node)),
                      .range = std::move(range)});
  if (shared)
    *shared = word;
  return word;
}

Word CodeBuilder::emit(Node node, llvm::ArrayRef<Word> operands,
                       ConstantRange range) {
  return emitIn(getInsertionBlock(), std::move(node), operands,
                std::move(range));
}

/// No operation traps, so each may run before the loops that it does not need.
Word CodeBuilder::emitPure(Node node, llvm::ArrayRef<Word> operands,
                           ConstantRange range) {
  BlockId latest = 0;
  for (Word operand : operands)
    latest = std::max(latest, definitions[operand.definition].block);
  auto outermost = llvm::find_if(
      loops, [&](const Loop &loop) { return latest < loop.header; });
  BlockId block =
      outermost == loops.end() ? getInsertionBlock() : outermost->header - 1;
  return emitIn(block, std::move(node), operands, std::move(range));
}

/// Adds the addend of an invariant word once, outside the loop.
Word CodeBuilder::absorbAddend(Word word) {
  if (word.isConstant() || word.addend == 0)
    return word;
  return emitPure({.kind = Node::Kind::Compute, .opcode = Opcode::IAdd},
                  {word.withoutAddend(), word.addend}, getRange(word));
}

//===----------------------------------------------------------------------===//
// Folding
//===----------------------------------------------------------------------===//

static ConstantRange inferRange(Opcode opcode, const ConstantRange &a,
                                const ConstantRange &b) {
  using llvm::CmpInst;
  auto compare = [&](CmpInst::Predicate predicate) {
    return CodeBuilder::between(
        a.icmp(predicate, b),
        !a.icmp(CmpInst::getInversePredicate(predicate), b));
  };
  bool isShiftPlain = b.getUnsignedMax().ult(64);
  bool isDivisorPlain = b.getSignedMin().isStrictlyPositive();
  switch (opcode) {
  case Opcode::IAdd:
    return a.add(b);
  case Opcode::ISub:
    return a.sub(b);
  case Opcode::IMul:
    return a.multiply(b);
  case Opcode::And:
    return a.binaryAnd(b);
  case Opcode::Or:
    return a.binaryOr(b);
  case Opcode::Xor:
    return a.binaryXor(b);
  case Opcode::Shl:
    return isShiftPlain ? a.shl(b) : CodeBuilder::anything();
  case Opcode::Shr:
    return isShiftPlain ? a.lshr(b) : CodeBuilder::anything();
  case Opcode::Sar:
    return isShiftPlain ? a.ashr(b) : CodeBuilder::anything();
  case Opcode::IDiv:
    return isDivisorPlain ? a.sdiv(b) : CodeBuilder::anything();
  case Opcode::IRem:
    return isDivisorPlain ? a.srem(b) : CodeBuilder::anything();
  case Opcode::UDiv:
    return isDivisorPlain ? a.udiv(b) : CodeBuilder::anything();
  case Opcode::URem:
    return isDivisorPlain ? a.urem(b) : CodeBuilder::anything();
  case Opcode::IEq:
    return compare(CmpInst::ICMP_EQ);
  case Opcode::INe:
    return compare(CmpInst::ICMP_NE);
  case Opcode::ILt:
    return compare(CmpInst::ICMP_SLT);
  case Opcode::ILe:
    return compare(CmpInst::ICMP_SLE);
  case Opcode::ULt:
    return compare(CmpInst::ICMP_ULT);
  case Opcode::ULe:
    return compare(CmpInst::ICMP_ULE);
  default:
    return toolkit::isComparison(opcode) ? CodeBuilder::between(0, 1)
                                         : CodeBuilder::anything();
  }
}

/// A constant operand of a commutative operation is the second.
std::optional<Word> CodeBuilder::simplify(Opcode opcode, Word a, Word b) {
  using enum Opcode;
  if (opcode == IAdd && (a.addend != 0 || b.addend != 0 || b.isConstant()))
    return (b.isConstant() ? a.withoutAddend()
                           : add(a.withoutAddend(), b.withoutAddend())) +
           a.addend + b.addend;
  if (opcode == ISub && a.definition == b.definition)
    return Word(a.addend) + -uint64_t(b.addend);
  if (a == b && (opcode == And || opcode == Or))
    return a;
  if (a == b && opcode >= IEq && opcode <= ULe)
    return opcode == IEq || opcode == ILe || opcode == ULe;
  // Counters that differ by a constant then share their products.
  if (opcode == IMul && getProgression(b) && !getProgression(a))
    return multiply(b, a);
  if (opcode == IMul && a.addend != 0 && getProgression(a) && isInvariant(b))
    return add(multiply(a.withoutAddend(), b), multiply(a.addend, b));
  if (!b.isConstant())
    return std::nullopt;

  uint64_t constant = b.addend;
  ConstantRange range = getRange(a);
  bool isCondition = between(0, 1).contains(range);
  bool isPowerOfTwo = llvm::isPowerOf2_64(constant);
  bool dividesPlainly = b.addend > 0 && range.isAllNonNegative();
  if (opcode == ISub)
    return a + -constant;
  if (constant == 0 && llvm::is_contained({Or, Xor, Shl, Shr, Sar}, opcode))
    return a;
  if (constant == 1 && llvm::is_contained({IMul, IDiv, UDiv}, opcode))
    return a;
  if (opcode == And && llvm::isMask_64(constant) &&
      range.getUnsignedMax().ule(constant))
    return a;
  if (opcode == Shl && getProgression(a))
    return multiply(a, int64_t(uint64_t(1) << constant % 64));
  if (isPowerOfTwo && (opcode == UDiv || (opcode == IDiv && dividesPlainly)))
    return compute(Shr, a, llvm::Log2_64(constant));
  if (isPowerOfTwo && (opcode == URem || (opcode == IRem && dividesPlainly)))
    return bitAnd(a, int64_t(constant - 1));
  if (isCondition && constant <= 1 && (opcode == IEq || opcode == INe))
    return (opcode == IEq) == constant ? a : negate(a);
  if (opcode == Xor && constant == 1 && a.addend == 0)
    return definitions[a.definition].negated;
  return std::nullopt;
}

Word CodeBuilder::compute(Opcode opcode, Word a, Word b, bool mayReassociate) {
  using enum Opcode;
  if (a.isConstant() && b.isConstant())
    return int64_t(toolkit::evaluate(opcode, a.addend, b.addend));
  if (a.isConstant() &&
      llvm::is_contained({IAdd, IMul, And, Or, Xor, IEq, INe}, opcode))
    std::swap(a, b);
  if (std::optional<Word> simple = simplify(opcode, a, b))
    return *simple;
  ConstantRange range = inferRange(opcode, getRange(a), getRange(b));
  if (const llvm::APInt *only = range.getSingleElement())
    return only->getSExtValue();

  llvm::SmallVector<Word, 2> operands = {absorbAddend(a), absorbAddend(b)};
  operands.truncate(toolkit::getNumOperands(opcode));
  Word result = emitPure({.kind = Node::Kind::Compute,
                          .opcode = opcode,
                          .mayReassociate = mayReassociate},
                         operands, range);
  if (opcode == Xor && b == 1 && between(0, 1).contains(getRange(a)))
    definitions[result.definition].negated = a;
  if (opcode == IAdd || opcode == ISub || opcode == IMul)
    trackProgression(result, opcode, a, b);
  return result;
}

Word CodeBuilder::select(Word condition, Word ifSet, Word ifClear) {
  if (condition.isConstant() || ifSet == ifClear)
    return condition == 0 ? ifClear : ifSet;
  if (ifSet == 1 && ifClear == 0)
    return condition;
  if (ifSet == 0 && ifClear == 1)
    return negate(condition);
  condition = absorbAddend(condition);
  if (std::optional<Word> opposite = definitions[condition.definition].negated)
    return select(*opposite, ifClear, ifSet);
  return emitPure(
      {.kind = Node::Kind::Select},
      {condition, absorbAddend(ifSet), absorbAddend(ifClear)},
      getRange(ifSet).unionWith(getRange(ifClear), ConstantRange::Signed));
}

//===----------------------------------------------------------------------===//
// Effects
//===----------------------------------------------------------------------===//

/// An index that advances evenly gets a counter of its own, so that its address
/// is ready when an iteration starts.
void CodeBuilder::addIndex(Node &node, llvm::SmallVectorImpl<Word> &operands,
                           Word index) {
  Word base = index.withoutAddend();
  node.immediate = index.addend;
  if (std::optional<Progression> progression = getProgression(base))
    base = addCounter(*progression, getRange(base));
  node.immediate += base.addend;
  if (!base.isConstant())
    operands.push_back(base.withoutAddend());
}

Word CodeBuilder::load(ArrayId array, Word index, ConstantRange range) {
  Node node = {.kind = Node::Kind::Load, .object = array};
  llvm::SmallVector<Word, 1> operands;
  addIndex(node, operands, index);
  return emit(node, operands, std::move(range));
}

void CodeBuilder::store(Word value, ArrayId array, Word index) {
  Node node = {.kind = Node::Kind::Store, .object = array};
  llvm::SmallVector<Word, 2> operands = {absorbAddend(value)};
  addIndex(node, operands, index);
  emit(node, operands);
}

void CodeBuilder::failUnless(Word condition, int32_t code) {
  if (condition == 1 ||
      !checked.insert({getInsertionBlock(), condition}).second)
    return;
  condition = absorbAddend(condition);
  std::optional<Word> opposite = definitions[condition.definition].negated;
  emit({.kind = opposite ? Node::Kind::FailIf : Node::Kind::FailUnless,
        .immediate = code},
       opposite.value_or(condition));
}

VariableId CodeBuilder::addVariable(schedule::Variable variable, bool isLocal) {
  draft.problem.variables.push_back(variable);
  draft.isLocal.push_back(isLocal);
  return draft.isLocal.size() - 1;
}

Word CodeBuilder::read(VariableId variable, ConstantRange range) {
  if (getBlock().writes.contains(variable))
    return written.at(variable);
  return define({.block = getBlockId(),
                 .node = getRead(variable, getBlockId()),
                 .range = std::move(range)});
}

void CodeBuilder::write(VariableId variable, Word value) {
  NodeId node = getNode(value, getInsertionBlock());
  blocks()[getInsertionBlock()].writes[variable] = node;
  written[variable] = value;
}

Word CodeBuilder::bind(VariableId variable, ConstantRange range) {
  return define(
      {.block = getBlockId(), .variable = variable, .range = std::move(range)});
}

//===----------------------------------------------------------------------===//
// Control
//===----------------------------------------------------------------------===//

CodeBuilder::Edges CodeBuilder::jump() {
  getBlock().terminator = {.kind = Terminator::Kind::Jump, .origin = origin};
  return {{getBlockId(), false}};
}

std::pair<CodeBuilder::Edges, CodeBuilder::Edges>
CodeBuilder::branch(Word condition) {
  if (condition.isConstant())
    return condition == 0 ? std::pair(Edges(), jump())
                          : std::pair(jump(), Edges());
  condition = absorbAddend(condition);
  std::optional<Word> opposite = definitions[condition.definition].negated;
  NodeId node = getNode(opposite.value_or(condition));
  getBlock().terminator = {
      .kind = Terminator::Kind::Branch, .condition = node, .origin = origin};
  return {{{getBlockId(), opposite.has_value()}}, {{getBlockId(), !opposite}}};
}

void CodeBuilder::connect(llvm::ArrayRef<Edge> edges, BlockId target) {
  for (auto [from, isOtherwise] : edges) {
    Terminator &terminator = blocks()[from].terminator;
    (isOtherwise ? terminator.otherwise : terminator.next) = target;
  }
}

void CodeBuilder::startBlock(llvm::ArrayRef<Edge> from, double frequency) {
  blocks().emplace_back().frequency = frequency;
  connect(from, getBlockId());
}

void CodeBuilder::beginLoop(llvm::ArrayRef<Edge> entry, double frequency) {
  startBlock(entry, frequency);
  loops.push_back({getBlockId()});
}

CodeBuilder::Edges CodeBuilder::endLoop(Word again) {
  for (auto [variable, counter, step] : loops.back().counters)
    write(variable, add(counter, step));
  auto [back, out] = branch(again);
  connect(back, loops.back().header);
  loops.pop_back();
  return out;
}

void CodeBuilder::beforeLoop(llvm::function_ref<void()> build) {
  llvm::SaveAndRestore place(isBeforeLoop, true);
  build();
}

bool CodeBuilder::isInvariant(Word word) const {
  return !loops.empty() &&
         definitions[word.definition].block < loops.back().header;
}

std::optional<CodeBuilder::Progression>
CodeBuilder::getProgression(Word word) const {
  const Definition &definition = definitions[word.definition];
  if (!definition.progression || loops.empty() ||
      definition.loop != loops.back().header)
    return std::nullopt;
  return Progression{definition.progression->start + word.addend,
                     definition.progression->step};
}

void CodeBuilder::trackProgression(Word result, Opcode opcode, Word a, Word b) {
  std::optional<Progression> x = getProgression(a), y = getProgression(b);
  if ((!x && !y) || (!x && !isInvariant(a)) || (!y && !isInvariant(b)) ||
      (x && y && opcode == Opcode::IMul))
    return;
  auto orStill = [&](std::optional<Progression> moving, Word word) {
    return moving.value_or(
        Progression{word, opcode == Opcode::IMul ? word : 0});
  };
  Progression first = orStill(x, a), second = orStill(y, b);
  Progression progression = {compute(opcode, first.start, second.start),
                             compute(opcode, first.step, second.step)};
  definitions[result.definition].progression = progression;
  definitions[result.definition].loop = loops.back().header;
}

Word CodeBuilder::addCounter(Progression progression, ConstantRange range) {
  Loop &loop = loops.back();
  auto [entry, isNew] =
      loop.byProgression.try_emplace({progression.start, progression.step});
  if (!isNew)
    return entry->second;
  VariableId variable = addLocal();
  beforeLoop([&] { write(variable, progression.start); });
  entry->second = define({.block = loop.header,
                          .variable = variable,
                          .range = std::move(range),
                          .progression = progression,
                          .loop = loop.header});
  loop.counters.emplace_back(variable, entry->second, progression.step);
  return entry->second;
}
