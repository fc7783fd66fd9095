//===- Mesh.cpp - The cores and links of a fabric -------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "passes/Common/Mesh.h"
#include "llvm/Support/MathExtras.h"

using namespace espalier;

bool Mesh::isOnEdge(Core core) const { return neighbours(core).size() < 4; }

unsigned Mesh::distance(Core from, Core to) const {
  return llvm::AbsoluteDifference(rowOf(from), rowOf(to)) +
         llvm::AbsoluteDifference(columnOf(from), columnOf(to));
}

llvm::SmallVector<Core, 4> Mesh::neighbours(Core core) const {
  llvm::SmallVector<Core, 4> result;
  if (columnOf(core) > 0)
    result.push_back(core - 1);
  if (columnOf(core) + 1 < columns)
    result.push_back(core + 1);
  if (rowOf(core) > 0)
    result.push_back(core - columns);
  if (rowOf(core) + 1 < rows)
    result.push_back(core + columns);
  return result;
}
