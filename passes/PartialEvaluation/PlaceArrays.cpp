//===- PlaceArrays.cpp - Initial data for the arrays that remain ----------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "CleanUp.h"
#include "espalier/Passes/PartialEvaluation/Memory.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace espalier;
using namespace espalier::pe;

/// Whether the user of `use` reads the memref, and neither writes nor keeps it.
static bool onlyReads(OpOperand &use) {
  auto user = dyn_cast<MemoryEffectOpInterface>(use.getOwner());
  if (!user || user->getNumRegions() != 0 ||
      !llvm::all_of(user->getResultTypes(), [](Type type) {
        return type.isIntOrIndexOrFloat() || isa<VectorType>(type);
      }))
    return false;
  SmallVector<MemoryEffects::EffectInstance> effects;
  user.getEffects(effects);
  llvm::erase_if(effects, [&](const MemoryEffects::EffectInstance &effect) {
    return effect.getValue() && effect.getValue() != use.get();
  });
  return !effects.empty() && llvm::all_of(effects, [](const auto &effect) {
    return isa<MemoryEffects::Read>(effect.getEffect());
  });
}

void pe::markConstantGlobals(ModuleOp module) {
  DenseSet<StringAttr> written;
  forEachReference(module, [&](Operation *user, StringAttr name) {
    if (!isa<memref::GetGlobalOp>(user) ||
        !llvm::all_of(user->getUses(), onlyReads))
      written.insert(name);
  });
  for (auto global : module.getOps<memref::GlobalOp>())
    if (global.isPrivate() && !global.isExternal() &&
        !global.isUninitialized() && !written.contains(global.getSymNameAttr()))
      global.setConstant(true);
}

namespace {
/// The stores of constants with which the uses of an array begin.
struct Initialization {
  SmallVector<Operation *> stores;
  SmallVector<std::pair<int64_t, Attribute>> elements;

  /// The contents afterwards, given those `before`; zeros if that is null.
  DenseElementsAttr getData(MemRefType type, DenseElementsAttr before) const;
  void erase() const {
    for (Operation *store : stores)
      store->erase();
  }
};

class ArrayPlacer {
public:
  ArrayPlacer(func::FuncOp function, int64_t maxStores, SymbolGraph &symbols)
      : function(function), maxStores(maxStores), symbols(symbols) {}

  void placeGlobals();
  void placeLocals(Block &block, bool runsOnce);

private:
  void placeLocal(Operation *allocation, bool runsOnce);
  void replaceWithLoop(Value array, const Initialization &initialization);
  Value createGlobal(Location loc, MemRefType type, DenseElementsAttr data,
                     bool isConstant, IntegerAttr alignment);

  func::FuncOp function;
  int64_t maxStores;
  SymbolGraph &symbols;
  DenseMap<std::tuple<Type, Attribute, Attribute>, Value> tables;
};
} // namespace

static bool canHoldData(MemRefType type) {
  return Memory::isTrackable(type) &&
         type.getNumElements() <= Memory::maxDenseElements;
}

DenseElementsAttr Initialization::getData(MemRefType type,
                                          DenseElementsAttr before) const {
  Type element = type.getElementType();
  SmallVector<Attribute> data(type.getNumElements(),
                              Builder(type.getContext()).getZeroAttr(element));
  if (before)
    llvm::copy(before.getValues<Attribute>(), data.begin());
  for (auto [position, value] : elements)
    data[position] = value;
  return DenseElementsAttr::get(RankedTensorType::get(type.getShape(), element),
                                data);
}

static std::optional<int64_t> getPosition(memref::StoreOp store) {
  int64_t position = 0;
  for (auto [index, extent] :
       llvm::zip(store.getIndices(), store.getMemRefType().getShape())) {
    APInt known;
    if (!matchPattern(index, m_ConstantInt(&known)) || known.uge(extent))
      return std::nullopt;
    position = position * extent + known.getZExtValue();
  }
  return position;
}

static Initialization findInitialization(Value array) {
  Initialization initialization;
  if (!canHoldData(cast<MemRefType>(array.getType())))
    return initialization;
  Operation *first = nullptr;
  for (Operation *user : array.getUsers()) {
    Operation *use = array.getParentBlock()->findAncestorOpInBlock(*user);
    if (!first || use->isBeforeInBlock(first))
      first = use;
  }
  for (auto store = dyn_cast_if_present<memref::StoreOp>(first);
       store && store.getMemref() == array;
       store = dyn_cast<memref::StoreOp>(store->getNextNode())) {
    auto constant = store.getValue().getDefiningOp<arith::ConstantOp>();
    std::optional<int64_t> position = getPosition(store);
    if (!constant || !position)
      break;
    initialization.stores.push_back(store);
    initialization.elements.push_back({*position, constant.getValue()});
  }
  return initialization;
}

void ArrayPlacer::placeGlobals() {
  // From here on, other code may use a global.
  auto firstCall = llvm::find_if(function.front(), [](Operation &op) {
    bool refers = false;
    forEachReference(&op, [&](Operation *, StringAttr) { refers = true; });
    return refers && !isa<memref::GetGlobalOp>(op);
  });
  for (auto access : function.getOps<memref::GetGlobalOp>()) {
    auto global = symbols.getTable().lookup<memref::GlobalOp>(access.getName());
    auto before =
        dyn_cast_if_present<DenseElementsAttr>(global.getInitialValueAttr());
    if (!symbols.isOwned(global) || (!before && !global.isUninitialized()))
      continue;
    Initialization initialization = findInitialization(access);
    if (initialization.stores.empty() ||
        (firstCall != function.front().end() &&
         firstCall->isBeforeInBlock(initialization.stores.front())))
      continue;
    global.setInitialValueAttr(
        initialization.getData(global.getType(), before));
    initialization.erase();
  }
}

Value ArrayPlacer::createGlobal(Location loc, MemRefType type,
                                DenseElementsAttr data, bool isConstant,
                                IntegerAttr alignment) {
  Value &table = tables[{type, data, alignment}];
  if (isConstant && table)
    return table;
  OpBuilder builder(loc.getContext());
  auto global = memref::GlobalOp::create(
      builder, loc, isConstant ? "table" : "array",
      builder.getStringAttr("private"), type, data, isConstant, alignment);
  StringAttr name = symbols.getTable().insert(
      global, symbols.getTable().lookup(function.getSymName())->getIterator());
  builder.setInsertionPointToStart(&function.front());
  Value memref = memref::GetGlobalOp::create(builder, loc, type, name);
  if (isConstant)
    table = memref;
  return memref;
}

/// Sets the whole of a fresh array, by filling it or by copying a table.
void ArrayPlacer::replaceWithLoop(Value array,
                                  const Initialization &initialization) {
  auto type = cast<MemRefType>(array.getType());
  Location loc = array.getLoc();
  DenseElementsAttr data = initialization.getData(type, nullptr);
  OpBuilder builder(initialization.stores.front());
  SmallVector<Value> indices;
  Value zero = arith::ConstantIndexOp::create(builder, loc, 0);
  Value one = arith::ConstantIndexOp::create(builder, loc, 1);
  for (int64_t extent : type.getShape()) {
    Value end = arith::ConstantIndexOp::create(builder, loc, extent);
    auto loop = scf::ForOp::create(builder, loc, zero, end, one);
    indices.push_back(loop.getInductionVar());
    builder.setInsertionPointToStart(loop.getBody());
  }
  Value element;
  if (data.isSplat()) {
    element = cast<memref::StoreOp>(initialization.stores.back()).getValue();
  } else {
    Value table = createGlobal(
        loc, MemRefType::get(type.getShape(), type.getElementType()), data,
        /*isConstant=*/true, /*alignment=*/nullptr);
    element = memref::LoadOp::create(builder, loc, table, indices);
  }
  memref::StoreOp::create(builder, loc, element, array, indices);
  initialization.erase();
}

void ArrayPlacer::placeLocal(Operation *allocation, bool runsOnce) {
  Value array = allocation->getResult(0);
  auto type = cast<MemRefType>(array.getType());
  Initialization initialization = findInitialization(array);
  int64_t stores = initialization.stores.size();
  bool isOnStack = isa<memref::AllocaOp>(allocation);
  bool isConfined = isOnlyAccessed(array);
  bool isConstant =
      stores == llvm::count_if(array.getUses(), [](auto &use) {
        return !isa<memref::DeallocOp>(use.getOwner()) && !onlyReads(use);
      });

  // Memory that escapes from the heap may be freed by anyone.
  if (stores != 0 && (isConstant || (runsOnce && (isOnStack || isConfined)))) {
    Value global = createGlobal(
        array.getLoc(), type, initialization.getData(type, nullptr), isConstant,
        allocation->getAttrOfType<IntegerAttr>("alignment"));
    initialization.erase();
    for (Operation *user : llvm::make_early_inc_range(array.getUsers()))
      if (isa<memref::DeallocOp>(user))
        user->erase();
    array.replaceAllUsesWith(global);
    allocation->erase();
    return;
  }
  if (stores > maxStores && 2 * stores >= type.getNumElements())
    replaceWithLoop(array, initialization);
  // An inlined callee's stack would grow with every iteration.
  if (isOnStack && isConfined && allocation->getNumOperands() == 0 &&
      allocation->getParentOp() != function)
    allocation->moveBefore(&function.front().front());
}

void ArrayPlacer::placeLocals(Block &block, bool runsOnce) {
  SmallVector<Operation *> ops;
  for (Operation &op : block)
    if (isa<memref::AllocaOp, memref::AllocOp>(op) || isStructuredControl(&op))
      ops.push_back(&op);
  for (Operation *op : ops) {
    if (!isStructuredControl(op)) {
      placeLocal(op, runsOnce);
      continue;
    }
    for (Region &region : op->getRegions())
      for (Block &nested : region)
        placeLocals(nested, runsOnce && isa<scf::IfOp>(op));
  }
}

void pe::placeArrays(func::FuncOp function, bool isWholeProgram,
                     int64_t maxStores, SymbolGraph &symbols) {
  ArrayPlacer placer(function, maxStores, symbols);
  if (isWholeProgram)
    placer.placeGlobals();
  placer.placeLocals(function.front(), /*runsOnce=*/isWholeProgram);
}
