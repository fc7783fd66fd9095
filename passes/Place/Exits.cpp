//===- Exits.cpp - Ways out of a process ----------------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "Place.h"
#include "dialects/Spatial/PortOps.h"
#include "passes/Common/Residual.h"

using namespace mlir;
using namespace espalier;

/// Takes a shortest path from `start` to a core that `isOutside`.
static bool takeWayOut(const Mesh &mesh, Core start, std::set<Core> &used,
                       function_ref<bool(Core)> isOutside) {
  std::map<Core, Core> previous = {{start, start}};
  SmallVector<Core> reached = {start};
  for (size_t index = 0; index < reached.size(); ++index) {
    Core core = reached[index];
    if (isOutside(core)) {
      for (; core != start; core = previous[core])
        used.insert(core);
      return true;
    }
    for (Core next : mesh.neighbours(core))
      if (!used.contains(next) && previous.try_emplace(next, core).second)
        reached.push_back(next);
  }
  return false;
}

llvm::Error espalier::checkExits(ModuleOp module, std::set<Core> used) {
  Mesh mesh = getMesh(spatial::getFabric(module));
  auto ports = llvm::map_to_vector(
      module.getOps<spatial::PortOp>(),
      [&](spatial::PortOp port) { return getCore(mesh, port.getCoord()); });
  std::set<unsigned> rows, columns;
  for (Core core : used) {
    if (llvm::is_contained(ports, core))
      continue;
    rows.insert(mesh.rowOf(core));
    columns.insert(mesh.columnOf(core));
  }
  auto isOutside = [&](Core core) {
    return !rows.contains(mesh.rowOf(core)) ||
           !columns.contains(mesh.columnOf(core));
  };
  for (Core port : ports)
    if (!takeWayOut(mesh, port, used, isOutside))
      return llvm::createStringError(
          "the cores of this process leave no way out for one of its links");
  return llvm::Error::success();
}
