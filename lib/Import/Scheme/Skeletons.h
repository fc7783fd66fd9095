//===- Skeletons.h - Skeletons as values ----------------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_LIB_IMPORT_SCHEME_SKELETONS_H
#define ESPALIER_LIB_IMPORT_SCHEME_SKELETONS_H

#include "Values.h"

namespace espalier::scheme {

/// What is static about a skeleton. The fields of its objects are its parts, or
/// its procedure and, for a reduction, the first value.
struct SkeletonType : ObjectType {
  enum Composition : uint8_t {
    Seq,
    Pipe,
    Pardo,
    Farm,
    OrderedFarm,
    Map,
    Reduce
  };
  Composition composition;
  mlir::LocationAttr loc;
  /// How many streams pass through it, side by side.
  size_t streams = 1;
  int64_t workers = 0;
  std::optional<int64_t> cost = std::nullopt;
};

/// Null if `value` is not a skeleton.
inline const SkeletonType *getSkeletonType(Val value) {
  return hasRole(value, ObjectType::Skeleton)
             ? static_cast<const SkeletonType *>(getObjectType(value))
             : nullptr;
}

} // namespace espalier::scheme

#endif // ESPALIER_LIB_IMPORT_SCHEME_SKELETONS_H
