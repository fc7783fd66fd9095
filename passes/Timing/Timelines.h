//===- Timelines.h - The timelines of programs ----------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_TIMING_TIMELINES_H
#define ESPALIER_PASSES_TIMING_TIMELINES_H

#include "passes/Partition/ProgramGraph.h"
#include "passes/Timing/Simulator.h"

namespace espalier {

/// The timeline of a program that is yet to be partitioned. Its agents are the
/// nodes of `graph`.
Timeline getTimeline(const ProgramGraph &graph);

/// Gives the timelines of partitioned code, whose agents are its partitions.
class PartitionedTimelines {
public:
  explicit PartitionedTimelines(mlir::func::FuncOp main);

  Timeline get(mlir::Operation *op);
  Timeline get(mlir::Block &block);
  /// Each partition is a core of its own.
  llvm::ArrayRef<unsigned> getCores() const { return cores; }

private:
  void append(mlir::Operation *op, Timeline &timeline);

  std::vector<unsigned> cores;
  llvm::DenseMap<mlir::Operation *, std::shared_ptr<const Timeline>> callees;
};

/// Simulating more steps than this, many times over, is too slow.
constexpr double maxSimulatedSteps = 50'000;

/// The nanoseconds that a partitioned `main` is expected to run for; nothing if
/// it is too intricate to say.
std::optional<double> estimateRunTime(mlir::func::FuncOp main);

/// For two partitions, the lesser first, by how much the program would slow
/// down if their messages took one more hop. It is 0 off the critical path.
using Urgencies = std::map<std::pair<unsigned, unsigned>, double>;
Urgencies findUrgencies(mlir::func::FuncOp main);

} // namespace espalier

#endif // ESPALIER_PASSES_TIMING_TIMELINES_H
