//===- Flatten.h - The normal form of skeletons ---------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_SKELETON_FLATTEN_H
#define ESPALIER_PASSES_SKELETON_FLATTEN_H

#include "espalier/Dialect/Skeleton/SkeletonOps.h"

namespace espalier::skeleton {

/// Leaves each stream of `run`, and of each worker, as the steps of one pipe,
/// and several streams in one pardo.
void flattenPipes(RunOp run);

} // namespace espalier::skeleton

#endif // ESPALIER_PASSES_SKELETON_FLATTEN_H
