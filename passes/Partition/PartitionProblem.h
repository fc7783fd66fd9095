//===- PartitionProblem.h - Partitioning as plain data --------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_PARTITION_PARTITIONPROBLEM_H
#define ESPALIER_PASSES_PARTITION_PARTITIONPROBLEM_H

#include "passes/Common/ScopeTree.h"
#include "passes/Common/Size.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/Support/Error.h"

#include <optional>
#include <vector>

namespace espalier {

/// A hypergraph whose nodes are to be given partitions of bounded size.
struct PartitionProblem {
  struct Node {
    Size size = 0;
    /// The partition that the node must be in, which is below `numPinned`.
    std::optional<unsigned> pin;
    /// Pinned partitions that the node must not be in.
    llvm::SmallVector<unsigned, 0> avoid;
    unsigned scope = 0;
    /// How many of its core's links it takes, for banks and ports.
    unsigned numLinks = 0;

    bool mayBeIn(unsigned partition) const;
  };

  /// Nodes that have something in common: a value, a loop or a subroutine.
  struct Group {
    /// Without repeats.
    llvm::SmallVector<unsigned> nodes;
    /// Taken in every partition that has one of the nodes.
    Size size = 0;
    /// Taken in each of those partitions too, if there are several.
    Size cutSize = 0;
    /// The cost of each of those partitions but the first.
    int64_t weight = 0;
  };

  /// What a partition saves of its groups if all its nodes are in one scope,
  /// and so it need not follow the control that leads there. It is never less
  /// than in the scope around.
  struct Refund {
    Size size = 0;
    int64_t cost = 0;
  };

  /// A core needs its other links for its messages.
  static constexpr unsigned maxBanks = 2;
  /// A process that has ports makes do with one link for its messages.
  static constexpr unsigned maxLinksOfProcess = 3;

  std::vector<Node> nodes;
  std::vector<Group> groups;
  ScopeTree scopes;
  std::vector<Refund> refunds = {{}};
  Size capacity = 0;
  unsigned maxLinks = maxBanks;
  unsigned numPinned = 0;
  unsigned maxPartitions = 0;
  /// The cost of each partition that is used.
  int64_t partitionCost = 0;

  /// What a partition has beyond its limits. A link too many counts as a core.
  Size getOverflow(Size size, unsigned numLinks) const {
    return std::max<Size>(size - capacity, 0) +
           (std::max(numLinks, maxLinks) - maxLinks) * capacity;
  }
};

/// The partition of each node.
using Assignment = std::vector<unsigned>;

/// Less is better, and fitting comes before cost.
struct PartitionScore {
  /// The sum of what the partitions have beyond the capacity.
  Size overflow = 0;
  int64_t cost = 0;

  auto operator<=>(const PartitionScore &) const = default;
};

struct PartitionReport {
  PartitionScore score;
  /// Indexed by partition.
  std::vector<Size> sizes;
  unsigned numPartitions = 0;
};

/// Measures an answer from scratch. Fails if it breaks a pin or has too many
/// partitions; being over capacity is only reported.
llvm::Expected<PartitionReport> check(const PartitionProblem &problem,
                                      const Assignment &assignment);

/// Grows partitions greedily and refines them by annealing. The answer is over
/// capacity if none that fits was found.
Assignment partitionHeuristically(const PartitionProblem &problem,
                                  uint64_t seed);

/// Divides anew the partitions of `assignment` that are over capacity, and
/// disturbs the others little.
Assignment repairPartitions(const PartitionProblem &problem,
                            const Assignment &assignment, uint64_t seed);

enum class ExactOutcome : uint8_t {
  Optimal,
  Infeasible,
  OutOfBudget,
  TooLarge
};

/// Replaces `best` by ever cheaper answers that fit, until Z3 shows that there
/// is none or has spent its budget.
ExactOutcome partitionExactly(const PartitionProblem &problem,
                              Assignment &best);

} // namespace espalier

#endif // ESPALIER_PASSES_PARTITION_PARTITIONPROBLEM_H
