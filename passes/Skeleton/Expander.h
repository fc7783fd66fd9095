//===- Expander.h - From skeletons to processes ---------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_SKELETON_EXPANDER_H
#define ESPALIER_PASSES_SKELETON_EXPANDER_H

#include "Processes.h"
#include "Sequencer.h"

namespace espalier::skeleton {

/// Applies the rules of expansion. Each takes the channel that feeds a skeleton
/// and returns the one that it feeds.
class Expander {
public:
  /// `fanOut` bounds the workers of one emitter, and 0 asks for masters.
  Expander(mlir::SymbolTable &symbols, unsigned fanOut)
      : symbols(symbols), network(symbols), fanOut(fanOut) {}

  void expand(llvm::ArrayRef<RunOp> runs);

private:
  using Steps = Sequencer::Steps;

  /// A farm, or a part of one. Under `isOrdered`, nested farms keep the order
  /// too, so that a worker's results match its items.
  struct Farm {
    mlir::Operation *op;
    unsigned workers;
    bool isOrdered;
  };

  // Expand.cpp
  /// Returns the process of the sink.
  Process &expandStream(Steps lane, Process &source);
  Channel expand(Steps steps, Channel input, bool isOrdered);
  /// One process for all of `steps`.
  Channel expandInTurn(Steps steps, Channel input);
  bool runsFirstSourceInMain(RunOp run) const;
  Process &spawnStage(Steps steps, Channel input);
  void applyToStream(Process &process, Steps steps, Channel input,
                     llvm::function_ref<void(mlir::ValueRange)> use);

  // Farms.cpp
  Channel expandFarm(const Farm &farm, Channel input);
  Channel expandWithMaster(const Farm &farm, Channel input);
  Channel expandWithTrees(const Farm &farm, Channel input);

  // DataParallel.cpp
  Channel expandDataParallel(mlir::Operation *op, unsigned workers,
                             Channel input);
  Channel expandByElement(MapOp op, Channel input);
  Channel expandByStretch(mlir::Operation *op, unsigned workers,
                          int64_t stretch, Channel input, bool isWhole);
  Channel expandFold(ReduceOp op, Channel input);

  mlir::SymbolTable &symbols;
  NetworkBuilder network;
  unsigned fanOut;
};

} // namespace espalier::skeleton

#endif // ESPALIER_PASSES_SKELETON_EXPANDER_H
