//===- Objects.cpp - Pairs, vectors, records and their like ---------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "Machine.h"

using namespace mlir;
using namespace espalier;
using namespace espalier::scheme;

/// A longer vector is in memory from the start.
constexpr int64_t maxStaticLength = 1 << 17;
/// From a vector this short, a run-time index selects without memory.
constexpr size_t maxSelectedLength = 4;
/// A field in the store costs about as much as this many other steps.
constexpr int64_t stepsPerWrite = 4;

//===----------------------------------------------------------------------===//
// The store
//===----------------------------------------------------------------------===//

Val Machine::readCell(int64_t position) const {
  PartialValue held = store.read({fieldsObject, position});
  return held ? OpaqueLoc::getUnderlyingLocation<Val>(
                    cast<LocationAttr>(cast<Attribute>(held)))
              : initialCells.lookup(position);
}

/// To the store, a value of Scheme is an opaque attribute.
void Machine::writeCell(int64_t position, Val value) {
  spend(stepsPerWrite);
  store.write({fieldsObject, position},
              Attribute(OpaqueLoc::get(value, context)));
}

Val Machine::peek(const Object &object, int64_t index) const {
  Val written = object.isMutated ? readCell(object.serial + index) : nullptr;
  return written ? written : object.initial[index];
}

void Machine::poke(const Object &object, int64_t index, Val value) {
  object.isMutated = true;
  initialCells.try_emplace(object.serial + index, object.initial[index]);
  writeCell(object.serial + index, value);
}

//===----------------------------------------------------------------------===//
// Making objects
//===----------------------------------------------------------------------===//

Object *Machine::createStatic(const ObjectType &type, Class *origin,
                              Arguments fields) {
  if (origin)
    origin->getLeader().hasStaticObjects = true;
  return arena.create(
      Object{{{Kind::Object, type.role == ObjectType::Jump}, &type, origin},
             arena.copy(fields)},
      int64_t(fields.size()) + 1);
}

Val Machine::create(const ObjectType &type, Arguments fields) {
  return create(type, findClass(type), fields);
}

Val Machine::create(const ObjectType &type, Class *origin, Arguments fields) {
  return origin->getLeader().isPinned ? createInHeap(type, origin, fields)
                                      : createStatic(type, origin, fields);
}

Val Machine::createList(Arguments items, Val tail) {
  Val list = tail ? tail : constants.nil;
  for (Val item : llvm::reverse(items))
    if (list)
      list = create(constants.pair, {item, list});
  return list;
}

Val Machine::createVector(Val length, Val element) {
  return withInteger(length, [&](Val count) -> Val {
    int64_t known = isConstant(count) ? cast<Scalar>(count)->integer : 0;
    if (known < 0)
      return trapType("a length", count);
    Class *origin = findClass(constants.vector);
    if (isConstant(count) && known <= maxStaticLength &&
        !origin->getLeader().isPinned)
      return spend(known)
                 ? createStatic(constants.vector, origin, Vals(known, element))
                 : nullptr;
    if (!pin(origin,
             Twine("vector stays in memory: ") +
                 (isConstant(count) ? "it is long"
                                    : "its length is known only at run time")))
      return nullptr;
    Val stored = copyToHeap(element);
    const Reference *vector =
        stored ? allocate(constants.vector, origin, lift(count)) : nullptr;
    if (vector)
      fill(*vector, getWord(0), vector->length, stored);
    return vector;
  });
}

Val Machine::fetch(Val value) {
  if (const auto *exact = dyn_cast<Exact>(value))
    return createStatic(constants.ratio, findClass(constants.ratio, 0),
                        {arena.getExact(exact->number->get_num()),
                         arena.getExact(exact->number->get_den())});
  const auto *reference = dyn_cast<Reference>(value);
  if (!reference)
    return value;
  Vals fields;
  for (unsigned index = 0; index < reference->type->fieldCount; ++index)
    if (!fields.emplace_back(load(*reference, getWord(index))))
      return nullptr;
  return createStatic(*reference->type, reference->origin, fields);
}

//===----------------------------------------------------------------------===//
// Fields
//===----------------------------------------------------------------------===//

Val Machine::getField(Val compound, int64_t index) {
  if (isa<Union>(compound))
    return split(compound, [&](Val option) { return getField(option, index); });
  bool isPromise = hasRole(compound, ObjectType::Promise);
  if (const auto *object = dyn_cast<Object>(compound)) {
    if (isSpeculating && object->serial < forceStart && !isPromise)
      object->isShared = true;
    return peek(*object, index);
  }
  const auto *reference = cast<Reference>(compound);
  effects += !isPromise && reference->origin->getLeader().isPinned;
  return load(*reference, getWord(index));
}

Val Machine::setField(Val compound, int64_t index, Val value) {
  if (isa<Union>(compound))
    return split(compound,
                 [&](Val option) { return setField(option, index, value); });
  const auto *object = dyn_cast<Object>(compound);
  if (!object || object->isShared)
    return setInHeap(
        compound, getWord(index), value,
        "it is changed, and which one it is is known only at run time");
  effects += object->serial < forceStart;
  poke(*object, index, value);
  return constants.unspecified;
}

Val Machine::setInHeap(Val compound, PartialValue index, Val value,
                       StringRef reason) {
  if (!pin(cast<Compound>(compound)->origin,
           cast<Compound>(compound)->type->name +
               " stays in memory: " + reason))
    return nullptr;
  Val stored = copyToHeap(value);
  if (!stored)
    return nullptr;
  ++effects;
  referenceStores +=
      llvm::any_of(getOptions(stored), llvm::IsaAndPresentPred<Reference>);
  const auto &reference = *cast<Reference>(compound);
  storeEncoded(reference, index, encode(reference, index, stored));
  return constants.unspecified;
}

Val Machine::getLength(Val vector) {
  if (const auto *object = dyn_cast<Object>(vector))
    return arena.getInteger(int64_t(object->initial.size()));
  const auto *reference = cast<Reference>(vector);
  if (reference->length)
    return wrap(reference->length);
  int64_t length =
      reference->origin->getLeader().length.value_or(Class::varyingLength);
  return length == Class::varyingLength
             ? wrap(loadWord(words, reference->address))
             : arena.getInteger(length);
}

Val Machine::withIndex(Val vector, Val index, Continuation next) {
  if (!hasRole(vector, ObjectType::Vector))
    return trapType("a vector", vector);
  return withInteger(index, [&](Val position) -> Val {
    Val length = getLength(vector);
    if (!isConstant(position) || !isConstant(length))
      return require(emit<arith::CmpIOp>(arith::CmpIPredicate::ult,
                                         lift(position), lift(length)),
                     "the index of '" + operation + "' is out of range")
                 ? next(position)
                 : nullptr;
    if (uint64_t(cast<Scalar>(position)->integer) >=
        uint64_t(cast<Scalar>(length)->integer))
      return trap("index " + toText(position) +
                  " is out of range for a vector of length " + toText(length));
    return next(position);
  });
}

static constexpr StringLiteral runTimeIndex =
    "an index is known only at run time";

Val Machine::getElement(Val vector, Val index) {
  return withIndex(vector, index, [&](Val position) -> Val {
    if (isConstant(position))
      return getField(vector, cast<Scalar>(position)->integer);
    const auto *object = dyn_cast<Object>(vector);
    if (!object) {
      ++effects;
      return load(*cast<Reference>(vector), lift(position));
    }
    if (object->initial.empty())
      return nullptr;
    if (object->initial.size() > maxSelectedLength) {
      pin(object->origin, "vector stays in memory: " + runTimeIndex);
      return nullptr;
    }
    Val chosen = getField(vector, 0);
    for (int64_t at = 1; chosen && at < int64_t(object->initial.size()); ++at)
      chosen = branch(
          emit<arith::CmpIOp>(arith::CmpIPredicate::eq, lift(position),
                              getWord(at)),
          [&] { return getField(vector, at); }, [&] { return chosen; });
    return chosen;
  });
}

Val Machine::setElement(Val vector, Val index, Val value) {
  return withIndex(vector, index, [&](Val position) {
    return isConstant(position)
               ? setField(vector, cast<Scalar>(position)->integer, value)
               : setInHeap(vector, lift(position), value, runTimeIndex);
  });
}

//===----------------------------------------------------------------------===//
// Identity
//===----------------------------------------------------------------------===//

/// Whether `copy` may stand for the same object as `other`.
static bool mayStandFor(const Object &copy, const Object &other) {
  if (copy.merge == 0 || !copy.isShared)
    return false;
  return copy.merge == other.merge ? copy.isTwin || other.isTwin
                                   : other.serial < copy.merge;
}

Val Machine::isEqv(Val first, Val second) {
  if (isIdentical(first, second))
    return getBoolean(true);
  if (hasRole(first, ObjectType::Ratio) || hasRole(second, ObjectType::Ratio)) {
    auto isExact = [](Val value) {
      return isNumber(value) && value->kind != Kind::Float;
    };
    return isExact(first) && isExact(second)
               ? compute(Operator::Equal, first, second)
               : getBoolean(false);
  }
  if (isa<Scalar>(first) && first->kind == second->kind &&
      !(isConstant(first) && isConstant(second))) {
    auto getBits = [&](Val value) {
      return value->kind == Kind::Float
                 ? emit<arith::BitcastOp>(IntegerType::get(context, 64),
                                          lift(value))
                 : lift(value);
    };
    PartialValue lhs = getBits(first);
    return wrap(
        emit<arith::CmpIOp>(arith::CmpIPredicate::eq, lhs, getBits(second)));
  }
  const ObjectType *type = getObjectType(first);
  if (!type || type != getObjectType(second))
    return getBoolean(false);
  Class *origin = cast<Compound>(first)->origin;
  const auto *a = dyn_cast<Object>(first), *b = dyn_cast<Object>(second);
  // The procedures of a group make each other anew.
  if (a && b && type->lambda && type->lambda->group->members.size() > 1 &&
      a->initial == b->initial)
    return getBoolean(true);
  if (&origin->getLeader() != &cast<Compound>(second)->origin->getLeader() ||
      (a && b && !mayStandFor(*a, *b) && !mayStandFor(*b, *a)))
    return getBoolean(false);
  if (!pin(origin, type->name + " stays in memory: its identity is asked for"))
    return nullptr;
  if (a || b)
    return fail("comparing this " + type->name +
                " with another at run time is not supported");
  return wrap(emit<arith::CmpIOp>(arith::CmpIPredicate::eq,
                                  cast<Reference>(first)->address,
                                  cast<Reference>(second)->address));
}
