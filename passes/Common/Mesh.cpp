//===- Mesh.cpp - The geometry of a fabric --------------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "passes/Common/Mesh.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace espalier;

std::string Mesh::describe(Core core) const {
  return llvm::formatv("row {0}, column {1}", rowOf(core), columnOf(core));
}

bool Mesh::isOnEdge(Core core) const {
  if (!hostCores.empty())
    return hostCores.contains(core);
  return rowOf(core) == 0 || rowOf(core) + 1 == rows || columnOf(core) == 0 ||
         columnOf(core) + 1 == columns;
}

llvm::SmallVector<Core, 4> Mesh::neighbours(Core core) const {
  llvm::SmallVector<Core, 4> result;
  unsigned row = rowOf(core), column = columnOf(core);
  auto add = [&](bool isInside, unsigned nextRow, unsigned nextColumn) {
    Core next = at(nextRow % rows, nextColumn % columns);
    if ((isInside || isTorus) && next != core && !dead.contains(next) &&
        !llvm::is_contained(result, next))
      result.push_back(next);
  };
  add(column > 0, row, column + columns - 1);
  add(column + 1 < columns, row, column + 1);
  add(row > 0, row + rows - 1, column);
  add(row + 1 < rows, row + 1, column);
  return result;
}

bool Mesh::areLinked(Core a, Core b) const {
  return llvm::is_contained(neighbours(a), b);
}

std::vector<uint16_t> Mesh::measureFrom(Core core) const {
  std::vector<uint16_t> distances(size(), size());
  std::vector<Core> reached = {core};
  distances[core] = 0;
  for (size_t index = 0; index < reached.size(); ++index) {
    for (Core next : neighbours(reached[index])) {
      if (distances[next] != size())
        continue;
      distances[next] = distances[reached[index]] + 1;
      reached.push_back(next);
    }
  }
  return distances;
}
