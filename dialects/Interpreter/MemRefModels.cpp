//===- MemRefModels.cpp - The memref dialect ------------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//
//
// Every view lies inside its buffer, which is checked when the view is made.
// An access then only has to lie inside its view.
//
//===----------------------------------------------------------------------===//

#include "Models.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "llvm/ADT/DynamicAPInt.h"
#include "llvm/ADT/SmallBitVector.h"

using namespace mlir;
using namespace espalier;
using namespace espalier::interpreter;
using llvm::DynamicAPInt;

using Numbers = SmallVector<int64_t, 4>;

bool interpreter::requireLive(Process &process, const Array &array) {
  if (array.buffer->freed)
    process.fail() << "the array has been deallocated";
  return !array.buffer->freed;
}

static bool requireIndex(Process &process, int64_t index, int64_t size) {
  if (index >= 0 && index < size)
    return true;
  process.fail() << "index " << index
                 << " is out of bounds for a dimension of size " << size;
  return false;
}

/// Returns the element at `indices`, or fails and returns null.
static Scalar *locate(Process &process, Slot memref, ArrayRef<Slot> indices) {
  const Array &array = *process[memref].array;
  int64_t offset = array.offset;
  for (size_t dimension = 0; dimension < indices.size(); ++dimension) {
    const Scalar &scalar = process[indices[dimension]];
    int64_t index = scalar.bits.getSExtValue();
    if (!process.require(scalar, "the index") ||
        !requireIndex(process, index, array.sizes[dimension]))
      return nullptr;
    offset += index * array.strides[dimension];
  }
  return requireLive(process, array) ? &array.buffer->elements[offset]
                                     : nullptr;
}

void interpreter::emitLoad(Translator &translator, Value memref,
                           const Slots &indices, Value result) {
  translator.emit([indices, array = translator.getSlot(memref),
                   slot = translator.getSlot(result)](Process &process) {
    if (Scalar *element = locate(process, array, indices))
      process[slot].set(element->bits, element->poison);
  });
}

void interpreter::emitStore(Translator &translator, Value memref,
                            const Slots &indices, Value value) {
  translator.emit([indices, array = translator.getSlot(memref),
                   slot = translator.getSlot(value)](Process &process) {
    if (Scalar *element = locate(process, array, indices))
      *element = process[slot];
  });
}

static Scalar getUnsetElement(Translator &translator, MemRefType type) {
  return {APInt::getZero(getWidth(type.getElementType())),
          translator.addPoison("an element of this array that was never set")};
}

void interpreter::emitStaticArray(Translator &translator, Operation *owner,
                                  ElementsAttr contents, Value result) {
  auto type = cast<MemRefType>(result.getType());
  if (contents && !isa<DenseIntOrFPElementsAttr>(contents)) {
    translator.reject() << "the interpreter needs the array's contents to be "
                           "written as dense<...>";
    return;
  }
  auto &array = translator.getState<std::shared_ptr<const Array>>(owner);
  translator.emit([=, &array, unset = getUnsetElement(translator, type),
                   slot = translator.getSlot(result)](Process &process) {
    if (!array) {
      array = process.allocate(type.getShape(), unset);
      if (array && contents)
        for (auto [element, value] : llvm::zip_equal(
                 array->buffer->elements, contents.getValues<Attribute>()))
          element = {getBits(value)};
    }
    process[slot].array = array;
  });
}

static Slots emitIndices(Translator &translator,
                         ArrayRef<OpFoldResult> indices) {
  return llvm::map_to_vector<4>(indices, [&](OpFoldResult index) {
    if (auto value = dyn_cast<Value>(index))
      return translator.getSlot(value);
    return emitConstant(translator, APInt(64, *getConstantIntValue(index)));
  });
}

/// Emits a step that gives `result` the array that `make` returns from the
/// values of `indices`. `make` returns null if it has failed the process.
template <typename Make>
static void emitArray(Translator &translator, Value result,
                      ArrayRef<OpFoldResult> indices, const Make &make) {
  translator.emit([make, slots = emitIndices(translator, indices),
                   target = translator.getSlot(result)](Process &process) {
    Numbers numbers;
    for (Slot slot : slots) {
      if (!process.require(process[slot], "a size or offset of the array"))
        return;
      numbers.push_back(process[slot].bits.getSExtValue());
    }
    process[target].array.reset();
    process[target].array = make(process, ArrayRef<int64_t>(numbers));
  });
}

template <typename Op>
static void translateAllocation(Op op, Translator &translator) {
  emitArray(translator, op, op.getMixedSizes(),
            [unset = getUnsetElement(translator, op.getType())](
                Process &process, ArrayRef<int64_t> sizes) {
              return process.allocate(sizes, unset);
            });
}

/// Whether all of `offset + sum(index * stride)` lie in [0, limit).
static bool staysWithin(int64_t offset, ArrayRef<int64_t> sizes,
                        ArrayRef<int64_t> strides, int64_t limit) {
  if (llvm::any_of(sizes, [](int64_t size) { return size < 0; }))
    return false;
  if (llvm::is_contained(sizes, 0))
    return true;
  DynamicAPInt lowest(offset);
  DynamicAPInt highest(offset);
  for (auto [size, stride] : llvm::zip_equal(sizes, strides))
    (stride < 0 ? lowest : highest) += DynamicAPInt(size - 1) * stride;
  return lowest >= 0 && highest < limit;
}

/// Emits a view of the first operand of `op`. `reshape` fills in its layout,
/// and returns whether that is valid.
template <typename Reshape>
static void emitView(Translator &translator, Operation *op,
                     ArrayRef<OpFoldResult> indices, const Reshape &reshape) {
  auto make = [reshape, slot = translator.getSlot(op->getOperand(0))](
                  Process &process, ArrayRef<int64_t> numbers) {
    const Array &source = *process[slot].array;
    auto view =
        std::make_shared<Array>(Array{source.buffer, source.offset, {}, {}});
    if (!reshape(source, numbers, *view) ||
        !staysWithin(view->offset, view->sizes, view->strides,
                     int64_t(source.buffer->elements.size())))
      process.fail() << "the view does not fit the array that it is made from";
    return view;
  };
  emitArray(translator, op->getResult(0), indices, make);
}

static SmallVector<OpFoldResult>
getLayoutIndices(OffsetSizeAndStrideOpInterface op) {
  SmallVector<OpFoldResult> indices = op.getMixedOffsets();
  indices.append(op.getMixedSizes());
  indices.append(op.getMixedStrides());
  return indices;
}

static void translateSubView(memref::SubViewOp op, Translator &translator) {
  auto reshape = [dropped = op.getDroppedDims()](const Array &source,
                                                 ArrayRef<int64_t> numbers,
                                                 Array &view) {
    size_t rank = source.sizes.size();
    for (size_t dimension = 0; dimension < rank; ++dimension) {
      int64_t offset = numbers[dimension];
      int64_t size = numbers[rank + dimension];
      int64_t step = numbers[2 * rank + dimension];
      if (!staysWithin(offset, size, step, source.sizes[dimension]))
        return false;
      view.offset += size > 0 ? offset * source.strides[dimension] : 0;
      if (dropped.test(dimension))
        continue;
      view.sizes.push_back(size);
      view.strides.push_back(size > 1 ? step * source.strides[dimension] : 0);
    }
    return true;
  };
  emitView(translator, op, getLayoutIndices(op), reshape);
}

static void translateReinterpret(memref::ReinterpretCastOp op,
                                 Translator &translator) {
  auto reshape = [](const Array &, ArrayRef<int64_t> numbers, Array &view) {
    size_t rank = numbers.size() / 2;
    view.offset = numbers.front();
    llvm::append_range(view.sizes, numbers.slice(1, rank));
    llvm::append_range(view.strides, numbers.take_back(rank));
    return true;
  };
  emitView(translator, op, getLayoutIndices(op), reshape);
}

static void translateCollapse(memref::CollapseShapeOp op,
                              Translator &translator) {
  auto reshape = [groups = op.getReassociationIndices()](
                     const Array &source, ArrayRef<int64_t>, Array &view) {
    for (const ReassociationIndices &group : groups) {
      int64_t &size = view.sizes.emplace_back(1);
      int64_t &stride = view.strides.emplace_back(0);
      for (int64_t dimension : group) {
        size *= source.sizes[dimension];
        if (source.sizes[dimension] != 1)
          stride = source.strides[dimension];
      }
    }
    return true;
  };
  emitView(translator, op, {}, reshape);
}

static void translateExpand(memref::ExpandShapeOp op, Translator &translator) {
  auto reshape = [groups = op.getReassociationIndices()](
                     const Array &source, ArrayRef<int64_t> sizes,
                     Array &view) {
    llvm::append_range(view.sizes, sizes);
    view.strides.resize(sizes.size());
    for (auto [index, group] : llvm::enumerate(groups)) {
      int64_t count = 1;
      for (int64_t dimension : llvm::reverse(group))
        if (llvm::MulOverflow(count, source.strides[index],
                              view.strides[dimension]) ||
            llvm::MulOverflow(count, sizes[dimension], count))
          return false;
      if (count != source.sizes[index])
        return false;
    }
    return true;
  };
  emitView(translator, op, op.getMixedOutputShape(), reshape);
}

static void translateTranspose(memref::TransposeOp op, Translator &translator) {
  auto reshape = [order = op.getPermutation()](const Array &source,
                                               ArrayRef<int64_t>, Array &view) {
    view.sizes = applyPermutationMap<int64_t>(order, source.sizes);
    view.strides = applyPermutationMap<int64_t>(order, source.strides);
    return true;
  };
  emitView(translator, op, {}, reshape);
}

static void emitCast(Operation *op, Translator &translator) {
  auto type = cast<MemRefType>(op->getResult(0).getType());
  emitView(translator, op, {},
           [type](const Array &source, ArrayRef<int64_t>, Array &view) {
             view = source;
             return succeeded(
                 verifyCompatibleShape(type.getShape(), view.sizes));
           });
}

static void translateCopy(memref::CopyOp op, Translator &translator) {
  translator.emit(
      [slots = translator.getSlots(op->getOperands())](Process &process) {
        const Array &source = *process[slots[0]].array;
        const Array &target = *process[slots[1]].array;
        if (!requireLive(process, source) || !requireLive(process, target))
          return;
        if (source.sizes != target.sizes) {
          process.fail() << "the arrays of a copy differ in shape";
          return;
        }
        SmallVector<const Scalar *> elements;
        source.forEach([&](Scalar &element) {
          elements.push_back(&element);
          return true;
        });
        const Scalar **next = elements.begin();
        target.forEach([&](Scalar &element) {
          element = **next++;
          return true;
        });
      });
}

static void translateDim(memref::DimOp op, Translator &translator) {
  translator.emit([operands = translator.getSlots(op->getOperands()),
                   result = translator.getSlot(op)](Process &process) {
    ArrayRef<int64_t> sizes = process[operands[0]].array->sizes;
    const Scalar &index = process[operands[1]];
    if (process.require(index, "the index") &&
        requireIndex(process, index.bits.getSExtValue(), int64_t(sizes.size())))
      process[result].set(APInt(64, sizes[index.bits.getZExtValue()]));
  });
}

static void translateDealloc(memref::DeallocOp op, Translator &translator) {
  translator.emit(
      [slot = translator.getSlot(op.getMemref())](Process &process) {
        if (requireLive(process, *process[slot].array))
          process[slot].array->buffer->freed = true;
      });
}

static void translateGetGlobal(memref::GetGlobalOp op, Translator &translator) {
  auto global = cast<memref::GlobalOp>(translator.lookUp(op.getNameAttr()));
  emitStaticArray(translator, global,
                  dyn_cast_or_null<ElementsAttr>(global.getInitialValueAttr()),
                  op);
}

static void translateMetadata(memref::ExtractStridedMetadataOp op,
                              Translator &translator) {
  translator.emit(
      [source = translator.getSlot(op.getSource()),
       results = translator.getSlots(op.getResults())](Process &process) {
        const Array &array = *process[source].array;
        const Slot *result = results.begin();
        process[*result++].array =
            std::make_shared<Array>(Array{array.buffer, 0, {}, {}});
        process[*result++].set(APInt(64, array.offset));
        for (int64_t number :
             llvm::concat<const int64_t>(array.sizes, array.strides))
          process[*result++].set(APInt(64, number));
      });
}

static void translatePointer(memref::ExtractAlignedPointerAsIndexOp op,
                             Translator &translator) {
  translator.emit([source = translator.getSlot(op.getSource()),
                   result = translator.getSlot(op)](Process &process) {
    Buffer *buffer = process[source].array->buffer.get();
    process[result].set(APInt(64, reinterpret_cast<uintptr_t>(buffer)));
  });
}

static void defineMemRef(MLIRContext *context, memref::MemRefDialect *) {
  using namespace memref;
  define<AllocOp, translateAllocation>(context);
  define<AllocaOp, translateAllocation>(context);
  define<DeallocOp, translateDealloc>(context);
  define<GlobalOp>(context, [](GlobalOp, Translator &) {});
  define<GetGlobalOp, translateGetGlobal>(context);
  define<CopyOp, translateCopy>(context);
  define<ExtractStridedMetadataOp, translateMetadata>(context);
  define<ExtractAlignedPointerAsIndexOp, translatePointer>(context);
  define<DimOp, translateDim>(context);
  define<SubViewOp, translateSubView>(context);
  define<ReinterpretCastOp, translateReinterpret>(context);
  define<CollapseShapeOp, translateCollapse>(context);
  define<ExpandShapeOp, translateExpand>(context);
  define<TransposeOp, translateTranspose>(context);
  define<CastOp, MemorySpaceCastOp, AssumeAlignmentOp>(
      context,
      [](Operation *op, Translator &translator) { emitCast(op, translator); });
  define<AllocaScopeOp>(context, [](auto op, Translator &translator) {
    translator.emitRegion(op.getBodyRegion(), op.getResults());
  });
  define<LoadOp>(context, [](auto op, Translator &translator) {
    emitLoad(translator, op.getMemref(), translator.getSlots(op.getIndices()),
             op);
  });
  define<StoreOp>(context, [](auto op, Translator &translator) {
    emitStore(translator, op.getMemref(), translator.getSlots(op.getIndices()),
              op.getValue());
  });
}

void interpreter::registerMemRefModels(DialectRegistry &registry) {
  registry.addExtension(defineMemRef);
}
