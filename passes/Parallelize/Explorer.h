//===- Explorer.h - Making and measuring many mappings --------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_PARALLELIZE_EXPLORER_H
#define ESPALIER_PASSES_PARALLELIZE_EXPLORER_H

#include "espalier/Passes/Parallelize/Passes.h"
#include "passes/Fit/FitModule.h"
#include "passes/Parallelize/Forms.h"
#include "passes/Parallelize/TradeOff.h"
#include "passes/Parallelize/Trial.h"

namespace espalier {

/// Collects the mappings of one program. What it tries never depends on the
/// limit on cores, except that it skips what is sure to exceed it.
class Explorer {
public:
  Explorer(mlir::ModuleOp module, const ParallelizeOptions &options,
           FitOptions fitting, BackEnds backEnds, Trial trial)
      : module(module), options(options), fitting(std::move(fitting)),
        backEnds(backEnds), trial(std::move(trial)) {}

  /// Adds `plain`, which has the fewest messages, and then all others.
  void explore(Attempt plain);
  /// Measures `attempt`, and keeps it if it works.
  void add(Attempt attempt, const llvm::Twine &method);

  llvm::ArrayRef<MappingFigures> getFigures() const { return figures; }
  mlir::ModuleOp getRouted(size_t number) { return *routed[number]; }
  /// What has become of each mapping.
  llvm::ArrayRef<std::string> getLog() const { return log; }

private:
  struct Variant {
    std::string name;
    mlir::OwningOpRef<mlir::ModuleOp> module;
  };

  std::vector<Variant> makeVariants() const;
  void addPipelines(llvm::ArrayRef<Variant> variants, double plainTime);
  void addBalanced(const Variant &variant, unsigned numSeeds);
  void addDistributed(unsigned blocks);
  void addSqueezed(unsigned numCores);

  mlir::ModuleOp module;
  const ParallelizeOptions &options;
  FitOptions fitting;
  BackEnds backEnds;
  Trial trial;
  std::vector<MappingFigures> figures;
  std::vector<mlir::OwningOpRef<mlir::ModuleOp>> routed;
  std::vector<std::string> log;
};

} // namespace espalier

#endif // ESPALIER_PASSES_PARALLELIZE_EXPLORER_H
