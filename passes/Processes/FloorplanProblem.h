//===- FloorplanProblem.h - Processes side by side on a mesh --------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_PROCESSES_FLOORPLANPROBLEM_H
#define ESPALIER_PASSES_PROCESSES_FLOORPLANPROBLEM_H

#include "passes/Common/Mesh.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/Error.h"

#include <optional>

namespace espalier {

/// Rigid groups of cores that are to lie on one mesh, and links that each need
/// a path of their own. Paths share no core, and so cannot cross.
struct FloorplanProblem {
  /// The cores of one process. It may be shifted, turned and mirrored.
  struct Island {
    /// Where they lie when it has the mesh to itself.
    std::vector<Core> cores;
    /// The positions in `cores` of those that must be on the edge.
    llvm::SmallVector<unsigned, 2> onEdge = {};
    bool isFixed = false;
    /// The positions of those that must stay where they are.
    llvm::SmallVector<unsigned, 2> anchored = {};

    bool mustStay(unsigned position) const {
      return isFixed || llvm::is_contained(anchored, position);
    }
  };
  struct End {
    unsigned island;
    /// A position in the island's `cores`.
    unsigned core;
  };
  struct Link {
    End from, to;
  };

  Mesh mesh;
  std::vector<Island> islands;
  std::vector<Link> links;
};

struct Floorplan {
  /// The new place of each core of each island.
  std::vector<std::vector<Core>> islands;
  /// For each link, the cores between its ends.
  std::vector<std::vector<Core>> wires;
};

/// Fails unless islands keep their neighbourhoods, every link has a path, and
/// no core or connection serves twice.
llvm::Error check(const FloorplanProblem &problem, const Floorplan &plan);

/// Looks for a plan with few wires by beam search. To find none proves nothing.
std::optional<Floorplan> planByBeamSearch(const FloorplanProblem &problem,
                                          uint64_t seed);

} // namespace espalier

#endif // ESPALIER_PASSES_PROCESSES_FLOORPLANPROBLEM_H
