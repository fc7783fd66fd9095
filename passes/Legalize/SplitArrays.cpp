//===- SplitArrays.cpp - Cutting arrays into pieces -----------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "espalier/Dialect/Dataflow/DataflowOps.h"
#include "espalier/Passes/Legalize/Passes.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "passes/Common/CostModel.h"
#include "passes/Common/Residual.h"

namespace espalier {
#define GEN_PASS_DEF_SPLITARRAYS
#include "espalier/Passes/Legalize/Passes.h.inc"
} // namespace espalier

using namespace mlir;
using namespace espalier;

namespace {
/// The elements from `begin` up to `end` of an array.
struct Piece {
  int64_t begin;
  int64_t end;
  /// The piece's memory space, or null to infer it.
  Attribute space;
  Value storage = {};
};
} // namespace

/// How many elements one core can hold beside its share of the accesses.
static int64_t getRoomForElements(spatial::StorageOp array,
                                  const CostModel &costs, bool isCut) {
  Size code = 0;
  DenseSet<Operation *> controls;
  for (Operation *access : array->getUsers()) {
    code += costs.getOwnSize(access) + costs.getTransferSize();
    // A piece is also sent its index, and told whether it is meant.
    if (isCut)
      code += 2 * costs.getTransferSize() +
              costs.getSize(scf::IfOp::getOperationName());
    for (Operation *op = access->getParentOp();
         op != array->getParentOp() && controls.insert(op).second;
         op = op->getParentOp())
      code += costs.getOwnSize(op);
  }
  return (costs.getCapacity() - code) / wordSize;
}

static SmallVector<Piece> choosePieces(spatial::StorageOp array,
                                       const CostModel &costs) {
  SmallVector<Piece> pieces;
  Attribute space = array.getType().getMemorySpace();
  if (auto layout = dyn_cast_if_present<spatial::DistributionAttr>(space)) {
    for (auto [end, id] : llvm::zip(layout.getEnds(), layout.getPartitions()))
      pieces.push_back(
          {pieces.empty() ? 0 : pieces.back().end, end,
           id < 0 ? Attribute()
                  : spatial::PartitionAttr::get(array.getContext(), id)});
    return pieces;
  }
  int64_t length = array.getType().getNumElements();
  int64_t room = getRoomForElements(array, costs, /*isCut=*/true);
  if (space || room <= 0 ||
      length <= getRoomForElements(array, costs, /*isCut=*/false))
    return pieces;
  int64_t count = llvm::divideCeil(length, room);
  // With more pieces than cores nothing is gained; fitting says what is wrong.
  spatial::FabricAttr fabric =
      spatial::getFabric(array->getParentOfType<ModuleOp>());
  if (count > fabric.getRows() * fabric.getColumns())
    return pieces;
  for (int64_t i = 0; i < count; ++i)
    pieces.push_back({length * i / count, length * (i + 1) / count, {}});
  return pieces;
}

static Value createStorage(spatial::StorageOp array, const Piece &piece) {
  int64_t length = piece.end - piece.begin;
  MemRefType type = MemRefType::Builder(array.getType())
                        .setShape(length)
                        .setMemorySpace(piece.space);
  DenseElementsAttr contents;
  if (ElementsAttr whole = array.getContentsAttr()) {
    auto first = whole.value_begin<Attribute>() + piece.begin;
    contents = DenseElementsAttr::get(
        RankedTensorType::get(length, type.getElementType()),
        SmallVector<Attribute>(first, first + length));
  }
  OpBuilder builder(array);
  return spatial::StorageOp::create(builder, array.getLoc(), type, contents);
}

/// Repeats `access` on the piece that holds `index`, found by bisection.
static ValueRange accessPiece(ImplicitLocOpBuilder &b, Operation *access,
                              Value array, Value index,
                              ArrayRef<Piece> pieces) {
  auto offsetFrom = [&](const Piece &piece) {
    return b.createOrFold<arith::SubIOp>(
        index, arith::ConstantIndexOp::create(b, piece.begin));
  };
  if (pieces.size() == 1) {
    Value offset = offsetFrom(pieces.front());
    Operation *local = b.clone(*access);
    local->replaceUsesOfWith(array, pieces.front().storage);
    local->getOpOperands().back().set(offset);
    return local->getResults();
  }
  size_t half = pieces.size() / 2;
  Value offset = offsetFrom(pieces[half]);
  Value isBelow = arith::CmpIOp::create(b, arith::CmpIPredicate::slt, offset,
                                        arith::ConstantIndexOp::create(b, 0));
  auto branch = scf::IfOp::create(b, access->getResultTypes(), isBelow,
                                  /*addThenBlock=*/true, /*addElseBlock=*/true);
  auto fillArm = [&](Block *arm, ArrayRef<Piece> armPieces) {
    OpBuilder::InsertionGuard guard(b);
    b.setInsertionPointToEnd(arm);
    scf::YieldOp::create(b, accessPiece(b, access, array, index, armPieces));
  };
  fillArm(branch.thenBlock(), pieces.take_front(half));
  fillArm(branch.elseBlock(), pieces.drop_front(half));
  return branch.getResults();
}

static LogicalResult split(spatial::StorageOp array, const CostModel &costs) {
  SmallVector<Piece> pieces = choosePieces(array, costs);
  if (pieces.empty())
    return success();
  if (pieces.back().end != array.getType().getNumElements())
    return emitError(array.getLoc())
           << "the array has " << array.getType().getNumElements()
           << " elements, but its distribution ends at " << pieces.back().end;
  for (Piece &piece : pieces)
    piece.storage = createStorage(array, piece);
  for (Operation *user : llvm::to_vector(array->getUsers())) {
    ImplicitLocOpBuilder b(user->getLoc(), user);
    if (isa<dataflow::KeepOp>(user))
      for (const Piece &piece : pieces)
        dataflow::KeepOp::create(b, piece.storage);
    else
      user->replaceAllUsesWith(
          accessPiece(b, user, array, user->getOperands().back(), pieces));
    user->erase();
  }
  array.erase();
  return success();
}

namespace {
struct SplitArraysPass : espalier::impl::SplitArraysBase<SplitArraysPass> {
  void runOnOperation() final {
    FailureOr<func::FuncOp> main = getResidualMain(getOperation());
    if (failed(main) || failed(requireFabric(getOperation())) ||
        failed(makeStorageStatic(*main)))
      return signalPassFailure();
    CostModel costs(spatial::getFabric(getOperation()));
    for (auto array : llvm::to_vector(main->getOps<spatial::StorageOp>()))
      if (failed(split(array, costs)))
        return signalPassFailure();
  }
};
} // namespace
