//===- Storage.cpp - The homes of variables and arrays --------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "passes/Schedule/Storage.h"

#include "llvm/ADT/DenseSet.h"

namespace espalier::schedule {
using namespace toolkit;

/// The others are always free for a block's own values.
constexpr uint32_t homeRegisters = ~0U << 10;
/// Kept free instead, where a calling convention takes the lowest.
constexpr uint32_t spareRegisters = 0x3FFU << 16;

static void unite(RegisterSets &into, const RegisterSets &from) {
  for (auto [a, b] : llvm::zip(into, from))
    a |= b;
}

Storage::Storage(const ProgramGraph &graph, const Lifetimes &lifetimes,
                 unsigned processors)
    : homes(graph.variables.size()), graph(graph), lifetimes(lifetimes),
      isSettled(graph.variables.size()), takenIn(graph.blocks.size()),
      takenOut(graph.blocks.size()), changed(graph.blocks.size()),
      clobbered(graph.callers.size()) {
  for (RegisterSets &registers : clobbered)
    registers.fill(~0U);
  for (auto [id, variable] : llvm::enumerate(graph.variables)) {
    if (!variable.reg)
      continue;
    addHome(id, {{}, *variable.reg});
    isSettled[id] = true;
    for (BlockId block : lifetimes.ranges[id].out)
      takenOut[block][0] |= spareRegisters;
  }
  placeArrays(processors);
}

/// Gives every array a side, and a processor to those that are too large to be
/// left to the blocks.
void Storage::placeArrays(unsigned processors) {
  const Problem &problem = graph.problem;
  constexpr unsigned maxFloatingWords = 4096, maxCopiedWords = 512;
  constexpr int comfortableWords = 2048;
  std::vector<bool> isStored(problem.arrays.size());
  for (const BlockGraph &block : graph.blocks)
    for (const Op &op : block.ops)
      if (op.kind == Node::Kind::Store)
        isStored[op.object] = true;

  std::array<std::array<int, numSides>, maxProcessors> room;
  room.fill({int(bankWords - problem.reservedWords),
             int(bankWords - problem.reservedWords)});
  arrays.resize(problem.arrays.size());
  auto put = [&](ArrayId id, unsigned processor, Side side) {
    arrays[id] = {side, uint8_t(processor)};
    room[processor][unsigned(side)] -= problem.arrays[id].size;
  };
  auto getEmptierSide = [&](unsigned processor) {
    return Side(room[processor][1] > room[processor][0]);
  };

  unsigned floating = 0, numFloating = 0;
  std::vector<ArrayId> large, growing;
  for (auto [id, array] : llvm::enumerate(problem.arrays)) {
    if (array.bank) {
      put(id, array.bank->processor, array.bank->side);
    } else if (array.kind == Array::Kind::Growing) {
      growing.push_back(id);
    } else if (floating + array.size > maxFloatingWords) {
      large.push_back(id);
    } else {
      // Any processor may get it.
      floating += array.size;
      arrays[id] = {Side(numFloating++ % numSides), std::nullopt,
                    !isStored[id] && !array.isSharedWithHost &&
                        array.size <= maxCopiedWords};
      for (std::array<int, numSides> &sides : room)
        sides[unsigned(arrays[id].side)] -= array.size;
    }
  }
  llvm::stable_sort(large, [&](ArrayId a, ArrayId b) {
    return problem.arrays[a].size > problem.arrays[b].size;
  });
  for (ArrayId id : large) {
    // Near the others, if that leaves room for them to work; else the emptiest.
    auto getMerit = [&](unsigned processor) {
      int left = *llvm::max_element(room[processor]) - problem.arrays[id].size;
      return std::min(left, comfortableWords);
    };
    unsigned best = 0;
    for (unsigned processor = 1; processor < processors; ++processor)
      if (getMerit(processor) > getMerit(best))
        best = processor;
    put(id, best, getEmptierSide(best));
  }
  for (auto [sides, mask] : llvm::zip(room, roomySides))
    for (unsigned side = 0; side < numSides; ++side)
      if (sides[side] >= std::min(comfortableWords, sides[1 - side]))
        mask |= 1 << side;
  // Each takes a bank to itself while there is one.
  auto share = [&](ArrayId id) {
    room[*arrays[id].processor][unsigned(arrays[id].side)] /= 2;
  };
  for (auto [id, array] : llvm::enumerate(problem.arrays))
    if (array.bank && array.kind == Array::Kind::Growing)
      share(id);
  for (ArrayId id : growing) {
    unsigned best = 0;
    for (unsigned processor = 1; processor < processors; ++processor)
      if (*llvm::max_element(room[processor]) >
          1.5 * *llvm::max_element(room[best]))
        best = processor;
    put(id, best, getEmptierSide(best));
    share(id);
  }
}

void Storage::addHome(VariableId variable, const Home &home) {
  homes[variable].push_back(home);
  if (home.reg == noRegister)
    return;
  const Lifetimes::Range &range = lifetimes.ranges[variable];
  for (BlockId block : range.in)
    takenIn[block][home.place.bank.processor] |= 1U << home.reg;
  for (BlockId block : range.out)
    takenOut[block][home.place.bank.processor] |= 1U << home.reg;
}

RegisterSets Storage::getCandidates(VariableId variable) const {
  const Lifetimes::Range &range = lifetimes.ranges[variable];
  RegisterSets taken = {};
  for (BlockId block : range.in)
    unite(taken, takenIn[block]);
  for (BlockId block : range.out) {
    unite(taken, takenOut[block]);
    unite(taken, changed[block]);
  }
  for (FunctionId function : range.crossed)
    unite(taken, clobbered[function]);
  for (uint32_t &registers : taken)
    registers = homeRegisters & ~registers;
  return taken;
}

Port Storage::getPort(VariableId variable, BlockId block,
                      bool isWritten) const {
  Port port{homes[variable]};
  if (graph.variables[variable].kind != Variable::Kind::Plain)
    return port;
  const Lifetimes::Range &range = lifetimes.ranges[variable];
  const ProgramGraph::Piece &here = graph.blocks[block];
  auto getPeak = [&](llvm::ArrayRef<BlockId> blocks) {
    double peak = 0;
    for (BlockId other : blocks)
      if (graph.blocks[other].function == here.function)
        peak = std::max(peak, graph.blocks[other].frequency);
    return peak;
  };
  port.isPreserved = !isWritten && lifetimes.isLiveOut(variable, block);
  port.mayCopy = !isSettled[variable] &&
                 here.frequency >= 2 * std::max(getPeak(range.writers), 1.0);
  if (port.homes.empty() || port.mayCopy)
    port.candidates = getCandidates(variable);
  return port;
}

void Storage::describe(BlockId block, Task &task,
                       ScheduledBlock &scheduled) const {
  const Graph &ops = graph.blocks[block].ops;
  llvm::SmallDenseSet<VariableId> written;
  for (const Op &op : ops)
    if (op.kind == Node::Kind::Write)
      written.insert(op.object);

  llvm::DenseMap<uint32_t, uint32_t> portOf, arrayPortOf;
  task.ops = ops;
  for (Op &op : task.ops) {
    if (op.isAccess()) {
      auto [entry, isNew] =
          arrayPortOf.try_emplace(op.object, task.arrays.size());
      if (isNew) {
        scheduled.arrays.push_back(op.object);
        task.arrays.push_back(arrays[op.object]);
      }
      op.object = entry->second;
    } else if (op.kind == Node::Kind::Read || op.kind == Node::Kind::Write) {
      auto [entry, isNew] = portOf.try_emplace(op.object, task.ports.size());
      if (isNew) {
        scheduled.variables.push_back(op.object);
        task.ports.push_back(
            getPort(op.object, block, written.contains(op.object)));
      }
      op.object = entry->second;
      op.immediate = 0;
    }
  }
  for (OpId id = 0; id < ops.size(); ++id)
    if (ops[id].kind == Node::Kind::Write)
      for (unsigned home = 1; home < homes[ops[id].object].size(); ++home) {
        task.ops.push_back(Op(task.ops[id]));
        task.ops.back().immediate = home;
      }

  for (VariableId variable : lifetimes.liveOut[block])
    if (!written.contains(variable))
      for (const Home &home : homes[variable])
        if (home.reg != noRegister)
          task.reserved[home.place.bank.processor] |= 1U << home.reg;
  task.roomySides = roomySides;
}

void Storage::commit(BlockId block, const ScheduledBlock &scheduled,
                     const Placement &placement) {
  changed[block] = scheduled.code.changed;
  for (auto [variable, port] :
       llvm::zip(scheduled.variables, scheduled.code.ports))
    for (const Home &home :
         llvm::drop_begin(port.homes, homes[variable].size()))
      addHome(variable, home);
  for (auto [op, processor] : llvm::zip(scheduled.ops, placement.processor))
    if (op.kind == Node::Kind::Write)
      isSettled[scheduled.variables[op.object]] = true;
    else if (op.isAccess())
      arrays[scheduled.arrays[op.object]].processor = processor;
}

void Storage::finishFunction(FunctionId function) {
  if (graph.getBlocks(function).empty())
    return;
  RegisterSets registers = {};
  for (BlockId block : graph.getBlocks(function)) {
    unite(registers, changed[block]);
    const Terminator &end = graph.blocks[block].terminator;
    if (end.kind == Terminator::Kind::Call)
      unite(registers, clobbered[end.callee]);
  }
  clobbered[function] = registers;
}

} // namespace espalier::schedule
