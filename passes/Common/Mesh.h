//===- Mesh.h - The cores and links of a fabric ---------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_COMMON_MESH_H
#define ESPALIER_PASSES_COMMON_MESH_H

#include "llvm/ADT/SmallVector.h"

namespace espalier {

/// The number of a core in its mesh.
using Core = unsigned;

/// The geometry of a fabric, as plain data for the solvers.
struct Mesh {
  unsigned rows = 1;
  unsigned columns = 1;

  unsigned size() const { return rows * columns; }
  Core at(unsigned row, unsigned column) const {
    return row * columns + column;
  }
  unsigned rowOf(Core core) const { return core / columns; }
  unsigned columnOf(Core core) const { return core % columns; }

  /// Whether the core can reach the host.
  bool isOnEdge(Core core) const;
  /// The number of links on a shortest path.
  unsigned distance(Core from, Core to) const;
  llvm::SmallVector<Core, 4> neighbours(Core core) const;
};

} // namespace espalier

#endif // ESPALIER_PASSES_COMMON_MESH_H
