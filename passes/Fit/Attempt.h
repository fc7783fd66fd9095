//===- Attempt.h - One mapping of a program, and its real sizes -*- C++ -*-===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_FIT_ATTEMPT_H
#define ESPALIER_PASSES_FIT_ATTEMPT_H

#include "espalier/Passes/Fit/Passes.h"
#include "passes/Partition/ProgramGraph.h"
#include "passes/Place/Place.h"

namespace espalier {

using BackEnd = llvm::function_ref<mlir::LogicalResult(mlir::ModuleOp)>;

struct BackEnds {
  BackEnd quick;
  /// Null, or slower and with code that is no larger.
  BackEnd full;
};

/// Partitions are numbered here as the solver numbers them.
struct MappingRequest {
  const Assignment &assignment;
  /// The memory that each partition has left for relaying.
  std::map<unsigned, Size> room;
  /// The same for a core that only relays.
  Size freshRoom;
  PlacementStyle style;
  /// How many placements to try if routes do not fit.
  unsigned numTries;
};

struct MeasuredCore {
  spatial::CoordAttr coord;
  /// Nothing for a core that only relays, or is a bank.
  std::optional<unsigned> partition;
  Size size;
  /// The part of the size that is put down to relaying.
  Size relaying;
};

struct Attempt {
  mlir::OwningOpRef<mlir::ModuleOp> routed;
  Layout layout;
  unsigned spacing = 0;
  /// What relaying was expected to take beyond the room for it.
  Size congestion = 0;
  /// The sum of the frequencies of all hops.
  int64_t traffic = 0;
  /// The simulated time, if the options ask for it.
  double time = 0;
  /// Their sizes are known only after `measure`.
  llvm::SmallVector<MeasuredCore> cores = {};
  /// What the back end made of it in `measure`.
  mlir::OwningOpRef<mlir::ModuleOp> compiled = {};

  /// Partitions, places and routes a clone of the module of `graph`.
  static llvm::Expected<Attempt> map(const ProgramGraph &graph,
                                     const MappingRequest &request,
                                     const FitOptions &options);

  /// Runs the back end on a clone.
  mlir::LogicalResult measure(BackEnd backEnd);
};

} // namespace espalier

#endif // ESPALIER_PASSES_FIT_ATTEMPT_H
