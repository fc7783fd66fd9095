//===- Storage.h - The homes of variables and arrays ------------*- C++ -*-===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//
//
// The first block to use a variable or an array chooses its home, and blocks
// are scheduled hottest first. So an inner loop lays its state out as suits it,
// and the code around it delivers the values there.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_SCHEDULE_STORAGE_H
#define ESPALIER_PASSES_SCHEDULE_STORAGE_H

#include "passes/Schedule/Lifetimes.h"
#include "passes/Schedule/Task.h"

namespace espalier::schedule {

/// A block's code, with what its indices stand for.
struct ScheduledBlock {
  Graph ops;
  std::vector<VariableId> variables;
  std::vector<ArrayId> arrays;
  BlockCode code;
};

class Storage {
public:
  Storage(const ProgramGraph &graph, const Lifetimes &lifetimes,
          unsigned processors);

  /// Fills in the task's ops, ports, arrays and registers, and the lists of
  /// `scheduled`.
  void describe(BlockId block, Task &task, ScheduledBlock &scheduled) const;
  /// Adopts the homes that the block has chosen.
  void commit(BlockId block, const ScheduledBlock &scheduled,
              const Placement &placement);
  /// From now on, registers that `function` leaves alone survive calls of it.
  void finishFunction(FunctionId function);

  std::vector<llvm::SmallVector<Home, 1>> homes;
  std::vector<ArrayPort> arrays;

private:
  void placeArrays(unsigned processors);
  void addHome(VariableId variable, const Home &home);
  Port getPort(VariableId variable, BlockId block, bool isWritten) const;
  RegisterSets getCandidates(VariableId variable) const;

  const ProgramGraph &graph;
  const Lifetimes &lifetimes;
  /// A block that writes it is scheduled, so it can have no further homes.
  std::vector<bool> isSettled;
  /// By block: the homes that are live at its start and at its end, and the
  /// registers that it changes.
  std::vector<RegisterSets> takenIn, takenOut, changed;
  /// By function. All registers, until it is finished.
  std::vector<RegisterSets> clobbered;
  std::array<uint8_t, toolkit::maxProcessors> roomySides = {};
};

} // namespace espalier::schedule

#endif // ESPALIER_PASSES_SCHEDULE_STORAGE_H
