//===- KeptLoop.h - Loops that stay in the residual program ---------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_PARTIALEVALUATION_KEPTLOOP_H
#define ESPALIER_PASSES_PARTIALEVALUATION_KEPTLOOP_H

#include "Assumptions.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

namespace espalier::pe {

/// Builds one residual loop. It starts from the guess that no cell changes, and
/// runs the body again, with fewer cells known, until the guess holds.
class KeptLoop {
public:
  KeptLoop(Evaluator &evaluator, Site site, mlir::Location loc);

  /// `runs` says that the body is known to run at least once.
  mlir::FailureOr<mlir::Operation *>
  buildFor(const LoopBounds &bounds, bool runs, Evaluator::CountedBody body);

  mlir::FailureOr<mlir::Operation *> buildWhile(Evaluator::Test test,
                                                Evaluator::Body body);

private:
  /// A cell that is an argument of the loop.
  struct Slot {
    Cell cell;
    PartialValue initial;
    mlir::BlockArgument argument;
  };

  void beginRound(mlir::Block &head);
  bool endRound(const Changes &changes);
  bool widen(const Changes &changes);
  llvm::SmallVector<mlir::Value> getInitialValues();
  void yield(mlir::Block &block, const Changes &changes);
  void setResults(mlir::scf::ForOp loop, bool runs);
  void leaveTest(const Changes &changes, mlir::Block &test,
                 llvm::ArrayRef<mlir::Value> forwarded,
                 mlir::ValueRange received);

  Evaluator &evaluator;
  ResidualBuilder &builder;
  Store &store;
  Site site;
  mlir::Location loc;
  Assumptions assumptions;

  unsigned round = 0;
  Evaluator::Checkpoint start = {};
  llvm::SmallVector<Slot> slots;
};

} // namespace espalier::pe

#endif // ESPALIER_PASSES_PARTIALEVALUATION_KEPTLOOP_H
