//===- Route.cpp - Routing a placed program -------------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "passes/Route/Route.h"
#include "espalier/Passes/Route/Passes.h"
#include "passes/Common/CostModel.h"
#include "passes/Common/Residual.h"
#include "passes/Place/Place.h"
#include "passes/Route/RoutingProblem.h"

namespace espalier {
#define GEN_PASS_DEF_ROUTE
#include "espalier/Passes/Route/Passes.h.inc"
} // namespace espalier

using namespace mlir;
using namespace espalier;

/// The operands by which each partition follows `control`. There are none if
/// it needs no message to do so.
static MutableOperandRange getCopies(Operation *control) {
  if (auto loop = dyn_cast<spatial::ForOp>(control))
    return loop.getCountsMutable();
  if (auto loop = dyn_cast<spatial::WhileOp>(control))
    return loop.getConditionOp().getConditionsMutable();
  return cast<spatial::IfOp>(control).getConditionsMutable();
}

namespace {
/// States the routing problem of a function, and writes the answer into it.
class Router {
public:
  Router(func::FuncOp main, spatial::FabricAttr fabric,
         std::map<unsigned, Core> places)
      : main(main), costs(fabric), places(std::move(places)) {
    problem.mesh = getMesh(fabric);
  }

  FailureOr<std::map<unsigned, Size>> run(const RoutingLimits &limits);

private:
  using Holders = llvm::SmallDenseMap<Core, Value>;

  Core getCore(Value value) const {
    return places.at(*spatial::getPartition(value.getType()));
  }
  void addScope(Operation *op, unsigned parent);
  void addMove(spatial::MoveOp move, unsigned scope);
  void addCondition(unsigned scope);

  unsigned getPartitionOn(Core core);
  void emitTree(const Tree &tree, Holders &holders, Operation *before,
                Location loc);
  void apply(const Routing &routing);

  func::FuncOp main;
  CostModel costs;
  std::map<unsigned, Core> places;
  RoutingProblem problem;
  SmallVector<Operation *> scopeOps;
  SmallVector<SmallVector<spatial::MoveOp>> movesOfNet;
  DenseMap<std::pair<Value, Block *>, unsigned> netOfValue;
};
} // namespace

void Router::addMove(spatial::MoveOp move, unsigned scope) {
  auto [net, isNew] = netOfValue.try_emplace(
      {move.getValue(), move->getBlock()}, problem.nets.size());
  if (isNew) {
    problem.nets.push_back(
        {scope, getCore(move.getValue()), {}, getFrequency(move->getBlock())});
    movesOfNet.emplace_back();
  }
  problem.nets[net->second].sinks.push_back(getCore(move));
  movesOfNet[net->second].push_back(move);
}

void Router::addCondition(unsigned scope) {
  Operation *control = scopeOps[scope];
  MutableOperandRange copies = getCopies(control);
  if (copies.empty())
    return;
  RoutingProblem::Condition condition;
  condition.scope =
      isa<spatial::WhileOp>(control) ? scope : problem.scopes[scope].parent;
  condition.frequency = getFrequency(copies.getOwner()->getBlock());
  for (Value copy : OperandRange(copies)) {
    condition.holders.push_back(getCore(copy));
    if (auto move = copy.getDefiningOp<spatial::MoveOp>())
      condition.net = netOfValue.at({move.getValue(), move->getBlock()});
  }
  problem.scopes[scope].condition = condition;
}

void Router::addScope(Operation *op, unsigned parent) {
  unsigned scope = scopeOps.size();
  scopeOps.push_back(op);
  problem.scopes.push_back(
      {parent, scope == 0 ? 0 : costs.getOwnSize(op),
       llvm::map_to_vector(spatial::getPartitions(op),
                           [&](unsigned id) { return places.at(id); }),
       std::nullopt});
  for (Region &region : op->getRegions()) {
    for (Operation &nested : region.front()) {
      if (auto move = dyn_cast<spatial::MoveOp>(nested))
        addMove(move, scope);
      else if (isa<spatial::ForOp, spatial::IfOp, spatial::WhileOp>(nested))
        addScope(&nested, scope);
    }
  }
  if (scope != 0)
    addCondition(scope);
}

unsigned Router::getPartitionOn(Core core) {
  for (auto [partition, place] : places)
    if (place == core)
      return partition;
  unsigned relay = 0;
  while (places.contains(relay))
    ++relay;
  places[relay] = core;
  addPlace(main, relay, core);
  return relay;
}

void Router::emitTree(const Tree &tree, Holders &holders, Operation *before,
                      Location loc) {
  OpBuilder builder(before);
  for (Hop hop : tree) {
    Value moved = spatial::MoveOp::create(builder, loc, holders.at(hop.from),
                                          getPartitionOn(hop.to));
    holders[hop.to] = moved;
  }
}

void Router::apply(const Routing &routing) {
  SmallVector<Holders> holdersOfNet;
  for (auto [net, tree, moves] :
       llvm::zip(problem.nets, routing.nets, movesOfNet)) {
    Holders &holders = holdersOfNet.emplace_back();
    holders[net.source] = moves.front().getValue();
    emitTree(tree, holders, moves.front(), moves.front().getLoc());
    for (spatial::MoveOp move : moves) {
      move.replaceAllUsesWith(holders.at(getCore(move)));
      move.erase();
    }
  }
  for (auto [scope, tree, control] :
       llvm::reverse(llvm::zip(problem.scopes, routing.conditions, scopeOps))) {
    if (!scope.condition)
      continue;
    MutableOperandRange copies = getCopies(control);
    Holders holders;
    if (scope.condition->net)
      holders = holdersOfNet[*scope.condition->net];
    for (Value copy : OperandRange(copies))
      holders[getCore(copy)] = copy;
    emitTree(tree, holders, copies.getOwner(), copies.getOwner()->getLoc());
    copies.assign(llvm::map_to_vector(
        spatial::getPartitions(control),
        [&](unsigned partition) { return holders.at(places.at(partition)); }));
  }
}

FailureOr<std::map<unsigned, Size>> Router::run(const RoutingLimits &limits) {
  for (unsigned partition : spatial::getPartitions(main))
    if (!places.contains(partition))
      return emitError(main.getLoc())
             << "partition " << partition
             << " has no core; run espalier-place first";
  addScope(main, 0);
  problem.transferSize = costs.getTransferSize();
  problem.maxCores = limits.maxCores ? limits.maxCores : problem.mesh.size();
  problem.room.assign(problem.mesh.size(), limits.freshRoom);
  for (auto [partition, room] : limits.room)
    problem.room[places.at(partition)] = room;

  llvm::Expected<Routing> routing = routeByNegotiation(problem);
  if (llvm::Error error =
          routing ? check(problem, *routing) : routing.takeError())
    return emitError(main.getLoc(), llvm::toString(std::move(error)));
  apply(*routing);
  std::map<unsigned, Size> loads;
  for (auto [partition, core] : places)
    loads[partition] = routing->load[core];
  return loads;
}

FailureOr<std::map<unsigned, Size>>
espalier::routeMoves(ModuleOp module, const RoutingLimits &limits) {
  FailureOr<func::FuncOp> main = getPartitionedMain(module);
  if (failed(main))
    return failure();
  FailureOr<std::map<unsigned, Core>> places = getPlaces(module);
  if (failed(places))
    return failure();
  return Router(*main, spatial::getFabric(module), *places).run(limits);
}

/// Estimates from the code alone how much room each partition has left.
static RoutingLimits estimateLimits(func::FuncOp main, const CostModel &costs) {
  RoutingLimits limits;
  limits.freshRoom = costs.getCapacity();
  main.walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (!isa<spatial::ComputeOp, spatial::StorageOp, spatial::MoveOp,
             spatial::ForOp, spatial::IfOp, spatial::WhileOp>(op))
      return WalkResult::advance();
    bool isLocal = isa<spatial::ComputeOp>(op);
    Size size = isLocal                    ? costs.getTotalSize(op)
                : isa<spatial::MoveOp>(op) ? costs.getTransferSize()
                                           : costs.getOwnSize(op);
    for (unsigned partition : spatial::getPartitions(op))
      limits.room.try_emplace(partition, limits.freshRoom).first->second -=
          size;
    return isLocal ? WalkResult::skip() : WalkResult::advance();
  });
  return limits;
}

namespace {
struct RoutePass : espalier::impl::RouteBase<RoutePass> {
  void runOnOperation() final {
    ModuleOp module = getOperation();
    FailureOr<func::FuncOp> main = getPartitionedMain(module);
    if (failed(main) || failed(requireFabric(module)) ||
        failed(routeMoves(
            module,
            estimateLimits(*main, CostModel(spatial::getFabric(module))))))
      signalPassFailure();
  }
};
} // namespace
