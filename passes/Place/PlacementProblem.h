//===- PlacementProblem.h - Putting items on cores --------------*- C++ -*-===//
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
    /// The cores that it may be on; all if there are none.
    std::set<Core> region = {};
    bool needsEdge = false;
    /// An item that it must be next to.
    std::optional<unsigned> owner = {};
    /// Whether routes cannot pass it. Such items should form no walls.
    bool isClosed = false;
    /// Where it was before. Leaving that core costs `inertia`.
    std::optional<Core> previous = {};
  };
  struct Flow {
    unsigned from;
    unsigned to;
    int64_t weight;
  };

  Mesh mesh;
  std::vector<Item> items;
  std::vector<Flow> flows;
  /// The cost of each link between two items, which leaves cores to relays.
  int64_t crowding = 0;
  int64_t inertia = 0;

  bool mayBeOn(unsigned item, Core core) const;
};

/// The core of each item.
using Placement = std::vector<Core>;

/// The cost of an answer, from scratch, or the rule that it breaks.
llvm::Expected<int64_t> check(const PlacementProblem &problem,
                              const Placement &placement);

/// Gives each item a core that it may be on, without regard to cost or owners.
llvm::Expected<Placement> placeAnyhow(const PlacementProblem &problem);

/// Places by simulated annealing, many times over if `isThorough`. The answer
/// may leave an item apart from its owner.
llvm::Expected<Placement> placeByAnnealing(const PlacementProblem &problem,
                                           uint64_t seed,
                                           bool isThorough = false);

} // namespace espalier

#endif // ESPALIER_PASSES_PLACE_PLACEMENTPROBLEM_H
