//===- PlacementProblem.cpp - The checker of placements -------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "passes/Place/PlacementProblem.h"
#include "llvm/ADT/STLExtras.h"

#include <set>

using namespace espalier;

bool PlacementProblem::mayBeOn(unsigned item, Core core) const {
  return items[item].pin.value_or(core) == core &&
         (!items[item].needsEdge || mesh.isOnEdge(core));
}

llvm::Expected<int64_t> espalier::check(const PlacementProblem &problem,
                                        const Placement &placement) {
  if (std::set(placement.begin(), placement.end()).size() !=
          problem.items.size() ||
      placement.size() != problem.items.size())
    return llvm::createStringError("not every item has a core of its own");
  for (auto [item, core] : llvm::enumerate(placement))
    if (core >= problem.mesh.size() || !problem.mayBeOn(item, core))
      return llvm::createStringError("an item is on a core denied to it");
  int64_t cost = 0;
  for (const PlacementProblem::Flow &flow : problem.flows)
    cost += flow.weight *
            problem.mesh.distance(placement[flow.from], placement[flow.to]);
  return cost;
}
