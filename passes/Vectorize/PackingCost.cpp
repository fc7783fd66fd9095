//===- PackingCost.cpp - What a packing gains -----------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "passes/Vectorize/PackingCost.h"

#include "llvm/ADT/IntEqClasses.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/SetVector.h"

using namespace espalier;
using namespace espalier::packing;

constexpr double shuffleCost = 1, shuffleLatency = 3;
constexpr double additionsPerCycle = 2.5;

namespace {
class PackingCosts {
public:
  PackingCosts(const Problem &problem, const Packing &packing);

  /// The shuffles that make a vector of `nodes`.
  unsigned countShuffles(llvm::ArrayRef<NodeId> nodes) const;
  /// What `node` adds to the total. The first lane pays for its pack.
  double getCost(NodeId node) const;
  /// The nodes whose cost changes when `packs` are dissolved.
  llvm::SetVector<NodeId> getAffected(llvm::ArrayRef<unsigned> packs) const;

private:
  const Problem &problem;
  const Packing &packing;
  std::vector<NodeList> users;
};
} // namespace

PackingCosts::PackingCosts(const Problem &problem, const Packing &packing)
    : problem(problem), packing(packing), users(problem.nodes.size()) {
  for (auto [id, node] : llvm::enumerate(problem.nodes))
    for (NodeId operand : node.operands)
      users[operand].push_back(id);
}

unsigned PackingCosts::countShuffles(llvm::ArrayRef<NodeId> nodes) const {
  if (packing.getGroup(nodes.front()) == nodes)
    return 0;
  llvm::SmallSetVector<NodeId, 8> sources;
  bool hasFixedPart = false;
  for (NodeId node : nodes) {
    Node::Role role = problem.nodes[node].role;
    if (role == Node::Role::Constant ||
        (role == Node::Role::Input && problem.repeats))
      hasFixedPart = true;
    else
      sources.insert(packing.getGroup(node).front());
  }
  return sources.empty() ? 0 : sources.size() + hasFixedPart;
}

double PackingCosts::getCost(NodeId id) const {
  const Node &node = problem.nodes[id];
  llvm::ArrayRef<NodeId> group = packing.getGroup(id);
  if (group.size() == 1)
    return node.cost;
  if (group.front() != id)
    return shuffleCost * llvm::any_of(users[id], [&](NodeId user) {
             return packing.packOf[user] == Packing::none;
           });
  double cost = node.cost;
  for (unsigned position : llvm::seq(node.operands.size()))
    cost += shuffleCost *
            countShuffles(packing.getOperands(problem, group, position));
  return cost;
}

llvm::SetVector<NodeId>
PackingCosts::getAffected(llvm::ArrayRef<unsigned> packs) const {
  llvm::SetVector<NodeId> affected;
  for (unsigned pack : packs) {
    for (NodeId lane : packing.packs[pack]) {
      affected.insert(lane);
      affected.insert_range(problem.nodes[lane].operands);
      for (NodeId user : users[lane])
        affected.insert(packing.getGroup(user).front());
    }
  }
  return affected;
}

/// Dissolves `packs` together, unless that would cost more.
static bool tryDissolving(const PackingCosts &costs, Packing &packing,
                          llvm::ArrayRef<unsigned> packs) {
  llvm::SetVector<NodeId> affected = costs.getAffected(packs);
  auto getTotal = [&] {
    return llvm::sum_of(llvm::map_range(
        affected, [&](NodeId node) { return costs.getCost(node); }));
  };
  auto assign = [&](bool isPacked) {
    for (unsigned pack : packs)
      for (NodeId lane : packing.packs[pack])
        packing.packOf[lane] = isPacked ? pack : Packing::none;
  };
  double packed = getTotal();
  assign(false);
  if (getTotal() > packed) {
    assign(true);
    return false;
  }
  for (unsigned pack : packs)
    packing.dissolve(pack);
  return true;
}

/// The sets of packs that pass whole vectors to each other.
static std::vector<NodeList> findTrees(const Problem &problem,
                                       const Packing &packing) {
  llvm::IntEqClasses classes(packing.packs.size());
  for (auto [pack, lanes] : llvm::enumerate(packing.packs)) {
    if (lanes.empty())
      continue;
    for (unsigned position :
         llvm::seq(problem.nodes[lanes.front()].operands.size())) {
      NodeList operands = packing.getOperands(problem, lanes, position);
      if (packing.getGroup(operands.front()) == llvm::ArrayRef(operands))
        classes.join(pack, packing.packOf[operands.front()]);
    }
  }
  classes.compress();
  std::vector<NodeList> trees(classes.getNumClasses());
  for (unsigned pack : llvm::seq(packing.packs.size()))
    trees[classes[pack]].push_back(pack);
  return trees;
}

void packing::prune(const Problem &problem, Packing &packing) {
  constexpr unsigned maxRounds = 4;
  PackingCosts costs(problem, packing);
  bool hasChanged = true;
  for (unsigned round = 0; round < maxRounds && hasChanged; ++round) {
    hasChanged = false;
    for (unsigned pack : llvm::reverse(llvm::seq(packing.packs.size())))
      hasChanged |=
          !packing.packs[pack].empty() && tryDissolving(costs, packing, pack);
    for (const NodeList &tree : findTrees(problem, packing))
      hasChanged |= tree.size() > 1 && tryDissolving(costs, packing, tree);
  }
}

double packing::estimateTime(const Problem &problem, const Packing &packing) {
  PackingCosts costs(problem, packing);
  double work = 0, path = 0;
  for (NodeId node : llvm::seq<NodeId>(problem.nodes.size()))
    work += costs.getCost(node) / additionsPerCycle;

  std::vector<double> ready(problem.nodes.size());
  auto getArrival = [&](llvm::ArrayRef<NodeId> group) {
    double latest = 0;
    for (unsigned position :
         llvm::seq(problem.nodes[group.front()].operands.size())) {
      NodeList operands = packing.getOperands(problem, group, position);
      unsigned depth =
          group.size() == 1
              ? packing.getGroup(operands.front()).front() != operands.front()
              : llvm::bit_width(costs.countShuffles(operands));
      for (NodeId operand : operands)
        latest = std::max(latest, ready[operand] + depth * shuffleLatency);
    }
    return latest;
  };
  for (NodeId leader : llvm::cantFail(schedule(problem, packing))) {
    llvm::ArrayRef<NodeId> group = packing.getGroup(leader);
    double done = getArrival(group) + problem.nodes[leader].latency;
    for (NodeId lane : group)
      ready[lane] = done;
    path = std::max(path, done);
  }
  for (NodeId node : llvm::seq<NodeId>(problem.nodes.size()))
    if (problem.nodes[node].role == Node::Role::Carried)
      path = std::max(path, getArrival(packing.getGroup(node)));
  // A processor overlaps the two only in part.
  return std::max(work, path) + std::min(work, path) / 3;
}
