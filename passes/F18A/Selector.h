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

/// The array and index of a load or a store; nulls for any other op.
std::pair<mlir::Value, mlir::Value> getElement(mlir::Operation *op);

bool isBank(mlir::Value array);

/// What we expect of loops whose length only the run decides.
constexpr float typicalTrips = 8;

/// The loops of `core` for whose counters the return stack has no room.
llvm::DenseSet<mlir::Operation *> findLoopsWithoutCounter(spatial::CoreOp core);

/// A variable of a loop that holds the address of an element in each turn.
struct Pointer {
  Word stride = 0;
  mlir::Operation *lastAccess = nullptr;
  ValueId current = none;
  ValueId next = none;
};

struct CountedLoop;
struct LinearIndex;

class Selector {
public:
  using Arrays = llvm::DenseSet<mlir::Value>;

  Selector(spatial::CoreOp core, const NetworkInfo &network, Style &style,
           Graph &graph)
      : network(network), style(style), graph(graph), builder(graph, style),
        loopsWithoutCounter(findLoopsWithoutCounter(core)) {}

  void layOutArrays(spatial::CoreOp core, const Arrays &omitted);
  /// Translates `block` and returns what its terminator passes on.
  Terms select(mlir::Block &block);
  /// The tables of which only known entries were read.
  Arrays getFoldedTables() const;

private:
  /// Forgets what was selected while it lived, so that can be selected again.
  struct Scope {
    explicit Scope(Selector &selector)
        : terms(selector.terms), facts(selector.sharperFacts) {}

    llvm::ScopedHashTableScope<mlir::Value, Term> terms;
    llvm::ScopedHashTableScope<mlir::Value, BitFacts> facts;
  };

  bool isDefined(mlir::Value value) const;
  Term getTerm(mlir::Value value);
  Terms getTerms(mlir::ValueRange values);
  BitFacts getFacts(mlir::Value value) const;
  ValueId get(mlir::Value value);
  Values get(mlir::ValueRange values);
  void define(mlir::Value value, Term term);
  void define(mlir::ValueRange values, llvm::ArrayRef<Term> list);
  void define(mlir::ValueRange values, llvm::ArrayRef<ValueId> ids);
  Test getTest(mlir::Value condition);
  Test getZeroTest(mlir::Value value);

  void select(mlir::Operation *op);
  void selectArithmetic(mlir::Operation *op);
  Term selectBinary(mlir::Operation *op);
  std::optional<Term> selectFunnel(mlir::Operation *op);
  Term selectDivision(mlir::Operation *op);
  void selectSelects(mlir::arith::SelectOp first);
  void selectTransfer(mlir::Operation *op);

  // In SelectAccesses.cpp.
  bool foldLoad(mlir::Operation *op);
  void selectAccess(mlir::Operation *op);
  void sendToBank(mlir::Value bank, ValueId value);
  void commandBank(mlir::Value bank, const ga144::Slots &slots);
  Values receiveFromBank(mlir::Value bank);
  void selectBankAccess(mlir::Operation *op);
  void startBankLoop(mlir::Operation *access, Term first, Word trips);

  // In SelectControl.cpp.
  void hoistFromArms(mlir::scf::IfOp op);
  bool sinkIntoArms(mlir::Operation *op);
  void selectIf(mlir::scf::IfOp op);
  Values addArguments(BlockId block, unsigned count);
  bool keepsInverted(mlir::Value variable);
  Terms choosePolarities(mlir::ValueRange variables,
                         llvm::ArrayRef<ValueId> ids);
  Values pass(llvm::ArrayRef<Term> values, llvm::ArrayRef<Term> variables);
  void selectWhile(mlir::scf::WhileOp op);

  // In SelectLoops.cpp.
  Term getFirst(const LinearIndex &linear);
  void findPointers(CountedLoop &loop, Terms &state);
  void findRecurrences(CountedLoop &loop, Terms &state);
  Term advance(mlir::Operation *recurrence, ValueId value, ValueId stride);
  Terms selectTurn(CountedLoop &loop, llvm::ArrayRef<Term> state);
  Word chooseUnrolling(mlir::scf::ForOp op, Word trips);
  Terms selectRepeatedTurns(CountedLoop &loop, llvm::ArrayRef<Term> state,
                            Word trips, Word copies);
  void selectFor(mlir::scf::ForOp op);
  void selectForWithoutCounter(mlir::scf::ForOp op);

  // In SelectCalls.cpp.
  using Body = llvm::function_ref<Values(llvm::ArrayRef<ValueId>)>;
  /// Calls the subroutine known by `key`, which `body` builds the first time.
  Values call(std::pair<mlir::Operation *, unsigned> key, Values arguments,
              unsigned numResults, Body body);
  void selectCall(spatial::CallOp op);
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
  llvm::ScopedHashTable<mlir::Value, Term> terms;
  /// What is known of this copy of unrolled or inlined code, but not of all.
  llvm::ScopedHashTable<mlir::Value, BitFacts> sharperFacts;
  Scope outermost{*this};
  /// The block whose conditions hold where the builder stands.
  mlir::Block *place = nullptr;
  /// The ops that each arm of a branch is to begin with.
  llvm::DenseMap<mlir::Operation *, llvm::SmallVector<mlir::Operation *, 2>>
      sunk;
  /// For each array that was read, whether only known entries were.
  llvm::DenseMap<mlir::Value, bool> isFolded;
  /// The accesses for which a bank runs a loop.
  llvm::DenseSet<mlir::Operation *> streamed;
  llvm::DenseMap<mlir::Operation *, Pointer *> pointerOfAccess;
  /// The addresses that an earlier access has stepped on to.
  llvm::DenseMap<mlir::Operation *, ValueId> addressOfAccess;
};

} // namespace espalier::f18a::codegen

#endif // ESPALIER_PASSES_F18A_SELECTOR_H
