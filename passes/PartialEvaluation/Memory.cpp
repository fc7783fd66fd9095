//===- Memory.cpp - Memrefs in partial evaluation -------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "espalier/Passes/PartialEvaluation/Memory.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/Support/CheckedArithmetic.h"

using namespace mlir;
using namespace espalier::pe;

/// The cells that an array above `maxDenseElements` may have while promoted.
constexpr size_t maxSparseCells = 64;

/// The object after an array has a cell for each access by a run-time index.
static ObjectId getRunTimeAccesses(ObjectId array) { return array + 1; }

Memory::Memory(Evaluator &evaluator)
    : evaluator(evaluator), builder(evaluator.getBuilder()),
      cells(evaluator.getStore()),
      exposed(
          cells.create({.site = {this, 0}, .residence = Residence::InMemory})) {
}

bool Memory::isTrackable(MemRefType type) {
  if (!type.hasStaticShape() || !type.getLayout().isIdentity() ||
      !type.getElementType().isSignlessIntOrIndexOrFloat())
    return false;
  std::optional<int64_t> elements = 1;
  for (int64_t extent : type.getShape())
    if (elements)
      elements = llvm::checkedMul(*elements, extent);
  return elements.has_value();
}

void Memory::addArray(const void *source, Value memref,
                      DenseElementsAttr initial, Residence residence) {
  cells.create(
      {{source, 0}, cast<TypedValue<MemRefType>>(memref), initial, residence});
  cells.create({.site = {source, 1}, .residence = Residence::InMemory});
}

std::optional<ObjectId> Memory::findTracked(PartialValue value) const {
  std::optional<ObjectId> array = cells.findArray(value);
  if (array && cells[*array].residence == Residence::Escaped)
    return std::nullopt;
  return array;
}

void Memory::demote(ObjectId array, Residence residence, const Twine &reason) {
  if (cells[array].residence == Residence::Escaped)
    return;
  builder.explain(cells[array].memref.getDefiningOp(),
                  "array stays in memory: " + reason);
  evaluator.demote(array, residence);
}

void Memory::escape(PartialValue value, const Twine &reason) {
  if (std::optional<ObjectId> array = cells.findArray(value))
    demote(*array, Residence::Escaped, reason);
}

FailureOr<Memory::Access> Memory::resolve(Location loc, Value memref,
                                          ArrayRef<PartialValue> indices) {
  uint64_t position = 0;
  StringRef whyNotStatic;
  for (auto [index, extent] :
       llvm::zip(indices, cast<MemRefType>(memref.getType()).getShape())) {
    std::optional<APInt> known = getStaticInteger(index);
    if (known && known->ult(extent)) {
      position = position * extent + known->getZExtValue();
      continue;
    }
    if (known && ShapedType::isStatic(extent) && evaluator.surelyRuns())
      return evaluator.emitError(loc)
             << "index " << known->getSExtValue()
             << " is out of bounds for a dimension of size " << extent;
    whyNotStatic = known ? "an index is out of bounds"
                         : "an index is known only at run time";
  }

  std::optional<ObjectId> array = findTracked(memref);
  if (array && whyNotStatic.empty())
    return Access{{*array, position}, array};
  if (array)
    demote(*array, Residence::InMemory, whyNotStatic);
  SmallVector<const void *, 3> key = {memref.getAsOpaquePointer()};
  for (PartialValue index : indices)
    key.push_back(index.getOpaqueValue());
  int64_t number =
      accessNumbers.try_emplace(key, accessNumbers.size()).first->second;
  return Access{{array ? getRunTimeAccesses(*array) : exposed, number}, array};
}

FailureOr<PartialValue> Memory::load(Location loc, Value memref,
                                     ArrayRef<PartialValue> indices) {
  FailureOr<Access> access = resolve(loc, memref, indices);
  if (failed(access))
    return failure();
  if (PartialValue known = cells.read(access->cell))
    return known;
  // An element that was never set may be anything.
  if (cells.isPromoted(access->cell.first))
    return PartialValue(
        Builder(loc.getContext()).getZeroAttr(getElementTypeOrSelf(memref)));
  PartialValue loaded = builder
                            .append<memref::LoadOp>(
                                loc, memref, builder.materialize(indices, loc))
                            .getResult();
  cells.write(access->cell, loaded);
  return loaded;
}

LogicalResult Memory::store(Location loc, PartialValue value, Value memref,
                            ArrayRef<PartialValue> indices) {
  escape(value, "it is stored in another array");
  FailureOr<Access> access = resolve(loc, memref, indices);
  if (failed(access))
    return failure();
  auto [cell, array] = *access;
  if (array && cells.isPromoted(*array)) {
    int64_t elements = cells[*array].memref.getType().getNumElements();
    cells.write(cell, value);
    // Shuffling the elements of an array is not free, though it takes no op.
    if (elements > 1 && isa<Value>(value))
      builder.adjustSize(1);
    if (elements > maxDenseElements &&
        cells.countWritten(*array) > maxSparseCells)
      demote(*array, Residence::InMemory, "it is too large to keep track of");
    return success();
  }

  if (cells.read(cell) == value)
    return success();
  builder.append<memref::StoreOp>(loc, builder.materialize(value, loc), memref,
                                  builder.materialize(indices, loc));
  cells.forget(array ? getRunTimeAccesses(*array) : exposed);
  if (array && cell.first != *array)
    cells.forget(*array);
  cells.write(cell, value);
  return success();
}
