//===- Dataflow.cpp - Facts and liveness in a whole node ------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//
//
// Known bits and ranges flow forward, and demanded bits flow backward. Both
// learn how values move by running the machine's own semantics. A bit is live
// only if it can reach a port, an address or a branch.
//
//===----------------------------------------------------------------------===//

#include "Dataflow.h"

#include "llvm/ADT/STLExtras.h"

using namespace espalier;
using namespace espalier::superopt;

namespace {

/// Known bits as the values of a machine.
struct Bits : KnownBits {
  friend Bits operator&(Bits x, Bits y) {
    return {{x.zeros | y.zeros, x.ones & y.ones}};
  }
  friend Bits operator|(Bits x, Bits y) {
    return {{x.zeros & y.zeros, x.ones | y.ones}};
  }
  friend Bits operator^(Bits x, Bits y) {
    return except(x.ones ^ y.ones, x.getUnknown() | y.getUnknown());
  }
  friend Bits operator+(Bits x, Bits y) {
    // A carry is known if it is the same in the least and the greatest sum.
    Word least = x.ones + y.ones;
    Word greatest = ~x.zeros + ~y.zeros;
    return except(least, (least ^ greatest) | x.getUnknown() | y.getUnknown());
  }
  static Bits except(Word word, Word unknown) {
    return {{~word & ~unknown, word & ~unknown}};
  }
};

/// Finds the bits of new values. It knows nothing of memory.
struct BitMachine : ga144::Registers<Bits> {
  explicit BitMachine(bool extended) : Registers(Bits()), extended(extended) {
    carry = Bits::except(0, 1);
  }

  static Bits constant(Word word) { return {KnownBits::constant(word)}; }
  static Bits shiftLeft(Bits x, unsigned n) {
    return {{~(~x.zeros << n), x.ones << n}};
  }
  static Bits shiftRight(Bits x, unsigned n) {
    return {{~(~x.zeros >> n), x.ones >> n}};
  }
  static Bits load(Bits) { return {}; }
  static void store(Bits, Bits) {}
  bool isExtended() const { return extended; }

  bool extended;
};

/// The register of which a value is a copy, if it is one.
struct Source {
  static constexpr uint8_t fresh = numRegisters;
  uint8_t reg = fresh;

  friend Source operator|(Source, Source) { return {}; }
  friend Source operator&(Source, Source) { return {}; }
  friend Source operator^(Source, Source) { return {}; }
  friend Source operator+(Source, Source) { return {}; }
};

struct SourceMachine : ga144::Registers<Source> {
  SourceMachine() : Registers(Source()) {}

  static Source constant(Word) { return {}; }
  static Source shiftLeft(Source, unsigned) { return {}; }
  static Source shiftRight(Source, unsigned) { return {}; }
  static Source load(Source) { return {}; }
  static void store(Source, Source) {}
  static bool isExtended() { return false; }
};

} // namespace

static PerRegister<Source> findSources(Opcode opcode, bool taken) {
  SourceMachine machine;
  for (Register reg = 0; reg < numRegisters; ++reg)
    getRegister(machine, reg).reg = reg;
  if (opcode == Opcode::FetchP)
    machine.push({});
  else if (opcode == Opcode::Call)
    machine.pushReturn({});
  else if (opcode == Opcode::Return || (isLoopEnd(opcode) && !taken))
    machine.popReturn();
  else if (!ga144::isControl(opcode) && opcode != Opcode::StoreP)
    ga144::execute(machine, opcode);

  PerRegister<Source> sources;
  for (Register reg = 0; reg < numRegisters; ++reg)
    sources[reg] = getRegister(machine, reg);
  return sources;
}

/// Where each register comes from.
static const PerRegister<Source> &getSources(Opcode opcode, bool taken) {
  static const auto table = [] {
    std::array<std::array<PerRegister<Source>, 2>, ga144::numOpcodes> table;
    for (auto [index, entry] : llvm::enumerate(table))
      entry = {findSources(Opcode(index), false),
               findSources(Opcode(index), true)};
    return table;
  }();
  return table[unsigned(opcode)][taken];
}

std::bitset<ga144::ramWords> superopt::getCells(KnownBits address) {
  if (address.ones & (ga144::ioBit | ga144::romBit))
    return 0;
  constexpr Word cellMask = ga144::ramWords - 1;
  KnownBits cell = {address.zeros | ~cellMask, address.ones & cellMask};
  std::bitset<ga144::ramWords> cells;
  for (Word index = 0; index < ga144::ramWords; ++index)
    cells[index] = cell.admits(index);
  return cells;
}

Dataflow::Dataflow(const FlowGraph &graph, llvm::ArrayRef<Operation> operations,
                   const Contents &entry, const Premises &premises)
    : graph(graph), operations(operations), premises(premises),
      contents(graph.steps.size()), live(graph.steps.size()) {
  contents.front() = entry;
  propagateContents();
  propagateLiveness();
}

//===----------------------------------------------------------------------===//
// Forward
//===----------------------------------------------------------------------===//

/// Adds to `top` what does not follow from the bits of the operands.
Facts Dataflow::getTopAfter(StepId id, bool taken, Facts top) const {
  const Operation &operation = getOperation(id);
  Opcode opcode = operation.opcode;
  if (opcode == Opcode::FetchP)
    return operation.literal;
  if (operation.clearsTop || (opcode == Opcode::If && taken))
    return Facts::constant(0);
  if (opcode == Opcode::If)
    top.range = {top.range.min + (top.range.min == 0),
                 top.range.max - (top.range.max == 0)};
  else if (opcode == Opcode::MinusIf && taken)
    top.range.min = std::max(top.range.min, 0);
  else if (opcode == Opcode::MinusIf)
    top.range.max = std::min(top.range.max, -1);
  else if (ga144::isFetch(opcode) && getAddress(id).isConstant())
    top.range = premises.ports.lookup(getAddress(id).ones);
  else if (isArithmetic(opcode) &&
           !(operation.extended && ga144::needsSettledAdder(opcode, 0)))
    top.range = getResultRange(opcode, getContents(id)[regS].facts.range,
                               getContents(id)[regT].facts.range);
  else
    return top;
  return Facts::combine(top.bits, top.range);
}

Contents Dataflow::getContentsAfter(StepId id, bool taken) const {
  Opcode opcode = getOperation(id).opcode;
  const Contents &before = getContents(id);
  BitMachine machine(getOperation(id).extended);
  for (Register reg : {regT, regS, regA})
    getRegister(machine, reg) = {before[reg].facts.bits};
  if (!ga144::isControl(opcode) && opcode != Opcode::FetchP)
    ga144::execute(machine, opcode);

  Contents after;
  for (auto [reg, source] : llvm::enumerate(getSources(opcode, taken)))
    after[reg] = source.reg == Source::fresh
                     ? Content{Facts::combine(getRegister(machine, reg))}
                     : before[source.reg];
  after[regT].facts = getTopAfter(id, taken, after[regT].facts);
  if (opcode == Opcode::Call) {
    after[regR] = {{}, id};
  } else if (isLoopEnd(opcode) && taken) {
    Range count = before[regR].facts.range;
    after[regR] = {count.min < 0 ? Facts()
                                 : Facts::combine({}, {0, count.max - 1})};
  }
  return after;
}

/// With `widens`, a bound that has to move goes as far as the bits let it, so
/// that a loop does not move it step by step.
static Content meet(const Content &old, const Content &added, bool widens) {
  Facts facts = old.facts.meet(added.facts);
  if (widens && facts.range != old.facts.range) {
    Range widest = Facts::combine(facts.bits).range;
    if (facts.range.min < old.facts.range.min)
      facts.range.min = std::min(facts.range.min, widest.min);
    if (facts.range.max > old.facts.range.max)
      facts.range.max = std::max(facts.range.max, widest.max);
  }
  return {facts, old.call == added.call ? old.call : FlowGraph::none};
}

void Dataflow::propagateContents() {
  llvm::BitVector pending(contents.size());
  for (int id = 0; id >= 0; id = pending.find_first()) {
    pending.reset(id);
    for (FlowGraph::Edge edge : graph.steps[id].successors) {
      Contents after = getContentsAfter(id, edge.taken);
      std::optional<Contents> &before = contents[edge.to];
      // Every cycle has an edge that does not lead to a higher number.
      for (Register reg = 0; before && reg < numRegisters; ++reg)
        after[reg] = meet((*before)[reg], after[reg], edge.to <= StepId(id));
      if (before != after)
        pending.set(edge.to);
      before = after;
    }
  }
}

//===----------------------------------------------------------------------===//
// Backward
//===----------------------------------------------------------------------===//

void Dataflow::demandOperands(StepId id, const LiveSet &after,
                              LiveSet &before) const {
  const Operation &operation = getOperation(id);
  Opcode opcode = operation.opcode;
  // The carry is not tracked, so it always counts as live.
  bool setsCarry = operation.extended && ga144::needsSettledAdder(opcode, 0);
  Demand demand = getDemand(opcode, getBits(id, regS), getBits(id, regT),
                            setsCarry ? ga144::wordMask : after.bits[regT],
                            after.bits[regA]);
  before.bits[regS] |= demand.s;
  before.bits[regT] |= demand.t;
  before.bits[regA] |= demand.a;
}

void Dataflow::demandAccess(StepId id, const LiveSet &after,
                            LiveSet &before) const {
  Opcode opcode = getOperation(id).opcode;
  Register base = getAddressRegister(opcode);
  before.bits[base] |= ga144::addressMask | after.bits[base];
  KnownBits address = getAddress(id);
  std::bitset<ga144::ramWords> cells = getCells(address);
  if (ga144::isFetch(opcode)) {
    if (after.bits[regT])
      before.ram |= cells;
    return;
  }
  if (!(address.zeros & ga144::ioBit) || (after.ram & cells).any())
    before.bits[regT] = ga144::wordMask;
  if (address.isConstant())
    before.ram &= ~cells;
}

LiveSet Dataflow::getLiveBefore(StepId id, bool taken,
                                const LiveSet &after) const {
  Opcode opcode = getOperation(id).opcode;
  LiveSet before = {{}, after.ram};
  for (auto [source, bits] : llvm::zip(getSources(opcode, taken), after.bits))
    if (source.reg != Source::fresh)
      before.bits[source.reg] |= bits;
  if (isAccess(opcode))
    demandAccess(id, after, before);
  else if (opcode == Opcode::SetB)
    before.bits[regT] |= after.bits[regB];
  else if (isArithmetic(opcode) && !getOperation(id).clearsTop)
    demandOperands(id, after, before);
  return before;
}

void Dataflow::propagateLiveness() {
  llvm::BitVector pending(live.size(), true);
  for (int id = pending.find_last(); id >= 0; id = pending.find_last()) {
    pending.reset(id);
    LiveSet before;
    Opcode opcode = getOperation(id).opcode;
    if (opcode == Opcode::If)
      before.bits[regT] = ga144::wordMask;
    else if (opcode == Opcode::MinusIf)
      before.bits[regT] = ga144::signBit;
    else if (opcode == Opcode::Return || isLoopEnd(opcode))
      before.bits[regR] = ga144::wordMask;
    for (FlowGraph::Edge edge : graph.steps[id].successors)
      before |= getLiveBefore(id, edge.taken, live[edge.to]);
    if (premises.keepsMemory)
      before.ram.set();
    if (std::exchange(live[id], before) != before)
      for (StepId predecessor : graph.steps[id].predecessors)
        pending.set(predecessor);
  }
}
