//===- PlacementProblem.h - Placement as plain data -----------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_PLACE_PLACEMENTPROBLEM_H
#define ESPALIER_PASSES_PLACE_PLACEMENTPROBLEM_H

#include "passes/Common/Mesh.h"
#include "llvm/Support/Error.h"

#include <optional>
#include <vector>

namespace espalier {

/// A quadratic assignment: items go on cores of their own, and each flow costs
/// its weight times the distance between its ends.
struct PlacementProblem {
  struct Item {
    std::optional<Core> pin;
    bool needsEdge = false;
  };
  struct Flow {
    unsigned from;
    unsigned to;
    int64_t weight;
  };

  Mesh mesh;
  std::vector<Item> items;
  std::vector<Flow> flows;

  bool mayBeOn(unsigned item, Core core) const;
};

/// The core of each item.
using Placement = std::vector<Core>;

/// The cost of an answer, from scratch, or the rule that it breaks.
llvm::Expected<int64_t> check(const PlacementProblem &problem,
                              const Placement &placement);

/// Places by simulated annealing. Fails only if no placement is legal.
llvm::Expected<Placement> placeByAnnealing(const PlacementProblem &problem,
                                           uint64_t seed);

} // namespace espalier

#endif // ESPALIER_PASSES_PLACE_PLACEMENTPROBLEM_H
