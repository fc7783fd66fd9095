//===- Items.cpp - Choosing the formats of items --------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "Machine.h"

using namespace mlir;
using namespace espalier;
using namespace espalier::scheme;

/// A longer vector travels as an array.
constexpr int64_t maxFieldsOfVector = 16, maxFieldsWithoutArrays = 64;
/// What lies deeper is packed.
constexpr size_t maxDepthOfFields = 64;
/// A longer vector is sent by a loop.
constexpr size_t maxUnrolledElements = 256;

static void appendSlots(const Format &format, Slots &slots) {
  if (format.forms.size() > 1)
    slots.push_back({format.forms.size() == 2 ? Kind::Boolean : Kind::Integer});
  for (const Form &form : format.forms)
    slots.append(getSlots(form));
}

Slots scheme::getSlots(const Form &form) {
  Slots slots;
  switch (form.way) {
  case Form::Constant:
    break;
  case Form::Number:
    slots.push_back({form.kind});
    break;
  case Form::Fields:
    for (const FormatRef &field : form.fields)
      appendSlots(*field, slots);
    break;
  case Form::Array:
    slots = getItemSlots(*form.fields.front());
    for (Slot &slot : slots)
      slot.shape.insert(slot.shape.begin(),
                        form.length.value_or(ShapedType::kDynamic));
    break;
  case Form::Packed:
    slots.push_back({Kind::Integer, {ShapedType::kDynamic}, /*isPacked=*/true});
  }
  return slots;
}

Slots scheme::getItemSlots(const Format &format) {
  Slots slots;
  appendSlots(format, slots);
  if (slots.empty())
    slots.push_back({Kind::Boolean});
  return slots;
}

bool scheme::hasFixedSize(const Format &format) {
  return llvm::all_of(getItemSlots(format), [](const Slot &slot) {
    return ShapedType::isStaticShape(slot.shape);
  });
}

bool scheme::hasArrays(ArrayRef<Slot> slots) {
  return llvm::any_of(slots,
                      [](const Slot &slot) { return !slot.shape.empty(); });
}

size_t scheme::findForm(const Format &format, Val value) {
  auto fits = [&](const Form &form) {
    if (isSmallRatio(value))
      return form.type && form.type->role == ObjectType::Ratio;
    if (isa<Scalar>(value))
      return form.kind == value->kind;
    if (isa<Compound>(value))
      return form.type == getObjectType(value);
    return form.constant && isIdentical(form.constant, value);
  };
  return llvm::find_if(format.forms, fits) - format.forms.begin();
}

SmallVector<Type> Machine::getTypes(const Format &format) const {
  return llvm::map_to_vector(getItemSlots(format), [&](const Slot &slot) {
    Type type = getType(slot.kind);
    return slot.shape.empty() ? type : MemRefType::get(slot.shape, type);
  });
}

/// Widens a format until a value fits it.
class Machine::Formatter {
public:
  explicit Formatter(Machine &machine) : machine(machine) {}

  void widen(Format &format, Val value);

  bool widened = false;

private:
  void set(Form &form, Form::Way way) {
    widened |= std::exchange(form.way, way) != way;
  }
  void widenOption(Format &format, Val value);
  bool packIfCircular(const Compound &compound);
  void widenVector(const Format &format, Form &form, const Compound &vector);
  void widenFields(const Format &format, Form &form, const Compound &compound,
                   size_t count);

  Machine &machine;
  SmallVector<std::pair<Form *, const Compound *>> enclosing;
};

void Machine::Formatter::widen(Format &format, Val value) {
  auto isVector = [](Val option) {
    return hasRole(option, ObjectType::Vector);
  };
  if (value && !format.demandedBy.empty()) {
    Val vectors = machine.narrow(value, isVector);
    if (!vectors)
      machine.fail("'" + format.demandedBy + "' expects a vector, but gets " +
                   machine.describe(value) + " from this stage");
    value = vectors;
  }
  for (Val option : getOptions(value))
    if (option && machine.spend(1))
      widenOption(format, option);
}

void Machine::Formatter::widenOption(Format &format, Val value) {
  if (hasRole(value, ObjectType::Continuation)) {
    machine.fail("a continuation cannot leave its process in an item");
    return;
  }
  if (isSmallRatio(value))
    value = machine.fetch(value);
  const auto *compound = dyn_cast<Compound>(value);
  size_t position = findForm(format, value);
  if (position == format.forms.size()) {
    widened = true;
    format.forms.push_back(
        compound ? Form{Form::Fields, Kind::Object, nullptr, compound->type}
        : isConstant(value) ? Form{Form::Constant, value->kind, value}
                            : Form{Form::Number, value->kind});
  }
  Form &form = format.forms[position];
  if (!compound) {
    if (form.way == Form::Constant && !isIdentical(form.constant, value))
      set(form, Form::Number);
    return;
  }

  if (enclosing.size() >= maxDepthOfFields &&
      compound->type->role != ObjectType::Ratio)
    set(form, Form::Packed);
  if (form.way == Form::Packed) {
    if (!form.origin)
      form.origin = compound->origin;
    return machine.unify(form.origin, compound->origin);
  }
  if (packIfCircular(*compound))
    return;
  enclosing.emplace_back(format.demandedBy.empty() ? &form : nullptr, compound);
  if (compound->type->role == ObjectType::Vector)
    widenVector(format, form, *compound);
  else
    widenFields(format, form, *compound, compound->type->fieldCount);
  enclosing.pop_back();
}

/// Data that may contain its like has no bound on its size.
bool Machine::Formatter::packIfCircular(const Compound &compound) {
  for (auto [form, outer] : enclosing) {
    bool isAlike = isa<Reference>(outer) && isa<Reference>(compound) &&
                   &outer->origin->getLeader() == &compound.origin->getLeader();
    if (form && (outer == &compound || isAlike)) {
      set(*form, Form::Packed);
      return true;
    }
  }
  return false;
}

void Machine::Formatter::widenFields(const Format &format, Form &form,
                                     const Compound &compound, size_t count) {
  while (form.fields.size() < count)
    form.fields.push_back(
        std::make_shared<Format>(Format{.avoidsArrays = format.avoidsArrays}));
  for (auto [index, field] : llvm::enumerate(form.fields))
    if (form.way == Form::Fields)
      widen(*field, machine.getField(&compound, int64_t(index)));
}

void Machine::Formatter::widenVector(const Format &format, Form &form,
                                     const Compound &vector) {
  Val count = machine.getLength(&vector);
  int64_t length =
      isConstant(count) ? cast<Scalar>(count)->integer : ShapedType::kDynamic;
  if (form.length.value_or(length) != length)
    length = ShapedType::kDynamic;
  widened |= std::exchange(form.length, length) != length;
  if (form.way == Form::Fields) {
    if (ShapedType::isStatic(length) &&
        length <=
            (format.avoidsArrays ? maxFieldsWithoutArrays : maxFieldsOfVector))
      return widenFields(format, form, vector, length);
    set(form, Form::Array);
    form.fields = {std::make_shared<Format>()};
  }

  Format &element = *form.fields.front();
  const auto *object = dyn_cast<Object>(&vector);
  form.isInHeap |= !object;
  if (!object)
    widen(element, machine.getField(&vector, 0));
  else if (object->initial.size() > maxUnrolledElements)
    machine.pin(object->origin, "vector stays in memory: it is a long item");
  else
    for (size_t index = 0; index < object->initial.size(); ++index)
      widen(element, machine.getField(object, int64_t(index)));
  if (format.demandedBy.empty() && !hasFixedSize(element))
    set(form, Form::Packed);
}

bool Machine::widen(Format &format, Val value) {
  Formatter formatter(*this);
  for (bool grew = false;; grew = true) {
    formatter.widen(format, value);
    if (!std::exchange(formatter.widened, false) || isUnwinding())
      return grew;
  }
}
