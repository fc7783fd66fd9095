//===- Mesh.h - The geometry of a fabric ------------------------*- C++ -*-===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_COMMON_MESH_H
#define ESPALIER_PASSES_COMMON_MESH_H

#include "llvm/ADT/SmallVector.h"

#include <set>
#include <string>
#include <vector>

namespace espalier {

/// The number of a core in its mesh.
using Core = unsigned;

/// The geometry of a fabric, as plain data for the solvers.
struct Mesh {
  unsigned rows = 1;
  unsigned columns = 1;
  bool isTorus = false;
  std::set<Core> dead = {};
  /// If there are any, they take the place of the edge.
  std::set<Core> hostCores = {};

  unsigned size() const { return rows * columns; }
  unsigned getNumAlive() const { return size() - dead.size(); }
  Core at(unsigned row, unsigned column) const {
    return row * columns + column;
  }
  unsigned rowOf(Core core) const { return core / columns; }
  unsigned columnOf(Core core) const { return core % columns; }
  /// The core as a diagnostic names it.
  std::string describe(Core core) const;

  /// Whether the core can reach the host.
  bool isOnEdge(Core core) const;
  /// The living cores that `core` has a link to.
  llvm::SmallVector<Core, 4> neighbours(Core core) const;
  bool areLinked(Core a, Core b) const;
  /// The links on a shortest path to each core, or `size()` if there is none.
  std::vector<uint16_t> measureFrom(Core core) const;
};

} // namespace espalier

#endif // ESPALIER_PASSES_COMMON_MESH_H
