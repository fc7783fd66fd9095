//===- PartitionState.h - An assignment under search ----------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_PARTITION_PARTITIONSTATE_H
#define ESPALIER_PASSES_PARTITION_PARTITIONSTATE_H

#include "passes/Partition/PartitionProblem.h"
#include "llvm/ADT/DenseMap.h"

namespace espalier {

/// An assignment whose score follows each move of a node.
class PartitionState {
public:
  PartitionState(const PartitionProblem &problem, const Assignment &assignment);

  void move(unsigned node, unsigned to);

  unsigned partitionOf(unsigned node) const { return assignment[node]; }
  const Assignment &getAssignment() const { return assignment; }
  llvm::ArrayRef<unsigned> getMembers(unsigned partition) const {
    return members[partition];
  }
  llvm::ArrayRef<unsigned> getGroups(unsigned node) const {
    return groupsOf[node];
  }
  Size getSize(unsigned partition) const { return sizes[partition]; }
  Size getOverflow(unsigned partition) const {
    return problem.getOverflow(sizes[partition], numLinks[partition]);
  }
  PartitionScore getScore() const { return score; }
  /// A bound on the numbers of partitions.
  unsigned getNumPartitions() const { return members.size(); }
  unsigned getNumUsed() const { return numUsed; }
  llvm::SmallVector<unsigned> getUsed() const;
  /// An empty partition that is not reserved for a pin.
  unsigned findEmpty() const;

private:
  void resize(unsigned partition, Size change, int moreLinks = 0);
  /// Finds the innermost scope around `partition`, and books its refund.
  void updateRoot(unsigned partition);
  /// Adds (+1) or removes (-1) `node` in its partition.
  void account(unsigned node, int sign);

  const PartitionProblem &problem;
  Assignment assignment;
  std::vector<llvm::SmallVector<unsigned>> groupsOf, members;
  /// For each group, how many of its nodes each partition has.
  std::vector<llvm::SmallDenseMap<unsigned, unsigned, 4>> spread;
  std::vector<Size> sizes;
  std::vector<unsigned> numLinks, roots;
  PartitionScore score;
  unsigned numUsed = 0;
};

} // namespace espalier

#endif // ESPALIER_PASSES_PARTITION_PARTITIONSTATE_H
