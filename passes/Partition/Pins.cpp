//===- Pins.cpp - What annotations demand of the nodes --------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "passes/Common/Residual.h"
#include "passes/Partition/ProgramGraph.h"

using namespace mlir;
using namespace espalier;

std::set<unsigned> espalier::getNamedPartitions(ModuleOp module) {
  std::set<unsigned> ids;
  for (Operation &op : *module.getBody())
    llvm::TypeSwitch<Operation *>(&op)
        .Case<spatial::PlaceOp, spatial::ConfineOp, spatial::NoRelayOp>(
            [&](auto naming) { ids.insert(naming.getPartition()); });
  return ids;
}

/// The partition that `op` is annotated with.
static std::optional<unsigned> getAnnotation(Operation *op) {
  return llvm::TypeSwitch<Operation *, std::optional<unsigned>>(op)
      .Case<spatial::AtOp, spatial::OnOp>(
          [](auto annotation) { return annotation.getPartition(); })
      .Case([](spatial::StorageOp array) {
        return spatial::getPartition(array.getType());
      })
      .Default(std::nullopt);
}

/// The partition that is placed on the core of `op`. It is added if need be.
static unsigned getPartitionFor(spatial::BoundOpInterface op,
                                func::FuncOp main) {
  auto module = main->getParentOfType<ModuleOp>();
  for (auto place : module.getOps<spatial::PlaceOp>())
    if (place.getCoord() == op.getRequiredCoord())
      return place.getPartition();
  std::set<unsigned> taken = getNamedPartitions(module);
  main.walk([&](Operation *nested) {
    if (std::optional<unsigned> id = getAnnotation(nested))
      taken.insert(*id);
  });
  unsigned id = 0;
  while (taken.contains(id))
    ++id;
  OpBuilder builder(main);
  spatial::PlaceOp::create(builder, op.getLoc(), id, op.getRequiredCoord());
  return id;
}

/// Keeps the streams away from partitions that cannot reach the host, or that
/// may need that port to wait for a pin.
static void keepStreamsOnEdge(ProgramGraph &graph) {
  auto module = graph.main->getParentOfType<ModuleOp>();
  Mesh mesh = getMesh(spatial::getFabric(module));
  std::map<unsigned, std::set<Core>> regions = getRegions(module);
  SetVector<unsigned> unfit;
  for (auto [partition, id] : llvm::enumerate(graph.pinnedIds))
    if (!regions[id].empty() && llvm::none_of(regions[id], [&](Core core) {
          return mesh.isOnEdge(core);
        }))
      unfit.insert(partition);
  for (unsigned node : graph.boundNodes)
    unfit.insert(*graph.problem.nodes[node].pin);
  for (unsigned node : graph.streamNodes)
    graph.problem.nodes[node].avoid.assign(unfit.begin(), unfit.end());
}

LogicalResult ProgramGraph::addPins() {
  auto pin = [&](unsigned node, unsigned id) {
    std::optional<unsigned> &pinned = problem.nodes[node].pin;
    if (!pinned) {
      pinned = llvm::find(pinnedIds, id) - pinnedIds.begin();
      if (*pinned == pinnedIds.size())
        pinnedIds.push_back(id);
    }
    return pinnedIds[*pinned] == id;
  };
  SmallVector<spatial::OnOp> computedOn;
  for (auto [op, node] : nodeOfOp) {
    if (nodesInControl.contains(op))
      continue;
    WalkResult result = op->walk([&](Operation *nested) {
      std::optional<unsigned> id = getAnnotation(nested);
      if (auto on = dyn_cast<spatial::OnOp>(nested))
        computedOn.push_back(on);
      if (auto bound = dyn_cast<spatial::BoundOpInterface>(nested)) {
        id = getPartitionFor(bound, main);
        boundNodes.insert(node);
      }
      if (!id || pin(node, *id))
        return WalkResult::advance();
      emitError(nested->getLoc())
          << "this is annotated with partition " << *id << ", but must stay "
          << "with code in partition " << pinnedIds[*problem.nodes[node].pin];
      return WalkResult::interrupt();
    });
    if (result.wasInterrupted())
      return failure();
  }
  // A producer that is pinned already stays, and its value is moved instead. So
  // does a stream, which may not suit the partition.
  for (spatial::OnOp on : computedOn)
    if (auto *producer = nodeOfOp.find(on.getValue().getDefiningOp());
        producer != nodeOfOp.end() && !streamNodes.contains(producer->second))
      pin(producer->second, on.getPartition());
  problem.numPinned = pinnedIds.size();
  keepStreamsOnEdge(*this);
  return success();
}
