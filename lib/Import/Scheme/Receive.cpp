//===- Receive.cpp - From an item to a value ------------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "Machine.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace espalier;
using namespace espalier::scheme;

/// A vector with more numbers in it is received by a loop, into the heap.
constexpr int64_t maxUnrolledLoads = 256;

/// Each method takes a `key`, which tells apart the classes of what it makes.
class Machine::Receiver {
public:
  explicit Receiver(Machine &machine) : machine(machine) {}

  /// Takes from the front of `slots`.
  Val receive(const Format &format, ArrayRef<Value> &slots, uint64_t key);

private:
  Val receive(const Form &form, ArrayRef<Value> slots, uint64_t key);
  Val receiveVector(const Form &form, ArrayRef<Value> arrays, uint64_t key);
  Val read(Value slot);

  Machine &machine;
  /// Of the elements that are being loaded, the outermost first.
  SmallVector<Value, 2> indices;
};

Val Machine::Receiver::read(Value slot) {
  if (!indices.empty())
    slot =
        machine.builder.append<memref::LoadOp>(machine.getLoc(), slot, indices);
  return machine.wrap(slot);
}

Val Machine::Receiver::receive(const Format &format, ArrayRef<Value> &slots,
                               uint64_t key) {
  size_t count = format.forms.size();
  PartialValue tag =
      count > 1 ? machine.lift(read(slots.consume_front())) : PartialValue();
  SmallVector<ArrayRef<Value>> slotsOf;
  bool needsBranches = false;
  for (const Form &form : format.forms) {
    Slots own = getSlots(form);
    needsBranches |= hasArrays(own);
    slotsOf.push_back(slots.take_front(own.size()));
    slots = slots.drop_front(own.size());
  }
  auto receiveAt = [&](size_t position) {
    return receive(format.forms[position], slotsOf[position], key);
  };
  if (!needsBranches)
    return machine.createUnion(
        tag, llvm::map_to_vector(llvm::seq(count), receiveAt));

  // The arrays of the forms that are not meant hold nothing that may be read.
  Vals positions = llvm::map_to_vector<4>(llvm::seq(count), [&](size_t at) {
    return machine.arena.getInteger(int64_t(at));
  });
  return machine.split(machine.createUnion(tag, positions), [&](Val position) {
    return receiveAt(cast<Scalar>(position)->integer);
  });
}

Val Machine::Receiver::receive(const Form &form, ArrayRef<Value> slots,
                               uint64_t key) {
  switch (form.way) {
  case Form::Constant:
    return form.constant;
  case Form::Number:
    return read(slots.front());
  case Form::Array:
    return receiveVector(form, slots, key);
  case Form::Packed:
    return machine.arena.create(
        Reference{{{Kind::Reference}, form.type, form.origin},
                  machine.unpack(slots.front())});
  case Form::Fields:
    break;
  }
  Vals fields;
  for (auto [index, field] : llvm::enumerate(form.fields)) {
    // The pairs of a list are of one class, as are the elements of a vector.
    bool isTail = form.type->role == ObjectType::Pair && index == 1;
    size_t place = form.type->role == ObjectType::Vector ? 0 : index;
    if (!fields.emplace_back(
            receive(*field, slots,
                    isTail ? key : uint64_t(llvm::hash_combine(key, place)))))
      return nullptr;
  }
  return machine.create(*form.type, machine.findClass(*form.type, key), fields);
}

Val Machine::Receiver::receiveVector(const Form &form, ArrayRef<Value> arrays,
                                     uint64_t key) {
  auto receiveElement = [&](PartialValue index) {
    indices.push_back(machine.toIndex(index));
    ArrayRef<Value> rest = arrays;
    Val element =
        receive(*form.fields.front(), rest, llvm::hash_combine(key, 0));
    indices.pop_back();
    return element;
  };
  int64_t length = form.length.value_or(ShapedType::kDynamic), loads = 0;
  if (ShapedType::isStatic(length))
    for (const Slot &slot : getSlots(form))
      loads += ShapedType::getNumElements(slot.shape);
  Class *origin = machine.findClass(*form.type, key);
  if (ShapedType::isStatic(length) && loads <= maxUnrolledLoads &&
      !form.isInHeap && !origin->getLeader().isPinned) {
    Vals elements;
    for (int64_t index : llvm::seq(length))
      if (!elements.emplace_back(receiveElement(machine.getWord(index))))
        return nullptr;
    return machine.create(*form.type, origin, elements);
  }

  if (!machine.pin(origin, "vector stays in memory: it arrives as an array"))
    return nullptr;
  PartialValue count =
      ShapedType::isStatic(length)
          ? machine.getWord(length)
          : machine.emit<arith::IndexCastOp>(
                machine.getType(Kind::Integer),
                machine.emit<memref::DimOp>(
                    arrays.front(), machine.toIndex(machine.getWord(0))));
  const Reference *vector = machine.allocate(*form.type, origin, count);
  if (!vector)
    return nullptr;
  machine.forEachIndex(count, [&](PartialValue index) {
    Val element = receiveElement(index);
    if (Val stored = element ? machine.copyToHeap(element) : nullptr)
      machine.storeEncoded(*vector, index,
                           machine.encode(*vector, index, stored));
  });
  return vector;
}

Val Machine::receive(const Format &format, ArrayRef<Value> item, uint64_t key) {
  Val value = Receiver(*this).receive(format, item, key);
  return isUnwinding() ? nullptr : value;
}
