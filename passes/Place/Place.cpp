//===- Place.cpp - Placing a partitioned program --------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "passes/Place/Place.h"
#include "espalier/Dialect/Dataflow/DataflowOps.h"
#include "espalier/Passes/Place/Passes.h"
#include "passes/Common/CostModel.h"
#include "passes/Common/Residual.h"
#include "passes/Place/PlacementProblem.h"

namespace espalier {
#define GEN_PASS_DEF_PLACE
#include "espalier/Passes/Place/Passes.h.inc"
} // namespace espalier

using namespace mlir;
using namespace espalier;

FailureOr<std::map<unsigned, Core>> espalier::getPlaces(ModuleOp module) {
  if (failed(requireFabric(module)))
    return failure();
  Mesh mesh = getMesh(spatial::getFabric(module));
  std::map<unsigned, Core> places;
  SmallVector<spatial::PlaceOp> earlier;
  for (auto place : module.getOps<spatial::PlaceOp>()) {
    spatial::CoordAttr coord = place.getCoord();
    if (coord.getRow() >= mesh.rows || coord.getColumn() >= mesh.columns)
      return emitError(place.getLoc())
             << "row " << coord.getRow() << ", column " << coord.getColumn()
             << " is outside the fabric of " << mesh.rows << " by "
             << mesh.columns;
    for (spatial::PlaceOp other : earlier) {
      bool isSamePartition = other.getPartition() == place.getPartition();
      if (isSamePartition == (other.getCoord() == coord))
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
    places[place.getPartition()] = getCore(mesh, coord);
  }
  return places;
}

void espalier::addPlace(Operation *main, unsigned partition, Core core) {
  Mesh mesh = getMesh(spatial::getFabric(main->getParentOp()));
  OpBuilder builder(main);
  spatial::PlaceOp::create(builder, main->getLoc(), partition,
                           builder.getAttr<spatial::CoordAttr>(
                               mesh.rowOf(core), mesh.columnOf(core)));
}

LogicalResult espalier::placePartitions(ModuleOp module, bool weighted,
                                        uint64_t seed) {
  FailureOr<func::FuncOp> main = getPartitionedMain(module);
  if (failed(main))
    return failure();
  FailureOr<std::map<unsigned, Core>> pins = getPlaces(module);
  if (failed(pins))
    return failure();

  PlacementProblem problem;
  problem.mesh = getMesh(spatial::getFabric(module));
  llvm::MapVector<unsigned, unsigned> itemOf;
  for (unsigned partition : spatial::getPartitions(*main)) {
    itemOf[partition] = problem.items.size();
    PlacementProblem::Item &item = problem.items.emplace_back();
    if (auto pin = pins->find(partition); pin != pins->end())
      item.pin = pin->second;
  }
  main->walk([&](Operation *op) {
    if (isa<dataflow::ReadOp, dataflow::WriteOp>(op)) {
      unsigned partition =
          op->getParentOfType<spatial::ComputeOp>().getPartition();
      problem.items[itemOf[partition]].needsEdge = true;
    } else if (auto move = dyn_cast<spatial::MoveOp>(op)) {
      problem.flows.push_back({itemOf[move.getFrom()], itemOf[move.getTo()],
                               weighted ? getFrequency(op->getBlock()) : 1});
    }
  });

  llvm::Expected<Placement> placement = placeByAnnealing(problem, seed);
  if (llvm::Error error = placement ? check(problem, *placement).takeError()
                                    : placement.takeError())
    return emitError(main->getLoc(), llvm::toString(std::move(error)));
  for (auto place :
       llvm::make_early_inc_range(module.getOps<spatial::PlaceOp>()))
    if (!itemOf.contains(place.getPartition()))
      place.erase();
  for (auto [partition, item] : itemOf)
    if (!pins->contains(partition))
      addPlace(*main, partition, (*placement)[item]);
  return success();
}

namespace {
struct PlacePass : espalier::impl::PlaceBase<PlacePass> {
  using Base::Base;

  void runOnOperation() final {
    if (failed(placePartitions(getOperation(), /*weighted=*/true, seed)))
      signalPassFailure();
  }
};
} // namespace
