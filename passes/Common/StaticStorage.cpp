//===- StaticStorage.cpp - Arrays at fixed addresses ----------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//
//
// Without recursion an allocation is live at most once at a time, so each can
// have fixed addresses, also one in a loop.
//
//===----------------------------------------------------------------------===//

#include "espalier/Dialect/Dataflow/DataflowOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "passes/Common/Residual.h"

using namespace mlir;
using namespace espalier;

static Value flattenIndices(Operation *access, MemRefType type,
                            ValueRange indices) {
  ImplicitLocOpBuilder b(access->getLoc(), access);
  if (indices.empty())
    return arith::ConstantIndexOp::create(b, 0);
  Value flat = indices.front();
  for (auto [index, extent] :
       llvm::drop_begin(llvm::zip(indices, type.getShape())))
    flat = b.createOrFold<arith::AddIOp>(
        b.createOrFold<arith::MulIOp>(
            flat, arith::ConstantIndexOp::create(b, extent)),
        index);
  return flat;
}

static void expandFlatCopy(memref::CopyOp copy) {
  ImplicitLocOpBuilder b(copy.getLoc(), copy);
  auto type = cast<MemRefType>(copy.getSource().getType());
  auto loop = scf::ForOp::create(
      b, arith::ConstantIndexOp::create(b, 0),
      arith::ConstantIndexOp::create(b, type.getNumElements()),
      arith::ConstantIndexOp::create(b, 1));
  b.setInsertionPointToStart(loop.getBody());
  Value index = loop.getInductionVar();
  memref::StoreOp::create(b, memref::LoadOp::create(b, copy.getSource(), index),
                          copy.getTarget(), index);
  copy.erase();
}

/// Lets the users of `cast` see the sizes that it hides, as they do once a
/// function on arrays of any size has been inlined.
static void bypass(memref::CastOp cast) {
  auto type = dyn_cast<MemRefType>(cast.getSource().getType());
  if (!type || !type.hasStaticShape() || !isa<MemRefType>(cast.getType()))
    return;
  for (OpOperand &use : llvm::make_early_inc_range(cast->getUses())) {
    auto dim = dyn_cast<memref::DimOp>(use.getOwner());
    std::optional<int64_t> axis = dim ? dim.getConstantIndex() : std::nullopt;
    if (axis && *axis >= 0 && *axis < type.getRank()) {
      ImplicitLocOpBuilder b(dim.getLoc(), dim);
      dim->replaceAllUsesWith(
          arith::ConstantIndexOp::create(b, type.getDimSize(*axis)));
      dim.erase();
    } else if (isa<memref::LoadOp, memref::StoreOp, memref::CopyOp,
                   memref::DeallocOp, memref::CastOp>(use.getOwner())) {
      use.set(cast.getSource());
    }
  }
  if (cast->use_empty())
    cast.erase();
}

static LogicalResult checkArray(Value array) {
  auto type = cast<MemRefType>(array.getType());
  if (!type.hasStaticShape() || !type.getLayout().isIdentity())
    return emitError(array.getLoc())
           << "a core's array needs a fixed size and the default layout, but "
           << "this one is " << type;
  for (Operation *user : array.getUsers())
    if (!isa<memref::LoadOp, memref::StoreOp, memref::CopyOp, memref::DeallocOp,
             dataflow::KeepOp>(user))
      return emitError(user->getLoc())
             << "a core can only load, store and copy arrays, but '"
             << user->getName() << "' uses one";
  return success();
}

/// Moves the users of `array` to the flat `storage`.
static void redirect(Value array, Value storage) {
  auto type = cast<MemRefType>(array.getType());
  for (Operation *user : llvm::make_early_inc_range(array.getUsers())) {
    if (auto load = dyn_cast<memref::LoadOp>(user))
      load.getIndicesMutable().assign(
          flattenIndices(load, type, load.getIndices()));
    else if (auto store = dyn_cast<memref::StoreOp>(user))
      store.getIndicesMutable().assign(
          flattenIndices(store, type, store.getIndices()));
    else if (isa<memref::DeallocOp>(user))
      user->erase();
  }
  array.replaceAllUsesWith(storage);
}

/// Stores are no longer removed, so an array that is accessed is live anyway.
/// Keeping it at the end would only give its core work there.
static void dropNeedlessKeeps(spatial::StorageOp storage) {
  if (llvm::all_of(storage->getUsers(), llvm::IsaPred<dataflow::KeepOp>))
    return;
  for (Operation *user : llvm::make_early_inc_range(storage->getUsers()))
    if (isa<dataflow::KeepOp>(user))
      user->erase();
}

static FailureOr<Value> createStorage(OpBuilder &builder, Operation *array,
                                      memref::GlobalOp global) {
  Location loc = global ? global.getLoc() : array->getLoc();
  Attribute initial;
  if (global && global.isExternal())
    return emitError(loc, "a core cannot link to an external array");
  if (global && !global.isUninitialized())
    initial = global.getInitialValueAttr();
  else if (auto storage = dyn_cast<spatial::StorageOp>(array))
    initial = storage.getContentsAttr();

  auto type = cast<MemRefType>(array->getResult(0).getType());
  MemRefType flat =
      MemRefType::Builder(type).setShape(type.getNumElements()).setLayout({});
  auto contents = dyn_cast_if_present<DenseElementsAttr>(initial);
  if (initial && !contents)
    return emitError(loc, "an array's initial value must be dense");
  if (contents)
    contents = contents.reshape(
        RankedTensorType::get(flat.getShape(), flat.getElementType()));
  auto created = spatial::StorageOp::create(builder, loc, flat, contents);
  if (auto storage = dyn_cast<spatial::StorageOp>(array)) {
    created.setBank(storage.getBank());
    created.setCoordAttr(storage.getCoordAttr());
  }
  return created.getResult();
}

LogicalResult espalier::makeStorageStatic(Operation *root) {
  if (auto function = dyn_cast<func::FuncOp>(root))
    adoptFunctions(function);
  SmallVector<memref::CastOp> casts;
  root->walk([&](memref::CastOp cast) { casts.push_back(cast); });
  llvm::for_each(casts, bypass);
  SmallVector<Operation *> arrays;
  SmallVector<memref::CopyOp> copies;
  WalkResult checked = root->walk([&](Operation *op) {
    if (auto copy = dyn_cast<memref::CopyOp>(op))
      copies.push_back(copy);
    if (!isa<memref::AllocaOp, memref::AllocOp, memref::GetGlobalOp,
             spatial::StorageOp>(op))
      return WalkResult::advance();
    arrays.push_back(op);
    return WalkResult(checkArray(op->getResult(0)));
  });
  if (checked.wasInterrupted())
    return failure();

  SymbolTableCollection symbols;
  llvm::MapVector<Operation *, Value> storageOfGlobal;
  auto builder = OpBuilder::atBlockBegin(&root->getRegion(0).front());
  for (Operation *array : arrays) {
    memref::GlobalOp global;
    if (auto get = dyn_cast<memref::GetGlobalOp>(array))
      global = symbols.lookupNearestSymbolFrom<memref::GlobalOp>(
          get, get.getNameAttr());
    Value storage = storageOfGlobal.lookup(global);
    if (!storage) {
      FailureOr<Value> created = createStorage(builder, array, global);
      if (failed(created))
        return failure();
      storage = *created;
      builder.setInsertionPointAfterValue(storage);
    }
    if (global)
      storageOfGlobal[global] = storage;
    redirect(array->getResult(0), storage);
  }
  for (Operation *array : arrays)
    array->erase();
  llvm::for_each(copies, expandFlatCopy);
  llvm::for_each(root->getRegion(0).getOps<spatial::StorageOp>(),
                 dropNeedlessKeeps);
  for (Operation *global : llvm::make_first_range(storageOfGlobal))
    if (SymbolTable::symbolKnownUseEmpty(global, global->getParentOp()))
      global->erase();
  return success();
}
