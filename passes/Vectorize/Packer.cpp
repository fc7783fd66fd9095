//===- Packer.cpp - Grows packs from seeds --------------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//
//
// A pack draws in its operands, and then its users, for as long as they line up
// lane by lane. The first packs so decide the layout of all that they reach,
// which is why the dearest operations are the first seeds.
//
//===----------------------------------------------------------------------===//

#include "passes/Vectorize/PackingCost.h"

#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/StableHashing.h"

#include <queue>

using namespace espalier;
using namespace espalier::packing;
using llvm::ArrayRef;
using llvm::stable_hash;

namespace {

/// What all searches need to know of the graph.
struct Shapes {
  explicit Shapes(const Problem &problem);

  std::vector<NodeList> successors, users;
  /// The longest chain of operands.
  std::vector<unsigned> depths;
  /// Equal for nodes whose operands, or users, look alike for a few steps.
  std::vector<stable_hash> above, below;
};

/// The order of the seeds that are equally dear.
enum class Seeding : uint8_t { Earliest, Latest, Interleaved };

class Packer {
public:
  Packer(const Problem &problem, const Shapes &shapes);

  Packing run(Seeding seeding);

private:
  bool isFree(NodeId node) const {
    return nodes[node].kind != 0 && packing.packOf[node] == Packing::none;
  }
  unsigned getAffinity(NodeId first, NodeId other) const;
  unsigned getAffinity(NodeId first, NodeId other, bool isSwapped) const;
  bool areIndependent(ArrayRef<NodeId> lanes) const;
  void align(ArrayRef<NodeId> lanes);
  bool tryPack(ArrayRef<NodeId> lanes);
  void packUsers(ArrayRef<NodeId> lanes);
  void grow();
  void sow(ArrayRef<NodeId> seeds, bool takesLeftovers);

  const Problem &problem;
  ArrayRef<Node> nodes;
  const Shapes &shapes;
  Packing packing;
  /// Equal within a pack, and greater for each successor.
  std::vector<unsigned> levels;
  /// The packs before these have drawn in their operands, and their users.
  unsigned nextToGrowUp = 0, nextToGrowDown = 0;
};

} // namespace

/// Hashes the kind of each node with those of its neighbours, in any order.
static std::vector<stable_hash>
hashSurroundings(const Problem &problem,
                 llvm::function_ref<ArrayRef<NodeId>(NodeId)> getNeighbours) {
  constexpr unsigned radius = 3;
  std::vector<stable_hash> hashes(problem.nodes.size()), wider = hashes;
  for (unsigned round = 0; round <= radius; ++round, hashes.swap(wider)) {
    for (auto [id, node] : llvm::enumerate(problem.nodes)) {
      stable_hash sum = 0;
      for (NodeId neighbour : getNeighbours(id))
        sum += hashes[neighbour];
      wider[id] =
          llvm::stable_hash_combine(node.kind, unsigned(node.role), sum);
    }
  }
  return hashes;
}

Shapes::Shapes(const Problem &problem)
    : successors(findSuccessors(problem)), users(problem.nodes.size()),
      depths(problem.nodes.size()) {
  for (auto [id, node] : llvm::enumerate(problem.nodes)) {
    for (NodeId operand : node.operands) {
      users[operand].push_back(id);
      if (node.isOperation())
        depths[id] = std::max(depths[id], depths[operand] + 1);
    }
  }
  above = hashSurroundings(problem, [&](NodeId id) -> ArrayRef<NodeId> {
    return problem.nodes[id].operands;
  });
  below = hashSurroundings(
      problem, [&](NodeId id) -> ArrayRef<NodeId> { return users[id]; });
}

Packer::Packer(const Problem &problem, const Shapes &shapes)
    : problem(problem), nodes(problem.nodes), shapes(shapes), packing(problem),
      levels(nodes.size()) {
  for (auto [id, successors] : llvm::enumerate(shapes.successors))
    for (NodeId successor : successors)
      levels[successor] = std::max(levels[successor], levels[id] + 1);
}

/// How well two values would sit in one vector.
unsigned Packer::getAffinity(NodeId first, NodeId other) const {
  if (packing.getGroup(first).front() == packing.getGroup(other).front())
    return 6;
  if (nodes[first].kind != nodes[other].kind ||
      nodes[first].role != nodes[other].role)
    return 0;
  return 1 + (isFree(first) == isFree(other)) +
         (shapes.above[first] == shapes.above[other]) +
         (shapes.below[first] == shapes.below[other]);
}

/// The same for the operands of two nodes of one kind.
unsigned Packer::getAffinity(NodeId first, NodeId other, bool isSwapped) const {
  unsigned affinity = 0;
  for (auto [position, operand] : llvm::enumerate(nodes[first].operands))
    affinity +=
        getAffinity(operand, nodes[other].operands[position ^ isSwapped]);
  return affinity;
}

bool Packer::areIndependent(ArrayRef<NodeId> lanes) const {
  unsigned highest = 0;
  for (NodeId lane : lanes)
    highest = std::max(highest, levels[lane]);
  llvm::SmallDenseSet<NodeId, 32> seen;
  llvm::SmallVector<NodeId, 32> pending(lanes);
  while (!pending.empty()) {
    NodeId node = pending.pop_back_val();
    if (levels[node] >= highest)
      continue;
    for (NodeId successor : shapes.successors[node]) {
      if (llvm::is_contained(lanes, successor))
        return false;
      if (levels[successor] < highest)
        for (NodeId lane : packing.getGroup(successor))
          if (seen.insert(lane).second)
            pending.push_back(lane);
    }
  }
  return true;
}

/// Raises the lanes of a new pack to one level, and what follows them above it.
void Packer::align(ArrayRef<NodeId> lanes) {
  // In the order of the old levels, each node has to be visited only once.
  using Entry = std::pair<unsigned, NodeId>;
  std::priority_queue<Entry, std::vector<Entry>, std::greater<>> pending;
  llvm::SmallDenseSet<NodeId, 32> seen;
  auto raise = [&](NodeId node, unsigned level) {
    for (NodeId lane : packing.getGroup(node)) {
      if (levels[lane] < level && seen.insert(lane).second)
        pending.emplace(levels[lane], lane);
      levels[lane] = std::max(levels[lane], level);
    }
  };
  for (NodeId lane : lanes)
    raise(lane, levels[lane]);
  while (!pending.empty()) {
    NodeId node = pending.top().second;
    pending.pop();
    for (NodeId successor : shapes.successors[node])
      raise(successor, levels[node] + 1);
  }
}

bool Packer::tryPack(ArrayRef<NodeId> lanes) {
  const Node &first = nodes[lanes.front()];
  auto fits = [&](NodeId lane) {
    return isFree(lane) && nodes[lane].kind == first.kind &&
           llvm::count(lanes, lane) == 1;
  };
  if (lanes.size() < 2 || lanes.size() > first.width ||
      !llvm::all_of(lanes, fits) || !areAdjacent(problem, lanes) ||
      !areIndependent(lanes))
    return false;
  for (NodeId lane : lanes) {
    packing.isSwapped[lane] =
        first.commutes && getAffinity(lanes.front(), lane, true) >
                              getAffinity(lanes.front(), lane, false);
    packing.packOf[lane] = packing.packs.size();
  }
  packing.packs.emplace_back(lanes);
  align(lanes);
  return true;
}

void Packer::packUsers(ArrayRef<NodeId> lanes) {
  // A value with very many users must not make the search quadratic.
  constexpr size_t maxUsers = 32;
  auto getUsers = [&](NodeId node) {
    return ArrayRef(shapes.users[node]).take_front(maxUsers);
  };
  for (NodeId first : getUsers(lanes.front())) {
    if (!isFree(first))
      continue;
    NodeList users = {first};
    size_t position = llvm::find(nodes[first].operands, lanes.front()) -
                      nodes[first].operands.begin();
    for (NodeId lane : lanes.drop_front()) {
      std::pair<unsigned, NodeId> best = {0, 0};
      for (NodeId user : getUsers(lane)) {
        if (!isFree(user) || nodes[user].kind != nodes[first].kind ||
            llvm::is_contained(users, user))
          continue;
        bool isSwapped = nodes[user].operands[position] != lane;
        unsigned score =
            getAffinity(first, user, isSwapped) + getAffinity(first, user);
        if (score > best.first && (!isSwapped || nodes[user].commutes))
          best = {score, user};
      }
      if (best.first != 0)
        users.push_back(best.second);
    }
    if (users.size() == lanes.size())
      tryPack(users);
  }
}

/// Operands leave no choice, so they go first.
void Packer::grow() {
  while (nextToGrowDown < packing.packs.size()) {
    if (nextToGrowUp == packing.packs.size()) {
      packUsers(NodeList(packing.packs[nextToGrowDown++]));
      continue;
    }
    NodeList lanes = packing.packs[nextToGrowUp++];
    for (unsigned position : llvm::seq(nodes[lanes.front()].operands.size()))
      tryPack(packing.getOperands(problem, lanes, position));
  }
}

void Packer::sow(ArrayRef<NodeId> seeds, bool takesLeftovers) {
  NodeList lanes;
  for (NodeId seed : seeds) {
    if (isFree(seed))
      lanes.push_back(seed);
    if (lanes.size() == nodes[seed].width && tryPack(std::exchange(lanes, {})))
      grow();
  }
  if (takesLeftovers && !lanes.empty() && tryPack(lanes))
    grow();
}

Packing Packer::run(Seeding seeding) {
  std::vector<NodeId> seeds;
  for (auto [id, node] : llvm::enumerate(nodes))
    if (node.role == Node::Role::Packable)
      seeds.push_back(id);
  auto getClass = [&](NodeId id) {
    // Loads come first and stores last, whatever their depths.
    int depth =
        nodes[id].offset && shapes.depths[id] > 0 ? INT_MAX : shapes.depths[id];
    return std::tuple(-nodes[id].cost,
                      seeding == Seeding::Latest ? -depth : depth,
                      nodes[id].kind);
  };
  std::ranges::stable_sort(seeds, {}, [&](NodeId id) {
    return seeding == Seeding::Interleaved || nodes[id].offset
               ? std::tuple(getClass(id),
                            stable_hash(nodes[id].offset.value_or(0)),
                            stable_hash())
               : std::tuple(getClass(id), shapes.above[id], shapes.below[id]);
  });
  for (bool isLastRound : {false, true}) {
    for (ArrayRef<NodeId> rest = seeds; !rest.empty();) {
      ArrayRef<NodeId> alike = rest.take_while(
          [&](NodeId id) { return getClass(id) == getClass(rest.front()); });
      // Even two divisions are worth a vector.
      sow(alike, isLastRound || nodes[alike.front()].cost > 1);
      rest = rest.drop_front(alike.size());
    }
  }
  prune(problem, packing);
  return std::move(packing);
}

Packing packing::pack(const Problem &problem) {
  constexpr size_t mostNodesToRetry = 3000;
  Shapes shapes(problem);
  Packing best(problem);
  // The estimate is rough, and scalar code is the safer choice.
  double leastTime = 0.95 * estimateTime(problem, best);
  for (Seeding seeding :
       {Seeding::Interleaved, Seeding::Earliest, Seeding::Latest}) {
    Packing packing = Packer(problem, shapes).run(seeding);
    if (double time = estimateTime(problem, packing); time < leastTime) {
      leastTime = time;
      best = std::move(packing);
    }
    // Long code that runs once is not worth a second search.
    if (!problem.repeats && problem.nodes.size() > mostNodesToRetry)
      break;
  }
  return best;
}
