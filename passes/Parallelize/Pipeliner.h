//===- Pipeliner.h - Mapping a program as a pipeline ----------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_PARALLELIZE_PIPELINER_H
#define ESPALIER_PASSES_PARALLELIZE_PIPELINER_H

#include "passes/Fit/Attempt.h"
#include "passes/Fit/Decomposition.h"
#include "passes/Parallelize/PipelineProblem.h"

namespace espalier {

/// Maps one form of a program to a line of neighbouring cores, through which
/// its passes follow each other.
class Pipeliner {
public:
  /// Null if the program is too large or too intricate.
  static std::unique_ptr<Pipeliner> create(mlir::ModuleOp module,
                                           const FitOptions &options);

  /// What is expected of stages that each do one `share`th of the work.
  PipelineProblem::Plan plan(unsigned share) const {
    return problem->cut(share);
  }

  /// Maps and measures such stages, and makes those smaller that overflow.
  std::optional<Attempt> fit(unsigned share, BackEnd backEnd) const;

private:
  Pipeliner(mlir::ModuleOp module, const FitOptions &options)
      : options(options), decomposition(module, options) {}

  std::optional<Attempt> map(const PipelineProblem::Plan &plan) const;

  const FitOptions &options;
  Decomposition decomposition;
  std::optional<ProgramGraph> graph;
  PartitionProblem partitioning;
  std::optional<PipelineProblem> problem;
};

} // namespace espalier

#endif // ESPALIER_PASSES_PARALLELIZE_PIPELINER_H
