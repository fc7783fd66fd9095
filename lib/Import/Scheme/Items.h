//===- Items.h - How values pass between processes ------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//
//
// A value leaves a process as numbers and arrays, and its receiver builds a
// copy. A format is what both ends know while compiling. Unlike a shape, it
// refers to no object, for the two have no memory in common.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_LIB_IMPORT_SCHEME_ITEMS_H
#define ESPALIER_LIB_IMPORT_SCHEME_ITEMS_H

#include "Values.h"

namespace espalier::scheme {

struct Format;
using FormatRef = std::shared_ptr<Format>;

/// How one kind of value travels.
struct Form {
  enum Way : uint8_t {
    Constant,
    Number,
    /// As its fields, one after the other.
    Fields,
    /// A vector, as an array for each slot of its elements.
    Array,
    /// As an image of all that it reaches in the heap.
    Packed
  };
  Way way;
  Kind kind = Kind::Object;
  Val constant = nullptr;
  const ObjectType *type = nullptr;
  /// Of a packed object.
  Class *origin = nullptr;
  /// An array has one, for its elements.
  std::vector<FormatRef> fields = {};
  /// Of an array. It may be dynamic, and is unknown until there is a vector.
  std::optional<int64_t> length = std::nullopt;
  /// Whether the sender of an array has the vector in its heap.
  bool isInHeap = false;
};

/// The forms that a value may have. If there are several, a tag tells which.
struct Format {
  std::vector<Form> forms = {};
  /// The procedure that takes nothing but the one form, an array.
  llvm::StringRef demandedBy = {};
  /// Whether even long vectors are to travel as their fields.
  bool avoidsArrays = false;

  Form &getArray() { return forms.front(); }
};

/// One of the values of an item.
struct Slot {
  Kind kind;
  /// Empty for a scalar. Only the first size may be dynamic.
  llvm::SmallVector<int64_t, 2> shape = {};
  bool isPacked = false;
};
using Slots = llvm::SmallVector<Slot>;

Slots getSlots(const Form &form);
/// An item has at least one slot, even if there is nothing to tell.
Slots getItemSlots(const Format &format);

bool hasFixedSize(const Format &format);
bool hasArrays(llvm::ArrayRef<Slot> slots);

/// The position of the form that `value` has, or the number of forms.
size_t findForm(const Format &format, Val value);

} // namespace espalier::scheme

#endif // ESPALIER_LIB_IMPORT_SCHEME_ITEMS_H
