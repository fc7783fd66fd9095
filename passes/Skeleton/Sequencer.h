//===- Sequencer.h - The sequential meaning of skeletons ------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_SKELETON_SEQUENCER_H
#define ESPALIER_PASSES_SKELETON_SEQUENCER_H

#include "LoopBuilder.h"
#include "espalier/Dialect/Skeleton/SkeletonOps.h"

namespace espalier::skeleton {

/// An item on its way through the stages of one process.
struct Flow {
  Values item;
  /// The arrays to free when the item has been used.
  Values owned = {};
  /// Arrays that may be a stage's own state, so that others must not write
  /// them.
  Values lent = {};
};

/// What a stretch of an item folds to. An empty stretch folds to nothing.
struct Partial {
  mlir::Value exists;
  Values values;
};

/// Builds the code that takes items through stages in one process. The `with`
/// operands are used as they are, wherever that code stands.
class Sequencer {
public:
  using Steps = llvm::ArrayRef<mlir::Operation *>;

  Sequencer(LoopBuilder &builder, const mlir::SymbolTable &symbols)
      : b(builder), symbols(symbols) {}

  static Values getInitialState(Steps steps);

  /// Takes `flow` through `steps`, and returns their next state.
  Values advance(Steps steps, mlir::ValueRange state, Flow &flow);

  /// Asks the source that begins `steps` for an item and, if there is one,
  /// takes it through the rest and gives it to `use`. Returns whether there
  /// was, the next state, and what `use` or else `otherwise` returns.
  Values produce(
      Steps steps, mlir::ValueRange state,
      llvm::function_ref<Values(Flow &)> use,
      LoopBuilder::Arm otherwise = [] { return Values(); });

  /// Produces items until there are no more.
  void drain(Steps steps, llvm::function_ref<void(mlir::ValueRange)> use);

  /// The number of elements that each worker of `op` takes of `length`.
  mlir::Value getStretch(mlir::Value length, unsigned workers);
  /// Where the stretch of `worker` begins, which is never past `length`.
  mlir::Value getBegin(mlir::Value length, mlir::Value stretch,
                       unsigned worker);

  Partial fold(ReduceOp op, mlir::ValueRange arrays, mlir::Value begin,
               mlir::Value end);
  /// Combines the results of neighbouring workers in pairs, and so on.
  Partial combine(ReduceOp op, llvm::ArrayRef<Partial> partials);
  Values addInit(ReduceOp op, const Partial &total);

  /// The workers, of several, that the left half of a reduction's tree has.
  static unsigned getLeftHalf(unsigned workers) {
    return llvm::bit_floor(workers - 1);
  }

private:
  Values call(mlir::Operation *stage, mlir::ValueRange arguments);
  Values apply(SeqOp op, mlir::ValueRange state, Flow &flow);
  Values apply(MapOp op, mlir::ValueRange state, Flow &flow);
  void apply(ReduceOp op, Flow &flow);

  LoopBuilder &b;
  const mlir::SymbolTable &symbols;
};

/// What leaves `steps`, which have been verified, if `item` enters them.
Item getItemAfter(Sequencer::Steps steps, mlir::TypeRange item);

/// Whether a worker of a map or a reduce takes its whole stretch at once. One
/// of several processes takes single elements.
bool takesStretches(mlir::Operation *op);

/// The workers whose stretch of `length`, which may be dynamic, can hold
/// anything; at least one.
unsigned countBusyWorkers(int64_t length, unsigned workers);

} // namespace espalier::skeleton

#endif // ESPALIER_PASSES_SKELETON_SEQUENCER_H
