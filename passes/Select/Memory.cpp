//===- Memory.cpp - Selection for views, loads and stores -----------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//
//
// A view names its array for as long as that is static. Where it crosses a
// branch, a loop or a call it becomes a pointer, and its array moves to the
// bank that pointers lead into.
//
//===----------------------------------------------------------------------===//

#include "Selector.h"

#include "llvm/ADT/SmallBitVector.h"

using namespace mlir;
using namespace espalier;
using namespace espalier::select;

static constexpr StringLiteral badIndex = "an index is out of bounds";
static constexpr StringLiteral badView =
    "the view does not fit the array that it is made from";

/// The numbers that describe a view of `type` besides its base: its sizes and,
/// unless it is dense, its offset and strides.
static SmallVector<int64_t> getDescriptor(MemRefType type) {
  SmallVector<int64_t> numbers(type.getShape());
  if (!type.getLayout().isIdentity()) {
    auto [strides, offset] = type.getStridesAndOffset();
    numbers.push_back(offset);
    numbers.append(strides);
  }
  return numbers;
}

SmallVector<ConstantRange, 1> select::getWordRanges(Type type) {
  auto memref = dyn_cast<MemRefType>(type);
  if (!memref)
    return {type.isInteger(1) ? CodeBuilder::between(0, 1)
                              : CodeBuilder::anything()};
  return SmallVector<ConstantRange, 1>(
      1 + llvm::count_if(getDescriptor(memref), ShapedType::isDynamic),
      CodeBuilder::anything());
}

Word Selector::getPointer(const View &view) {
  if (view.array == state.pointers)
    return view.base;
  state.draft.problem.arrays[view.array].bank = pointerBank;
  return code.emit({.kind = Node::Kind::Address, .object = view.array});
}

Word Selector::getCapacity(ArrayId array) {
  return code.emit({.kind = Node::Kind::Capacity, .object = array}, {},
                   CodeBuilder::between(0, toolkit::bankWords));
}

void Selector::flattenView(Value memref, Words &flat) {
  const View &view = views.at(memref);
  Words numbers = view.sizes;
  numbers.push_back(view.offset);
  numbers.append(view.strides);
  flat.push_back(getPointer(view));
  for (auto [declared, word] :
       llvm::zip(getDescriptor(cast<MemRefType>(memref.getType())), numbers))
    if (ShapedType::isDynamic(declared))
      flat.push_back(word);
}

View Selector::unflattenView(MemRefType type, ArrayRef<Word> &flat) {
  Word base = flat.consume_front();
  Words numbers;
  for (int64_t declared : getDescriptor(type))
    numbers.push_back(ShapedType::isDynamic(declared) ? flat.consume_front()
                                                      : declared);
  if (type.getLayout().isIdentity())
    return getDenseView(state.pointers, base, numbers);
  size_t rank = type.getRank();
  return {state.pointers, base, numbers[rank],
          Words(ArrayRef(numbers).take_front(rank)),
          Words(ArrayRef(numbers).take_back(rank))};
}

View Selector::getDenseView(ArrayId array, Word base, Words sizes) {
  Words strides(sizes.size());
  Word stride = 1;
  for (size_t dimension : llvm::reverse(llvm::seq(sizes.size()))) {
    strides[dimension] = stride;
    stride = code.multiply(stride, sizes[dimension]);
  }
  return {array, base, 0, std::move(sizes), std::move(strides)};
}

Words Selector::getIndices(ArrayRef<OpFoldResult> indices) {
  return llvm::map_to_vector<4>(indices, [&](OpFoldResult index) {
    auto value = dyn_cast<Value>(index);
    return value ? get(value) : getConstantWord(cast<Attribute>(index));
  });
}

//===----------------------------------------------------------------------===//
// Accesses
//===----------------------------------------------------------------------===//

/// An index that moves evenly through a loop is checked at its ends.
void Selector::requireIndex(Word index, Word size) {
  Word isInside = code.compute(Opcode::ULt, index, size);
  if (isInside == 1)
    return;
  auto isModest = [](Word word) {
    return word.isConstant() && llvm::isInt<16>(word.addend);
  };
  std::optional<CodeBuilder::Progression> progression =
      code.getProgression(index);
  if (!countedLoop || countedLoop->body != current->getBlock() ||
      !code.isInvariant(size) || !isModest(index.addend) ||
      !(progression ? isModest(progression->step) : code.isInvariant(index)))
    return require(isInside, badIndex);
  auto &[least, greatest, failure] =
      countedLoop->indices
          .try_emplace({index.withoutAddend(), size}, index.addend,
                       index.addend,
                       state.getFailure(current->getLoc(), badIndex))
          .first->second;
  least = std::min(least, index.addend);
  greatest = std::max(greatest, index.addend);
}

void Selector::checkHoistedIndices() {
  code.beforeLoop([&] {
    for (auto [key, details] : countedLoop->indices) {
      auto [index, size] = key;
      auto [least, greatest, failure] = details;
      auto [first, step] = code.getProgression(index).value_or(
          CodeBuilder::Progression{index, 0});
      Word last = code.add(first, code.multiply(countedLoop->lastTrip, step));
      if (step.addend < 0)
        std::swap(first, last);
      Word isInside =
          code.bitAnd(code.compute(Opcode::ULt, first + least, size),
                      code.compute(Opcode::ULt, last + greatest, size));
      // The product above could wrap around to a good index.
      if (step != 0)
        isInside = code.bitAnd(
            isInside, code.compute(Opcode::ULt, countedLoop->lastTrip,
                                   std::numeric_limits<int32_t>::max()));
      code.failUnless(code.bitOr(isInside, code.negate(countedLoop->isEntered)),
                      failure);
    }
  });
}

/// An access whose guard is clear goes to some word that exists.
Word Selector::locate(const View &view, ValueRange indices) {
  Word address = code.add(view.base, view.offset);
  for (auto [index, size, stride] :
       llvm::zip_equal(indices, view.sizes, view.strides)) {
    requireIndex(get(index), size);
    address = code.add(address, code.multiply(get(index), stride));
  }
  if (view.array == state.pointers)
    return guard == 1 ? address
                      : code.select(guard, address, getPointer({state.heap}));
  const schedule::Array &array = state.draft.problem.arrays[view.array];
  Word exists = code.compute(Opcode::ULt, address, array.size);
  if (address.isConstant() && array.kind == schedule::Array::Kind::Sized)
    return exists == 1 ? address : 0;
  return exists == 1 ? address : code.select(guard, address, 0);
}

void Selector::selectStore(memref::StoreOp op) {
  const View &view = views.at(op.getMemref());
  Word address = locate(view, op.getIndices());
  Word value = get(op.getValue());
  if (guard != 1)
    value = code.select(guard, value, code.load(view.array, address));
  code.store(value, view.array, address);
}

//===----------------------------------------------------------------------===//
// Views
//===----------------------------------------------------------------------===//

void Selector::selectGlobal(memref::GetGlobalOp op) {
  auto global = state.symbols.lookup<memref::GlobalOp>(op.getName());
  auto [entry, isNew] = state.globals.try_emplace(global);
  if (isNew) {
    schedule::Array array = {.size = unsigned(op.getType().getNumElements()),
                             .origin = state.getOrigin(global.getLoc())};
    if (auto contents =
            dyn_cast_or_null<ElementsAttr>(global.getInitialValueAttr()))
      for (Attribute element : contents.getValues<Attribute>())
        array.words.push_back(getConstantWord(element).addend);
    entry->second = state.addArray(std::move(array));
  }
  views[op] = getDenseView(entry->second, 0, Words(op.getType().getShape()));
}

View Selector::selectSubView(memref::SubViewOp op) {
  const View &source = views.at(op.getSource());
  View view = {source.array, source.base, source.offset};
  llvm::SmallBitVector dropped = op.getDroppedDims();
  for (auto [dimension, offset, size, step] : llvm::enumerate(
           getIndices(op.getMixedOffsets()), getIndices(op.getMixedSizes()),
           getIndices(op.getMixedStrides()))) {
    auto isInside = [&](Word index) {
      return code.compute(Opcode::ULt, index, source.sizes[dimension]);
    };
    Word last = code.add(offset, code.multiply(size + -1, step));
    Word fits =
        code.bitAnd(code.bitAnd(isInside(offset), isInside(last)),
                    code.compute(Opcode::ULe, size, toolkit::bankWords));
    require(code.bitOr(fits, code.compute(Opcode::IEq, size, 0)), badView);
    view.offset =
        code.add(view.offset, code.multiply(offset, source.strides[dimension]));
    if (dropped.test(dimension))
      continue;
    view.sizes.push_back(size);
    view.strides.push_back(code.multiply(step, source.strides[dimension]));
  }
  return view;
}

View Selector::selectCollapse(memref::CollapseShapeOp op) {
  const View &source = views.at(op.getSrc());
  View view = {source.array, source.base, source.offset};
  for (const ReassociationIndices &group : op.getReassociationIndices()) {
    Word &size = view.sizes.emplace_back(1);
    Word &stride = view.strides.emplace_back(source.strides[group.back()]);
    if (!op.getSrcType().getLayout().isIdentity())
      for (int64_t dimension : group)
        stride =
            code.select(code.compute(Opcode::IEq, source.sizes[dimension], 1),
                        stride, source.strides[dimension]);
    for (int64_t dimension : group)
      size = code.multiply(size, source.sizes[dimension]);
  }
  return view;
}

View Selector::selectExpand(memref::ExpandShapeOp op) {
  const View &source = views.at(op.getSrc());
  View view = {source.array, source.base, source.offset,
               getIndices(op.getMixedOutputShape())};
  view.strides.resize(view.sizes.size());
  for (auto [index, group] : llvm::enumerate(op.getReassociationIndices())) {
    Word count = 1;
    for (int64_t dimension : llvm::reverse(group)) {
      view.strides[dimension] = code.multiply(count, source.strides[index]);
      count = code.multiply(count, view.sizes[dimension]);
    }
    require(code.compute(Opcode::IEq, count, source.sizes[index]), badView);
  }
  return view;
}

View Selector::selectCast(Operation *op) {
  View view = views.at(op->getOperand(0));
  auto type = cast<MemRefType>(op->getResult(0).getType());
  for (auto [size, declared] : llvm::zip_equal(view.sizes, type.getShape())) {
    if (ShapedType::isDynamic(declared))
      continue;
    require(code.compute(Opcode::IEq, size, declared), badView);
    size = declared;
  }
  return view;
}

void Selector::selectMemory(Operation *op) {
  using namespace memref;
  auto define = [&](View view) { views[op->getResult(0)] = std::move(view); };
  auto source = [&] { return views.at(op->getOperand(0)); };
  TypeSwitch<Operation *>(op)
      .Case([&](LoadOp load) {
        View view = source();
        words[load] = code.load(view.array, locate(view, load.getIndices()),
                                getWordRanges(load.getType()).front());
      })
      .Case([&](StoreOp store) { selectStore(store); })
      .Case([&](GetGlobalOp global) { selectGlobal(global); })
      .Case<AllocOp, AllocaOp>([&](auto allocation) {
        selectAllocation(allocation, allocation.getMixedSizes());
      })
      .Case([&](DeallocOp) { release(source()); })
      .Case([&](DimOp dim) {
        Word dimension = get(dim.getIndex()), chosen = 0;
        Words sizes = source().sizes;
        require(code.compute(Opcode::ULt, dimension, sizes.size()),
                "the array has no such dimension");
        for (auto [number, size] : llvm::enumerate(sizes))
          chosen = code.select(code.compute(Opcode::IEq, dimension, number),
                               size, chosen);
        set(dim, chosen);
      })
      .Case([&](SubViewOp view) { define(selectSubView(view)); })
      .Case([&](CollapseShapeOp view) { define(selectCollapse(view)); })
      .Case([&](ExpandShapeOp view) { define(selectExpand(view)); })
      .Case<CastOp, MemorySpaceCastOp, AssumeAlignmentOp>(
          [&](auto) { define(selectCast(op)); })
      .Case([&](TransposeOp transpose) {
        View view = source();
        for (Words *numbers : {&view.sizes, &view.strides})
          *numbers =
              applyPermutationMap<Word>(transpose.getPermutation(), *numbers);
        define(view);
      })
      .Case([&](ReinterpretCastOp cast) {
        define({source().array, source().base,
                getIndices(cast.getMixedOffsets()).front(),
                getIndices(cast.getMixedSizes()),
                getIndices(cast.getMixedStrides())});
      })
      .Case([&](ExtractStridedMetadataOp metadata) {
        View view = source();
        define({view.array, view.base});
        set(metadata.getOffset(), view.offset);
        unflatten(metadata.getSizes(), view.sizes);
        unflatten(metadata.getStrides(), view.strides);
      })
      .Case([&](ExtractAlignedPointerAsIndexOp pointer) {
        set(pointer, getPointer(source()));
      });
}
