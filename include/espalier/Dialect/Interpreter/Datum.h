//===- Datum.h - Run-time values ------------------------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_DIALECT_INTERPRETER_DATUM_H
#define ESPALIER_DIALECT_INTERPRETER_DATUM_H

#include "mlir/IR/Location.h"
#include "mlir/IR/Types.h"
#include "llvm/ADT/APInt.h"

#include <memory>
#include <vector>

namespace espalier::interpreter {

/// Why a value is undefined. That is no error until the value is relied on.
struct Poison {
  mlir::Location origin;
  llvm::StringRef cause;
};

/// An integer, an index or the bits of a float.
struct Scalar {
  llvm::APInt bits;
  const Poison *poison = nullptr;
};

/// One allocation.
struct Buffer {
  std::vector<Scalar> elements;
  bool freed = false;
};

/// A strided view of a buffer.
struct Array {
  std::shared_ptr<Buffer> buffer;
  int64_t offset = 0;
  llvm::SmallVector<int64_t, 2> sizes;
  llvm::SmallVector<int64_t, 2> strides;

  /// Visits the elements in row-major order, until `visit` returns false.
  bool forEach(llvm::function_ref<bool(Scalar &)> visit) const;
};

/// The contents of an SSA value: a scalar, or else `array` is set.
struct Datum : Scalar {
  std::shared_ptr<const Array> array;

  void set(llvm::APInt newBits, const Poison *newPoison = nullptr) {
    bits = std::move(newBits);
    poison = newPoison;
  }
};

/// The number of bits in a scalar of `type`.
unsigned getWidth(mlir::Type type);

/// The bits of an integer or float attribute.
llvm::APInt getBits(mlir::Attribute scalar);

} // namespace espalier::interpreter

#endif // ESPALIER_DIALECT_INTERPRETER_DATUM_H
