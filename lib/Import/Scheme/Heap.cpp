//===- Heap.cpp - Objects in run-time memory ------------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//
//
// The heap is two arrays, of words and of tags, that are filled from the
// bottom. An object is a header, whose word is the number of fields, and the
// fields. A field's tag is twice the position of its variant in the class's
// shape for it, plus one for a reference; a header's says whether any field may
// be a reference. Tags that nothing needs are not written.
//
//===----------------------------------------------------------------------===//

#include "Machine.h"
#include "espalier/Dialect/Dataflow/DataflowOps.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace espalier;
using namespace espalier::scheme;
using arith::CmpIPredicate;

/// A longer vector is not copied to the heap, but made there.
constexpr size_t maxCopiedLength = 32;
/// More equal elements than this are stored by a loop.
constexpr size_t maxStoredRun = 4;
/// The garbage that a large heap may gather, so that it stays in the cache.
constexpr int64_t nurseryWords = 1 << 15;

static bool hasReferenceFields(Class &origin) {
  return llvm::any_of(origin.getLeader().fields, [](const Shape &shape) {
    return llvm::any_of(shape, [](const Variant &variant) {
      return variant.kind == Kind::Reference;
    });
  });
}

Value Machine::toIndex(PartialValue word) {
  return materialize(emit<arith::IndexCastOp>(IndexType::get(context), word));
}

PartialValue Machine::loadWord(Value array, PartialValue address) {
  ++heapAccesses;
  Value index = toIndex(address);
  return builder.append<memref::LoadOp>(getLoc(), array, index).getResult();
}

void Machine::storeWord(Value array, PartialValue address, PartialValue word) {
  ++heapAccesses;
  Value index = toIndex(address);
  builder.append<memref::StoreOp>(getLoc(), materialize(word), array, index);
}

//===----------------------------------------------------------------------===//
// Allocation
//===----------------------------------------------------------------------===//

PartialValue Machine::grow(PartialValue length) {
  PartialValue address = getHeapTop();
  PartialValue room = emit<arith::SubIOp>(getWord(options.heapWords), address);
  if (!require(emit<arith::CmpIOp>(CmpIPredicate::ult, length, room),
               "out of memory: the heap has " + Twine(options.heapWords) +
                   " words; --heap changes that"))
    return {};
  PartialValue top =
      emit<arith::AddIOp>(address, emit<arith::AddIOp>(length, getWord(1)));
  setHeapTop(top);
  // A top that a loop carries may yet turn out to be constant.
  if (std::optional<APInt> known = pe::getStaticInteger(top))
    heapWords = std::max(heapWords, known->getSExtValue());
  else
    builder.append<dataflow::KeepOp>(getLoc(), materialize(top));
  return address;
}

/// Gives the address of a new object that has only its header, or null.
PartialValue Machine::reserve(PartialValue length, bool hasReferences) {
  PartialValue address = grow(length);
  if (!address)
    return {};
  storeWord(words, address, length);
  if (lessons.collectsGarbage)
    storeWord(tags, address, getWord(hasReferences));
  return address;
}

const Reference *Machine::allocate(const ObjectType &type, Class *origin,
                                   PartialValue length) {
  if (!require(emit<arith::CmpIOp>(CmpIPredicate::sge, length, getWord(0)),
               "the length of a vector is negative"))
    return nullptr;
  PartialValue address = reserve(length, hasReferenceFields(*origin));
  if (!address)
    return nullptr;
  std::optional<APInt> known = pe::getStaticInteger(length);
  admitLength(origin->getLeader(),
              known ? known->getSExtValue() : Class::varyingLength);
  return arena.create(
      Reference{{{Kind::Reference}, &type, origin}, address, length});
}

void Machine::forEachIndex(PartialValue count,
                           function_ref<void(PartialValue)> body) {
  auto loop = builder.append<scf::ForOp>(
      getLoc(), materialize(getWord(0)), materialize(count),
      materialize(getWord(1)), materialize(getHeapTop()));
  pe::Store::Mark mark = store.getMark();
  PartialValue before = loop.getRegionIterArg(0), after;
  (void)evaluator.runBlock(*loop.getBody(), /*guarded=*/true, mark, [&] {
    setHeapTop(before);
    body(loop.getInductionVar());
    after = getHeapTop();
    builder.append<scf::YieldOp>(getLoc(), materialize(after));
    return success();
  });
  store.rollback(mark);
  if (after != before)
    setHeapTop(loop.getResult(0));
}

void Machine::fill(const Reference &vector, PartialValue begin,
                   PartialValue end, Val value) {
  Encoded encoded = encode(vector, begin, value);
  auto loop = builder.append<scf::ForOp>(
      getLoc(), materialize(begin), materialize(end), materialize(getWord(1)));
  loop.getBody()->clear();
  pe::ResidualBuilder::Scope scope(builder, *loop.getBody());
  storeEncoded(vector, loop.getInductionVar(), encoded);
  builder.append<scf::YieldOp>(getLoc());
}

Val Machine::createInHeap(const ObjectType &type, Class *origin,
                          Arguments fields) {
  Vals stored;
  for (auto [index, field] : llvm::enumerate(fields))
    if (!stored.emplace_back(index != 0 && field == fields[index - 1]
                                 ? stored.back()
                                 : copyToHeap(field)))
      return nullptr;
  const Reference *object =
      allocate(type, origin, getWord(int64_t(fields.size())));
  for (size_t index = 0; object && index < stored.size();) {
    size_t run =
        ArrayRef(stored)
            .drop_front(index)
            .take_while([&](Val next) { return next == stored[index]; })
            .size();
    PartialValue position = getWord(int64_t(index));
    if (run > maxStoredRun && type.role == ObjectType::Vector) {
      fill(*object, position, getWord(int64_t(index + run)), stored[index]);
      index += run;
    } else {
      storeEncoded(*object, position,
                   encode(*object, position, stored[index++]));
    }
  }
  return object;
}

/// Gives `value` with every object in it a reference.
Val Machine::copyToHeap(Val value) {
  if (const auto *choice = dyn_cast<Union>(value)) {
    Vals copies;
    for (Val option : choice->options)
      if (!copies.emplace_back(option ? copyToHeap(option) : nullptr) && option)
        return nullptr;
    return createUnion(choice->tag, copies);
  }
  const auto *object =
      dyn_cast<Object>(isSmallRatio(value) ? fetch(value) : value);
  if (!object)
    return value;
  ObjectType::Role role = object->type->role;
  if (role == ObjectType::Continuation)
    return fail("keeping a continuation in run-time memory is not supported");
  if (role == ObjectType::Promise || object->isBeingCopied ||
      (role == ObjectType::Vector && object->initial.size() > maxCopiedLength))
    pin(object->origin,
        object->type->name + " stays in memory: data there refers to it");
  if (!spend(1))
    return nullptr;
  object->isShared = true;
  llvm::SaveAndRestore copying(object->isBeingCopied, object->isMutated);
  Vals fields;
  for (size_t index = 0; index < object->initial.size(); ++index)
    fields.push_back(peek(*object, int64_t(index)));
  // A change that came earlier in a loop also comes after this copy.
  if (object->isMutated && object->serial < blockStart &&
      !pin(object->origin,
           object->type->name + " stays in memory: data there refers to it"))
    return nullptr;
  return createInHeap(*object->type, object->origin, fields);
}

//===----------------------------------------------------------------------===//
// Fields
//===----------------------------------------------------------------------===//

Shape &Machine::getFieldShape(const Reference &object, PartialValue index) {
  size_t position = object.type->role == ObjectType::Vector
                        ? 0
                        : pe::getStaticInteger(index)->getZExtValue();
  std::deque<Shape> &fields = object.origin->getLeader().fields;
  fields.resize(std::max(fields.size(), position + 1));
  return fields[position];
}

/// `value` has no objects in it.
Machine::Encoded Machine::encode(const Reference &object, PartialValue index,
                                 Val value) {
  Type wordType = getType(Kind::Integer);
  Encoded encoded;
  for (auto [option, choice] : llvm::enumerate(getOptions(value))) {
    if (!choice)
      continue;
    Variant variant{choice->kind};
    PartialValue word = getWord(0);
    if (const auto *reference = dyn_cast<Reference>(choice)) {
      variant = {Kind::Reference, nullptr, reference->type, reference->origin};
      word = reference->address;
    } else if (choice->kind == Kind::Float && options.integerWidth != 64) {
      fail("a flonum does not fit a word of " + Twine(options.integerWidth) +
           " bits");
    } else if (choice->kind == Kind::Float) {
      word = emit<arith::BitcastOp>(wordType, lift(choice));
    } else {
      variant.only = isConstant(choice) ? choice : nullptr;
      if (isa<Scalar>(choice))
        word = choice->kind == Kind::Boolean
                   ? emit<arith::ExtUIOp>(wordType, lift(choice))
                   : lift(choice);
    }
    size_t position = admit(getFieldShape(object, index), variant);
    PartialValue tag = getWord(int64_t(2 * position) + isa<Reference>(choice));
    if (encoded.tag) {
      PartialValue isThis = isOption(value, option);
      tag = emit<arith::SelectOp>(isThis, tag, encoded.tag);
      word = emit<arith::SelectOp>(isThis, word, encoded.word);
    }
    encoded = {tag, word};
  }
  return encoded;
}

void Machine::storeEncoded(const Reference &object, PartialValue index,
                           Encoded encoded) {
  PartialValue address = getFieldAddress(object, index);
  storeWord(words, address, encoded.word);
  if (getFieldShape(object, index).size() > 1 ||
      (lessons.collectsGarbage && hasReferenceFields(*object.origin)))
    storeWord(tags, address, encoded.tag);
}

PartialValue Machine::getFieldAddress(const Reference &object,
                                      PartialValue index) {
  PartialValue one = getWord(1);
  return emit<arith::AddIOp>(emit<arith::AddIOp>(object.address, index), one);
}

/// Gives null for a field that nothing is known to be stored in.
Val Machine::load(const Reference &object, PartialValue index) {
  const Shape &shape = getFieldShape(object, index);
  PartialValue address = getFieldAddress(object, index), one = getWord(1),
               zero = getWord(0);
  PartialValue word = loadWord(words, address), position, tag;
  if (shape.size() > 1) {
    tag = position = emit<arith::ShRUIOp>(loadWord(tags, address), one);
    if (shape.size() == 2)
      tag = emit<arith::CmpIOp>(CmpIPredicate::ne, position, zero);
  }
  Vals choices;
  for (auto [at, variant] : llvm::enumerate(shape)) {
    if (variant.only) {
      choices.push_back(variant.only);
    } else if (variant.kind == Kind::Reference) {
      // The collector follows a reference even while it is not the option.
      PartialValue target = word;
      if (position)
        target = emit<arith::SelectOp>(
            emit<arith::CmpIOp>(CmpIPredicate::eq, position,
                                getWord(int64_t(at))),
            word, zero);
      choices.push_back(arena.create(Reference{
          {{Kind::Reference}, variant.type, variant.origin}, target}));
    } else if (variant.kind == Kind::Float) {
      choices.push_back(
          wrap(emit<arith::BitcastOp>(getType(Kind::Float), word)));
    } else {
      choices.push_back(
          wrap(variant.kind == Kind::Boolean
                   ? emit<arith::CmpIOp>(CmpIPredicate::ne, word, zero)
                   : word));
    }
  }
  return createUnion(tag, choices);
}

//===----------------------------------------------------------------------===//
// Garbage
//===----------------------------------------------------------------------===//

void Machine::needCollector() {
  isStale |= !std::exchange(lessons.collectsGarbage, true);
  heapWords = options.heapWords;
}

/// Leaves room to copy what is live, and spreads that cost over the garbage.
PartialValue Machine::getCollectionLimit(PartialValue top) {
  PartialValue room = emit<arith::SubIOp>(getWord(options.heapWords), top);
  PartialValue quarter = emit<arith::ShRUIOp>(room, getWord(2));
  PartialValue enough = emit<arith::AddIOp>(
      top, getWord(std::min(nurseryWords, options.heapWords)));
  return emit<arith::AddIOp>(top, emit<arith::MinUIOp>(quarter, enough));
}

/// Gives `roots`, which end with the top of the heap and its limit, after the
/// objects from `base` on have been compacted, if the top is beyond the limit.
PartialValues Machine::collectGarbage(PartialValue base,
                                      ArrayRef<PartialValue> roots) {
  needCollector();
  ArrayRef<PartialValue> references = roots.drop_back(2);
  PartialValue top = roots[references.size()];
  Value isDue =
      materialize(emit<arith::CmpIOp>(CmpIPredicate::ugt, top, roots.back()));
  std::array<pe::Evaluator::Arm, 2> arms;
  PartialValues moved;
  pe::Store::Mark mark = store.getMark();
  (void)evaluator.runBlock(*arms[0].block, /*guarded=*/true, mark, [&] {
    // The references go into an object, which is copied first.
    setHeapTop(top);
    reserve(getWord(int64_t(references.size())), /*hasReferences=*/true);
    for (auto [index, reference] : llvm::enumerate(references)) {
      PartialValue address =
          emit<arith::AddIOp>(top, getWord(int64_t(index) + 1));
      storeWord(words, address, reference);
      storeWord(tags, address, getWord(1));
    }
    Value end = builder
                    .append<func::CallOp>(
                        getLoc(), collectorSymbol, getType(Kind::Integer),
                        builder.materialize({base, top, getHeapTop()}, here))
                    .getResult(0);
    for (size_t index = 0; index < references.size(); ++index)
      moved.push_back(loadWord(
          words, emit<arith::AddIOp>(base, getWord(int64_t(index) + 1))));
    moved.append({end, getCollectionLimit(end)});
    return success();
  });
  store.rollback(mark);
  return evaluator.choose(getLoc(), isDue, arms, moved, roots);
}

PartialValues Machine::collectGarbage(const Merge &merge, PartialValue base,
                                      PartialValues scalars) {
  SmallVector<size_t> positions;
  size_t count = 0;
  forEachScalar(merge, [&](Kind kind) {
    if (kind == Kind::Reference)
      positions.push_back(count);
    ++count;
  });
  positions.append({count - 1, count});
  PartialValues roots =
      llvm::map_to_vector<4>(positions, [&](size_t at) { return scalars[at]; });
  for (auto [position, root] :
       llvm::zip(positions, collectGarbage(base, roots)))
    scalars[position] = root;
  return scalars;
}

//===----------------------------------------------------------------------===//
// Images
//===----------------------------------------------------------------------===//

Value Machine::pack(Value address) {
  needCollector();
  Type word = getType(Kind::Integer);
  Value top = materialize(getHeapTop());
  Value size = builder
                   .append<func::CallOp>(getLoc(), packSymbol, word,
                                         ValueRange{address, top})
                   .getResult(0);
  Value length = toIndex(emit<arith::AddIOp>(size, size));
  Value image = builder.append<memref::AllocOp>(
      getLoc(), MemRefType::get({ShapedType::kDynamic}, word), length);
  builder.append<func::CallOp>(getLoc(), exportSymbol, TypeRange(),
                               ValueRange{top, image});
  return image;
}

PartialValue Machine::unpack(Value image) {
  needCollector();
  PartialValue one = getWord(1), top = getHeapTop();
  PartialValue length = emit<arith::IndexCastOp>(
      getType(Kind::Integer), emit<memref::DimOp>(image, toIndex(getWord(0))));
  grow(emit<arith::SubIOp>(emit<arith::ShRUIOp>(length, one), one));
  builder.append<func::CallOp>(getLoc(), importSymbol, TypeRange(),
                               ValueRange{materialize(top), image});
  return top;
}
