//===- SelectLoops.cpp - Selecting counted loops --------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//
//
// The state of a loop is its own variables, then the pointers and recurrences
// that stand in for functions of its index, and last the index. A turn maps one
// state to the next, so unrolling is selecting it several times.
//
//===----------------------------------------------------------------------===//

#include "Selector.h"

#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace espalier;
using namespace espalier::f18a::codegen;

struct espalier::f18a::codegen::CountedLoop {
  scf::ForOp op;
  /// By array and index.
  llvm::SmallMapVector<std::pair<Value, Value>, Pointer, 2> pointers = {};
  /// The ops whose results follow from their own in the turn before, and what
  /// each grows by, unless it is a shift.
  SmallVector<std::pair<Operation *, ValueId>, 2> recurrences = {};
  /// What is known of its own variables, if it is known which turn is next.
  SmallVector<BitFacts, 0> facts = {};
};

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

/// The value in a loop's first turn.
Term Selector::getFirst(const LinearIndex &linear) {
  Term first = constant(0);
  for (auto [value, factor] : linear.invariants)
    first = builder.add(first, builder.multiply(get(value), constant(factor)));
  return first;
}

/// Whether nothing but `access` can use `bank` while `loop` runs.
static bool isSoleAccess(Operation *access, Value bank, scf::ForOp loop) {
  return llvm::none_of(bank.getUsers(), [&](Operation *user) {
    return user != access && (loop->isAncestor(user) ||
                              user->getParentOfType<spatial::SubroutineOp>());
  });
}

/// Finds the elements that every turn accesses at a regular stride, and adds
/// their first addresses to `state`.
void Selector::findPointers(CountedLoop &loop, Terms &state) {
  Word trips = getConstant(loop.op.getUpperBound()).value_or(0);
  for (Operation &access : *loop.op.getBody()) {
    auto [array, index] = getElement(&access);
    std::optional<LinearIndex> linear =
        array ? getLinear(index, loop.op) : std::nullopt;
    if (!linear)
      continue;
    Origin site = network.origins.at(&access);
    if (isBank(array)) {
      if (trips && linear->stride == 1 &&
          isSoleAccess(&access, array, loop.op) &&
          style.has(Style::BankLoops, site))
        startBankLoop(&access, getFirst(*linear), trips);
      continue;
    }
    if (!loop.pointers.contains({array, index})) {
      if (!style.has(Style::Pointers, site))
        continue;
      state.push_back(builder.add(getFirst(*linear), getTerm(array)));
    }
    loop.pointers[{array, index}] = {linear->stride, &access};
  }
  for (Operation &access : *loop.op.getBody())
    if (auto *found = loop.pointers.find(getElement(&access));
        found != loop.pointers.end())
      pointerOfAccess[&access] = &found->second;
}

/// Finds the recurrences, and adds their first values to `state`.
void Selector::findRecurrences(CountedLoop &loop, Terms &state) {
  Value index = loop.op.getInductionVar();
  auto isLinear = [&](Operation *op) {
    return op->getNumResults() == 1 && getLinear(op->getResult(0), loop.op);
  };
  loop.op.getBody()->walk([&](Operation *op) {
    bool isProduct = isa<arith::MulIOp>(op);
    bool isShift = isa<arith::ShLIOp, arith::ShRSIOp, arith::ShRUIOp>(op);
    if (!(isProduct || isShift || isLinear(op)) || isDefined(op->getResult(0)))
      return;
    Origin site = network.origins.at(op);
    if (isLinear(op) && !llvm::all_of(op->getUsers(), isLinear) &&
        style.has(Style::LinearRecurrences, site)) {
      LinearIndex linear = *getLinear(op->getResult(0), loop.op);
      state.push_back(getFirst(linear));
      loop.recurrences.emplace_back(op, constant(linear.stride));
      return;
    }

    Value other = op->getOperand(0), amount = op->getOperand(1);
    if (isProduct && other == index)
      std::swap(other, amount);
    if ((isProduct || isShift) && amount == index &&
        (getConstant(other) || loop.op.isDefinedOutsideOfLoop(other)) &&
        style.has(Style::Recurrences, site)) {
      state.push_back(isProduct ? constant(0) : get(other));
      loop.recurrences.emplace_back(op, isProduct ? get(other) : none);
    }
  });
}

Term Selector::advance(Operation *recurrence, ValueId value, ValueId stride) {
  if (stride != none)
    return builder.add(value, stride);
  if (isa<arith::ShLIOp>(recurrence))
    return builder.shiftLeft(value, constant(1));
  return builder.shiftRight(value, constant(1),
                            isa<arith::ShRSIOp>(recurrence));
}

Terms Selector::selectTurn(CountedLoop &loop, ArrayRef<Term> state) {
  Scope scope(*this);
  llvm::SaveAndRestore inLoop(place, loop.op.getBody());
  for (auto [variable, facts] :
       llvm::zip(loop.op.getRegionIterArgs(), loop.facts))
    sharperFacts.insert(variable, facts);
  llvm::SaveAndRestore keepOrigin(builder.origin);
  Term index = state.back();
  define(loop.op.getInductionVar(), index);
  define(loop.op.getRegionIterArgs(), state);
  state = state.drop_front(loop.op.getNumRegionIterArgs());
  for (Pointer &pointer : loop.pointers.values()) {
    pointer.current = builder.compute(state.consume_front());
    pointer.next = none;
  }
  Values recurring = builder.computeAll(state.drop_back());
  for (auto [recurrence, value] : llvm::zip_equal(loop.recurrences, recurring))
    terms.insert(recurrence.first->getResult(0), value);

  Terms next = select(*loop.op.getBody());
  for (auto [value, facts] : llvm::zip(loop.op.getYieldedValues(), loop.facts))
    facts = getFacts(value);
  for (const Pointer &pointer : loop.pointers.values())
    next.push_back(pointer.next != none
                       ? pointer.next
                       : Term(pointer.current) + pointer.stride);
  for (auto [recurrence, value] : llvm::zip_equal(loop.recurrences, recurring))
    next.push_back(advance(recurrence.first, value, recurrence.second));
  next.push_back(index + 1);
  return next;
}

/// How many copies of the body to make.
Word Selector::chooseUnrolling(scf::ForOp op, Word trips) {
  // Unless they fold, no more ops than these fit a core.
  constexpr Word maxOps = 3 * ga144::ramWords;
  Word numOps = 0;
  op.getBody()->walk([&](Operation *inner) {
    numOps += !isa<arith::ConstantOp, arith::CmpIOp, arith::IndexCastOp,
                   scf::YieldOp>(inner);
  });
  SmallVector<Word> answers = {1};
  for (Word copies : {trips, 2U, 3U, 4U, 8U})
    if (copies > 1 && copies <= maxOps / std::max(numOps, 1U) &&
        (copies == trips || 2 * copies <= trips) &&
        (copies == 2 || trips % copies == 0) &&
        !llvm::is_contained(answers, copies))
      answers.push_back(copies);
  return answers[style.ask({Style::Unrolling, builder.origin}, answers.size())];
}

/// Makes the loop itself, of `copies` turns. `trips` is 0 if it is not known.
Terms Selector::selectRepeatedTurns(CountedLoop &loop, ArrayRef<Term> state,
                                    Word trips, Word copies) {
  BlockId body = graph.addBlock(trips ? float(trips) : typicalTrips);
  Node node{.kind = Node::For,
            .testsFirst = trips == 0,
            .blocks = {body},
            .counter = graph.addVariable(body)};
  Terms variables = choosePolarities(loop.op.getRegionIterArgs(),
                                     addArguments(body, state.size()));
  node.operands = pass(state, variables);
  node.operands.push_back(trips ? constant(trips - 1)
                                : get(loop.op.getUpperBound()));
  for (auto [variable, pointer] :
       llvm::zip(llvm::drop_begin(variables, loop.op.getNumRegionIterArgs()),
                 loop.pointers.values()))
    graph.variables[variable.value].prefersA = pointer.stride == 1;

  builder.fill(body, [&] {
    Terms next = variables;
    if (trips && copies == 1 && !loop.op.getInductionVar().use_empty() &&
        style.has(Style::IndexFromCounter, builder.origin))
      next.back() =
          ~Term(builder.apply({Primitive::Copy}, {node.counter})[0]) + trips;
    for (Word copy = 0; copy < copies; ++copy)
      next = selectTurn(loop, next);
    return pass(next, variables);
  });
  Values results = builder.append(std::move(node), variables.size());
  for (auto [variable, result] : llvm::zip_equal(variables, results))
    variable.value = result;
  return variables;
}

void Selector::selectFor(scf::ForOp op) {
  if (loopsWithoutCounter.contains(op))
    return selectForWithoutCounter(op);

  CountedLoop loop{op};
  Terms state = getTerms(op.getInitArgs());
  findPointers(loop, state);
  findRecurrences(loop, state);
  state.push_back(constant(0));

  Word trips = getConstant(op.getUpperBound()).value_or(0);
  Word copies = chooseUnrolling(op, trips);
  Word peeled = copies == trips ? trips : trips % copies;
  if (peeled) {
    ValueRange variables = op.getRegionIterArgs();
    for (auto [index, initial] : llvm::enumerate(op.getInitArgs())) {
      loop.facts.push_back(getFacts(initial));
      if (keepsInverted(variables[index]))
        state[index] = ~Term(builder.compute(~state[index]));
    }
    for (Word turn = 0; turn < peeled; ++turn)
      state = selectTurn(loop, state);
    loop.facts.clear();
  }
  if (copies != trips)
    state = selectRepeatedTurns(loop, state, trips / copies, copies);
  define(op.getResults(), state);
  for (Operation &access : *op.getBody()) {
    pointerOfAccess.erase(&access);
    streamed.erase(&access);
  }
}

void Selector::selectForWithoutCounter(scf::ForOp op) {
  float trips = getConstant(op.getUpperBound()).value_or(typicalTrips);
  Node node{.kind = Node::While,
            .test = Opcode::If,
            .operands = get(op.getInitArgs()),
            .blocks = {graph.addBlock(trips), graph.addBlock(trips)}};
  ValueId bound = get(op.getUpperBound());
  node.operands.push_back(constant(0));
  Values state = addArguments(node.blocks[0], node.operands.size());

  builder.fill(node.blocks[0], [&] {
    Values yields = state;
    yields.back() = builder.compute(builder.bitXor(state.back(), bound));
    return yields;
  });
  builder.fill(node.blocks[1], [&] {
    CountedLoop loop{op};
    return builder.computeAll(selectTurn(loop, toTerms(state)));
  });
  define(op.getResults(), builder.append(std::move(node), state.size() - 1));
}
