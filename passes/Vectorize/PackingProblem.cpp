//===- PackingProblem.cpp - The checker of packings -----------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "passes/Vectorize/PackingProblem.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"

#include <queue>

using namespace espalier;
using namespace espalier::packing;

NodeList Packing::getOperands(const Problem &problem,
                              llvm::ArrayRef<NodeId> lanes,
                              unsigned position) const {
  NodeList operands;
  for (NodeId lane : lanes)
    operands.push_back(
        problem.nodes[lane].operands[position ^ unsigned(isSwapped[lane])]);
  return operands;
}

void Packing::dissolve(unsigned pack) {
  for (NodeId lane : std::exchange(packs[pack], {}))
    packOf[lane] = none;
}

std::vector<NodeList> packing::findSuccessors(const Problem &problem) {
  std::vector<NodeList> successors(problem.nodes.size());
  for (auto [id, node] : llvm::enumerate(problem.nodes)) {
    if (!node.isOperation())
      continue;
    for (NodeId operand : node.operands)
      successors[operand].push_back(id);
    if (node.follows)
      successors[*node.follows].push_back(id);
  }
  return successors;
}

bool packing::areAdjacent(const Problem &problem,
                          llvm::ArrayRef<NodeId> lanes) {
  std::optional<int64_t> next = problem.nodes[lanes.front()].offset;
  return !next || (llvm::has_single_bit(lanes.size()) &&
                   llvm::all_of(lanes, [&](NodeId lane) {
                     return problem.nodes[lane].offset == (*next)++;
                   }));
}

static bool isLegalLane(const Problem &problem, const Packing &packing,
                        unsigned pack, NodeId lane) {
  const NodeList &lanes = packing.packs[pack];
  const Node &node = problem.nodes[lane];
  return node.kind != 0 && node.kind == problem.nodes[lanes.front()].kind &&
         lanes.size() <= node.width && packing.packOf[lane] == pack &&
         llvm::count(lanes, lane) == 1 && areAdjacent(problem, lanes) &&
         (node.commutes || !packing.isSwapped[lane]);
}

llvm::Expected<std::vector<NodeId>> packing::schedule(const Problem &problem,
                                                      const Packing &packing) {
  for (auto [pack, lanes] : llvm::enumerate(packing.packs))
    for (NodeId lane : lanes)
      if (!isLegalLane(problem, packing, pack, lane))
        return llvm::createStringError("a pack has a lane that does not fit");

  std::vector<NodeList> successors = findSuccessors(problem);
  auto getLeader = [&](NodeId node) {
    return *llvm::min_element(packing.getGroup(node));
  };
  std::vector<unsigned> waits(problem.nodes.size());
  for (const NodeList &list : successors)
    for (NodeId successor : list)
      ++waits[getLeader(successor)];

  // The source's order keeps few values live, so it is followed where possible.
  std::priority_queue<NodeId, std::vector<NodeId>, std::greater<>> ready;
  for (NodeId node : llvm::seq<NodeId>(problem.nodes.size()))
    if (getLeader(node) == node && waits[node] == 0)
      ready.push(node);
  std::vector<NodeId> order;
  while (!ready.empty()) {
    NodeId leader = ready.top();
    ready.pop();
    if (problem.nodes[leader].isOperation())
      order.push_back(leader);
    for (NodeId lane : packing.getGroup(leader))
      for (NodeId successor : successors[lane])
        if (--waits[getLeader(successor)] == 0)
          ready.push(getLeader(successor));
  }
  if (llvm::sum_of(waits) != 0)
    return llvm::createStringError("the packs depend on each other in a cycle");
  return order;
}
