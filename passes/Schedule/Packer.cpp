//===- Packer.cpp - From a placement to instructions ----------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "passes/Schedule/Packer.h"

namespace espalier::schedule {
using namespace toolkit;

Packer::Packer(const Task &task, const Graph &ops, const Placement &placement)
    : task(task), machine(task.machine), ops(ops), placement(placement) {
  unsigned processors = 1;
  for (uint8_t processor : placement.processor)
    processors = std::max<unsigned>(processors, processor + 1);
  code.ports = task.ports;
  code.instructions.resize(processors);
  arithmetic.resize(processors);
  transfers.resize(processors);
  paths.reserve(processors);
  for (unsigned processor = 0; processor < processors; ++processor)
    paths.emplace_back(task, processor, code);

  createValues();
  createJobs();
  chooseRegisterHomes();
  bindVariables();
}

void Packer::createValues() {
  holders.resize(ops.size());
  receivers.resize(ops.size());
  reads.assign(task.ports.size(), noOp);
  for (auto [op, processor] : llvm::zip(ops, placement.processor))
    for (OpId operand : op.operands)
      holders[operand] |= 1U << processor;

  unsigned count = 0;
  for (auto [id, op] : llvm::enumerate(ops)) {
    uint32_t source = 1U << placement.processor[id];
    receivers[id] = op.isConstant() ? 0 : holders[id] & ~source;
    if (op.kind == Node::Kind::Read) {
      reads[op.object] = id;
      const Port &port = task.ports[op.object];
      for (const Home &home : port.homes)
        receivers[id] &= ~(1U << home.place.bank.processor);
      if (port.mayCopy)
        receivers[id] = 0;
    }
    if (!op.isLeaf() || receivers[id])
      holders[id] |= source;
    firstValue.push_back(count);
    count += llvm::popcount(holders[id]);
  }
  values.resize(count);
}

void Packer::createJobs() {
  std::vector<std::tuple<int, OpId, bool>> order;
  for (auto [id, op] : llvm::enumerate(ops)) {
    if (!op.isLeaf())
      order.emplace_back(placement.start[id], id, false);
    if (receivers[id])
      order.emplace_back(placement.sent[id], id, true);
  }
  llvm::sort(order);
  jobOfOp.resize(ops.size());
  jobs.reserve(order.size());
  for (auto [time, id, isSend] : order) {
    if (!isSend)
      jobOfOp[id] = jobs.size();
    jobs.push_back({id, isSend});
  }
  for (JobId id = jobs.size(); id--;)
    connect(id);
}

/// Finds what the job waits for.
void Packer::connect(JobId id) {
  Job &job = jobs[id];
  const Op &op = ops[job.op];
  unsigned processor = placement.processor[job.op];
  for (OpId input : getInputs(job)) {
    Value &value = getValue(input, processor);
    if (!value.readers.empty() && value.readers.back() == id)
      continue;
    value.readers.push_back(id);
    job.blockers += !ops[input].isLeaf() || (receivers[input] >> processor & 1);
  }
  if (job.isSend)
    return;

  auto follow = [&](OpId earlier) {
    jobs[jobOfOp[earlier]].followers.push_back(id);
    ++job.blockers;
  };
  llvm::for_each(op.after, follow);
  if (op.decidesBranch)
    for (auto [other, where] : llvm::enumerate(placement.processor))
      if (other != job.op && where == processor &&
          isComparison(ops[other].opcode))
        follow(other);
  // A division stops the multiplier, so it waits for the additions that were
  // planned to fill the gap.
  if (getUnit(op.opcode) == Unit::Divider)
    job.earliest = placement.start[job.op];
}

/// Gives registers to the new homes whose loads or stores would cost most.
void Packer::chooseRegisterHomes() {
  int end = 0;
  std::vector<unsigned> work(paths.size());
  for (auto [id, op] : llvm::enumerate(ops)) {
    work[placement.processor[id]] += op.isArithmetic();
    end = std::max(end, placement.start[id]);
  }

  // By distance from an end of the block, port and processor.
  std::vector<std::tuple<int, unsigned, unsigned>> wishes;
  auto wish = [&](unsigned port, unsigned processor, int distance) {
    if (task.ports[port].candidates[processor])
      wishes.emplace_back(distance, port, processor);
  };
  for (auto [id, op] : llvm::enumerate(ops)) {
    if (op.kind == Node::Kind::Write)
      wish(op.object, placement.processor[id], end - placement.start[id]);
    if (op.kind != Node::Kind::Read)
      continue;
    for (unsigned processor = 0; processor < paths.size(); ++processor)
      if ((holders[id] & ~receivers[id]) >> processor & 1) {
        const Job &first = jobs[getValue(id, processor).readers.back()];
        wish(op.object, processor,
             (first.isSend ? placement.sent : placement.start)[first.op]);
      }
  }
  llvm::sort(wishes);

  RegisterSets taken = {};
  for (auto [distance, index, processor] : wishes) {
    // A long block gains little from them, and needs its scratch registers.
    int budget = work[processor] <= 48 ? 22 : work[processor] <= 160 ? 12 : 6;
    Port &port = code.ports[index];
    uint32_t free = port.candidates[processor] & ~taken[processor];
    if (!free || port.getHome(processor) ||
        llvm::popcount(taken[processor]) >= budget)
      continue;
    uint8_t reg = llvm::Log2_32(free);
    taken[processor] |= 1U << reg;
    port.homes.push_back({{{uint8_t(processor), Side::Left}, {}}, reg});
  }
}

/// Says where the leaves are, and where the written values should land.
void Packer::bindVariables() {
  for (auto [id, op] : llvm::enumerate(ops)) {
    if (op.kind == Node::Kind::Write) {
      unsigned processor = placement.processor[id];
      const Home *home = code.ports[op.object].getHome(processor);
      if (home && home->reg != noRegister) {
        paths[processor].reserve(1U << home->reg);
        getValue(op.operands[0], processor).target = home->reg;
      }
    }
    if (!op.isLeaf())
      continue;
    Constant address =
        addWord(code, op.isConstant() ? Word{Word::Kind::Constant, OpId(id)}
                                      : Word{Word::Kind::Variable, op.object});
    for (uint32_t rest = holders[id] & ~receivers[id]; rest; rest &= rest - 1) {
      unsigned processor = llvm::countr_zero(rest);
      Value &value = getValue(id, processor);
      const Home *home =
          op.isConstant() ? nullptr : code.ports[op.object].getHome(processor);
      if (home && home->reg != noRegister) {
        paths[processor].preload(value, home->reg);
        if (code.ports[op.object].isPreserved)
          paths[processor].reserve(1U << home->reg);
        continue;
      }
      value.address = address;
      value.sides =
          home ? getMask(home->place.bank.side) : task.roomySides[processor];
    }
  }
}

void Packer::enqueue(JobId id) {
  const Job &job = jobs[id];
  unsigned processor = placement.processor[job.op];
  Queue &queue = job.isSend                   ? sends
                 : ops[job.op].isArithmetic() ? arithmetic[processor]
                                              : transfers[processor];
  queue.insert(llvm::upper_bound(queue, id, std::greater<>()), id);
}

void Packer::unblock(JobId id, int earliest) {
  jobs[id].earliest = std::max(jobs[id].earliest, earliest);
  if (--jobs[id].blockers == 0)
    enqueue(id);
}

/// Places the most urgent job of `queue` that fits.
bool Packer::placeOne(Queue &queue) {
  // Looking further would make large blocks quadratic, and gain nothing.
  constexpr unsigned maxLooks = 96, maxAttempts = 6;
  unsigned attempts = 0;
  for (unsigned look = 0; look < std::min<size_t>(maxLooks, queue.size()) &&
                          attempts < maxAttempts;
       ++look) {
    job = queue[queue.size() - 1 - look];
    if (jobs[job].earliest > now)
      continue;
    if (!jobs[job].isSend && getOp().isArithmetic() &&
        !getPath().canIssue(getUnit(getOp().opcode), now))
      continue;
    ++attempts;
    if (place()) {
      queue.erase(llvm::lower_bound(queue, job, std::greater<>()));
      ++placed;
      return true;
    }
  }
  return false;
}

void Packer::finish() {
  int end = std::max(sequencerFree, branchReady) + task.terminatorCycles;
  code.cycles = std::max({int(code.cycles), end, *llvm::max_element(busFree)});
  for (std::vector<Instruction> &instructions : code.instructions)
    instructions.resize(code.cycles);
}

BlockCode Packer::run() {
  for (JobId id = jobs.size(); id--;)
    if (!jobs[id].blockers)
      enqueue(id);
  for (; placed < jobs.size(); ++now) {
    auto placeSends = [&] {
      while (*std::min_element(busFree.begin(),
                               busFree.begin() + machine.buses) <= now &&
             placeOne(sends)) {
      }
    };
    placeSends();
    for (unsigned processor = 0; processor < paths.size(); ++processor) {
      // A job that reuses the flag may leave this cycle to another.
      while (paths[processor].at(now).arithmetic.opcode == Opcode::None &&
             placeOne(arithmetic[processor])) {
      }
      while (placeOne(transfers[processor])) {
      }
    }
  }
  finish();
  return std::move(code);
}

BlockCode pack(const Task &task, const Graph &ops, const Placement &placement) {
  return Packer(task, ops, placement).run();
}

} // namespace espalier::schedule
