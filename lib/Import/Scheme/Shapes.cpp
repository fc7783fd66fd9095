//===- Shapes.cpp - What is static about a merged value -------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "Machine.h"

#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace espalier;
using namespace espalier::scheme;

void scheme::forEachScalar(const Shape &shape, function_ref<void(Kind)> visit) {
  if (shape.size() > 1)
    visit(shape.size() == 2 ? Kind::Boolean : Kind::Integer);
  for (const Variant &variant : shape) {
    if (variant.only)
      continue;
    if (variant.kind != Kind::Object)
      visit(variant.kind);
    else
      for (const Shape &field : variant.fields)
        forEachScalar(field, visit);
  }
}

void scheme::forEachScalar(const Merge &merge, function_ref<void(Kind)> visit) {
  for (const Shape &shape : merge.values)
    forEachScalar(shape, visit);
  for (const Shape &shape : merge.cells.values())
    forEachScalar(shape, visit);
  if (merge.allocates)
    visit(Kind::Integer);
}

bool scheme::hasReferences(const Merge &merge) {
  bool found = false;
  forEachScalar(merge, [&](Kind kind) { found |= kind == Kind::Reference; });
  return found;
}

SmallVector<Type> Machine::getTypes(const Merge &merge) const {
  SmallVector<Type> types;
  forEachScalar(merge, [&](Kind kind) { types.push_back(getType(kind)); });
  return types;
}

static bool fitsVariant(const Variant &variant, Val value) {
  if (isSmallRatio(value))
    return variant.type && variant.type->role == ObjectType::Ratio;
  if (isa<Scalar>(value))
    return variant.kind == value->kind;
  if (!isa<Compound>(value))
    return variant.only && isIdentical(variant.only, value);
  const auto *object = dyn_cast<Object>(value);
  return variant.type == getObjectType(value) &&
         (!object || variant.kind == Kind::Reference ||
          variant.fields.size() == object->initial.size());
}

static size_t findVariant(const Shape &shape, Val value) {
  return llvm::find_if(shape,
                       [&](const Variant &variant) {
                         return fitsVariant(variant, value);
                       }) -
         shape.begin();
}

//===----------------------------------------------------------------------===//
// Widening
//===----------------------------------------------------------------------===//

/// Widens the shapes of a merge for the values of one path.
class Machine::Widener {
public:
  Widener(Machine &machine, Merge &merge) : machine(machine), merge(merge) {}

  void widen(Shape &shape, Val value) {
    for (Val option : getOptions(value))
      if (option && machine.spend(1))
        widenOption(shape, option);
  }

private:
  void set(bool &flag) { merge.widened |= !std::exchange(flag, true); }
  void moveToHeap(Variant &variant, const Twine &reason);
  void addVariant(Shape &shape, Val value);
  void noteCopy(Variant &variant, const Object &object);
  void widenOption(Shape &shape, Val value);

  Machine &machine;
  Merge &merge;
  /// The variants whose fields are being widened.
  SmallVector<Variant *> enclosing;
  DenseSet<const Object *> copied;
  /// The merge that the copies of a class come from, or 0 if they are no
  /// copies.
  DenseMap<Class *, int64_t> sources;
};

void Machine::Widener::moveToHeap(Variant &variant, const Twine &reason) {
  if (variant.kind != Kind::Object || variant.type->role == ObjectType::Jump)
    return;
  machine.remark(variant.type->name + " stays in memory: " + reason);
  variant.kind = Kind::Reference;
  merge.widened = true;
}

void Machine::Widener::addVariant(Shape &shape, Val value) {
  Variant variant{value->kind};
  // A subroutine takes its data as parameters, but not the procedures around.
  bool isData = value->kind <= Kind::Float ||
                hasRole(value, ObjectType::Pair) ||
                hasRole(value, ObjectType::Record) ||
                (isa<Object>(value) && hasRole(value, ObjectType::Vector) &&
                 !cast<Object>(value)->isMutated);
  if ((isConstant(value) || value->serial < merge.start) &&
      !(isData && merge.generalizesNumbers))
    variant.only = value;
  if (const auto *compound = dyn_cast<Compound>(
          isSmallRatio(value) ? machine.fetch(value) : value)) {
    variant.kind = compound->kind;
    variant.type = compound->type;
    variant.origin = compound->origin;
    if (const auto *object = dyn_cast<Object>(compound))
      variant.fields.resize(object->initial.size());
  }
  merge.widened = true;

  // Data that gets deeper or shallower on a way round a cycle has no bound.
  constexpr StringLiteral reason = "its size is known only at run time";
  if (merge.isCyclic && !shape.empty()) {
    Class *growing = variant.origin;
    if (value == machine.constants.nil && !enclosing.empty())
      growing = enclosing.back()->origin;
    for (Variant *outer : enclosing) {
      if (growing && outer->origin &&
          &outer->origin->getLeader() == &growing->getLeader()) {
        moveToHeap(*outer, reason);
        break;
      }
    }
    for (Variant &other : shape) {
      if (variant.type && other.type == variant.type) {
        other.only = nullptr;
        return moveToHeap(other, reason);
      }
    }
  }
  shape.push_back(std::move(variant));
}

void Machine::Widener::noteCopy(Variant &variant, const Object &object) {
  if (!object.origin)
    return;
  auto [source, isFirst] =
      sources.try_emplace(&object.origin->getLeader(), object.merge);
  bool isOld = object.serial < merge.start;
  bool isAgain = !copied.insert(&object).second;
  // A copy may stand for an old object, or for what another merge has copied.
  bool mayBeAnother = source->second != object.merge && (isOld || object.merge);
  if (isAgain || object.isTwin || mayBeAnother)
    set(variant.isTwin);
  if (isOld || isAgain)
    set(object.isShared);
  if (object.isShared)
    set(variant.isShared);
}

void Machine::Widener::widenOption(Shape &shape, Val value) {
  if (findVariant(shape, value) == shape.size())
    addVariant(shape, value);
  Variant &variant = shape[findVariant(shape, value)];
  if (variant.only && isIdentical(variant.only, value))
    return;
  merge.widened |= std::exchange(variant.only, nullptr) != nullptr;
  const auto *compound =
      dyn_cast<Compound>(isSmallRatio(value) ? machine.fetch(value) : value);
  if (!compound)
    return;
  if (compound->origin)
    machine.unify(variant.origin, compound->origin);
  const auto *object = dyn_cast<Object>(compound);
  if (!object || merge.avoidsObjects)
    moveToHeap(variant, "its structure is known only at run time");
  if (!object)
    return;
  if (variant.kind == Kind::Reference)
    return set(merge.allocates);
  if (object->isBeingCopied) {
    machine.pin(object->origin,
                variant.type->name + " stays in memory: it is part of a cycle");
    return;
  }

  noteCopy(variant, *object);
  llvm::SaveAndRestore copying(object->isBeingCopied, object->isMutated);
  enclosing.push_back(&variant);
  for (auto [index, field] : llvm::enumerate(variant.fields))
    if (variant.kind == Kind::Object)
      widen(field, machine.peek(*object, int64_t(index)));
  enclosing.pop_back();
}

void Machine::widen(Merge &merge, Arguments values) {
  pe::Changes changes = store.getChanges(merge.mark);
  for (auto [object, position] : changes.cells.keys()) {
    if (object == heapObject)
      merge.widened |= !std::exchange(merge.allocates, true);
    else if (object == fieldsObject && position < merge.start &&
             !memoCells.contains(position))
      merge.widened |= merge.cells.try_emplace(position).second;
  }
  merge.values.resize(values.size());
  Widener widener(*this, merge);
  for (auto [shape, value] : llvm::zip(merge.values, values))
    widener.widen(shape, value);
  for (auto &[position, shape] : merge.cells)
    widener.widen(shape, readCell(position));
}

//===----------------------------------------------------------------------===//
// Between values and scalars
//===----------------------------------------------------------------------===//

void Machine::flatten(const Variant &variant, Val value,
                      PartialValues &scalars) {
  if (variant.only)
    return;
  if (variant.kind == Kind::Object) {
    const auto *object = value ? cast<Object>(fetch(value)) : nullptr;
    for (auto [index, field] : llvm::enumerate(variant.fields))
      flatten(field, object ? peek(*object, int64_t(index)) : nullptr, scalars);
  } else if (variant.kind == Kind::Reference) {
    const auto *reference =
        cast_if_present<Reference>(value ? copyToHeap(value) : nullptr);
    scalars.push_back(reference ? reference->address : PartialValue());
  } else {
    scalars.push_back(value ? lift(value) : PartialValue());
  }
}

void Machine::flatten(const Shape &shape, Val value, PartialValues &scalars) {
  auto select = [&](size_t option, PartialValue ifSo, PartialValue ifNot) {
    if (!ifSo || !ifNot)
      return ifSo ? ifSo : ifNot;
    return emit<arith::SelectOp>(isOption(value, option), ifSo, ifNot);
  };
  PartialValue tag;
  SmallVector<SmallVector<size_t, 1>> optionsOf(shape.size());
  Arguments choices = getOptions(value);
  for (auto [option, choice] : llvm::enumerate(choices)) {
    if (!choice)
      continue;
    size_t position = findVariant(shape, choice);
    optionsOf[position].push_back(option);
    if (shape.size() == 2 && !tag && choices.size() > 1)
      tag = holds(value,
                  [&](Val other) { return findVariant(shape, other) == 1; });
    else if (shape.size() > 2 || choices.size() == 1)
      tag = select(option, getTag(position, shape.size()), tag);
  }
  if (shape.size() > 1)
    scalars.push_back(tag);

  for (auto [variant, fitting] : llvm::zip(shape, optionsOf)) {
    size_t begin = scalars.size();
    flatten(variant, fitting.empty() ? nullptr : choices[fitting.front()],
            scalars);
    for (size_t option : llvm::drop_begin(fitting, !fitting.empty())) {
      PartialValues others;
      flatten(variant, choices[option], others);
      for (auto [scalar, other] :
           llvm::zip(llvm::drop_begin(scalars, begin), others))
        scalar = select(option, other, scalar);
    }
  }
}

PartialValues Machine::flatten(const Merge &merge, Arguments values) {
  PartialValues scalars;
  for (auto [shape, value] : llvm::zip(merge.values, values))
    flatten(shape, value, scalars);
  for (const auto &[position, shape] : merge.cells)
    flatten(shape, readCell(position), scalars);
  if (merge.allocates)
    scalars.push_back(getHeapTop());
  return scalars;
}

SmallVector<Value> Machine::materialize(const Merge &merge, Arguments values) {
  SmallVector<Value> residuals;
  for (auto [scalar, type] : llvm::zip(flatten(merge, values), getTypes(merge)))
    residuals.push_back(materialize(
        scalar ? scalar : PartialValue(Builder(context).getZeroAttr(type))));
  return residuals;
}

Val Machine::assemble(const Shape &shape, ArrayRef<PartialValue> &scalars,
                      int64_t mergeSerial) {
  PartialValue tag =
      shape.size() > 1 ? scalars.consume_front() : PartialValue();
  Vals choices;
  for (const Variant &variant : shape) {
    if (variant.only) {
      choices.push_back(variant.only);
    } else if (variant.kind == Kind::Reference) {
      choices.push_back(arena.create(
          Reference{{{Kind::Reference}, variant.type, variant.origin},
                    scalars.consume_front()}));
    } else if (variant.kind == Kind::Object) {
      Vals fields;
      for (const Shape &field : variant.fields)
        fields.push_back(assemble(field, scalars, mergeSerial));
      Object *copy = createStatic(*variant.type, variant.origin, fields);
      copy->merge = mergeSerial;
      copy->isShared = variant.isShared;
      copy->isTwin = variant.isTwin;
      choices.push_back(copy);
    } else {
      choices.push_back(wrap(scalars.consume_front()));
    }
  }
  return createUnion(tag, choices);
}

Vals Machine::assemble(const Merge &merge, ArrayRef<PartialValue> scalars) {
  int64_t serial = arena.now();
  Vals values;
  for (const Shape &shape : merge.values)
    values.push_back(assemble(shape, scalars, serial));
  for (const auto &[position, shape] : merge.cells)
    writeCell(position, assemble(shape, scalars, serial));
  if (merge.allocates)
    setHeapTop(scalars.front());
  return values;
}
