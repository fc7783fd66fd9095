//===- Scheduler.cpp - The search for code that runs a plan ---------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//
//
// A best-first search over machine states. An instruction may move values in
// any way, but may compute only what the plan still needs. Values that are no
// longer needed become junk, so states that differ only in them are the same
// state.
//
//===----------------------------------------------------------------------===//

#include "Scheduler.h"
#include "Estimate.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/bit.h"
#include "llvm/Support/xxhash.h"

#include <queue>

using namespace espalier;
using namespace espalier::superopt;

namespace {

/// A state and the place in the word at which it was reached.
struct Position {
  State state;
  Cursor cursor;

  /// Positions are told apart by this alone: a collision only loses code.
  uint64_t hash() const {
    auto bytes = llvm::bit_cast<std::array<uint8_t, sizeof(Position)>>(*this);
    // DenseMap reserves the greatest keys.
    return llvm::xxh3_64bits(bytes) >> 1;
  }
};

struct Node {
  Position position;
  ValueSet needed;
  Cost cost;
  unsigned parent;
  /// The move from the parent. `dup or` is one move, with the opcode of `or`
  /// and the value 0, because junk cannot be told from other junk.
  Opcode opcode;
  ValueId literal;
};

class Scheduler {
public:
  Scheduler(const Plan &plan, const CostModel &model, Cost bound);

  SearchResult run(Cursor start, uint64_t budget);

private:
  ValueId lookup(Opcode opcode, ValueId s, ValueId t);
  void expand(unsigned id);
  void tryShuffles();
  void tryArithmetic();
  void tryLiterals();
  void tryAccess(Opcode opcode);
  void add(const State &state, Opcode opcode, ValueId literal = junk);
  void add(Node node);
  bool isGoal(const State &state) const;
  Code getCode(Node node) const;

  const Plan &plan;
  const CostModel &model;
  Cost bound;
  ValueId zero;
  ValueSet literals;
  ValueSet addresses;
  ValueSet cellAddresses;
  /// What `@+` and `!+` make of each value in A.
  std::array<ValueId, maxValues> incremented = {};
  /// One more than the result of each arithmetic opcode that was looked up.
  std::array<std::array<std::array<uint8_t, maxValues>, maxValues>,
             unaryOpcodes.size() + binaryOpcodes.size()>
      results = {};

  std::vector<Node> nodes;
  llvm::DenseMap<uint64_t, Cost> cheapest;
  /// The priority of a node and its index. Among equals the newest comes first,
  /// which is the closest to a goal.
  std::priority_queue<std::pair<int, unsigned>> queue;
  /// The node that is being expanded.
  Node current = {};
  unsigned currentId = 0;
  SearchResult result;
};

} // namespace

Scheduler::Scheduler(const Plan &plan, const CostModel &model, Cost bound)
    : plan(plan), model(model), bound(bound),
      zero(plan.find(Samples::constant(0))) {
  auto noteAddress = [&](ValueId address) {
    addresses.set(address);
    incremented[address] = plan.find(plan.increment(address));
  };
  for (ValueId address : plan.cells) {
    cellAddresses.set(address);
    noteAddress(address);
  }
  for (const Plan::Event &event : plan.events)
    noteAddress(event.address);
  for (auto [id, value] : llvm::enumerate(plan.values))
    literals[id] = value.literal.has_value();
}

ValueId Scheduler::lookup(Opcode opcode, ValueId s, ValueId t) {
  uint8_t &entry =
      results[unsigned(opcode) - unsigned(Opcode::ShiftLeft)][s][t];
  if (entry == 0)
    entry = 1 + plan.find(compute(opcode, plan.values[s].samples,
                                  plan.values[t].samples));
  return entry - 1;
}

bool Scheduler::isGoal(const State &state) const {
  auto matches = [](ValueId goal, ValueId value) {
    return goal == junk || goal == value;
  };
  return state.events == plan.goal.events &&
         llvm::equal(plan.goal.registers, state.registers, matches) &&
         llvm::equal(plan.goal.cells, state.cells, matches);
}

Code Scheduler::getCode(Node node) const {
  Code code;
  for (; node.opcode != Opcode::Nop; node = nodes[node.parent]) {
    code.push_back({node.opcode});
    if (node.opcode == Opcode::FetchP)
      code.back().literal = *plan.values[node.literal].literal;
    else if (node.literal != junk)
      code.push_back({Opcode::Dup});
  }
  std::reverse(code.begin(), code.end());
  return code;
}

void Scheduler::add(Node node) {
  ++result.work;
  State &state = node.position.state;
  std::optional<Estimate> rest = estimate(plan, state, model);
  if (!rest || node.cost + rest->cost >= bound)
    return;
  node.needed = rest->needed | cellAddresses;
  for (ValueId &value : llvm::concat<ValueId>(state.registers, state.cells))
    value = node.needed[value] ? value : junk;
  auto [it, isNew] = cheapest.try_emplace(node.position.hash(), node.cost);
  if (!isNew && it->second <= node.cost)
    return;
  it->second = node.cost;

  if (rest->cost == 0 && isGoal(state)) {
    result.candidates.emplace(node.cost, getCode(node));
    // Code that costs a nop more may suit what follows the window better.
    bound = std::min(bound, node.cost + model.get(Opcode::Dup));
    return;
  }
  // The estimate is low, so it gets more weight than the cost so far.
  queue.emplace(-int(2 * node.cost + 3 * rest->cost), nodes.size());
  nodes.push_back(node);
}

void Scheduler::add(const State &state, Opcode opcode, ValueId literal) {
  Node node = {{state, current.position.cursor},
               {},
               current.cost,
               currentId,
               opcode,
               literal};
  if (opcode == Opcode::Xor && literal != junk)
    node.cost += model.append(Opcode::Dup, node.position.cursor);
  node.cost += model.append(opcode, node.position.cursor);
  add(node);
}

void Scheduler::tryShuffles() {
  const State &state = current.position.state;
  auto tryShuffle = [&](Opcode opcode, bool isUseful) {
    if (!isUseful)
      return;
    State next = state;
    next.shuffle(opcode);
    add(next, opcode);
  };
  Opcode last = current.opcode;
  bool copied = last == Opcode::Dup || last == Opcode::Over ||
                last == Opcode::GetA || last == Opcode::FetchP;
  ValueId top = state[regT];
  tryShuffle(Opcode::Drop, !copied);
  tryShuffle(Opcode::Dup, true);
  tryShuffle(Opcode::Over, state[regS] != junk && state[regS] != top);
  tryShuffle(Opcode::GetA, state[regA] != junk && state[regA] != top);
  tryShuffle(Opcode::Push, last != Opcode::Pop);
  tryShuffle(Opcode::Pop, last != Opcode::Push);
  tryShuffle(Opcode::SetA, top != junk && top != state[regA]);
  tryShuffle(Opcode::SetB, top != junk && top != state[regB] &&
                               (addresses[top] || top == plan.goal[regB]));
}

void Scheduler::tryArithmetic() {
  const State &state = current.position.state;
  auto tryOpcode = [&](Opcode opcode, ValueId s) {
    ValueId value = lookup(opcode, s, state[regT]);
    if (!current.needed[value])
      return;
    State next = state;
    if (isBinary(opcode))
      next.pop();
    next[regT] = value;
    add(next, opcode);
  };
  if (state[regT] == junk)
    return;
  for (Opcode opcode : unaryOpcodes)
    tryOpcode(opcode, junk);
  if (state[regS] != junk)
    for (Opcode opcode : binaryOpcodes)
      tryOpcode(opcode, state[regS]);
}

void Scheduler::tryLiterals() {
  for (uint64_t rest = (literals & current.needed).to_ullong(); rest != 0;
       rest &= rest - 1) {
    ValueId value = llvm::countr_zero(rest);
    State next = current.position.state;
    next.push(value);
    add(next, Opcode::FetchP, value);
  }
  if (current.needed[zero]) {
    State next = current.position.state;
    next.push(junk);
    next.pop();
    next[regT] = zero;
    add(next, Opcode::Xor, zero);
  }
}

void Scheduler::tryAccess(Opcode opcode) {
  State next = current.position.state;
  ValueId address = next[getAddressRegister(opcode)];
  bool isStore = ga144::isStore(opcode);
  if (cellAddresses[address]) {
    ValueId &cell =
        next.cells[llvm::find(plan.cells, address) - plan.cells.begin()];
    if ((isStore ? next[regT] : cell) == junk)
      return;
    if (isStore)
      cell = next.pop();
    else
      next.push(cell);
  } else {
    if (next.events == plan.events.size())
      return;
    const Plan::Event &event = plan.events[next.events++];
    if (event.address != address || event.isStore != isStore ||
        (isStore && next.pop() != event.value))
      return;
    if (!isStore)
      next.push(event.value);
  }
  if (opcode == Opcode::FetchPlus || opcode == Opcode::StorePlus) {
    next[regA] = incremented[address];
    if (next[regA] == address || next[regA] == junk)
      return;
  }
  add(next, opcode);
}

void Scheduler::expand(unsigned id) {
  current = nodes[id];
  currentId = id;
  if (cheapest.lookup(current.position.hash()) < current.cost)
    return;
  tryShuffles();
  tryLiterals();
  tryArithmetic();
  for (Opcode opcode : {Opcode::FetchPlus, Opcode::FetchB, Opcode::Fetch,
                        Opcode::StorePlus, Opcode::StoreB, Opcode::Store})
    tryAccess(opcode);
}

SearchResult Scheduler::run(Cursor start, uint64_t budget) {
  add({{plan.start, start}, {}, 0, 0, Opcode::Nop, junk});
  while (!queue.empty() && result.work < budget) {
    unsigned id = queue.top().second;
    queue.pop();
    expand(id);
  }
  result.outOfBudget = !queue.empty();
  return std::move(result);
}

SearchResult superopt::schedule(const Plan &plan, Cursor start,
                                const CostModel &model, Cost bound,
                                uint64_t budget) {
  return Scheduler(plan, model, bound).run(start, budget);
}
