//===- PlacementProblem.cpp - Putting items on cores ----------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "passes/Place/PlacementProblem.h"
#include "llvm/ADT/BitVector.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"

using namespace espalier;

bool PlacementProblem::mayBeOn(unsigned number, Core core) const {
  const Item &item = items[number];
  return !mesh.dead.contains(core) &&
         (item.region.empty() || item.region.contains(core)) &&
         (!item.needsEdge || mesh.isOnEdge(core));
}

llvm::Expected<int64_t> espalier::check(const PlacementProblem &problem,
                                        const Placement &placement) {
  std::set<Core> occupied(placement.begin(), placement.end());
  if (occupied.size() != problem.items.size() ||
      placement.size() != problem.items.size())
    return llvm::createStringError("not every item has a core of its own");
  int64_t cost = 0;
  std::vector<std::vector<uint16_t>> distances;
  for (auto [number, item, core] : llvm::enumerate(problem.items, placement)) {
    if (core >= problem.mesh.size() || !problem.mayBeOn(number, core))
      return llvm::createStringError("an item is on a core denied to it");
    if (item.owner && !problem.mesh.areLinked(core, placement[*item.owner]))
      return llvm::createStringError(
          "there is no free core for a bank next to the core in " +
          problem.mesh.describe(placement[*item.owner]));
    if (item.previous.value_or(core) != core)
      cost += problem.inertia;
    for (Core next : problem.mesh.neighbours(core))
      if (next > core && occupied.contains(next))
        cost += problem.crowding;
    distances.push_back(problem.mesh.measureFrom(core));
  }
  for (const PlacementProblem::Flow &flow : problem.flows)
    cost += flow.weight * distances[flow.from][placement[flow.to]];
  return cost;
}

namespace {
/// A bipartite matching, grown by augmenting paths.
struct Matching {
  explicit Matching(const PlacementProblem &problem)
      : problem(problem), placement(problem.items.size()),
        occupants(problem.mesh.size()), tried(problem.mesh.size()) {}

  const PlacementProblem &problem;
  Placement placement;
  std::vector<std::optional<unsigned>> occupants;
  llvm::BitVector tried;

  bool seat(unsigned item) {
    auto take = [&](Core core, bool evicts) {
      if (tried[core] || !problem.mayBeOn(item, core) ||
          (occupants[core] && !evicts))
        return false;
      tried.set(core);
      if (occupants[core] && !seat(*occupants[core]))
        return false;
      occupants[core] = item;
      placement[item] = core;
      return true;
    };
    auto cores = llvm::seq(problem.mesh.size());
    std::optional<Core> previous = problem.items[item].previous;
    return (previous && take(*previous, false)) ||
           llvm::any_of(cores, [&](Core core) { return take(core, false); }) ||
           llvm::any_of(cores, [&](Core core) { return take(core, true); });
  }
};
} // namespace

llvm::Expected<Placement>
espalier::placeAnyhow(const PlacementProblem &problem) {
  if (problem.items.size() > problem.mesh.getNumAlive())
    return llvm::createStringError(
        "%zu partitions need a core each, but the fabric has only %u",
        problem.items.size(), problem.mesh.getNumAlive());
  auto order = llvm::to_vector(llvm::seq<unsigned>(problem.items.size()));
  std::ranges::stable_partition(order, [&](unsigned item) {
    return problem.items[item].previous.has_value();
  });
  Matching matching(problem);
  for (unsigned item : order) {
    matching.tried.reset();
    if (matching.seat(item))
      continue;
    if (problem.items[item].needsEdge)
      return llvm::createStringError(
          "a partition that reads or writes must be on the edge of the fabric, "
          "but the pins leave it no core there");
    return llvm::createStringError(
        "more partitions are confined to the cores around " +
        problem.mesh.describe(std::max(matching.tried.find_first(), 0)) +
        " than they can take");
  }
  return matching.placement;
}
