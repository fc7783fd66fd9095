//===- PipelineProblem.h - Cutting a line of nodes into stages ------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_PARALLELIZE_PIPELINEPROBLEM_H
#define ESPALIER_PASSES_PARALLELIZE_PIPELINEPROBLEM_H

#include "passes/Partition/PartitionProblem.h"
#include "passes/Timing/Simulator.h"

namespace espalier {

/// Nodes in a line, of which each stage takes the next few. A value passes
/// through all stages between its producer and its last user.
class PipelineProblem {
public:
  struct Plan {
    /// The stage of each node.
    Assignment assignment;
    /// The expected size of each stage.
    std::vector<Size> sizes;
    /// The nanoseconds of a run, and those of all stages together.
    double time = 0, work = 0;
  };

  /// The agents of `timeline` are the nodes of `partitioning`. Those that share
  /// a number in `recurrences` are next to each other in `line`.
  PipelineProblem(const PartitionProblem &partitioning,
                  const Timeline &timeline, llvm::ArrayRef<unsigned> line,
                  llvm::ArrayRef<unsigned> recurrences);

  /// The best cuts for stages that each do about one `share`th of the work, or
  /// less if they are full.
  Plan cut(unsigned share) const;

  /// Corrects the sizes of the nodes in a stage of `plan`.
  void learn(const Plan &plan, unsigned stage, Size measured);

private:
  struct Item {
    unsigned node;
    Size size;
    unsigned numBanks;
    /// Its time in all, and that of its whole recurrence.
    double load = 0, recurrenceLoad = 0;
    /// The partitioning's groups that take room wherever it is.
    llvm::SmallVector<unsigned, 2> groups = {};
  };
  /// What passes before an item, at each end.
  struct Border {
    double load = 0;
    Size size = 0;
    bool isInRecurrence = false;
  };
  /// The best way to cut the items before some border.
  struct Prefix {
    double cost = 0;
    unsigned lastBegin = 0;
    double lastLoad = 0, lastTime = 0;
    Size lastSize = 0;
  };

  void addLoads(const Timeline &timeline, double passes);
  Prefix extend(llvm::ArrayRef<Prefix> prefixes, double period) const;

  const PartitionProblem &partitioning;
  std::vector<unsigned> positions;
  std::vector<Item> items;
  std::vector<Border> borders;
  double totalLoad = 0;
  /// The time of one way through all stages.
  double latency = 0;
};

} // namespace espalier

#endif // ESPALIER_PASSES_PARALLELIZE_PIPELINEPROBLEM_H
