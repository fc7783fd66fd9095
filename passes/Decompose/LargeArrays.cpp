//===- LargeArrays.cpp - Spreading arrays that no core can hold -----------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "passes/Common/CostModel.h"
#include "passes/Common/Residual.h"
#include "passes/Decompose/Pieces.h"
#include "passes/Decompose/Relieve.h"

using namespace mlir;
using namespace espalier;

static spatial::FabricAttr getFabricOf(Operation *op) {
  return spatial::getFabric(op->getParentOfType<ModuleOp>());
}

bool espalier::needsPieces(spatial::StorageOp array) {
  spatial::FabricAttr fabric = getFabricOf(array);
  int64_t length = array.getType().getNumElements();
  int64_t capacity = fabric.getCapacity();
  if (length > capacity)
    return true;
  return !fabric.getBankCost() && length > capacity / 4 &&
         length + toWords(2 * estimateAccessCode(array)) > capacity;
}

/// The most elements that a link of a chain holds beside its code, which tests
/// the key, accesses the piece, and passes on a request and an answer.
static int64_t getRoomInLink(spatial::StorageOp array) {
  CostModel costs(getFabricOf(array));
  Size code = costs.getSize(scf::IfOp::getOperationName()) +
              costs.getSize(memref::LoadOp::getOperationName()) +
              4 * costs.getTransferSize();
  if (llvm::any_of(array->getUsers(), llvm::IsaPred<memref::StoreOp>))
    code = code * 5 / 2;
  return std::max(costs.getCapacity() - code,
                  costs.getCapacity() / 4 + wordSize) /
         wordSize;
}

bool espalier::hasRoomForBanks(func::FuncOp main) {
  spatial::FabricAttr fabric = getFabricOf(main);
  int64_t banks = 0;
  for (auto array : main.getOps<spatial::StorageOp>())
    if (needsPieces(array))
      banks += llvm::divideCeil(array.getType().getNumElements(),
                                fabric.getCapacity());
  // Banks cannot relay and must touch their cores, so they need space around.
  return fabric.getBankCost() && 3 * banks <= getMesh(fabric).getNumAlive();
}

SmallVector<Operation *> espalier::spreadArray(spatial::StorageOp array,
                                               bool usesBanks) {
  spatial::FabricAttr fabric = getFabricOf(array);
  int64_t length = array.getType().getNumElements();
  int64_t count = llvm::divideCeil(length, usesBanks ? fabric.getCapacity()
                                                     : getRoomInLink(array));
  // With more pieces than cores nothing is gained; fitting says what is wrong.
  if (count > getMesh(fabric).getNumAlive())
    return {array};
  Pieces pieces;
  for (int64_t i = 0; i < count; ++i)
    pieces.push_back(
        {length * i / count, length * (i + 1) / count, {}, usesBanks});
  pieces.front().space = array.getType().getMemorySpace();

  Operation *after = array->getNextNode();
  replaceByPieces(array, pieces, /*allowsDirect=*/false);
  SmallVector<Operation *> parts = {pieces.front().storage.getDefiningOp()};
  while (parts.back()->getNextNode() != after &&
         isa<spatial::StorageOp, spatial::SubroutineOp>(
             parts.back()->getNextNode()))
    parts.push_back(parts.back()->getNextNode());
  return parts;
}
