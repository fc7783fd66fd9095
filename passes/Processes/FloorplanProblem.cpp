//===- FloorplanProblem.cpp - The checker of floorplans -------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "FloorplanProblem.h"
#include "llvm/ADT/STLExtras.h"

using namespace espalier;

static bool keepsShape(const Mesh &mesh, const FloorplanProblem::Island &island,
                       llvm::ArrayRef<Core> places) {
  if (places.size() != island.cores.size())
    return false;
  for (auto [position, place] : llvm::enumerate(places))
    if (island.mustStay(position) && place != island.cores[position])
      return false;
  for (auto [core, place] : llvm::zip(island.cores, places))
    for (auto [other, otherPlace] : llvm::zip(island.cores, places))
      if (mesh.areLinked(core, other) && !mesh.areLinked(place, otherPlace))
        return false;
  return llvm::all_of(island.onEdge, [&](unsigned position) {
    return mesh.isOnEdge(places[position]);
  });
}

llvm::Error espalier::check(const FloorplanProblem &problem,
                            const Floorplan &plan) {
  const Mesh &mesh = problem.mesh;
  std::set<Core> taken = mesh.dead;
  auto take = [&](llvm::ArrayRef<Core> cores) {
    return llvm::all_of(cores, [&](Core core) {
      return core < mesh.size() && taken.insert(core).second;
    });
  };
  if (!llvm::all_of(plan.islands, take) || !llvm::all_of(plan.wires, take))
    return llvm::createStringError("a core is missing or serves twice");
  for (auto [island, places] : llvm::zip_equal(problem.islands, plan.islands))
    if (!keepsShape(mesh, island, places))
      return llvm::createStringError("an island is torn or out of its place");

  std::set<std::pair<Core, Core>> hops;
  for (auto [link, wires] : llvm::zip_equal(problem.links, plan.wires)) {
    std::vector<Core> path = wires;
    path.insert(path.begin(), plan.islands[link.from.island][link.from.core]);
    path.push_back(plan.islands[link.to.island][link.to.core]);
    for (auto [from, to] : llvm::zip(path, llvm::drop_begin(path)))
      if (!mesh.areLinked(from, to) ||
          !hops.insert(std::minmax(from, to)).second)
        return llvm::createStringError("a link has no path of its own");
  }
  return llvm::Error::success();
}
