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

/// The partition that is placed on `coord`. It is added if need be.
static unsigned getPartitionOn(spatial::CoordAttr coord, Location loc,
                               func::FuncOp main) {
  auto module = main->getParentOfType<ModuleOp>();
  for (auto place : module.getOps<spatial::PlaceOp>())
    if (place.getCoord() == coord)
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
  spatial::PlaceOp::create(builder, loc, id, coord);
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

/// A core that the fabric sets aside for a stream has spent a link on it, and
/// cannot be moved to where it would have more for banks and ports.
static void spareLinksOfStreams(ProgramGraph &graph) {
  std::vector<PartitionProblem::Node> &nodes = graph.problem.nodes;
  if (llvm::sum_of(llvm::map_range(
          nodes, std::mem_fn(&PartitionProblem::Node::numLinks))) <= 1)
    return;
  for (PartitionProblem::Node &node : nodes)
    for (unsigned stream : graph.streamNodes)
      if (node.numLinks != 0 && !node.pin && nodes[stream].pin)
        node.avoid.push_back(*nodes[stream].pin);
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
  spatial::FabricAttr fabric = spatial::getFabric(main->getParentOp());
  SmallVector<spatial::OnOp> computedOn;
  for (auto [op, node] : nodeOfOp) {
    if (nodesInControl.contains(op))
      continue;
    WalkResult result = op->walk([&](Operation *nested) {
      std::optional<unsigned> id = getAnnotation(nested);
      if (auto on = dyn_cast<spatial::OnOp>(nested))
        computedOn.push_back(on);
      if (auto bound = dyn_cast<spatial::BoundOpInterface>(nested)) {
        id = getPartitionOn(bound.getRequiredCoord(), bound.getLoc(), main);
        boundNodes.insert(node);
      } else if (spatial::CoordAttr coord = getHostCoord(fabric, nested)) {
        id = getPartitionOn(coord, nested->getLoc(), main);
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
  if (fabric.getInput())
    spareLinksOfStreams(*this);
  else
    keepStreamsOnEdge(*this);
  return success();
}
