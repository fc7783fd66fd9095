//===- Values.h - Scheme's values, while compiling --------------*- C++ -*-===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_LIB_IMPORT_SCHEME_VALUES_H
#define ESPALIER_LIB_IMPORT_SCHEME_VALUES_H

#include "espalier/Passes/PartialEvaluation/ResidualBuilder.h"
#include "mlir/IR/BuiltinTypes.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/Allocator.h"

#include <deque>
#include <gmpxx.h>

namespace espalier::scheme {

struct Activation;
struct Class;
struct Lambda;

enum class Kind : uint8_t {
  /// These three may be known only at run time.
  Integer,
  Float,
  Boolean,
  /// A ratio, or an integer of more than 64 bits.
  Exact,
  Symbol,
  String,
  Character,
  /// The empty list and its like.
  Marker,
  Primitive,
  /// What kind of object a record is.
  Descriptor,
  /// An object whose fields are values here.
  Object,
  /// An object in the run-time heap.
  Reference,
  /// One of several values, chosen at run time.
  Union
};

/// What the objects of one kind have in common.
struct ObjectType {
  enum Role : uint8_t {
    Pair,
    Vector,
    /// Holds a variable that is assigned.
    Box,
    Promise,
    Record,
    Closure,
    /// A run-time fraction, which may not be in lowest terms.
    Ratio,
    Continuation,
    /// A C function.
    Foreign,
    Skeleton,
    /// The result of code that does not return, but goes on in an activation
    /// that is under way, with the fields.
    Jump
  };
  Role role;
  llvm::StringRef name;
  unsigned fieldCount = 0;
  const Lambda *lambda = nullptr;
  /// Where a continuation leads, or null once that has returned.
  const ObjectType *exit = nullptr;
};

struct ForeignType : ObjectType {
  mlir::FunctionType signature;
  mlir::Location loc;
};

struct Datum {
  Kind kind;
  /// Whether this is a jump, or a union with one.
  bool mayJump = false;
  /// Orders values by age. An object's fields have the numbers from here on as
  /// their positions in the store.
  int64_t serial = 0;
};

/// A value. Where one is a result, null says that control does not get there.
using Val = const Datum *;
using Vals = llvm::SmallVector<Val, 4>;

struct Scalar : Datum {
  /// Null if the value is static.
  mlir::Value residual = nullptr;
  int64_t integer = 0;
  double real = 0;
  static bool classof(Val value) { return value->kind <= Kind::Boolean; }
};

struct Exact : Datum {
  const mpq_class *number;
  static bool classof(Val value) { return value->kind == Kind::Exact; }
};

/// A value that is equal only to itself, and outlives every evaluation.
struct Atom : Datum {
  llvm::StringRef text;
  /// The number of a primitive.
  unsigned index = 0;
  const ObjectType *described = nullptr;
  static bool classof(Val value) {
    return value->kind >= Kind::Symbol && value->kind <= Kind::Descriptor;
  }
};

struct Compound : Datum {
  const ObjectType *type;
  Class *origin;
  static bool classof(Val value) {
    return value->kind == Kind::Object || value->kind == Kind::Reference;
  }
};

struct Object : Compound {
  /// What the fields held at first. Later contents are in the store.
  llvm::ArrayRef<Val> initial;
  /// For a copy that a merge made, the serial number of that merge.
  int64_t merge = 0;
  /// Whether another copy of the same merge may stand for the same object.
  bool isTwin = false;
  mutable bool isMutated = false;
  /// Whether the object goes by another name too, so that a change to it would
  /// be missed there.
  mutable bool isShared = false;
  /// Set while the object's fields are being copied, to find cycles.
  mutable bool isBeingCopied = false;
  static bool classof(Val value) { return value->kind == Kind::Object; }
};

struct Reference : Compound {
  pe::PartialValue address;
  /// Null unless the length of a vector is at hand.
  pe::PartialValue length = {};
  static bool classof(Val value) { return value->kind == Kind::Reference; }
};

struct Union : Datum {
  /// The position of the value: an `i1` if there are two, else an integer.
  pe::PartialValue tag;
  /// None is a union. Those that are ruled out are null.
  llvm::ArrayRef<Val> options;
  static bool classof(Val value) { return value->kind == Kind::Union; }
};

/// Owns values.
class Arena {
public:
  /// Gives `prototype` a home and the next `span` serial numbers.
  template <typename T>
  T *create(T prototype, int64_t span = 1) {
    prototype.serial = std::exchange(clock, clock + span);
    return new (memory) T(prototype);
  }
  llvm::ArrayRef<Val> copy(llvm::ArrayRef<Val> values) {
    return values.copy(memory);
  }
  ObjectType *createType(const ObjectType &type) {
    return new (memory) ObjectType(type);
  }

  Val getInteger(int64_t value);
  Val getFloat(double value);
  Val getExact(mpq_class value);

  int64_t now() const { return clock; }
  size_t getBytes() const { return memory.getBytesAllocated() + numberBytes; }

private:
  llvm::BumpPtrAllocator memory;
  std::deque<mpq_class> numbers;
  size_t numberBytes = 0;
  int64_t clock = 1;
};

/// The values and types that last for the whole import.
class Constants : public Arena {
public:
  const Atom *intern(Kind kind, llvm::StringRef text, unsigned index = 0);
  Val getBoolean(bool value) const { return value ? &yes : &no; }

private:
  std::map<Kind, llvm::StringMap<Atom>> atoms;
  const Scalar yes{{Kind::Boolean}, nullptr, 1}, no{{Kind::Boolean}};

public:
  const Val nil = intern(Kind::Marker, "()");
  const Val unspecified = intern(Kind::Marker, "#!unspecific");
  const Val unassigned = intern(Kind::Marker, "#!unassigned");
  const Val eof = intern(Kind::Marker, "#!eof");
  const ObjectType pair{ObjectType::Pair, "pair", 2};
  const ObjectType vector{ObjectType::Vector, "vector"};
  const ObjectType box{ObjectType::Box, "variable", 1};
  const ObjectType promise{ObjectType::Promise, "promise", 1};
  const ObjectType ratio{ObjectType::Ratio, "ratio", 2};
};

/// The type of an object, wherever it is; null for other values.
inline const ObjectType *getObjectType(Val value) {
  const auto *compound = llvm::dyn_cast<Compound>(value);
  return compound ? compound->type : nullptr;
}

inline bool hasRole(Val value, ObjectType::Role role) {
  const ObjectType *type = getObjectType(value);
  return type && type->role == role;
}

inline bool isProcedure(Val value) {
  return value->kind == Kind::Primitive ||
         hasRole(value, ObjectType::Closure) ||
         hasRole(value, ObjectType::Foreign) ||
         hasRole(value, ObjectType::Continuation);
}

/// Whether `value` is a number, a boolean or an atom that is known.
bool isConstant(Val value);

/// Whether two values are the same, as far as is known without running.
bool isIdentical(Val first, Val second);

/// The values that `value` may be. Some may be null.
llvm::ArrayRef<Val> getOptions(const Val &value);

/// How `display` shows a value that `isConstant`.
std::string toText(Val constant);

} // namespace espalier::scheme

#endif // ESPALIER_LIB_IMPORT_SCHEME_VALUES_H
