//===- Shapes.h - What is static about a merged value -----------*- C++ -*-===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//
//
// Where control flow merges, a value is split into a shape, which is the same
// on every path, and scalars, which the residual program carries. An object
// that differs between paths is thereby copied. That shows only if the program
// goes on to change it or to ask for its identity; then its class is pinned to
// the run-time heap, and evaluation starts again.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_LIB_IMPORT_SCHEME_SHAPES_H
#define ESPALIER_LIB_IMPORT_SCHEME_SHAPES_H

#include "Values.h"
#include "espalier/Passes/PartialEvaluation/Store.h"

namespace espalier::scheme {

struct Variant;

/// The variants that a value may be. If there are several, a tag tells which.
using Shape = std::vector<Variant>;

struct Variant {
  Kind kind;
  /// The value, if it is the same on every path.
  Val only = nullptr;
  const ObjectType *type = nullptr;
  Class *origin = nullptr;
  /// Of an `Object`.
  std::vector<Shape> fields = {};
  bool isShared = false, isTwin = false;
};

/// The objects that are made at one place, by one chain of calls, and those
/// that they ever meet in a variable or a field.
struct Class {
  Class *leader = nullptr;
  /// Whether the objects are made in the run-time heap.
  bool isPinned = false;
  /// Whether any was made elsewhere, which pinning then invalidates.
  bool hasStaticObjects = false;
  /// What the fields hold in the heap. A vector's elements count as one.
  std::deque<Shape> fields = {};
  /// The length of the vectors in the heap, if there are any.
  std::optional<int64_t> length = std::nullopt;
  static constexpr int64_t varyingLength = -1;

  Class &getLeader();
};

/// The values and mutable fields that pass a point where control flow merges.
struct Merge {
  /// Values from this serial number on were made on one of the paths.
  int64_t start;
  pe::Store::Mark mark;
  /// Whether the result flows back into the merge, and so might grow for ever.
  bool isCyclic = false;
  /// Gives up on taking objects apart.
  bool avoidsObjects = false;

  /// Makes every number among the values a scalar.
  bool generalizesNumbers = false;

  std::vector<Shape> values = {};
  /// By position in the store.
  llvm::MapVector<int64_t, Shape> cells = {};
  /// Whether the end of the heap is among the scalars, as the last.
  bool allocates = false;
  /// Set whenever one of the above widens.
  bool widened = false;
};

/// Calls `visit` with the kind of each scalar of `shape`, in order. A tag
/// counts as a boolean or an integer.
void forEachScalar(const Shape &shape, llvm::function_ref<void(Kind)> visit);
void forEachScalar(const Merge &merge, llvm::function_ref<void(Kind)> visit);
bool hasReferences(const Merge &merge);

} // namespace espalier::scheme

#endif // ESPALIER_LIB_IMPORT_SCHEME_SHAPES_H
