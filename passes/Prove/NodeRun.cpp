//===- NodeRun.cpp - Encoded F18A code, run on terms ----------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "NodeRun.h"

#include "target/GA144/Assembly.h"
#include "llvm/ADT/STLExtras.h"

using namespace espalier;
using namespace espalier::prove;
using ga144::Opcode;

//===----------------------------------------------------------------------===//
// One node
//===----------------------------------------------------------------------===//

static bool isInRam(Word address) {
  return !(address & (ga144::romBit | ga144::ioBit));
}

SymbolicNode::SymbolicNode(const ga144::NodeImage &image, Solver &solver)
    : Registers(solver.getNumber(0)), isSafe(solver.getTruth(true)),
      ram(ga144::ramWords, t), p(image.p), latch(t) {
  unsigned number = 0;
  forEachCell([&](Term &cell) {
    cell = solver.getVariable(image.id.str() + "." + std::to_string(number++));
  });
  carry = carry & constant(1);
  a = image.a ? constant(*image.a) : a;
  b = constant(image.b.value_or(ga144::ioAddress));
  for (auto [cell, loaded] : llvm::zip(ram, image.ram))
    cell = constant(loaded);
  std::vector<ga144::ListedWord> words = ga144::disassembleWords(image);
  numDataWords = llvm::find_if(words, std::mem_fn(&ga144::ListedWord::isCode)) -
                 words.begin();
}

void SymbolicNode::forEachCell(llvm::function_ref<void(Term &)> visit) {
  for (Term *cell : {&t, &s, &r, &a, &b, &carry})
    visit(*cell);
  for (unsigned depth = 0; depth < ga144::ringCells; ++depth) {
    visit(dataRing[depth]);
    visit(returnRing[depth]);
  }
  llvm::for_each(ram, visit);
}

bool SymbolicNode::isIdle() const {
  return slot == ga144::numSlots && !isInRam(p);
}

std::optional<Word> SymbolicNode::getFreshWord() const {
  return slot == 0 && isInRam(wordAddress)
             ? std::optional(wordAddress % ga144::ramWords)
             : std::nullopt;
}

std::optional<Transfer> SymbolicNode::getTransfer() const {
  std::optional<Word> address = p;
  bool writes = slot != ga144::numSlots && ga144::isStore(getOpcode());
  if (slot != ga144::numSlots && !ga144::advancesP(getOpcode())) {
    if (!writes && !ga144::isFetch(getOpcode()))
      return std::nullopt;
    bool usesB = getOpcode() == Opcode::FetchB || getOpcode() == Opcode::StoreB;
    address = (usesB ? b : a).getNumber();
  }
  if (!address || isInRam(*address))
    return std::nullopt;
  return Transfer{*address & ga144::addressMask,
                  writes ? std::optional(t) : std::nullopt};
}

std::optional<Claim> SymbolicNode::getBranchClaim() const {
  if (slot == ga144::numSlots)
    return std::nullopt;
  switch (getOpcode()) {
  case Opcode::If:
    return isZero(t);
  case Opcode::MinusIf:
    return negate(isNegative(t));
  case Opcode::Next:
  case Opcode::MicroNext:
    return negate(isZero(r));
  default:
    return std::nullopt;
  }
}

bool SymbolicNode::branchesBack() const {
  if (slot == ga144::numSlots || getOpcode() == Opcode::Call)
    return false;
  return getOpcode() == Opcode::MicroNext ||
         (ga144::isBranch(getOpcode()) &&
          ga144::getBranchTarget(word, slot, p) <= wordAddress);
}

Term SymbolicNode::shiftRight(const Term &x, unsigned n) const {
  std::optional<Word> known = x.getNumber();
  return known ? constant(*known >> n) : Term(z3::lshr(x, constant(n)));
}

/// The words that a computed address may name.
llvm::MutableArrayRef<Term> SymbolicNode::reach(const Term &address) {
  isSafe = conjoin(isSafe, isBelow(address, constant(numDataWords)));
  return llvm::MutableArrayRef(ram).take_front(numDataWords);
}

Term SymbolicNode::load(const Term &address) {
  if (std::optional<Word> known = address.getNumber())
    return isInRam(*known) ? ram[*known % ga144::ramWords] : latch;
  return selectCell(reach(address), address);
}

void SymbolicNode::store(const Term &address, const Term &value) {
  std::optional<Word> known = address.getNumber();
  if (!known)
    storeCell(reach(address), address, value);
  else if (isInRam(*known))
    ram[*known % ga144::ramWords] = value;
}

/// Z3 cannot see the product in a run of steps, so the run is given as one: k
/// steps add S times the low k bits of A to T, and shift T:A right by k.
void SymbolicNode::multiply() {
  using ga144::wordBits;
  if (!product || product->steps == wordBits || !z3::eq(product->s, s) ||
      !z3::eq(product->t, t) || !z3::eq(product->a, a))
    product = {s, t, a, t, a, 0};
  unsigned k = ++product->steps;
  z3::expr sum =
      z3::sext(product->firstT, wordBits) +
      z3::sext(s, wordBits) *
          z3::zext(product->firstA.extract(k - 1, 0), 2 * wordBits - k);
  t = product->t = sum.extract(wordBits - 1 + k, k);
  a = product->a =
      z3::concat(sum, product->firstA).extract(wordBits - 1 + k, k);
}

bool SymbolicNode::branch(bool isTaken) {
  Opcode opcode = getOpcode();
  std::optional<Word> target = ga144::getBranchTarget(word, slot, p);
  if (opcode == Opcode::Next || opcode == Opcode::MicroNext) {
    if (isTaken)
      r = r - constant(1);
    else
      popReturn();
  }
  if (opcode == Opcode::MicroNext) {
    slot = isTaken ? 0 : slot + 1;
    return true;
  }
  if (opcode == Opcode::Return) {
    target = popReturn().getNumber();
    calls.resize(std::max<size_t>(calls.size(), 1) - 1);
  } else if (opcode == Opcode::Call) {
    pushReturn(constant(p));
    calls.push_back(p);
  } else if (opcode != Opcode::Jump && !isTaken) {
    target = p;
  }
  slot = ga144::numSlots;
  p = target.value_or(0) & ga144::programCounterMask;
  return target && opcode != Opcode::Exchange;
}

bool SymbolicNode::step(bool isTaken, const std::optional<Term> &received) {
  auto takeAddress = [&] {
    return constant(
        std::exchange(p, ga144::incrementAddress(ga144::WordArithmetic(), p)) &
        ga144::addressMask);
  };
  latch = received.value_or(latch);
  if (slot == ga144::numSlots) {
    wordAddress = p;
    slot = 0;
    std::optional<Word> fetched = load(takeAddress()).getNumber();
    word = fetched.value_or(0);
    return fetched.has_value();
  }
  Opcode opcode = getOpcode();
  if (ga144::isControl(opcode))
    return branch(isTaken);
  ++slot;
  if (opcode == Opcode::FetchP)
    push(load(takeAddress()));
  else if (opcode == Opcode::StoreP)
    store(takeAddress(), pop());
  else if (opcode == Opcode::MultiplyStep && !isExtended() &&
           !(a.getNumber() && s.getNumber() && t.getNumber()))
    multiply();
  else
    ga144::execute(*this, opcode);
  return true;
}

//===----------------------------------------------------------------------===//
// A core and its banks
//===----------------------------------------------------------------------===//

std::vector<Word> NodeState::getPlace() const {
  std::vector<Word> place = nodes.front().calls;
  for (const SymbolicNode &node : nodes)
    llvm::append_range(place, node.getPlace());
  return place;
}

std::vector<Term> NodeState::getCells() {
  std::vector<Term> cells;
  for (SymbolicNode &node : nodes)
    node.forEachCell([&](Term &cell) { cells.push_back(cell); });
  return cells;
}

void NodeState::setCells(llvm::ArrayRef<Term> cells) {
  for (SymbolicNode &node : nodes)
    node.forEachCell([&](Term &cell) { cell = cells.consume_front(); });
}

/// Adds `state` to `states`, as a part of one that is at the same place.
static void mergeState(NodeState state, std::vector<NodeState> &states) {
  auto twin = std::ranges::find(states, state.getPlace(), &NodeState::getPlace);
  if (twin == states.end())
    return states.push_back(std::move(state));
  std::vector<Term> cells = twin->getCells();
  for (auto [cell, other] : llvm::zip_equal(cells, state.getCells()))
    cell = choose(state.guard, other, cell);
  twin->setCells(cells);
  for (auto [node, other] : llvm::zip_equal(twin->nodes, state.nodes))
    if (!z3::eq(node.isSafe, other.isSafe))
      node.isSafe = z3::ite(state.guard, other.isSafe, node.isSafe);
  twin->guard = twin->guard || state.guard;
  twin->laps = std::max(twin->laps, state.laps);
}

/// Takes `state` one way through a branch of a node, and a copy the other.
bool NodeRun::fork(NodeState &state, size_t number, const Claim &taken,
                   std::vector<NodeState> &forks) {
  auto mayBe = [&](const Claim &claim) {
    return claim.is_true() ||
           solver.mayHold(conjoin(conjoin(premise, state.guard), claim));
  };
  bool isTaken = mayBe(taken);
  if (isTaken && mayBe(negate(taken))) {
    NodeState &other = forks.emplace_back(state);
    other.guard = conjoin(other.guard, negate(taken));
    other.nodes[number].step(/*isTaken=*/false);
    state.guard = conjoin(state.guard, taken);
  }
  state.laps += isTaken && state.nodes[number].branchesBack();
  return state.nodes[number].step(isTaken);
}

NodeRun::Outcome NodeRun::step(NodeState &state,
                               std::vector<NodeState> &forks) {
  // Banks run until they wait for the core.
  size_t number = state.nodes.size() - 1;
  while (number > 0 && state.nodes[number].getTransfer())
    --number;
  SymbolicNode &node = state.nodes[number];
  bool isKnown = true;
  if (std::optional<Claim> taken = node.getBranchClaim()) {
    isKnown = fork(state, number, *taken, forks);
  } else if (std::optional<Transfer> transfer = node.getTransfer()) {
    const Word *port = llvm::find(bankPorts, transfer->port);
    if (port == bankPorts.end() || node.isIdle())
      return Outcome::Stopped;
    SymbolicNode &bank = state.nodes[port - bankPorts.begin() + 1];
    Transfer answer = *bank.getTransfer();
    isKnown = answer.port == *port &&
              answer.written.has_value() != transfer->written.has_value() &&
              bank.step(false, transfer->written) &&
              node.step(false, answer.written);
  } else {
    state.laps += node.branchesBack();
    isKnown = node.step(/*isTaken=*/true);
  }
  return isKnown ? Outcome::Moved : Outcome::Lost;
}

std::optional<std::vector<NodeState>>
NodeRun::advance(std::vector<NodeState> states, llvm::ArrayRef<Word> heads,
                 bool mustMove) {
  auto isAtHead = [&](const NodeState &state) {
    std::optional<Word> word = state.nodes.front().getFreshWord();
    return word && llvm::is_contained(heads, *word) &&
           llvm::all_of(llvm::drop_begin(state.nodes), [](auto &bank) {
             return bank.getTransfer().has_value();
           });
  };
  std::vector<NodeState> stopped;
  while (!states.empty()) {
    // The one that is furthest behind may yet catch up with another.
    auto first = std::ranges::min_element(states, {}, [](NodeState &state) {
      return std::pair(state.laps, state.getPlace());
    });
    NodeState state = std::move(*first);
    states.erase(first);
    std::vector<NodeState> forks;
    Outcome outcome = !std::exchange(mustMove, false) && isAtHead(state)
                          ? Outcome::Stopped
                          : step(state, forks);
    if (outcome == Outcome::Lost || stepsLeft-- == 0 || solver.isSpent())
      return std::nullopt;
    mergeState(std::move(state), outcome == Outcome::Moved ? states : stopped);
    for (NodeState &other : forks)
      mergeState(std::move(other), states);
  }
  return stopped;
}
