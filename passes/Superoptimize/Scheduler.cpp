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
// States with equally many operations to go share a queue, and the queues take
// turns. So a long window gets to its end early and is then improved, and a
// pure shuffle, which has one queue, is solved exactly.
//
//===----------------------------------------------------------------------===//

#include "Scheduler.h"
#include "Estimate.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/bit.h"

#include <queue>

using namespace espalier;
using namespace espalier::superopt;

namespace {

/// A state and the place in the word at which it was reached.
struct Position {
  State state;
  Cursor cursor;

  /// Positions are told apart by this alone: a collision only loses code.
  uint64_t hash() const { return hashBytes(this, sizeof(*this)); }
};
static_assert(std::has_unique_object_representations_v<Position>);

/// What takes one state to the next.
struct Move {
  enum class Kind : uint8_t {
    Start,
    Single,
    /// `@p` with the value `index`.
    Literal,
    /// `dup or`, which is one move because junk cannot be told from other junk.
    Clear,
    /// The run with the number `index`.
    Run,
  };
  Kind kind = Kind::Start;
  Opcode opcode = Opcode::Nop;
  uint8_t index = 0;
};

struct Node {
  Position position;
  ValueSet needed;
  Cost cost;
  unsigned parent;
  Move move;
};

class Scheduler {
public:
  Scheduler(const Plan &plan, const Window &window, const CostModel &model,
            Cost bound);

  Proposal run(uint64_t budget);

private:
  /// The negated least cost through a node, and its index. Among equals the
  /// newest comes first, which is the closest to a goal.
  using Queue = std::priority_queue<std::pair<int, unsigned>>;

  ValueId lookup(Opcode opcode, ValueId s, ValueId t);
  bool expandBest(Queue &queue);
  void tryShuffles();
  void tryArithmetic();
  void tryShifts();
  void tryLiterals();
  void tryAccess(Opcode opcode);
  void tryArithmeticEvent();
  void add(const State &state, Opcode opcode) {
    add(state, {Move::Kind::Single, opcode});
  }
  void addRun(State state, const Plan::Run &run);
  void add(const State &state, Move move);
  bool isGoal(const State &state) const;
  Code getCode(Node node) const;

  const Plan &plan;
  const Window &window;
  const CostModel &model;
  ValueId zero;
  ValueSet literals;
  ValueSet addresses;
  ValueSet cellAddresses;
  /// The values that several shifts make.
  llvm::SmallVector<ValueId> shifted;
  /// What `@+` and `!+` make of each value in A.
  std::array<ValueId, maxValues> incremented = {};
  /// One more than the result of each arithmetic opcode that was looked up.
  std::array<std::array<std::array<uint8_t, maxValues>, maxValues>,
             unsigned(Opcode::Xor) - unsigned(Opcode::MultiplyStep)>
      results = {};

  std::vector<Node> nodes;
  llvm::DenseMap<uint64_t, Cost> cheapest;
  /// By the steps that are left. Those beyond the start's share its queue.
  std::vector<Queue> queues;
  /// The node that is being expanded.
  Node current = {};
  unsigned currentId = 0;
  Proposal result;
};

} // namespace

Scheduler::Scheduler(const Plan &plan, const Window &window,
                     const CostModel &model, Cost bound)
    : plan(plan), window(window), model(model),
      zero(plan.find(Samples::constant(0))), result{.cost = bound} {
  auto noteAddress = [&](ValueId address) {
    addresses.set(address);
    incremented[address] = plan.find(plan.increment(address));
  };
  for (ValueId address : plan.cells) {
    cellAddresses.set(address);
    noteAddress(address);
  }
  for (const Plan::Event &event : plan.events)
    if (event.isAccess())
      noteAddress(event.a);
  for (auto [id, value] : llvm::enumerate(plan.values)) {
    literals[id] = value.literal.has_value();
    if (value.recipe.kind == Recipe::Kind::Computed &&
        plan.findRun(value.recipe))
      shifted.push_back(id);
  }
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
  for (; node.move.kind != Move::Kind::Start; node = nodes[node.parent]) {
    auto [kind, opcode, index] = node.move;
    if (kind == Move::Kind::Run)
      llvm::append_range(code, llvm::reverse(plan.runs[index].code));
    else if (kind == Move::Kind::Literal)
      code.push_back({opcode, *plan.values[index].literal});
    else
      code.push_back({opcode});
    if (kind == Move::Kind::Clear)
      code.push_back({Opcode::Dup});
  }
  std::reverse(code.begin(), code.end());
  return code;
}

void Scheduler::add(const State &next, Move move) {
  ++result.work;
  std::optional<Estimate> rest = estimate(plan, next, model);
  if (!rest)
    return;
  Node node = {{next, current.position.cursor},
               rest->needed | cellAddresses,
               current.cost,
               currentId,
               move};
  auto &[state, cursor] = node.position;
  if (move.kind == Move::Kind::Clear)
    node.cost += model.append(Opcode::Dup, cursor);
  if (move.kind == Move::Kind::Run)
    node.cost += model.append(plan.runs[move.index].code, cursor);
  else if (move.kind != Move::Kind::Start)
    node.cost += model.append(move.opcode, cursor);
  if (node.cost + rest->cost >= result.cost)
    return;

  for (ValueId &value : state.registers)
    value = node.needed[value] ? value : junk;
  for (ValueId &value : state.cells)
    value = node.needed[value] ? value : junk;
  auto [it, isNew] = cheapest.try_emplace(node.position.hash(), node.cost);
  if (!isNew && it->second <= node.cost)
    return;
  it->second = node.cost;

  if (rest->cost == 0 && isGoal(state)) {
    if (Cost cost = node.cost + model.finish(window, cursor);
        cost < result.cost)
      result.merge({getCode(node), cost});
    return;
  }
  if (queues.empty())
    queues.resize(rest->steps + 1);
  queues[std::min<size_t>(rest->steps, queues.size() - 1)].emplace(
      -int(node.cost + rest->cost), nodes.size());
  nodes.push_back(node);
}

void Scheduler::addRun(State state, const Plan::Run &run) {
  if (contains(run.code, Opcode::MicroNext))
    state.passCount();
  add(state, {Move::Kind::Run, Opcode::Nop, uint8_t(&run - plan.runs.data())});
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
  Opcode last = current.move.opcode;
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
    for (Opcode opcode : getBinaryOpcodes(window.extended))
      tryOpcode(opcode, state[regS]);
}

void Scheduler::tryShifts() {
  for (ValueId value : shifted) {
    State next = current.position.state;
    Recipe recipe = plan.values[value].recipe;
    if (current.needed[value] &&
        std::exchange(next[regT], value) == recipe.first)
      addRun(next, *plan.findRun(recipe));
  }
}

void Scheduler::tryLiterals() {
  for (uint64_t rest = (literals & current.needed).to_ullong(); rest != 0;
       rest &= rest - 1) {
    ValueId value = llvm::countr_zero(rest);
    State next = current.position.state;
    next.push(value);
    add(next, {Move::Kind::Literal, Opcode::FetchP, value});
  }
  if (current.needed[zero]) {
    State next = current.position.state;
    next.push(junk);
    next.pop();
    next[regT] = zero;
    add(next, {Move::Kind::Clear, Opcode::Xor});
  }
}

void Scheduler::tryAccess(Opcode opcode) {
  using Kind = Plan::Event::Kind;
  ValueId address = current.position.state[getAddressRegister(opcode)];
  if (!addresses[address])
    return;
  State next = current.position.state;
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
    if (event.a != address ||
        event.kind != (isStore ? Kind::Write : Kind::Read) ||
        (isStore && next.pop() != event.t))
      return;
    if (!isStore)
      next.push(event.result);
  }
  if (advancesA(opcode)) {
    next[regA] = incremented[address];
    if (next[regA] == address || next[regA] == junk)
      return;
  }
  add(next, opcode);
}

void Scheduler::tryArithmeticEvent() {
  State next = current.position.state;
  if (next.events == plan.events.size())
    return;
  const Plan::Event &event = plan.events[next.events++];
  if (event.kind == Plan::Event::Kind::Sum &&
      std::minmax(next[regS], next[regT]) == std::minmax(event.s, event.t)) {
    next.pop();
    next[regT] = event.result;
    add(next, Opcode::Add);
  } else if (event.kind == Plan::Event::Kind::Product &&
             next[regS] == event.s && next[regT] == event.t &&
             next[regA] == event.a) {
    next[regT] = event.result;
    next[regA] = event.low;
    addRun(next, plan.runs[event.steps]);
  }
}

/// Returns whether the queue had anything that could still pay.
bool Scheduler::expandBest(Queue &queue) {
  do {
    if (queue.empty() || Cost(-queue.top().first) >= result.cost)
      return false;
    currentId = queue.top().second;
    current = nodes[currentId];
    queue.pop();
  } while (cheapest.lookup(current.position.hash()) < current.cost);

  tryShuffles();
  tryLiterals();
  tryArithmetic();
  tryShifts();
  tryArithmeticEvent();
  for (Opcode opcode : {Opcode::FetchPlus, Opcode::FetchB, Opcode::Fetch,
                        Opcode::StorePlus, Opcode::StoreB, Opcode::Store})
    tryAccess(opcode);
  return true;
}

Proposal Scheduler::run(uint64_t budget) {
  current.position.cursor = window.start;
  add(plan.start, Move());
  do {
    result.outOfBudget = false;
    for (Queue &queue : llvm::reverse(queues))
      result.outOfBudget |= expandBest(queue);
  } while (result.outOfBudget && result.work < budget);
  return std::move(result);
}

Proposal superopt::schedule(const Plan &plan, const Window &window,
                            const CostModel &model, Cost bound,
                            uint64_t budget) {
  return Scheduler(plan, window, model, bound).run(budget);
}
