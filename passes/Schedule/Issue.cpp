//===- Issue.cpp - The instructions for each kind of job ------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//
//
// An attempt that fails may leave operands loaded and registers vacated. That
// does no harm, and usually helps the next attempt.
//
//===----------------------------------------------------------------------===//

#include "passes/Schedule/Packer.h"

namespace espalier::schedule {
using namespace toolkit;

bool Packer::place() {
  if (jobs[job].isSend)
    return placeSend();
  const Op &op = getOp();
  if (op.isFailure())
    return placeFailure();
  if (op.isAccess())
    return placeAccess();
  if (op.isQueued())
    return placeQueued();
  if (op.kind == Node::Kind::Select)
    return placeSelect();
  if (op.kind == Node::Kind::Compute)
    return placeCompute();
  const Home *home = code.ports[op.object].getHome(getProcessor());
  return home && home->reg != noRegister ? placeRegisterWrite(home->reg)
                                         : placeMemoryWrite();
}

/// A register for the job's result, which may be that of an operand.
std::optional<uint8_t> Packer::vacateForResult(int landing) {
  llvm::SmallVector<Value *, 4> dying;
  for (OpId input : getInputs(jobs[job])) {
    Value &value = getValue(input, getProcessor());
    if (value.readers.size() == 1) {
      value.readers.clear();
      dying.push_back(&value);
    }
  }
  std::optional<uint8_t> reg = getPath().vacate(landing, getResult().target);
  for (Value *value : dying)
    value->readers.push_back(job);
  return reg;
}

/// Records that `value` lands in `reg`, and tells its readers.
void Packer::publish(Value &value, unsigned processor, uint8_t reg,
                     int landing) {
  paths[processor].define(value, reg, landing);
  for (JobId reader : value.readers) {
    const Op &op = ops[jobs[reader].op];
    // These can start before all of their operands have landed.
    bool startsEarly = !jobs[reader].isSend && (op.kind == Node::Kind::Select ||
                                                op.kind == Node::Kind::Store);
    unblock(reader, landing - (startsEarly ? machine.addLatency : 0));
  }
}

/// Records that the job is placed, and that later effects may follow from
/// `effectEnd` on.
void Packer::complete(int effectEnd) {
  for (OpId input : getInputs(jobs[job])) {
    Value &value = getValue(input, getProcessor());
    auto *reader = llvm::lower_bound(value.readers, job, std::greater<>());
    if (reader == value.readers.end() || *reader != job)
      continue;
    value.readers.erase(reader);
    if (value.readers.empty())
      getPath().release(value);
  }
  for (JobId follower : jobs[job].followers) {
    jobs[follower].ordered = std::max(jobs[follower].ordered, effectEnd);
    unblock(follower, 0);
  }
}

bool Packer::placeSend() {
  OpId op = jobs[job].op;
  std::optional<uint8_t> source = getPath().fetch(getResult(), now);
  if (!source)
    return false;
  int arrival = now + machine.busLatency;
  int landing = arrival + machine.transferLatency;
  llvm::SmallVector<std::pair<unsigned, uint8_t>, maxProcessors> sinks;
  for (uint32_t rest = receivers[op]; rest; rest &= rest - 1) {
    unsigned processor = llvm::countr_zero(rest);
    std::optional<uint8_t> reg =
        paths[processor].vacate(landing, getValue(op, processor).target);
    if (!reg)
      return false;
    sinks.emplace_back(processor, *reg);
  }

  for (unsigned bus = 0; bus < machine.buses; ++bus) {
    Side side = getSideOfBus(bus);
    if (busFree[bus] > now || !getPath().isFree(now, side) ||
        !llvm::all_of(sinks, [&](auto sink) {
          return paths[sink.first].isFree(arrival, side);
        }))
      continue;
    busFree[bus] = now + machine.busInterval;
    ++code.busWords;
    Constant number = {int32_t(bus)};
    getPath().at(now, side) = {Transfer::Kind::Send, *source, noRegister,
                               number, ops[op].origin};
    complete();
    for (auto [processor, reg] : sinks) {
      paths[processor].at(arrival, side) = {Transfer::Kind::Receive, reg,
                                            noRegister, number, ops[op].origin};
      publish(getValue(op, processor), processor, reg, landing);
    }
    return true;
  }
  return false;
}

bool Packer::issue(Opcode opcode, unsigned first, int cycle, bool isForFlag) {
  Datapath &path = getPath();
  int landing = cycle + machine.getLatency(getUnit(opcode));
  if (isComparison(opcode) && landing <= path.flag.held)
    return false;
  std::array<uint8_t, 2> operands = {};
  for (unsigned i = 0; i < getNumOperands(opcode); ++i) {
    std::optional<uint8_t> reg = path.fetch(getOperand(first + i), cycle);
    if (!reg)
      return false;
    operands[i] = *reg;
  }
  std::optional<uint8_t> result =
      isForFlag ? path.vacate(landing) : vacateForResult(landing);
  if (!result)
    return false;
  path.issue({opcode, *result, operands[0], operands[1], getOp().origin},
             cycle);
  if (isComparison(opcode))
    path.flag = {&getOp(), landing};
  if (isForFlag) {
    path.define(discarded, *result, landing);
  } else {
    complete();
    publish(getResult(), getProcessor(), *result, landing);
  }
  return true;
}

bool Packer::placeCompute() {
  if (!issue(getOp().opcode, 0, now))
    return false;
  if (getOp().decidesBranch) {
    branchReady = now + machine.getBranchLatency();
    code.branchProcessor = getProcessor();
  }
  return true;
}

/// Makes the job's comparison the latest, unless it already is.
bool Packer::setFlag() {
  const Op &op = getOp();
  const Op *latest = getPath().flag.comparison;
  return (latest && latest->opcode == op.opcode &&
          latest->operands[0] == op.operands[0] &&
          latest->operands[1] == op.operands[1]) ||
         issue(op.opcode, 0, now, /*isForFlag=*/true);
}

bool Packer::placeSelect() {
  Datapath &path = getPath();
  if (!setFlag())
    return false;
  int cycle = std::max(now, path.flag.ready);
  while (!path.canIssue(Unit::Adder, cycle))
    ++cycle;
  // Should the rest fail, the flag is kept for another attempt.
  path.flag.held = std::max(path.flag.held, cycle);
  return issue(Opcode::Select, 2, cycle);
}

bool Packer::placeFailure() {
  const Op &op = getOp();
  Datapath &path = getPath();
  int earliest = std::max(jobs[job].ordered, sequencerFree);
  if (now + int(machine.getBranchLatency()) < earliest || !setFlag())
    return false;
  int delay = machine.getBranchLatency() - machine.addLatency;
  int cycle = std::max({now, earliest, path.flag.ready + delay});
  path.flag.held = std::max(path.flag.held, cycle);
  sequencerFree = cycle + delaySlots + 1;
  code.failures.push_back(
      {unsigned(cycle),
       {op.kind == Node::Kind::FailIf ? Control::Kind::BranchIf
                                      : Control::Kind::BranchUnless,
        uint8_t(getProcessor()),
        {int32_t(op.immediate)},
        op.origin}});
  complete(sequencerFree);
  return true;
}

bool Packer::placeAccess() {
  const Op &op = getOp();
  Datapath &path = getPath();
  Side side = task.arrays[op.object].side;
  std::optional<uint8_t> index = noRegister;
  if (op.getIndex() != noOp)
    index = path.fetchAddress(getOperand(op.operands.size() - 1), side, now,
                              jobs[job].ordered);
  if (!index || now < jobs[job].ordered || !path.isFree(now, side))
    return false;

  bool isLoad = op.kind == Node::Kind::Load;
  int landing = now + machine.transferLatency;
  path.at(now, side).kind =
      isLoad ? Transfer::Kind::Load : Transfer::Kind::Store;
  std::optional<uint8_t> reg =
      isLoad ? vacateForResult(landing) : path.fetch(getOperand(0), now);
  Transfer &transfer = path.at(now, side);
  if (!reg) {
    transfer = {};
    return false;
  }
  Constant address = addWord(code, {Word::Kind::Array, op.object});
  address.offset = op.immediate;
  code.accesses.emplace_back(now, op.object);
  transfer = {transfer.kind, *reg, *index, address, op.origin};
  code.cycles = std::max(code.cycles, now + storeLatency);
  complete(now + storeLatency);
  if (isLoad)
    publish(getResult(), getProcessor(), *reg, landing);
  return true;
}

bool Packer::placeQueued() {
  const Op &op = getOp();
  Datapath &path = getPath();
  Side side = path.isFree(now, Side::Left) ? Side::Left : Side::Right;
  if (now < jobs[job].ordered || !path.isFree(now, side))
    return false;

  bool isGet = op.kind == Node::Kind::Get;
  int landing = now + machine.transferLatency;
  path.at(now, side).kind = isGet ? Transfer::Kind::Get : Transfer::Kind::Put;
  std::optional<uint8_t> reg = isGet ? vacateForResult(landing)
                               : op.operands.empty()
                                   ? noRegister
                                   : path.fetch(getOperand(0), now);
  Transfer &transfer = path.at(now, side);
  if (!reg) {
    transfer = {};
    return false;
  }
  transfer = {transfer.kind, *reg, noRegister, {int32_t(op.object)}, op.origin};
  code.cycles = std::max<unsigned>(code.cycles, now + 1);
  complete(side == Side::Left ? now : now + 1);
  if (isGet)
    publish(getResult(), getProcessor(), *reg, landing);
  return true;
}

/// A value that did not land in `reg` by itself goes through memory, which is
/// as quick as the adder and leaves it free.
bool Packer::placeRegisterWrite(uint8_t reg) {
  Value &value = getOperand(0);
  Datapath &path = getPath();
  if (value.reg != reg || value.expires != never) {
    if (!path.save(value, now) || value.stored > now)
      return false;
    std::optional<Side> side = path.findSide(now, value.sides);
    if (!side)
      return false;
    int landing = now + machine.transferLatency;
    path.at(now, *side).kind = Transfer::Kind::Load;
    if (!path.vacate(landing, reg)) {
      path.at(now, *side) = {};
      return false;
    }
    path.at(now, *side) = {Transfer::Kind::Load, reg, noRegister, value.address,
                           getOp().origin};
    path.noteLoad(value, *side, now);
    path.define(discarded, reg, landing);
  }
  complete();
  return true;
}

bool Packer::placeMemoryWrite() {
  const Op &op = getOp();
  Datapath &path = getPath();
  unsigned processor = getProcessor();
  Port &port = code.ports[op.object];
  auto findSide = [&] {
    const Home *home = port.getHome(processor);
    return path.findSide(now, home ? getMask(home->place.bank.side)
                                   : task.roomySides[processor]);
  };
  if (!findSide())
    return false;

  // The old value, if it is still needed, has to leave the word first.
  if (OpId read = reads[op.object];
      read != noOp && (holders[read] & ~receivers[read]) >> processor & 1) {
    Value &old = getValue(read, processor);
    if (old.loaded >= now)
      return false;
    if (!old.readers.empty() && old.sides &&
        code.words[old.address.symbol].kind == Word::Kind::Variable &&
        code.words[old.address.symbol].index == op.object) {
      if (!path.fetch(old, now + machine.transferLatency - 1))
        return false;
      old.sides = 0;
    }
  }

  Value &value = getOperand(0);
  std::optional<uint8_t> reg = path.fetch(value, now);
  std::optional<Side> side = findSide();
  if (!reg || !side)
    return false;
  Constant address = addWord(code, {Word::Kind::Variable, op.object});
  path.at(now, *side) = {Transfer::Kind::Store, *reg, noRegister, address,
                         op.origin};
  if (!port.getHome(processor))
    port.homes.push_back({{{uint8_t(processor), *side}, {}}});
  if (!value.sides) {
    value.sides = getMask(*side);
    value.address = address;
    value.stored = now + storeLatency;
  }
  code.cycles = std::max(code.cycles, now + storeLatency);
  complete(now);
  return true;
}

} // namespace espalier::schedule
