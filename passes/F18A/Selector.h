//===- Selector.h - The state of instruction selection ----------*- C++ -*-===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_F18A_SELECTOR_H
#define ESPALIER_PASSES_F18A_SELECTOR_H

#include "Selection.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

#include "llvm/ADT/MapVector.h"

namespace espalier::f18a::codegen {

std::optional<Word> getConstant(mlir::Value value);

/// The array and index of a load or a store; nulls for any other op.
std::pair<mlir::Value, mlir::Value> getElement(mlir::Operation *op);

bool isBank(mlir::Value array);

/// The loops of `core` for whose counters the return stack has no room.
llvm::DenseSet<mlir::Operation *> findLoopsWithoutCounter(spatial::CoreOp core);

/// A variable of a loop that holds the address of an element in each turn.
struct Pointer {
  ValueId initial = none;
  ValueId current = none;
  ValueId next = none;
  Word stride = 0;
  mlir::Operation *lastAccess = nullptr;
};
using Pointers =
    llvm::SmallMapVector<std::pair<mlir::Value, mlir::Value>, Pointer, 2>;

/// A variable of a loop that holds the result of `op` in each turn.
struct Recurrence {
  mlir::Operation *op;
  ValueId initial;
  /// What it grows by, unless it is a shift.
  ValueId stride = none;
  ValueId current = none;
};

struct LinearIndex;

class Selector {
public:
  Selector(spatial::CoreOp core, const NetworkInfo &network, Style &style,
           Graph &graph)
      : network(network), style(style), graph(graph), builder(graph, style),
        loopsWithoutCounter(findLoopsWithoutCounter(core)) {}

  void layOutArrays(spatial::CoreOp core);
  /// Translates `block` and returns what its terminator passes on.
  Values select(mlir::Block &block);

private:
  Term getTerm(mlir::Value value);
  ValueId get(mlir::Value value);
  Values get(mlir::ValueRange values);
  void define(mlir::Value value, Term term);
  void define(mlir::ValueRange values, llvm::ArrayRef<ValueId> ids);
  Test getTest(mlir::Value condition);
  Test getZeroTest(mlir::Value value);

  void select(mlir::Operation *op);
  Term selectBinary(mlir::Operation *op);
  Term selectDivision(mlir::Operation *op);
  void selectSelects(mlir::arith::SelectOp first);
  void selectTransfer(mlir::Operation *op);
  void selectAccess(mlir::Operation *op);

  // In SelectControl.cpp.
  void hoistFromArms(mlir::scf::IfOp op);
  void selectIf(mlir::scf::IfOp op);
  void selectWhile(mlir::scf::WhileOp op);
  void selectFor(mlir::scf::ForOp op);
  void selectForWithoutCounter(mlir::scf::ForOp op);
  Term getFirst(const LinearIndex &linear);
  Pointers findPointers(mlir::scf::ForOp op);
  llvm::SmallVector<Recurrence, 2> findRecurrences(mlir::scf::ForOp op);
  ValueId advance(const Recurrence &recurrence);
  Values addArguments(BlockId block, unsigned count);
  float getTrips(mlir::scf::ForOp op);

  // In SelectCalls.cpp.
  using Body = llvm::function_ref<Values(llvm::ArrayRef<ValueId>)>;
  /// Calls the subroutine known by `key`, which `body` builds the first time.
  Values call(std::pair<mlir::Operation *, unsigned> key, Values arguments,
              unsigned numResults, Body body);
  void selectCall(spatial::CallOp op);
  void selectBankAccess(mlir::Operation *op);
  void post(Values &values, Word mailbox);
  void collect(Values &values, unsigned count, Word mailbox);

  // In SelectDevices.cpp.
  void selectBound(mlir::Operation *op);
  void selectInvoke(mlir::Operation *op);

  struct Callee {
    NodeId node;
    /// The address of the arguments and results that are not on the stack.
    Word mailbox;
  };

  const NetworkInfo &network;
  Style &style;
  Graph &graph;
  GraphBuilder builder;
  llvm::DenseSet<mlir::Operation *> loopsWithoutCounter;
  llvm::DenseMap<std::pair<mlir::Operation *, unsigned>, Callee> callees;
  /// The term of an array is its address.
  llvm::DenseMap<mlir::Value, Term> terms;
  llvm::DenseMap<mlir::Operation *, Pointer *> pointerOfAccess;
  /// The addresses that an earlier access has stepped on to.
  llvm::DenseMap<mlir::Operation *, ValueId> addressOfAccess;
};

} // namespace espalier::f18a::codegen

#endif // ESPALIER_PASSES_F18A_SELECTOR_H
