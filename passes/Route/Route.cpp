//===- Route.cpp - Routing of a placed module -----------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "passes/Route/Route.h"
#include "espalier/Passes/Route/Passes.h"
#include "passes/Common/Actors.h"
#include "passes/Common/CostModel.h"
#include "passes/Common/LocatedError.h"
#include "passes/Common/Residual.h"
#include "passes/Common/Scopes.h"
#include "passes/Place/Place.h"
#include "passes/Route/RoutingProblem.h"
#include "llvm/ADT/StringExtras.h"

namespace espalier {
#define GEN_PASS_DEF_ROUTE
#include "espalier/Passes/Route/Passes.h.inc"
} // namespace espalier

using namespace mlir;
using namespace espalier;

namespace {
/// States the routing problem of a function, and writes the answer into it.
class Router {
public:
  explicit Router(func::FuncOp main)
      : main(main), costs(spatial::getFabric(main->getParentOp())),
        scopes(main), layout(getLayout(main)) {
    problem.mesh = getMesh(spatial::getFabric(main->getParentOp()));
  }

  llvm::Expected<RoutingReport> run(const RoutingLimits &limits);

private:
  using Holders = llvm::SmallDenseMap<Core, Value>;

  Core getCore(Value value) const {
    return layout.partitions.at(*spatial::getPartition(value.getType()));
  }
  RoutingProblem::Message getMessage(Value value, Block *block);
  void addMove(spatial::MoveOp move);
  void addControl(Operation *control);
  void addSites(const RoutingLimits &limits);
  llvm::Error explain(const Blockage &blockage);

  unsigned getPartitionOn(Core core);
  void emitTree(const Tree &tree, const Routing &routing, Holders &holders,
                Operation *before);
  void apply(const Routing &routing);

  func::FuncOp main;
  CostModel costs;
  Scopes scopes;
  Layout layout;
  RoutingProblem problem;
  SmallVector<SmallVector<spatial::MoveOp>> movesOfNet;
  DenseMap<std::pair<Value, Block *>, unsigned> netOfValue;
  DenseMap<Type, unsigned> kinds;
};
} // namespace

RoutingProblem::Message Router::getMessage(Value value, Block *block) {
  Type type = cast<spatial::PlacedType>(value.getType()).getValueType();
  return {scopes.find(block), scopes.getFrequency(block),
          kinds.try_emplace(type, kinds.size()).first->second};
}

void Router::addMove(spatial::MoveOp move) {
  auto [net, isNew] = netOfValue.try_emplace(
      {move.getValue(), move->getBlock()}, problem.nets.size());
  if (isNew) {
    problem.nets.push_back(
        {getMessage(move, move->getBlock()), getCore(move.getValue()), {}});
    movesOfNet.emplace_back();
  }
  problem.nets[net->second].sinks.push_back(getCore(move));
  movesOfNet[net->second].push_back(move);
}

void Router::addControl(Operation *control) {
  problem.controls.push_back({costs.getOwnSize(control), std::nullopt});
  MutableOperandRange copies = getCopies(control);
  if (copies.empty())
    return;
  Block *block = copies.getOwner()->getBlock();
  RoutingProblem::Condition condition;
  condition.message = getMessage(copies[0].get(), block);
  for (Value copy : OperandRange(copies)) {
    condition.holders.push_back(getCore(copy));
    auto move = copy.getDefiningOp<spatial::MoveOp>();
    if (move && move->getBlock() == block)
      condition.net = netOfValue.at({move.getValue(), block});
  }
  problem.controls.back().condition = condition;
}

void Router::addSites(const RoutingLimits &limits) {
  problem.sites.assign(problem.mesh.size(),
                       {.room = limits.freshRoom,
                        .follows = BitVector(problem.controls.size())});
  for (auto [core, room] : limits.room)
    problem.sites[core].room = room;
  auto getSite = [&](unsigned partition) -> RoutingProblem::Site & {
    return problem.sites[layout.partitions.at(partition)];
  };

  spatial::Participants participants;
  for (unsigned partition : participants.get(main))
    getSite(partition).root = 0;
  main.walk([&](spatial::ActorOp actor) {
    getSite(actor.getPartition()).root = scopes.find(actor->getBlock());
  });
  for (auto [number, control] : llvm::enumerate(scopes.getControls()))
    for (unsigned partition : participants.get(control))
      getSite(partition).follows.set(number);

  for (auto closed : main->getParentRegion()->getOps<spatial::NoRelayOp>())
    if (layout.partitions.contains(closed.getPartition()))
      getSite(closed.getPartition()).mayRelay = false;
  for (Core bank : layout.banks) {
    problem.sites[bank].root = 0;
    problem.sites[bank].mayRelay = false;
  }
}

llvm::Error Router::explain(const Blockage &blockage) {
  const Mesh &mesh = problem.mesh;
  std::string text;
  llvm::raw_string_ostream os(text);
  os << "cannot route "
     << (blockage.isCondition ? "this condition" : "this value")
     << " from the core in " << mesh.describe(blockage.source) << " to that in "
     << mesh.describe(blockage.sink) << ": ";
  if (mesh.measureFrom(blockage.source)[blockage.sink] == mesh.size()) {
    os << "dead cores lie between them";
  } else if (problem.maxCores < mesh.size()) {
    os << "max-cores allows only " << problem.maxCores << ", relays included";
  } else {
    os << "the way is blocked by ";
    llvm::ListSeparator separator("; ");
    for (Core core : blockage.blockers)
      os << separator
         << (llvm::is_contained(layout.banks, core)
                 ? "a bank in "
                 : "a core that may not relay in ")
         << mesh.describe(core);
  }
  Operation *op = blockage.isCondition ? scopes.getControls()[blockage.number]
                                       : movesOfNet[blockage.number].front();
  return llvm::make_error<LocatedError>(op->getLoc(), text);
}

unsigned Router::getPartitionOn(Core core) {
  for (auto [partition, place] : layout.partitions)
    if (place == core)
      return partition;
  unsigned relay = 0;
  while (layout.partitions.contains(relay))
    ++relay;
  layout.partitions[relay] = core;
  addPlace(main, relay, core);
  return relay;
}

void Router::emitTree(const Tree &tree, const Routing &routing,
                      Holders &holders, Operation *before) {
  OpBuilder builder(before);
  Value value;
  SmallVector<int32_t> wires;
  for (Hop hop : tree) {
    if (wires.empty())
      value = holders.at(hop.from);
    unsigned partition = getPartitionOn(hop.to);
    if (routing.roles[hop.to].isWire) {
      wires.push_back(partition);
      continue;
    }
    holders[hop.to] = spatial::MoveOp::create(builder, before->getLoc(), value,
                                              partition, wires);
    wires.clear();
  }
}

void Router::apply(const Routing &routing) {
  // A net may start at the end of an earlier one, which is replaced first.
  SmallVector<Holders> holdersOfNet;
  for (auto [net, tree, moves] :
       llvm::zip(problem.nets, routing.nets, movesOfNet)) {
    Holders &holders = holdersOfNet.emplace_back();
    holders[net.source] = moves.front().getValue();
    emitTree(tree, routing, holders, moves.front());
    for (spatial::MoveOp move : moves) {
      move.replaceAllUsesWith(holders.at(getCore(move)));
      move.erase();
    }
  }

  for (auto [number, control] : llvm::enumerate(problem.controls)) {
    if (!control.condition)
      continue;
    MutableOperandRange copies = getCopies(scopes.getControls()[number]);
    Holders holders;
    if (control.condition->net)
      holders = holdersOfNet[*control.condition->net];
    for (Value copy : OperandRange(copies))
      holders[getCore(copy)] = copy;
    emitTree(routing.conditions[number], routing, holders, copies.getOwner());
    for (auto [core, role] : llvm::enumerate(routing.roles))
      if (!role.isWire && role.follows[number] &&
          !llvm::is_contained(control.condition->holders, core))
        copies.append(holders.at(core));
  }

  main.walk([](spatial::ActorOp actor) { actor.erase(); });
  for (auto [core, role] : llvm::enumerate(routing.roles))
    if (!role.isWire && role.root.value_or(0) != 0)
      addActor(*scopes.getBlocks()[*role.root], getPartitionOn(core));
}

llvm::Expected<RoutingReport> Router::run(const RoutingLimits &limits) {
  problem.scopes = scopes.getTree();
  problem.leading.clear();
  for (unsigned scope : llvm::seq(problem.scopes.size()))
    problem.leading.push_back(scopes.getLeading(scope));
  main.walk([&](spatial::MoveOp move) { addMove(move); });
  for (Operation *control : scopes.getControls())
    addControl(control);
  addSites(limits);
  // A relayed value needs no place on the stack but the top.
  problem.transferSize = costs.getTransferSize() * 3 / 4;
  problem.track = limits.track;
  problem.maxCores = limits.maxCores ? limits.maxCores : problem.mesh.size();

  std::variant<Routing, Blockage> result = routeByNegotiation(problem);
  if (auto *blockage = std::get_if<Blockage>(&result))
    return explain(*blockage);
  const auto &routing = std::get<Routing>(result);
  if (llvm::Error error = check(problem, routing))
    return error;
  apply(routing);
  RoutingReport report{{}, routing.overflow};
  for (const Routing::Role &role : routing.roles)
    report.loads.push_back(role.load);
  main.walk([&](spatial::MoveOp move) {
    report.traffic +=
        scopes.getFrequency(move->getBlock()) * (1 + move.getWires().size());
  });
  return report;
}

llvm::Expected<RoutingReport>
espalier::routeMoves(func::FuncOp main, const RoutingLimits &limits) {
  return Router(main).run(limits);
}

/// Estimates from the code alone how much room each partition has left.
static RoutingLimits estimateLimits(func::FuncOp main) {
  auto module = main->getParentOfType<ModuleOp>();
  CostModel costs(spatial::getFabric(module));
  std::map<unsigned, Core> places = getPlaces(module);
  spatial::Participants participants;
  RoutingLimits limits;
  limits.freshRoom = costs.getCapacity();
  main.getBody().walk<WalkOrder::PreOrder>([&](Operation *op) {
    bool isLocal = isa<spatial::ComputeOp>(op);
    Size size = isLocal                    ? costs.getTotalSize(op)
                : isa<spatial::MoveOp>(op) ? costs.getTransferSize()
                                           : costs.getOwnSize(op);
    for (unsigned partition : participants.get(op))
      limits.room.try_emplace(places.at(partition), limits.freshRoom)
          .first->second -= size;
    return isLocal ? WalkResult::skip() : WalkResult::advance();
  });
  return limits;
}

static LogicalResult checkPlaced(func::FuncOp main) {
  std::map<unsigned, Core> places = getLayout(main).partitions;
  for (unsigned partition : spatial::getPartitions(main))
    if (!places.contains(partition))
      return emitError(main.getLoc())
             << "partition " << partition
             << " has no core; run espalier-place first";
  for (auto array : main.getOps<spatial::StorageOp>())
    if (array.getBank() && !array.getCoord())
      return emitError(array.getLoc(),
                       "the bank has no core; run espalier-place first");
  return success();
}

namespace {
struct RoutePass : espalier::impl::RouteBase<RoutePass> {
  void runOnOperation() final {
    FailureOr<func::FuncOp> main = getPartitionedMain(getOperation());
    if (failed(main) || failed(checkPlaces(getOperation())) ||
        failed(checkPlaced(*main)) ||
        failed(LocatedError::emit(
            routeMoves(*main, estimateLimits(*main)).takeError(),
            main->getLoc())))
      signalPassFailure();
  }
};
} // namespace
