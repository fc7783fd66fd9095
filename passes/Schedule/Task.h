//===- Task.h - One block, with all that constrains it ----------*- C++ -*-===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_SCHEDULE_TASK_H
#define ESPALIER_PASSES_SCHEDULE_TASK_H

#include "passes/Schedule/Graph.h"
#include "passes/Schedule/Schedule.h"

namespace espalier::schedule {

/// A set of registers on each processor.
using RegisterSets = std::array<uint32_t, toolkit::maxProcessors>;

/// A variable that a block reads or writes.
struct Port {
  /// One on a processor at most. If there are none, the block chooses.
  llvm::SmallVector<Home, 1> homes;
  /// The registers that a new home may be.
  RegisterSets candidates = {};
  /// The block may add a home wherever it wants the value.
  bool mayCopy = false;
  /// Its value on entry is still needed after the block.
  bool isPreserved = false;

  const Home *getHome(unsigned processor) const {
    const Home *home = llvm::find_if(homes, [&](const Home &home) {
      return home.place.bank.processor == processor;
    });
    return home == homes.end() ? nullptr : home;
  }
};

/// An array that a block accesses.
struct ArrayPort {
  toolkit::Side side = toolkit::Side::Left;
  /// If there is none, the block chooses.
  std::optional<uint8_t> processor = {};
  /// Every processor may have a copy.
  bool mayCopy = false;
};

/// A block's schedule depends on nothing but this. The `object` of a read, a
/// write or an access indexes `ports` or `arrays`. A variable has a write for
/// each home, whose index is the write's `immediate`.
struct Task {
  toolkit::Machine machine;
  /// Operations go to this many processors, unless a home is on another.
  unsigned processors = 1;
  Graph ops;
  std::vector<Port> ports;
  std::vector<ArrayPort> arrays;
  /// Registers whose contents must survive.
  RegisterSets reserved = {};
  /// For each processor, a bit for each side whose bank has room.
  std::array<uint8_t, toolkit::maxProcessors> roomySides = {};
  /// The cycles from the terminator's issue to the end of the block.
  unsigned terminatorCycles = 0;
  /// The block hardly counts toward the program's time.
  bool isCold = false;
};

/// Where each operation runs, and roughly when.
struct Placement {
  std::vector<uint8_t> processor;
  std::vector<int> start;
  /// When its value is sent, if it is.
  std::vector<int> sent;
};

/// The outcome of a search.
struct Plan {
  /// They compute what the ops of the task do.
  Graph ops;
  Placement placement;
};

/// What the symbol of a transfer's constant stands for in a block's code. The
/// bank is that of the transfer.
struct Word {
  enum class Kind : uint8_t { Constant, Spill, Variable, Array };
  Kind kind;
  /// An op, a slot, a port or an array port.
  uint32_t index;
};

struct BlockCode {
  /// By processor and cycle. Each has `cycles` instructions.
  std::vector<std::vector<toolkit::Instruction>> instructions;
  unsigned cycles = 0;
  std::vector<Word> words;
  /// The branches to halts, by cycle. Their targets are the codes.
  std::vector<std::pair<unsigned, toolkit::Control>> failures;
  /// The cycle and the array port of each access.
  std::vector<std::pair<unsigned, uint32_t>> accesses;
  /// Whose flag the terminator tests.
  uint8_t branchProcessor = 0;
  /// The task's ports, with the homes that the block has added.
  std::vector<Port> ports;
  /// The registers that it changes.
  RegisterSets changed = {};
  unsigned busWords = 0;
};

/// Finds a good plan. Equal tasks and options give equal plans.
Plan search(const Task &task, const Options &options);

/// Turns `ops`, which compute what the task's do, into instructions.
BlockCode pack(const Task &task, const Graph &ops, const Placement &placement);

} // namespace espalier::schedule

#endif // ESPALIER_PASSES_SCHEDULE_TASK_H
