//===- Decomposition.h - The program as fitting changes it ------*- C++ -*-===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_FIT_DECOMPOSITION_H
#define ESPALIER_PASSES_FIT_DECOMPOSITION_H

#include "espalier/Passes/Fit/Passes.h"
#include "mlir/IR/IRMapping.h"
#include "passes/Partition/ProgramGraph.h"

namespace espalier {

/// Where each annotated partition that had to be split is named.
using SplitPartitions = std::map<unsigned, mlir::Location>;

/// Partitioning cannot divide a node. When one alone overfills a core, the
/// program itself is changed. It is kept with its large arrays whole, since
/// copying one is no longer possible once it is in pieces.
class Decomposition {
public:
  /// Requires a fabric, and a residual `@main` with static storage.
  Decomposition(mlir::ModuleOp module, const FitOptions &options);

  /// Spreads the large arrays of the present program, and describes it. This
  /// ends the life of the last graph.
  mlir::FailureOr<ProgramGraph> buildGraph();

  /// Makes one of the nodes of each stuck core smaller. False if it cannot.
  bool relieve(const ProgramGraph &graph,
               llvm::ArrayRef<llvm::SmallVector<unsigned>> stuck);
  /// Spreads arrays without banks from now on. False if that changes nothing.
  bool dropBanks();

  const SplitPartitions &getSplitPartitions() const { return split; }

private:
  bool cure(mlir::Operation *op);

  const FitOptions &options;
  mlir::OwningOpRef<mlir::ModuleOp> whole, spread;
  /// For each array and subroutine of `spread`, in their order, what it is or
  /// is a part of in `whole`.
  llvm::SmallVector<mlir::Operation *> origins;
  bool allowsBanks = true;
  bool hasSpreadToBanks = false;
  SplitPartitions split;
};

} // namespace espalier

#endif // ESPALIER_PASSES_FIT_DECOMPOSITION_H
