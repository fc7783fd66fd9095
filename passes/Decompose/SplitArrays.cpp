//===- SplitArrays.cpp - Cutting arrays into pieces -----------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "espalier/Passes/Decompose/Passes.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "passes/Common/Residual.h"
#include "passes/Decompose/Pieces.h"
#include "passes/Decompose/Relieve.h"

namespace espalier {
#define GEN_PASS_DEF_SPLITARRAYS
#include "espalier/Passes/Decompose/Passes.h.inc"
} // namespace espalier

using namespace mlir;
using namespace espalier;

/// Whether data decides so many indices of `array` that its pieces should be
/// actors, which they cannot be if any access goes straight to them.
static bool isIndexedByData(Value array) {
  constexpr int fewAccesses = 2;
  return llvm::count_if(getAccesses(array), [](Operation *access) {
           return !LinearIndex::analyze(getIndex(access));
         }) > fewAccesses;
}

static LogicalResult splitDistributed(func::FuncOp main,
                                      spatial::FabricAttr fabric) {
  PiecesOfArrays direct, dispatched;
  for (auto array : main.getOps<spatial::StorageOp>()) {
    auto layout = dyn_cast_if_present<spatial::DistributionAttr>(
        array.getType().getMemorySpace());
    if (!layout)
      continue;
    if (layout.getEnds().back() != array.getType().getNumElements())
      return emitError(array.getLoc())
             << "the array has " << array.getType().getNumElements()
             << " elements, but its distribution ends at "
             << layout.getEnds().back();
    bool isDispatched = isIndexedByData(array);
    // Pieces that are neither placed nor worked on in place have no purpose.
    if (isDispatched && *llvm::max_element(layout.getPartitions()) < 0) {
      array.getResult().setType(
          MemRefType::Builder(array.getType()).setMemorySpace({}));
      continue;
    }
    Pieces &pieces = (isDispatched ? dispatched : direct)[array];
    for (auto [end, id] : llvm::zip(layout.getEnds(), layout.getPartitions()))
      pieces.push_back(
          {pieces.empty() ? 0 : pieces.back().end, end,
           id < 0 ? Attribute()
                  : spatial::PartitionAttr::get(array.getContext(), id)});
  }
  splitLoops(main, direct, /*maxOps=*/getMesh(fabric).getNumAlive() *
                               fabric.getCapacity() / 3);
  for (PiecesOfArrays *arrays : {&direct, &dispatched})
    for (auto &[array, pieces] : *arrays)
      replaceByPieces(cast<spatial::StorageOp>(array.getDefiningOp()), pieces,
                      /*allowsDirect=*/arrays == &direct);
  return success();
}

namespace {
struct SplitArraysPass : espalier::impl::SplitArraysBase<SplitArraysPass> {
  using Base::Base;

  void splitLarge(func::FuncOp main) {
    bool usesBanks = hasRoomForBanks(main);
    for (auto array : llvm::to_vector(main.getOps<spatial::StorageOp>())) {
      std::optional<unsigned> id = spatial::getPartition(array.getType());
      if ((id ? strict : annotatedOnly) || !needsPieces(array))
        continue;
      if (id)
        emitWarning(array.getLoc())
            << "this array of " << array.getType().getNumElements()
            << " words is too large for partition " << *id
            << ", so it is spread over more cores";
      spreadArray(array, usesBanks);
    }
  }

  void runOnOperation() final {
    FailureOr<func::FuncOp> main = getResidualMain(getOperation());
    if (failed(main) || failed(requireFabric(getOperation())) ||
        failed(makeStorageStatic(*main)))
      return signalPassFailure();
    normalizeLoops(*main);
    if (failed(splitDistributed(*main, spatial::getFabric(getOperation()))))
      return signalPassFailure();
    splitLarge(*main);
    eraseDeadOps(*main);
  }
};
} // namespace
