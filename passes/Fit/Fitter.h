//===- Fitter.h - Mapping one program until it fits -------------*- C++ -*-===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_FIT_FITTER_H
#define ESPALIER_PASSES_FIT_FITTER_H

#include "passes/Common/LocatedError.h"
#include "passes/Fit/Attempt.h"

namespace espalier {

/// What is left of the work that fitting may do.
struct FittingBudget {
  unsigned attempts = 60;
  /// The back end's work grows with the cores of each attempt.
  int64_t cores = 2000;
  /// The cores that the full back end may be given.
  int64_t fullCores = 8;

  bool isSpent() const { return attempts == 0 || cores <= 0; }
};

/// Corrects the estimates of one graph by measurement, and maps it again.
class Fitter {
public:
  enum class Outcome : uint8_t {
    Fits,
    /// Some node alone is too large for a core.
    Stuck,
    GivenUp,
    /// The back end has reported an error.
    Failed
  };

  Fitter(const ProgramGraph &graph, const FitOptions &options,
         BackEnds backEnds, FittingBudget &budget);

  /// Makes attempts. It can be called again if it was stuck.
  Outcome run();

  /// The last attempt that was measured.
  Attempt &getAttempt() { return *attempt; }
  /// The nodes of each core that it is stuck on, largest first.
  llvm::ArrayRef<llvm::SmallVector<unsigned>> getStuck() const { return stuck; }
  /// Whether no other partitioning can shrink one of those cores.
  bool isHopeless() const { return hopeless; }
  /// The annotated partitions, by their number in the IR, whose nodes have been
  /// spread, and a node of each.
  std::map<unsigned, unsigned> findSplitPartitions() const;

  /// Says why the last attempt failed.
  mlir::LogicalResult emitFailure() const;

private:
  llvm::SmallVector<unsigned> getNodes(unsigned partition) const;
  Size getReserve(unsigned partition) const;
  void partition();
  MappingRequest makeRequest(const PartitionReport &report) const;
  /// Sizes the cores of the attempt where there is no back end.
  void estimate(const PartitionReport &report);
  bool fits() const;
  /// Whether the attempt fits with the full back end, if that is worth a try.
  bool fitsWhenOptimized();
  void remark(const PartitionReport &report) const;

  void learn(const PartitionReport &report);
  void learnFrom(const MeasuredCore &core, Size estimate);
  void spread(Size amount, unsigned partition, bool isReserve);
  /// Frees the nodes that an annotation holds in `partition`, but for one.
  bool releasePins(unsigned partition);
  bool isIndivisible(unsigned partition) const;

  const ProgramGraph &graph;
  const FitOptions &options;
  BackEnds backEnds;
  FittingBudget &budget;

  PartitionProblem problem;
  /// What a core holds. The problem's capacity may be less.
  Size capacity;
  Assignment assignment;
  /// The part of each node's size that is only room kept free for relaying.
  std::vector<Size> reserves;
  Size freshRoom;
  /// How often each partition has overflowed.
  std::map<unsigned, unsigned> strikes;
  unsigned numAttempts = 0;
  bool isMending = false;

  std::optional<Attempt> attempt;
  /// The assignment of that attempt.
  Assignment measured;
  /// Why the last attempt could not even be measured.
  std::optional<LocatedError> obstacle;
  llvm::SmallVector<llvm::SmallVector<unsigned>> stuck;
  bool hopeless = false;
  bool lacksCores = false;
};

} // namespace espalier

#endif // ESPALIER_PASSES_FIT_FITTER_H
