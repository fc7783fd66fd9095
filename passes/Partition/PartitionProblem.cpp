//===- PartitionProblem.cpp - The checker of partitions -------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "passes/Partition/PartitionProblem.h"
#include "llvm/ADT/STLExtras.h"

#include <map>
#include <set>

using namespace espalier;

bool PartitionProblem::Node::mayBeIn(unsigned partition) const {
  return pin ? partition == *pin : !llvm::is_contained(avoid, partition);
}

llvm::Expected<PartitionReport> espalier::check(const PartitionProblem &problem,
                                                const Assignment &assignment) {
  if (assignment.size() != problem.nodes.size())
    return llvm::createStringError("some nodes have no partition");
  PartitionReport report;
  std::set<unsigned> used(assignment.begin(), assignment.end());
  report.numPartitions = used.size();
  if (used.size() > problem.maxPartitions)
    return llvm::createStringError("%zu partitions are needed, but there are "
                                   "only %u cores",
                                   used.size(), problem.maxPartitions);
  report.sizes.resize(used.empty() ? 0 : *used.rbegin() + 1);
  std::map<unsigned, unsigned> roots, numLinks;
  for (auto [node, partition] : llvm::zip(problem.nodes, assignment)) {
    if (!node.mayBeIn(partition))
      return llvm::createStringError("a node is in a partition denied to it");
    report.sizes[partition] += node.size;
    numLinks[partition] += node.numLinks;
    unsigned &root = roots.try_emplace(partition, node.scope).first->second;
    root = problem.scopes.meet(root, node.scope);
  }

  report.score.cost = problem.partitionCost * used.size();
  for (const PartitionProblem::Group &group : problem.groups) {
    std::set<unsigned> touched;
    for (unsigned node : group.nodes)
      touched.insert(assignment[node]);
    for (unsigned partition : touched)
      report.sizes[partition] +=
          group.size + (touched.size() > 1 ? group.cutSize : 0);
    if (!touched.empty())
      report.score.cost += group.weight * (touched.size() - 1);
  }
  for (auto [partition, root] : roots) {
    Size &size = report.sizes[partition];
    size -= problem.refunds[root].size;
    report.score.cost -= problem.refunds[root].cost;
    report.score.overflow += problem.getOverflow(size, numLinks[partition]);
  }
  return report;
}
