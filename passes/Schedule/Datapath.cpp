//===- Datapath.cpp - One processor's registers and ports -----------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "passes/Schedule/Datapath.h"

namespace espalier::schedule {
using namespace toolkit;

/// How far back a load or a spill looks for a slot.
constexpr int transferWindow = 24;

Constant addWord(BlockCode &code, Word word) {
  code.words.push_back(word);
  return {0, SymbolId(code.words.size() - 1)};
}

Datapath::Datapath(const Task &task, unsigned processor, BlockCode &code)
    : machine(task.machine), processor(processor), code(code),
      roomySides(task.roomySides[processor]) {
  reserve(task.reserved[processor]);
}

Instruction &Datapath::at(int cycle) {
  std::vector<Instruction> &instructions = code.instructions[processor];
  if (unsigned(cycle) >= instructions.size())
    instructions.resize(cycle + 1);
  return instructions[cycle];
}

std::optional<Side> Datapath::findSide(int cycle, uint8_t sides) {
  // Alternating spreads the words, and so their later loads, over the banks.
  for (unsigned i = 0; i < numSides; ++i) {
    auto side = Side((cycle + i) % numSides);
    if (sides & getMask(side) && isFree(cycle, side))
      return side;
  }
  return std::nullopt;
}

bool Datapath::canIssue(Unit unit, int cycle) {
  unsigned landing = cycle + machine.getLatency(unit);
  if (landing >= isResultPortTaken.size())
    isResultPortTaken.resize(2 * landing + 1);
  return (unit == Unit::Adder || cycle >= multiplierFree) &&
         !isResultPortTaken[landing] &&
         at(cycle).arithmetic.opcode == Opcode::None;
}

void Datapath::issue(const Arithmetic &arithmetic, int cycle) {
  Unit unit = getUnit(arithmetic.opcode);
  at(cycle).arithmetic = arithmetic;
  isResultPortTaken[cycle + machine.getLatency(unit)] = true;
  if (unit != Unit::Divider)
    return;
  multiplierFree = cycle + machine.divideBlock + 1;
  code.cycles = std::max<unsigned>(code.cycles, multiplierFree);
}

void Datapath::preload(Value &value, uint8_t reg) {
  registers[reg].value = &value;
  value.reg = reg;
}

void Datapath::define(Value &value, uint8_t reg, int landing) {
  registers[reg] = {&value, landing};
  value.reg = reg;
  value.ready = landing;
  value.expires = never;
  code.changed[processor] |= 1U << reg;
  code.cycles = std::max<unsigned>(code.cycles, landing);
}

std::optional<uint8_t> Datapath::fetch(Value &value, int cycle) {
  if (value.reg == noRegister || cycle >= value.expires) {
    int latest = cycle - machine.transferLatency;
    int earliest = std::max(value.stored, latest - transferWindow);
    std::optional<Side> side;
    while (latest >= earliest && !(side = findSide(latest, value.sides)))
      --latest;
    if (!side)
      return std::nullopt;
    // Taken first, so that a spill does not take it.
    at(latest, *side).kind = Transfer::Kind::Load;
    int landing = latest + machine.transferLatency;
    std::optional<uint8_t> reg = vacate(landing);
    if (!reg) {
      at(latest, *side) = {};
      return std::nullopt;
    }
    at(latest, *side) = {Transfer::Kind::Load, *reg, noRegister, value.address};
    define(value, *reg, landing);
    noteLoad(value, *side, latest);
  }
  if (cycle < value.ready)
    return std::nullopt;
  registers[value.reg].busy = std::max(registers[value.reg].busy, cycle);
  return value.reg;
}

void Datapath::noteLoad(Value &value, Side side, int cycle) {
  value.loaded = std::max(value.loaded, cycle);
  Word word = code.words[value.address.symbol];
  if (word.kind != Word::Kind::Variable)
    return;
  value.sides = getMask(side);
  Port &port = code.ports[word.index];
  if (!port.getHome(processor))
    port.homes.push_back({{{uint8_t(processor), side}, {}}});
}

bool Datapath::save(Value &value, int cycle) {
  if (value.sides)
    return true;
  int last = cycle - storeLatency;
  for (int when = std::max(value.ready, last - transferWindow); when <= last;
       ++when) {
    std::optional<Side> side = findSide(when, roomySides);
    if (!side)
      continue;
    std::deque<Slot> &slots = freeSlots[unsigned(*side)];
    if (!slots.empty() && slots.front().busy < when) {
      value.address = {0, slots.front().word};
      slots.pop_front();
    } else {
      value.address =
          addWord(code, {Word::Kind::Spill, numSlots[unsigned(*side)]++});
    }
    at(when, *side) = {Transfer::Kind::Store, value.reg, noRegister,
                       value.address};
    value.sides = getMask(*side);
    value.stored = when + storeLatency;
    registers[value.reg].busy = std::max(registers[value.reg].busy, when);
    return true;
  }
  return false;
}

void Datapath::release(const Value &value) {
  if (value.sides && code.words[value.address.symbol].kind == Word::Kind::Spill)

    freeSlots[llvm::countr_zero(value.sides)].push_back(
        {value.address.symbol, std::max(value.loaded, value.stored)});
}

std::optional<uint8_t> Datapath::vacate(int landing, uint8_t target) {
  if (target != noRegister) {
    Register &reg = registers[target];
    if (reg.busy >= landing)
      return std::nullopt;
    if (reg.value && !reg.value->readers.empty()) {
      if (!save(*reg.value, landing))
        return std::nullopt;
      reg.value->expires = landing;
    }
    reg = {nullptr, landing - 1};
    return target;
  }

  // The tightest fit leaves long idle registers to early loads.
  std::optional<uint8_t> best;
  int latest = -2;
  for (uint32_t rest = scratch; rest; rest &= rest - 1) {
    uint8_t i = llvm::countr_zero(rest);
    const Register &reg = registers[i];
    if (reg.busy < landing && reg.busy > latest &&
        (!reg.value || reg.value->readers.empty())) {
      best = i;
      latest = reg.busy;
    }
  }
  return best ? best : evict(landing);
}

/// Gives up the value that is needed last, or, if there is no slot to save it
/// in, the last of those that memory already holds.
std::optional<uint8_t> Datapath::evict(int landing) {
  Value *last = nullptr, *lastSaved = nullptr;
  auto keepLater = [](Value *&best, Value *value) {
    if (!best || value->readers.back() > best->readers.back())
      best = value;
  };
  for (uint32_t rest = scratch; rest; rest &= rest - 1) {
    const Register &reg = registers[llvm::countr_zero(rest)];
    if (reg.busy >= landing)
      continue;
    keepLater(last, reg.value);
    if (reg.value->sides)
      keepLater(lastSaved, reg.value);
  }
  Value *victim = last && save(*last, landing) ? last : lastSaved;
  if (!victim)
    return std::nullopt;
  registers[victim->reg].value = nullptr;
  return std::exchange(victim->reg, noRegister);
}

std::optional<uint8_t> Datapath::fetchAddress(Value &index, Side side,
                                              int cycle, int needed) {
  auto &file = addressRegisters[unsigned(side)];
  for (auto [i, reg] : llvm::enumerate(file)) {
    if (reg.value != &index)
      continue;
    reg.busy = std::max(reg.busy, cycle);
    return reg.ready <= cycle ? std::optional<uint8_t>(i) : std::nullopt;
  }
  auto *oldest =
      llvm::min_element(file, [](const Register &a, const Register &b) {
        return a.busy < b.busy;
      });
  if (oldest->busy >= cycle || !isFree(cycle, side))
    return std::nullopt;
  if (std::optional<uint8_t> reg = fetch(index, cycle)) {
    at(cycle, side) = {Transfer::Kind::ToAddress, *reg,
                       uint8_t(oldest - file.begin())};
    int ready = cycle + machine.transferLatency;
    *oldest = {&index, std::max(ready, needed), ready};
  }
  return std::nullopt;
}

} // namespace espalier::schedule
