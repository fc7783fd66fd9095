//===- SelectControl.cpp - From loops and branches to a graph -------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "Selector.h"

#include "espalier/Dialect/Dataflow/DataflowOps.h"
#include "mlir/IR/Matchers.h"

#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace espalier;
using namespace espalier::f18a::codegen;

/// What we expect of loops whose length only the run decides.
static constexpr float typicalTrips = 8;
static constexpr float endlessTrips = 64;

/// An index as `stride * i` plus multiples of values that a loop leaves alone.
struct espalier::f18a::codegen::LinearIndex {
  Word stride = 0;
  SmallVector<std::pair<Value, Word>> invariants;

  /// Adds `factor * value`, if that has such a form.
  bool add(Value value, Word factor, scf::ForOp loop, unsigned budget = 6) {
    if (value == loop.getInductionVar()) {
      stride = ga144::toWord(stride + factor);
      return true;
    }
    if (getConstant(value) || loop.isDefinedOutsideOfLoop(value)) {
      invariants.emplace_back(value, factor);
      return true;
    }
    Operation *op = value.getDefiningOp();
    if (budget-- == 0 || !isa_and_present<arith::AddIOp, arith::SubIOp,
                                          arith::MulIOp, arith::ShLIOp>(op))
      return false;
    Value lhs = op->getOperand(0), rhs = op->getOperand(1);
    if (isa<arith::AddIOp, arith::SubIOp>(op))
      return add(lhs, factor, loop, budget) &&
             add(rhs, isa<arith::AddIOp>(op) ? factor : -factor, loop, budget);
    std::optional<Word> scale = getConstant(rhs);
    if (scale && isa<arith::ShLIOp>(op))
      scale = 1U << std::min(*scale, ga144::wordBits);
    return scale && add(lhs, factor * *scale, loop, budget);
  }
};

/// `value` as a function of the index of `loop`, if it is linear and varies.
static std::optional<LinearIndex> getLinear(Value value, scf::ForOp loop) {
  LinearIndex linear;
  if (!linear.add(value, 1, loop) || linear.stride == 0)
    return std::nullopt;
  return linear;
}

Values Selector::addArguments(BlockId block, unsigned count) {
  while (count--)
    graph.blocks[block].arguments.push_back(graph.addVariable(block));
  return graph.blocks[block].arguments;
}

/// Selects the arithmetic that both arms of `op` begin with.
void Selector::hoistFromArms(scf::IfOp op) {
  // Twins are looked for this far into the other arm.
  constexpr unsigned maxCandidates = 64;
  auto isReady = [&](Value value) {
    return getConstant(value) || terms.contains(value);
  };
  // Not `muli`, whose code depends on its user.
  auto isCandidate = [&](Operation &op) {
    return isa<arith::AddIOp, arith::SubIOp, arith::AndIOp, arith::OrIOp,
               arith::XOrIOp, arith::ShLIOp, arith::ShRSIOp, arith::ShRUIOp,
               dataflow::MulShiftOp>(op) &&
           !terms.contains(op.getResult(0)) &&
           llvm::all_of(op.getOperands(), isReady);
  };
  auto isSame = [&](Value lhs, Value rhs) {
    return getTerm(lhs) == getTerm(rhs);
  };

  for (Operation &first : *op.thenBlock()) {
    if (!isCandidate(first))
      continue;
    for (auto [position, twin] :
         llvm::zip(llvm::seq(maxCandidates), *op.elseBlock())) {
      if (twin.getName() != first.getName() || !isCandidate(twin) ||
          twin.getAttrDictionary() != first.getAttrDictionary() ||
          !llvm::equal(first.getOperands(), twin.getOperands(), isSame) ||
          !style.has(Style::Hoisting))
        continue;
      llvm::SaveAndRestore origin(builder.origin, network.origins.at(&first));
      ValueId value = builder.compute(selectBinary(&first));
      terms[first.getResult(0)] = value;
      terms[twin.getResult(0)] = value;
      break;
    }
  }
}

void Selector::selectIf(scf::IfOp op) {
  if (op.elseBlock())
    hoistFromArms(op);
  Values results = builder.branch(
      getTest(op.getCondition()), [&] { return select(*op.thenBlock()); },
      [&] { return op.elseBlock() ? select(*op.elseBlock()) : Values(); });
  define(op.getResults(), results);
}

void Selector::selectWhile(scf::WhileOp op) {
  Value condition = op.getConditionOp().getCondition();
  bool isEndless = matchPattern(condition, m_One());
  float trips = isEndless ? endlessTrips : typicalTrips;
  // It may never end, so it must not pass a transfer.
  Node node{.kind = Node::While,
            .repeatsIfTaken = true,
            .operands = get(op.getInits()),
            .blocks = {graph.addBlock(trips), graph.addBlock(trips)},
            .writes = portResource};

  define(op.getBeforeArguments(),
         addArguments(node.blocks[0], node.operands.size()));
  // A value is passed out of the loop once, and only if it is made in it.
  Values forwarded, escaping;
  builder.fill(node.blocks[0], [&] {
    forwarded = select(*op.getBeforeBody());
    for (ValueId value : forwarded)
      if (isVariable(value) && graph.variables[value].block == node.blocks[0] &&
          !llvm::is_contained(escaping, value))
        escaping.push_back(value);
    Values yields = escaping;
    if (!isEndless) {
      Test test = getTest(condition);
      node.test = test.opcode;
      node.repeatsIfTaken = test.holdsIfTaken;
      yields.push_back(test.value);
    }
    return yields;
  });
  define(op.getAfterArguments(), forwarded);
  builder.fill(node.blocks[1], [&] { return select(*op.getAfterBody()); });

  Values results = builder.append(std::move(node), escaping.size());
  for (auto [inside, outside] : llvm::zip(escaping, results))
    llvm::replace(forwarded, inside, outside);
  define(op.getResults(), forwarded);
}

float Selector::getTrips(scf::ForOp op) {
  return getConstant(op.getUpperBound()).value_or(typicalTrips);
}

/// The value in a loop's first turn.
Term Selector::getFirst(const LinearIndex &linear) {
  Term first = constant(0);
  for (auto [value, factor] : linear.invariants)
    first = builder.add(first, builder.multiply(get(value), constant(factor)));
  return first;
}

/// Finds the elements that every turn of `op` accesses at a regular stride, and
/// computes their first addresses.
Pointers Selector::findPointers(scf::ForOp op) {
  Pointers pointers;
  for (Operation &access : *op.getBody()) {
    auto [array, index] = getElement(&access);
    std::optional<LinearIndex> linear =
        array && !isBank(array) ? getLinear(index, op) : std::nullopt;
    if (!linear || !style.has(Style::Pointers))
      continue;
    Term first = builder.add(getFirst(*linear), getTerm(array));
    pointers[{array, index}] = {.initial = builder.compute(first),
                                .stride = linear->stride,
                                .lastAccess = &access};
  }
  return pointers;
}

/// Finds the values that follow from their own in the turn before, and computes
/// what they are in the first.
SmallVector<Recurrence, 2> Selector::findRecurrences(scf::ForOp loop) {
  SmallVector<Recurrence, 2> recurrences;
  Value index = loop.getInductionVar();
  auto isLinear = [&](Operation *op) {
    return op->getNumResults() == 1 && getLinear(op->getResult(0), loop);
  };
  loop.getBody()->walk([&](Operation *op) {
    bool isProduct = isa<arith::MulIOp>(op);
    bool isShift = isa<arith::ShLIOp, arith::ShRSIOp, arith::ShRUIOp>(op);
    if (!(isProduct || isShift || isLinear(op)) ||
        terms.contains(op->getResult(0)))
      return;
    if (isLinear(op) && !llvm::all_of(op->getUsers(), isLinear) &&
        style.has(Style::LinearRecurrences)) {
      LinearIndex linear = *getLinear(op->getResult(0), loop);
      recurrences.push_back(
          {op, builder.compute(getFirst(linear)), constant(linear.stride)});
      return;
    }

    Value other = op->getOperand(0), amount = op->getOperand(1);
    if (isProduct && other == index)
      std::swap(other, amount);
    if ((isProduct || isShift) && amount == index &&
        (getConstant(other) || loop.isDefinedOutsideOfLoop(other)) &&
        style.has(Style::Recurrences))
      recurrences.push_back(isProduct ? Recurrence{op, constant(0), get(other)}
                                      : Recurrence{op, get(other)});
  });
  return recurrences;
}

ValueId Selector::advance(const Recurrence &recurrence) {
  ValueId value = recurrence.current;
  if (recurrence.stride != none)
    return builder.compute(builder.add(value, recurrence.stride));
  if (isa<arith::ShLIOp>(recurrence.op))
    return builder.shiftLeft(value, constant(1));
  return builder.shiftRight(value, constant(1),
                            isa<arith::ShRSIOp>(recurrence.op));
}

void Selector::selectFor(scf::ForOp op) {
  if (loopsWithoutCounter.contains(op))
    return selectForWithoutCounter(op);

  Word knownTrips = getConstant(op.getUpperBound()).value_or(0);
  BlockId body = graph.addBlock(getTrips(op));
  Node node{.kind = Node::For,
            .testsFirst = knownTrips == 0,
            .operands = get(op.getInitArgs()),
            .blocks = {body},
            .counter = graph.addVariable(body)};
  define(op.getRegionIterArgs(), addArguments(body, node.operands.size()));
  auto addLoopVariable = [&](ValueId initial) {
    node.operands.push_back(initial);
    return addArguments(body, 1).back();
  };

  Pointers pointers = findPointers(op);
  for (auto &[element, pointer] : pointers) {
    pointer.current = addLoopVariable(pointer.initial);
    graph.variables[pointer.current].prefersA = pointer.stride == 1;
  }
  for (Operation &access : *op.getBody())
    if (auto *found = pointers.find(getElement(&access));
        found != pointers.end())
      pointerOfAccess[&access] = &found->second;
  SmallVector<Recurrence, 2> recurrences = findRecurrences(op);
  for (Recurrence &recurrence : recurrences) {
    recurrence.current = addLoopVariable(recurrence.initial);
    terms[recurrence.op->getResult(0)] = recurrence.current;
  }
  ValueId index = addLoopVariable(constant(0));

  builder.fill(body, [&] {
    Term term = index;
    if (knownTrips && !op.getInductionVar().use_empty() &&
        style.has(Style::IndexFromCounter))
      term = ~Term(builder.apply({Primitive::Copy}, {node.counter})[0]) +
             knownTrips;
    define(op.getInductionVar(), term);

    Values yields = select(*op.getBody());
    for (const Pointer &pointer : llvm::make_second_range(pointers))
      yields.push_back(
          pointer.next != none
              ? pointer.next
              : builder.compute(Term(pointer.current) + pointer.stride));
    for (const Recurrence &recurrence : recurrences)
      yields.push_back(advance(recurrence));
    yields.push_back(builder.compute(Term(index) + 1));
    return yields;
  });

  unsigned numResults = node.operands.size();
  node.operands.push_back(knownTrips ? constant(knownTrips - 1)
                                     : get(op.getUpperBound()));
  define(op.getResults(), builder.append(std::move(node), numResults));
}

void Selector::selectForWithoutCounter(scf::ForOp op) {
  Node node{
      .kind = Node::While,
      .test = Opcode::If,
      .operands = get(op.getInitArgs()),
      .blocks = {graph.addBlock(getTrips(op)), graph.addBlock(getTrips(op))}};
  ValueId bound = get(op.getUpperBound());
  node.operands.push_back(constant(0));
  Values arguments = addArguments(node.blocks[0], node.operands.size());
  ValueId index = arguments.pop_back_val();
  define(op.getRegionIterArgs(), arguments);
  terms[op.getInductionVar()] = index;

  builder.fill(node.blocks[0], [&] {
    Values yields = arguments;
    yields.push_back(builder.compute(builder.bitXor(index, bound)));
    return yields;
  });
  builder.fill(node.blocks[1], [&] {
    Values yields = select(*op.getBody());
    yields.push_back(builder.compute(Term(index) + 1));
    return yields;
  });
  define(op.getResults(), builder.append(std::move(node), arguments.size()));
}
