//===- Send.cpp - From a value to an item ---------------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//
//
// The scalars and the sizes of the arrays are found first. So every array is
// allocated once, outside of any branch, and has one plain owner.
//
//===----------------------------------------------------------------------===//

#include "Machine.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace espalier;
using namespace espalier::scheme;

class Machine::Sender {
public:
  explicit Sender(Machine &machine) : machine(machine) {}

  SmallVector<Value> send(const Format &format, Val value,
                          PartialValue isPresent);

private:
  /// A scalar for each slot: its value, the length of its array, or the address
  /// of what is packed. It is null where it does not matter.
  void gather(const Format &format, Val value, PartialValues &scalars);
  PartialValues gatherOption(const Format &format, Val value);
  void gather(const Form &form, Val value, PartialValues &scalars);
  PartialValues gatherItem(const Format &format, Val value);

  /// Stores the vectors in `value` into `slots`, from whose front it takes.
  void fill(const Format &format, Val value, ArrayRef<Value> &slots);
  void fill(const Form &form, Val value, ArrayRef<Value> slots);
  void storeElement(const Format &format, Val element, PartialValue index,
                    ArrayRef<Value> arrays);

  void when(PartialValue condition, function_ref<void()> body);
  Value orZero(PartialValue scalar, Kind kind) {
    return machine.materialize(
        scalar ? scalar
               : Builder(machine.context).getZeroAttr(machine.getType(kind)));
  }
  Value allocate(const Slot &slot, PartialValue scalar);

  Machine &machine;
  /// Of the elements that are being stored, the outermost first.
  SmallVector<Value, 2> indices;
};

void Machine::Sender::when(PartialValue condition, function_ref<void()> body) {
  machine.choose(
      condition,
      [&] {
        body();
        return PartialValues();
      },
      [] { return PartialValues(); });
}

//===----------------------------------------------------------------------===//
// Scalars
//===----------------------------------------------------------------------===//

void Machine::Sender::gather(const Form &form, Val value,
                             PartialValues &scalars) {
  if (!value) {
    scalars.append(getSlots(form).size(), PartialValue());
    return;
  }
  switch (form.way) {
  case Form::Constant:
    break;
  case Form::Number:
    scalars.push_back(machine.lift(value));
    break;
  case Form::Fields:
    if (isSmallRatio(value))
      value = machine.fetch(value);
    for (auto [index, field] : llvm::enumerate(form.fields))
      gather(*field, machine.getField(value, int64_t(index)), scalars);
    break;
  case Form::Array:
    scalars.append(getSlots(form).size(),
                   machine.lift(machine.getLength(value)));
    break;
  case Form::Packed: {
    const auto *root = cast_if_present<Reference>(machine.copyToHeap(value));
    scalars.push_back(root ? root->address : PartialValue());
  }
  }
}

PartialValues Machine::Sender::gatherOption(const Format &format, Val value) {
  size_t count = format.forms.size();
  size_t position = value ? findForm(format, value) : count;
  if (value && position == count && !format.demandedBy.empty())
    machine.trap("'" + format.demandedBy + "' expects a vector, but got " +
                 machine.describe(value));
  PartialValues scalars;
  if (count > 1)
    scalars.push_back(position < count ? machine.getTag(position, count)
                                       : PartialValue());
  for (auto [index, form] : llvm::enumerate(format.forms)) {
    if (index == position) {
      gather(form, value, scalars);
      continue;
    }
    // The size of an array matters even if nothing is in it.
    for (const Slot &slot : getSlots(form))
      scalars.push_back(slot.shape.empty() ? PartialValue()
                                           : machine.getWord(0));
  }
  return scalars;
}

void Machine::Sender::gather(const Format &format, Val value,
                             PartialValues &scalars) {
  if (!isa_and_present<Union>(value))
    return scalars.append(gatherOption(format, value));
  Val first = *llvm::find_if(getOptions(value),
                             [](Val option) { return option != nullptr; });
  auto isFirst = [&](Val option) { return option == first; };
  scalars.append(machine.choose(
      machine.holds(value, isFirst),
      [&] { return gatherOption(format, first); },
      [&] {
        PartialValues others;
        gather(format, machine.narrow(value, std::not_fn(isFirst)), others);
        return others;
      }));
}

PartialValues Machine::Sender::gatherItem(const Format &format, Val value) {
  PartialValues scalars;
  gather(format, value, scalars);
  if (scalars.empty())
    scalars.emplace_back();
  return scalars;
}

//===----------------------------------------------------------------------===//
// Arrays
//===----------------------------------------------------------------------===//

void Machine::Sender::storeElement(const Format &format, Val element,
                                   PartialValue index, ArrayRef<Value> arrays) {
  indices.push_back(machine.toIndex(index));
  for (auto [slot, scalar, array] :
       llvm::zip(getItemSlots(format), gatherItem(format, element), arrays))
    if (slot.shape.empty())
      machine.builder.append<memref::StoreOp>(
          machine.getLoc(), orZero(scalar, slot.kind), array, indices);
  fill(format, element, arrays);
  indices.pop_back();
}

void Machine::Sender::fill(const Form &form, Val value, ArrayRef<Value> slots) {
  if (form.way == Form::Fields) {
    for (auto [index, field] : llvm::enumerate(form.fields))
      fill(*field, machine.getField(value, int64_t(index)), slots);
    return;
  }
  const Format &element = *form.fields.front();
  if (const auto *vector = dyn_cast<Reference>(value))
    return machine.forEachIndex(
        machine.lift(machine.getLength(vector)), [&](PartialValue index) {
          storeElement(element, machine.load(*vector, index), index, slots);
        });
  for (int64_t index : llvm::seq(int64_t(cast<Object>(value)->initial.size())))
    storeElement(element, machine.getField(value, index),
                 machine.getWord(index), slots);
}

void Machine::Sender::fill(const Format &format, Val value,
                           ArrayRef<Value> &slots) {
  slots = slots.drop_front(format.forms.size() > 1);
  for (auto [position, form] : llvm::enumerate(format.forms)) {
    Slots own = getSlots(form);
    for (Val option : getOptions(value))
      if (option && findForm(format, option) == position && hasArrays(own) &&
          form.way != Form::Packed)
        when(machine.holds(value, [&](Val other) { return other == option; }),
             [&] { fill(form, option, slots); });
    slots = slots.drop_front(own.size());
  }
}

Value Machine::Sender::allocate(const Slot &slot, PartialValue scalar) {
  if (slot.isPacked)
    return machine.pack(orZero(scalar, Kind::Integer));
  SmallVector<Value, 1> sizes;
  if (ShapedType::isDynamic(slot.shape.front()))
    sizes.push_back(machine.toIndex(orZero(scalar, Kind::Integer)));
  return machine.builder.append<memref::AllocOp>(
      machine.getLoc(), MemRefType::get(slot.shape, machine.getType(slot.kind)),
      sizes);
}

SmallVector<Value> Machine::Sender::send(const Format &format, Val value,
                                         PartialValue isPresent) {
  PartialValues scalars = machine.choose(
      isPresent, [&] { return gatherItem(format, value); },
      [&] { return gatherItem(format, nullptr); });
  Slots slots = getItemSlots(format);
  SmallVector<Value> item;
  for (auto [slot, scalar] : llvm::zip(slots, scalars))
    item.push_back(slot.shape.empty() ? orZero(scalar, slot.kind)
                                      : allocate(slot, scalar));
  if (hasArrays(slots)) {
    ArrayRef<Value> rest = item;
    when(isPresent, [&] { fill(format, value, rest); });
  }
  return item;
}

SmallVector<Value> Machine::send(const Format &format, Val value,
                                 PartialValue isPresent) {
  return Sender(*this).send(format, value, isPresent);
}
