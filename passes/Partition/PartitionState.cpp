//===- PartitionState.cpp - An assignment under search --------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "passes/Partition/PartitionState.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/SmallVectorExtras.h"

using namespace espalier;
using llvm::ArrayRef;
using llvm::SmallVector;

PartitionState::PartitionState(const PartitionProblem &problem,
                               const Assignment &assignment)
    : problem(problem), assignment(assignment), groupsOf(problem.nodes.size()),
      spread(problem.groups.size()) {
  size_t numPartitions = problem.numPinned + assignment.size() + 1;
  for (unsigned partition : assignment)
    numPartitions = std::max<size_t>(numPartitions, partition + 1);
  members.resize(numPartitions);
  sizes.resize(numPartitions);
  numLinks.resize(numPartitions);
  roots.resize(numPartitions);
  for (auto [number, group] : llvm::enumerate(problem.groups))
    for (unsigned node : group.nodes)
      groupsOf[node].push_back(number);
  for (unsigned node : llvm::seq<unsigned>(assignment.size()))
    account(node, +1);
}

void PartitionState::resize(unsigned partition, Size change, int moreLinks) {
  score.overflow -= getOverflow(partition);
  sizes[partition] += change;
  numLinks[partition] += moreLinks;
  score.overflow += getOverflow(partition);
}

void PartitionState::updateRoot(unsigned partition) {
  ArrayRef<unsigned> nodes = members[partition];
  unsigned root = nodes.empty() ? 0 : problem.nodes[nodes.front()].scope;
  for (size_t index = 1; index < nodes.size() && root != 0; ++index)
    root = problem.scopes.meet(root, problem.nodes[nodes[index]].scope);
  const PartitionProblem::Refund &before = problem.refunds[roots[partition]],
                                 &after = problem.refunds[root];
  resize(partition, before.size - after.size);
  score.cost += before.cost - after.cost;
  roots[partition] = root;
}

void PartitionState::account(unsigned node, int sign) {
  unsigned partition = assignment[node];
  SmallVector<unsigned> &peers = members[partition];
  if (sign < 0)
    peers.erase(llvm::find(peers, node));
  if (peers.empty()) {
    numUsed += sign;
    score.cost += sign * problem.partitionCost;
  }
  if (sign > 0)
    peers.push_back(node);

  Size change = problem.nodes[node].size;
  for (unsigned number : groupsOf[node]) {
    auto &counts = spread[number];
    unsigned count = counts[partition] += sign;
    if (count != (sign > 0 ? 1 : 0))
      continue;
    // The group has just reached, or left, this partition.
    counts.erase(partition);
    const PartitionProblem::Group &group = problem.groups[number];
    change += group.size;
    if (!counts.empty()) {
      change += group.cutSize;
      score.cost += sign * group.weight;
    }
    if (counts.size() == 1)
      resize(counts.begin()->first, sign * group.cutSize);
    if (sign > 0)
      counts[partition] = 1;
  }
  resize(partition, sign * change, sign * int(problem.nodes[node].numLinks));
  updateRoot(partition);
}

void PartitionState::move(unsigned node, unsigned to) {
  account(node, -1);
  assignment[node] = to;
  account(node, +1);
}

SmallVector<unsigned> PartitionState::getUsed() const {
  return llvm::filter_to_vector(
      llvm::seq<unsigned>(members.size()),
      [&](unsigned partition) { return !members[partition].empty(); });
}

unsigned PartitionState::findEmpty() const {
  unsigned partition = problem.numPinned;
  while (!members[partition].empty())
    ++partition;
  return partition;
}
