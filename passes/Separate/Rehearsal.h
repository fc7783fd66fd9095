//===- Rehearsal.h - Runs a core on unknown input ---------------*- C++ -*-===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_SEPARATE_REHEARSAL_H
#define ESPALIER_PASSES_SEPARATE_REHEARSAL_H

#include "espalier/Dialect/Spatial/SpatialOps.h"

namespace espalier {

/// The ops that transfer or call, or hold such ops, or never end.
llvm::DenseSet<mlir::Operation *> findTalkingOps(spatial::NetworkOp network);

/// Follows a core from transfer to transfer, as far as constants decide its
/// way.
class Rehearsal {
public:
  enum class State { Running, Waiting, Finished, Undecided };

  Rehearsal(spatial::CoreOp core,
            const llvm::DenseSet<mlir::Operation *> &talking);

  State getState() const { return state; }
  /// The next op to run, or the one at which the core waits or is undecided.
  mlir::Operation *getOp() const { return next; }

  /// Runs one op.
  void step();
  /// Completes the transfer at which both wait.
  static void meet(Rehearsal &sender, Rehearsal &receiver);

private:
  void goTo(mlir::Operation *op);
  void assign(mlir::ValueRange targets, mlir::ValueRange sources);
  void enter(mlir::Block *block, mlir::ValueRange arguments,
             mlir::ValueRange sources);
  void leave(mlir::Operation *op, mlir::ValueRange results);
  void evaluate(mlir::Operation *op);
  void branch(mlir::Value condition, llvm::function_ref<void(bool)> take);
  void turn(mlir::Operation *loop, mlir::ValueRange carried, bool isFirst);

  const llvm::DenseSet<mlir::Operation *> *talking;
  State state = State::Running;
  mlir::Operation *next = nullptr;
  llvm::SmallVector<spatial::CallOp> calls;
  /// Null for a value that is unknown.
  llvm::DenseMap<mlir::Value, mlir::Attribute> constants;
};

} // namespace espalier

#endif // ESPALIER_PASSES_SEPARATE_REHEARSAL_H
