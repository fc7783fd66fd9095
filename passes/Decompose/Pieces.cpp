//===- Pieces.cpp - Arrays that are cut over several cores ----------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "passes/Decompose/Pieces.h"
#include "espalier/Dialect/Dataflow/DataflowOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace espalier;

SmallVector<Operation *> espalier::getAccesses(Value array) {
  return llvm::filter_to_vector(array.getUsers(),
                                llvm::IsaPred<memref::LoadOp, memref::StoreOp>);
}

Type espalier::getIndexType(ArrayRef<Operation *> accesses, MemRefType type) {
  auto word = dyn_cast<IntegerType>(type.getElementType());
  auto isFromWord = [&](Operation *access) {
    auto cast = getIndex(access).getDefiningOp<arith::IndexCastOp>();
    return cast ? cast.getIn().getType() == word
                : matchPattern(getIndex(access), m_Constant());
  };
  if (word && llvm::isIntN(word.getWidth(), 2 * type.getNumElements()) &&
      llvm::all_of(accesses, isFromWord))
    return word;
  return IndexType::get(type.getContext());
}

Value espalier::castIndex(ImplicitLocOpBuilder &b, Value index, Type type) {
  auto cast = index.getDefiningOp<arith::IndexCastOp>();
  if (cast && cast.getIn().getType() == type)
    return cast.getIn();
  return index.getType() == type
             ? index
             : b.createOrFold<arith::IndexCastOp>(type, index);
}

std::pair<size_t, size_t> espalier::findPieces(ArrayRef<Piece> pieces,
                                               const LinearIndex &index) {
  // An index out of bounds is never used, so any piece will do for it.
  auto find = [&](int64_t element) -> size_t {
    return llvm::partition_point(
               pieces.drop_back(),
               [&](const Piece &piece) { return piece.end <= element; }) -
           pieces.begin();
  };
  auto [least, greatest] = index.getBounds();
  return {find(least), find(greatest)};
}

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

void espalier::replaceByPieces(spatial::StorageOp array,
                               MutableArrayRef<Piece> pieces,
                               bool allowsDirect) {
  for (Piece &piece : pieces)
    piece.storage = createPiece(array, piece);
  SmallVector<Operation *> accesses = getAccesses(array);
  if (allowsDirect)
    llvm::erase_if(accesses, [&](Operation *access) {
      return accessDirectly(access, pieces);
    });
  dispatchAccesses(accesses, pieces, getIndexType(accesses, array.getType()));
  for (Operation *keep : llvm::make_early_inc_range(array->getUsers())) {
    OpBuilder builder(keep);
    for (const Piece &piece : pieces)
      dataflow::KeepOp::create(builder, keep->getLoc(), piece.storage);
    keep->erase();
  }
  array.erase();
}
