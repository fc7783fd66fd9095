//===- Place.cpp - Placement of a partitioned module ----------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "passes/Place/Place.h"
#include "dialects/Spatial/PortOps.h"
#include "espalier/Passes/Place/Passes.h"
#include "passes/Common/LocatedError.h"
#include "passes/Common/Residual.h"
#include "passes/Common/Scopes.h"
#include "passes/Place/PlacementProblem.h"

namespace espalier {
#define GEN_PASS_DEF_PLACE
#include "espalier/Passes/Place/Passes.h.inc"
} // namespace espalier

using namespace mlir;
using namespace espalier;

/// The weight of the most frequent move's time.
constexpr int64_t hottestWeight = 256;
/// What is added for the most urgent link of the critical path.
constexpr int64_t criticalWeight = 4 * hottestWeight;
/// What each step of spacing adds to the weight of every move, for its code.
constexpr int64_t codeWeight = 24;

static LogicalResult checkCoord(Operation *op, spatial::CoordAttr coord,
                                const Mesh &mesh) {
  bool isInside =
      coord.getRow() < mesh.rows && coord.getColumn() < mesh.columns;
  if (isInside && !mesh.dead.contains(getCore(mesh, coord)))
    return success();
  InFlightDiagnostic diag = emitError(op->getLoc())
                            << "row " << coord.getRow() << ", column "
                            << coord.getColumn();
  if (isInside)
    return diag << " is not among the cores that the fabric offers";
  return diag << " is outside the fabric of " << mesh.rows << " by "
              << mesh.columns;
}

LogicalResult espalier::checkPlaces(ModuleOp module) {
  if (failed(requireFabric(module)))
    return failure();
  Mesh mesh = getMesh(spatial::getFabric(module));
  SmallVector<spatial::PlaceOp> earlier;
  for (auto place : module.getOps<spatial::PlaceOp>()) {
    if (failed(checkCoord(place, place.getCoord(), mesh)))
      return failure();
    for (spatial::PlaceOp other : earlier) {
      bool isSamePartition = other.getPartition() == place.getPartition();
      if (isSamePartition == (other.getCoord() == place.getCoord()))
        continue;
      InFlightDiagnostic diag =
          emitError(place.getLoc())
          << "partition " << place.getPartition()
          << (isSamePartition ? " is put on two cores"
                              : " is put on the core of another partition");
      diag.attachNote(other.getLoc()) << "the other placement is here";
      return diag;
    }
    earlier.push_back(place);
  }
  for (auto confine : module.getOps<spatial::ConfineOp>())
    for (auto coord : confine.getCoords().getAsRange<spatial::CoordAttr>())
      if (failed(checkCoord(confine, coord, mesh)))
        return failure();
  WalkResult result = module.walk([&](spatial::StorageOp array) -> WalkResult {
    return array.getCoord() ? checkCoord(array, *array.getCoord(), mesh)
                            : success();
  });
  return failure(result.wasInterrupted());
}

std::map<unsigned, Core> espalier::getPlaces(ModuleOp module) {
  Mesh mesh = getMesh(spatial::getFabric(module));
  std::map<unsigned, Core> places;
  for (auto place : module.getOps<spatial::PlaceOp>())
    places[place.getPartition()] = getCore(mesh, place.getCoord());
  return places;
}

Layout espalier::getLayout(func::FuncOp main) {
  auto module = main->getParentOfType<ModuleOp>();
  Mesh mesh = getMesh(spatial::getFabric(module));
  Layout layout{getPlaces(module), {}};
  for (auto array : main.getOps<spatial::StorageOp>())
    if (array.getCoord())
      layout.banks.push_back(getCore(mesh, *array.getCoord()));
  for (auto port : module.getOps<spatial::PortOp>())
    layout.banks.push_back(getCore(mesh, port.getCoord()));
  return layout;
}

void espalier::addPlace(Operation *main, unsigned partition, Core core) {
  Mesh mesh = getMesh(spatial::getFabric(main->getParentOp()));
  OpBuilder builder(main);
  spatial::PlaceOp::create(builder, main->getLoc(), partition,
                           getCoord(main->getContext(), mesh, core));
}

namespace {
/// States the placement problem of a function, and writes the answer into it.
class Placer {
public:
  Placer(func::FuncOp main, const PlacementStyle &style)
      : main(main), module(main->getParentOfType<ModuleOp>()), style(style),
        pins(getPlaces(module)) {
    problem.mesh = getMesh(spatial::getFabric(module));
  }

  llvm::Error run();

private:
  void addPartitions();
  void addBanks();
  void addPorts();
  void addFlows();

  func::FuncOp main;
  ModuleOp module;
  const PlacementStyle &style;
  std::map<unsigned, Core> pins;
  PlacementProblem problem;
  llvm::MapVector<unsigned, unsigned> itemOf;
  /// Their items follow those of the partitions.
  SmallVector<spatial::StorageOp> banks;
  /// The partition of each port. Their items come last.
  std::map<unsigned, unsigned> ports;
};
} // namespace

void Placer::addPartitions() {
  std::map<unsigned, std::set<Core>> regions = getRegions(module);
  for (unsigned partition : spatial::getPartitions(main)) {
    itemOf[partition] = problem.items.size();
    PlacementProblem::Item &item = problem.items.emplace_back();
    item.region = regions[partition];
    if (auto was = style.previous.partitions.find(partition);
        was != style.previous.partitions.end())
      item.previous = was->second;
  }
  for (auto closed : module.getOps<spatial::NoRelayOp>())
    if (itemOf.contains(closed.getPartition()))
      problem.items[itemOf[closed.getPartition()]].isClosed = true;
  main.walk([&](Operation *op) {
    if (usesHost(op)) {
      auto compute = op->getParentOfType<spatial::ComputeOp>();
      problem.items[itemOf[compute.getPartition()]].needsEdge = true;
    }
  });
}

void Placer::addBanks() {
  for (auto array : main.getOps<spatial::StorageOp>()) {
    if (!array.getBank())
      continue;
    PlacementProblem::Item &item = problem.items.emplace_back();
    item.isClosed = true;
    item.owner = itemOf[*spatial::getPartition(array.getType())];
    if (array.getCoord())
      item.region = {getCore(problem.mesh, *array.getCoord())};
    if (banks.size() < style.previous.banks.size())
      item.previous = style.previous.banks[banks.size()];
    banks.push_back(array);
  }
}

/// To placement and routing, the core beyond a port is like a bank.
void Placer::addPorts() {
  main.walk([&](Operation *op) {
    for (unsigned port : spatial::getPorts(op))
      ports[port] = op->getParentOfType<spatial::ComputeOp>().getPartition();
  });
  for (unsigned partition : llvm::make_second_range(ports)) {
    size_t number = problem.items.size() - itemOf.size();
    PlacementProblem::Item &item = problem.items.emplace_back();
    item.isClosed = true;
    item.owner = itemOf[partition];
    if (number < style.previous.banks.size())
      item.previous = style.previous.banks[number];
  }
}

void Placer::addFlows() {
  Scopes scopes(main);
  int64_t highest = 1;
  main.walk([&](spatial::MoveOp move) {
    int64_t frequency = scopes.getFrequency(move->getBlock());
    highest = std::max(highest, frequency);
    problem.flows.push_back(
        {itemOf[move.getFrom()], itemOf[move.getTo()], frequency});
  });
  int64_t code = codeWeight * (style.spacing + !style.weighted);
  for (PlacementProblem::Flow &flow : problem.flows)
    flow.weight =
        code + 4 + (style.weighted ? flow.weight * hottestWeight / highest : 0);
  double highestUrgency = 0;
  for (double urgency : llvm::make_second_range(style.urgencies))
    highestUrgency = std::max(highestUrgency, urgency);
  for (auto [ends, urgency] : style.urgencies)
    if (urgency > 0)
      problem.flows.push_back(
          {itemOf[ends.first], itemOf[ends.second],
           std::llround(criticalWeight * urgency / highestUrgency)});
  problem.crowding = codeWeight * style.spacing * style.spacing * 2;
  if (!style.previous.partitions.empty())
    problem.inertia = code + codeWeight;
}

llvm::Error Placer::run() {
  addPartitions();
  addBanks();
  addPorts();
  addFlows();
  llvm::Expected<Placement> placement =
      placeByAnnealing(problem, style.seed, style.isThorough);
  if (llvm::Error error = placement ? check(problem, *placement).takeError()
                                    : placement.takeError())
    return error;

  for (auto place :
       llvm::make_early_inc_range(module.getOps<spatial::PlaceOp>()))
    if (!itemOf.contains(place.getPartition()))
      place.erase();
  for (auto confine :
       llvm::make_early_inc_range(module.getOps<spatial::ConfineOp>()))
    confine.erase();
  for (auto [partition, item] : itemOf)
    if (!pins.contains(partition))
      addPlace(main, partition, (*placement)[item]);
  for (auto [bank, core] :
       llvm::zip(banks, llvm::drop_begin(*placement, itemOf.size())))
    bank.setCoordAttr(getCoord(main.getContext(), problem.mesh, core));
  for (auto port : llvm::make_early_inc_range(module.getOps<spatial::PortOp>()))
    port.erase();
  OpBuilder builder(main);
  for (auto [port, core] :
       llvm::zip(llvm::make_first_range(ports),
                 ArrayRef(*placement).take_back(ports.size())))
    spatial::PortOp::create(builder, main.getLoc(), port,
                            getCoord(main.getContext(), problem.mesh, core));
  return llvm::Error::success();
}

llvm::Error espalier::placePartitions(func::FuncOp main,
                                      const PlacementStyle &style) {
  return Placer(main, style).run();
}

namespace {
struct PlacePass : espalier::impl::PlaceBase<PlacePass> {
  using Base::Base;

  void runOnOperation() final {
    FailureOr<func::FuncOp> main = getPartitionedMain(getOperation());
    if (failed(main) || failed(checkPlaces(getOperation())) ||
        failed(LocatedError::emit(placePartitions(*main, {.seed = seed}),
                                  main->getLoc())))
      signalPassFailure();
  }
};
} // namespace
