//===- SplitArrays.cpp - Cutting arrays into pieces -----------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "espalier/Dialect/Dataflow/DataflowOps.h"
#include "espalier/Passes/Decompose/Passes.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "passes/Common/CostModel.h"
#include "passes/Common/Residual.h"
#include "passes/Decompose/Pieces.h"
#include "passes/Decompose/Relieve.h"

namespace espalier {
#define GEN_PASS_DEF_SPLITARRAYS
#include "espalier/Passes/Decompose/Passes.h.inc"
} // namespace espalier

using namespace mlir;
using namespace espalier;

namespace {
class ArraySplitter {
public:
  ArraySplitter(func::FuncOp main, spatial::FabricAttr fabric, bool isStrict)
      : main(main), costs(fabric), capacity(fabric.getCapacity()),
        numCores(getMesh(fabric).getNumAlive()), isStrict(isStrict) {}

  LogicalResult run();

private:
  SmallVector<spatial::StorageOp> getArrays() {
    return llvm::to_vector(main.getOps<spatial::StorageOp>());
  }
  /// The least that the accesses of `array` take, with their control.
  Size estimateCode(spatial::StorageOp array) const;
  bool fitsOneCore(spatial::StorageOp array) const;
  /// Pieces of at most `most` elements, and if possible no shorter than that.
  Pieces cutEvenly(int64_t length, int64_t most, bool isBank) const;
  Pieces choosePieces(spatial::StorageOp array, bool usesBanks) const;
  LogicalResult splitDistributed();
  void splitLarge();

  func::FuncOp main;
  CostModel costs;
  int64_t capacity;
  int64_t numCores;
  bool isStrict;
};
} // namespace

static Value createPiece(spatial::StorageOp array, const Piece &piece) {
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
  // The location tells reports which elements these are.
  Location loc =
      FusedLoc::get(array.getContext(), array.getLoc(),
                    builder.getDenseI64ArrayAttr({piece.begin, piece.end}));
  return spatial::StorageOp::create(builder, loc, type, contents, piece.isBank,
                                    /*coord=*/{});
}

/// Moves `access` to its piece, if that is known.
static bool accessDirectly(Operation *access, ArrayRef<Piece> pieces) {
  std::optional<LinearIndex> index = LinearIndex::analyze(getIndex(access));
  if (!index)
    return false;
  auto [first, last] = findPieces(pieces, *index);
  if (first != last)
    return false;
  index->offset -= pieces[first].begin;
  ImplicitLocOpBuilder b(access->getLoc(), access);
  access->setOperands(access->getNumOperands() - 2, 2,
                      {pieces[first].storage, index->materialize(b)});
  return true;
}

/// A direct access gives the piece's core code of its own, so it can no longer
/// be an actor. That pays where the work is meant to follow the data.
static void replaceByPieces(spatial::StorageOp array, Pieces pieces,
                            bool allowsDirect) {
  for (Piece &piece : pieces)
    piece.storage = createPiece(array, piece);
  SmallVector<Operation *> accesses = getAccesses(array);
  if (allowsDirect)
    llvm::erase_if(accesses, [&](Operation *access) {
      return accessDirectly(access, pieces);
    });
  dispatchAccesses(accesses, pieces);
  for (Operation *keep : llvm::make_early_inc_range(array->getUsers())) {
    OpBuilder builder(keep);
    for (const Piece &piece : pieces)
      dataflow::KeepOp::create(builder, keep->getLoc(), piece.storage);
    keep->erase();
  }
  array.erase();
}

Size ArraySplitter::estimateCode(spatial::StorageOp array) const {
  Size code = 0;
  DenseSet<Operation *> controls;
  for (Operation *access : getAccesses(array)) {
    code += costs.getSize(access->getName().getStringRef());
    for (Operation *op = access->getParentOp();
         op != main && controls.insert(op).second; op = op->getParentOp())
      code += costs.getOwnSize(op);
  }
  return code;
}

bool ArraySplitter::fitsOneCore(spatial::StorageOp array) const {
  int64_t length = array.getType().getNumElements();
  // Fitting measures the closer cases, and cures them by a bank or a copy.
  if (array.getBank() || (costs.hasBanks() && length <= capacity))
    return length <= capacity;
  return length <= capacity / 4 ||
         length + toWords(2 * estimateCode(array)) <= capacity;
}

Pieces ArraySplitter::cutEvenly(int64_t length, int64_t most,
                                bool isBank) const {
  Pieces pieces;
  int64_t count = llvm::divideCeil(length, most);
  for (int64_t i = 0; i < count; ++i)
    pieces.push_back(
        {length * i / count, length * (i + 1) / count, {}, isBank});
  return pieces;
}

Pieces ArraySplitter::choosePieces(spatial::StorageOp array,
                                   bool usesBanks) const {
  int64_t length = array.getType().getNumElements();
  if (usesBanks)
    return cutEvenly(length, capacity, /*isBank=*/true);
  // A link of the chain tests the key, accesses its piece, and passes on a
  // request and an answer.
  bool isWritten =
      llvm::any_of(array->getUsers(), llvm::IsaPred<memref::StoreOp>);
  Size link = costs.getSize(scf::IfOp::getOperationName()) +
              costs.getSize(memref::LoadOp::getOperationName()) +
              4 * costs.getTransferSize();
  int64_t room = capacity - toWords(isWritten ? 2 * link : link);
  return cutEvenly(length, std::max(room, capacity / 4 + 1), /*isBank=*/false);
}

LogicalResult ArraySplitter::splitDistributed() {
  PiecesOfArrays arrays;
  for (spatial::StorageOp array : getArrays()) {
    auto layout = dyn_cast_if_present<spatial::DistributionAttr>(
        array.getType().getMemorySpace());
    if (!layout)
      continue;
    if (layout.getEnds().back() != array.getType().getNumElements())
      return emitError(array.getLoc())
             << "the array has " << array.getType().getNumElements()
             << " elements, but its distribution ends at "
             << layout.getEnds().back();
    Pieces &pieces = arrays[array];
    for (auto [end, id] : llvm::zip(layout.getEnds(), layout.getPartitions()))
      pieces.push_back(
          {pieces.empty() ? 0 : pieces.back().end, end,
           id < 0 ? Attribute()
                  : spatial::PartitionAttr::get(array.getContext(), id)});
  }
  splitLoops(main, arrays, /*maxOps=*/numCores * capacity / 3);
  for (auto &[array, pieces] : arrays)
    replaceByPieces(array.getDefiningOp<spatial::StorageOp>(), pieces,
                    /*allowsDirect=*/true);
  return success();
}

void ArraySplitter::splitLarge() {
  SmallVector<spatial::StorageOp> large;
  int64_t total = 0;
  for (SmallVector<spatial::StorageOp> left = getArrays(); !left.empty();) {
    spatial::StorageOp array = left.pop_back_val();
    bool isAnnotated = array.getType().getMemorySpace() != nullptr;
    if (isStrict && isAnnotated)
      continue;
    if (fitsOneCore(array)) {
      if (!isAnnotated && costs.hasBanks() &&
          costs.getOwnSize(array) + estimateCode(array) / 2 >
              costs.getCapacity())
        array.setBank(true);
      continue;
    }
    // The core that takes the requests still has code for each access.
    if (estimateCode(array) > costs.getCapacity()) {
      if (spatial::StorageOp copy = divideAccesses(array)) {
        left.append({array, copy});
        continue;
      }
    }
    large.push_back(array);
    total += array.getType().getNumElements();
  }
  // Nothing is gained beyond this, and fitting says what is wrong.
  if (total > numCores * capacity)
    return;
  // Banks cannot relay and must touch their cores, so they need space around.
  bool usesBanks = costs.hasBanks() && total <= numCores * capacity / 5;
  for (spatial::StorageOp array : large) {
    Pieces pieces = choosePieces(array, usesBanks);
    pieces.front().space = array.getType().getMemorySpace();
    if (std::optional<unsigned> id = spatial::getPartition(array.getType()))
      emitWarning(array.getLoc())
          << "this array of " << pieces.back().end << " words is too large for "
          << "partition " << *id << ", so it is spread over more cores";
    replaceByPieces(array, pieces, /*allowsDirect=*/false);
  }
}

LogicalResult ArraySplitter::run() {
  normalizeLoops(main);
  if (failed(splitDistributed()))
    return failure();
  splitLarge();
  eraseDeadOps(main);
  return success();
}

namespace {
struct SplitArraysPass : espalier::impl::SplitArraysBase<SplitArraysPass> {
  using Base::Base;

  void runOnOperation() final {
    FailureOr<func::FuncOp> main = getResidualMain(getOperation());
    if (failed(main) || failed(requireFabric(getOperation())) ||
        failed(makeStorageStatic(*main)) ||
        failed(ArraySplitter(*main, spatial::getFabric(getOperation()), strict)
                   .run()))
      signalPassFailure();
  }
};
} // namespace
