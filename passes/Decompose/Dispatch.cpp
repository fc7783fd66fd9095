//===- Dispatch.cpp - Finding an element's piece at run time --------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//
//
// The pieces form a chain of subroutines. Each link serves the indices of its
// own pieces and hands the others on, so its core talks to two neighbours and
// becomes an actor: it holds no code for the places that access the array.
//
//===----------------------------------------------------------------------===//

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "passes/Common/Residual.h"
#include "passes/Decompose/Pieces.h"
#include "passes/Partition/PartitionProblem.h"

using namespace mlir;
using namespace espalier;

namespace {
/// An actor repeats one block, so one chain serves both loads and stores. Its
/// key is then twice the index, plus one for a store.
enum class Service : uint8_t { Load, Store, Both };

class Dispatcher {
public:
  Dispatcher(ArrayRef<Piece> pieces, Service service, Type keyType)
      : pieces(pieces), service(service), keyType(keyType),
        b(pieces.back().storage.getLoc(), pieces.back().storage.getContext()) {}

  /// Replaces `access` by a call of the chain, or by the chain's first link.
  void replace(Operation *access, bool isInline);

private:
  using Values = SmallVector<Value>;
  using Build = function_ref<Values()>;

  Type getElementType() const {
    return getElementTypeOrSelf(pieces.front().storage.getType());
  }
  Value constant(int64_t number) {
    return arith::ConstantOp::create(b, b.getIntegerAttr(keyType, number));
  }
  Values branch(Value condition, Build yes, Build no);
  Values accessPiece(const Piece &piece, Value key, Value value);
  /// Serves a request for the pieces from `first` on. The key counts from
  /// there.
  Values serve(size_t first, size_t linkEnd, Value key, Value value);
  Values callLink(size_t first, Value key, Value value);
  size_t getLinkEnd(size_t first) const {
    return first + (pieces[first].isBank ? PartitionProblem::maxBanks : 1);
  }

  ArrayRef<Piece> pieces;
  Service service;
  Type keyType;
  ImplicitLocOpBuilder b;
  std::map<size_t, spatial::SubroutineOp> links;
};
} // namespace

Dispatcher::Values Dispatcher::branch(Value condition, Build yes, Build no) {
  SmallVector<Type> types(service != Service::Store, getElementType());
  auto op = scf::IfOp::create(b, types, condition, /*addThenBlock=*/true,
                              /*addElseBlock=*/true);
  OpBuilder::InsertionGuard guard(b);
  for (auto [arm, build] :
       {std::pair(op.thenBlock(), yes), {op.elseBlock(), no}}) {
    b.setInsertionPointToEnd(arm);
    scf::YieldOp::create(b, build());
  }
  return op.getResults();
}

Dispatcher::Values Dispatcher::accessPiece(const Piece &piece, Value key,
                                           Value value) {
  Value index = service == Service::Both
                    ? arith::ShRSIOp::create(b, key, constant(1))
                    : key;
  index = castIndex(b, index, b.getIndexType());
  auto load = [&]() -> Values {
    return {memref::LoadOp::create(b, piece.storage, index)};
  };
  auto store = [&]() -> Values {
    memref::StoreOp::create(b, value, piece.storage, index);
    return Values(service == Service::Both, value);
  };
  if (service != Service::Both)
    return service == Service::Load ? load() : store();
  Value kind = arith::AndIOp::create(b, key, constant(1));
  return branch(
      arith::CmpIOp::create(b, arith::CmpIPredicate::eq, kind, constant(0)),
      load, store);
}

Dispatcher::Values Dispatcher::serve(size_t first, size_t linkEnd, Value key,
                                     Value value) {
  if (first == linkEnd)
    return callLink(first, key, value);
  const Piece &piece = pieces[first];
  if (first + 1 == pieces.size())
    return accessPiece(piece, key, value);
  int64_t keys = (piece.end - piece.begin) << (service == Service::Both);
  Value rest = arith::AddIOp::create(b, key, constant(-keys));
  return branch(
      arith::CmpIOp::create(b, arith::CmpIPredicate::slt, rest, constant(0)),
      [&] { return accessPiece(piece, key, value); },
      [&] { return serve(first + 1, linkEnd, rest, value); });
}

Dispatcher::Values Dispatcher::callLink(size_t first, Value key, Value value) {
  Values arguments = {key};
  if (service != Service::Load)
    arguments.push_back(value);
  spatial::SubroutineOp &link = links[first];
  if (!link) {
    // Later links are built meanwhile, and so come to stand before this one.
    OpBuilder::InsertionGuard guard(b);
    Location loc = b.getLoc();
    b.setLoc(pieces.back().storage.getLoc());
    b.setInsertionPointAfterValue(pieces.back().storage);
    link = createSubroutine(
        b, b.getLoc(), ValueRange(arguments).getTypes(), [&](ValueRange own) {
          return serve(first, getLinkEnd(first), own.front(), own.back());
        });
    b.setLoc(loc);
  }
  return spatial::CallOp::create(b, link, arguments).getResults();
}

void Dispatcher::replace(Operation *access, bool isInline) {
  b.setLoc(access->getLoc());
  b.setInsertionPoint(access);
  auto store = dyn_cast<memref::StoreOp>(access);
  Value key = castIndex(b, getIndex(access), keyType);
  Value value = store ? store.getValue() : Value();
  if (service == Service::Both) {
    key = b.createOrFold<arith::AddIOp>(
        b.createOrFold<arith::ShLIOp>(key, constant(1)),
        constant(store ? 1 : 0));
    if (!store)
      value = arith::ConstantOp::create(b, b.getZeroAttr(getElementType()));
  }
  Values results =
      isInline ? serve(0, getLinkEnd(0), key, value) : callLink(0, key, value);
  if (!store)
    access->replaceAllUsesWith(results);
  access->erase();
}

void espalier::dispatchAccesses(ArrayRef<Operation *> accesses,
                                ArrayRef<Piece> pieces, Type indexType) {
  size_t numLoads = llvm::count_if(accesses, llvm::IsaPred<memref::LoadOp>);
  size_t numStores = accesses.size() - numLoads;
  // The banks of one core need no chain. Separate services are quicker, but
  // that core then has to follow the program to each access.
  constexpr size_t fewAccesses = 4;
  bool isOneLink =
      pieces.front().isBank && pieces.size() <= PartitionProblem::maxBanks;
  if (numLoads != 0 && numStores != 0 && pieces.size() > 1 &&
      !(isOneLink && accesses.size() <= fewAccesses)) {
    Dispatcher both(pieces, Service::Both, indexType);
    for (Operation *access : accesses)
      both.replace(access, /*isInline=*/false);
    return;
  }
  Dispatcher loads(pieces, Service::Load, indexType),
      stores(pieces, Service::Store, indexType);
  for (Operation *access : accesses) {
    bool isLoad = isa<memref::LoadOp>(access);
    bool isOnly = (isLoad ? numLoads : numStores) == 1;
    (isLoad ? loads : stores).replace(access, isOnly || pieces.size() == 1);
  }
}
