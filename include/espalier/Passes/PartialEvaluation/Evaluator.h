//===- Evaluator.h - Control flow in partial evaluation -------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//
//
// The evaluator knows no source language. A client runs its program against the
// builder and the store, and passes the arms of branches and the bodies of
// loops as callbacks. A callback may run several times, so all that it changes
// must be in the store. Its failure ends the construct, and leaves the
// evaluator fit only for a rollback.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_PARTIALEVALUATION_EVALUATOR_H
#define ESPALIER_PASSES_PARTIALEVALUATION_EVALUATOR_H

#include "espalier/Passes/PartialEvaluation/Store.h"
#include "llvm/ADT/ScopeExit.h"

namespace espalier::pe {

struct Budget {
  /// The residual ops that an unrolled loop may take.
  int64_t unroll;
  /// The static steps that are left. Loops stay loops once they are spent.
  int64_t work;
};

/// The range of a loop like `scf.for`.
struct LoopBounds {
  PartialValue lower, upper, step;
  bool isUnsigned = false;
};

class Evaluator {
public:
  using Body = llvm::function_ref<mlir::LogicalResult()>;
  using CountedBody = llvm::function_ref<mlir::LogicalResult(PartialValue)>;
  using Test = llvm::function_ref<mlir::FailureOr<PartialValue>()>;

  /// Appends to `body`, which is complete once the evaluator is destroyed.
  Evaluator(mlir::Block &body, mlir::MLIRContext *context, Budget &budget)
      : builder(body, context), budget(budget) {}

  ResidualBuilder &getBuilder() { return builder; }
  Store &getStore() { return store; }
  const Budget &getBudget() const { return budget; }
  void spend(int64_t steps) { budget.work -= steps; }

  /// Creates a cell that holds values of one type, and is not set yet.
  Cell createVariable(Site site) { return {store.create({site}), 0}; }

  /// Moves an array to memory, unless it is that far down already.
  void demote(ObjectId array, Residence residence);

  /// Runs the arm that `condition` selects. If that is not known, runs both,
  /// and the cells that they change become the results of an `scf.if`.
  mlir::LogicalResult branch(Site site, mlir::Location loc,
                             PartialValue condition, Body thenArm,
                             Body elseArm);

  /// Runs `body` while `test` holds: unrolled, or as an `scf.while` that
  /// carries the cells that change. An endless loop is not worth unrolling.
  mlir::LogicalResult loop(Site site, mlir::Location loc, Test test, Body body,
                           bool isEndless = false);

  /// Likewise for a loop over a range, which stays as an `scf.for`.
  mlir::LogicalResult loop(Site site, mlir::Location loc,
                           const LoopBounds &bounds, CountedBody body);

  /// Runs the body of a callee. What is learnt about its loops is kept apart
  /// from what other calls teach.
  mlir::LogicalResult call(Site site, mlir::Location loc, Body body);

  // A client whose values are more than scalars takes them apart itself, and
  // builds its branches and loops from the following.

  /// What became of an iteration.
  enum class Progress : uint8_t {
    Ran,
    /// It ran, and took a step through data that exists only while compiling.
    /// Such a loop may grow far beyond the unroll budget.
    Walked,
    /// It ran, but the client sees no gain in unrolling more.
    Wasteful,
    Ended,
    /// It ended the loop, and its code is that which follows the loop.
    Left,
    /// Whether there is one is not known.
    Unknown
  };
  using Iterate = llvm::function_ref<mlir::FailureOr<Progress>(uint64_t)>;
  using Keep = llvm::function_ref<mlir::FailureOr<mlir::Operation *>()>;

  /// Calls `iterate` with 0, 1, ... until the loop ends. If that does not work
  /// within the budgets, undoes it, and has `keep` build the loop.
  mlir::LogicalResult unrollOrKeep(Site site, Iterate iterate, Keep keep);

  struct Arm {
    std::unique_ptr<mlir::Block> block = std::make_unique<mlir::Block>();
    Changes changes;
  };

  /// Runs `body` into `block`, which may not run if it is `guarded`, and gives
  /// the changes since `mark`.
  mlir::FailureOr<Changes> runBlock(mlir::Block &block, bool guarded,
                                    const Store::Mark &mark, Body body);

  /// Emits the two `arms`, and gives, for each position, the value of the one
  /// that runs. Takes no op, or a select, where it can.
  PartialValues choose(mlir::Location loc, mlir::Value condition,
                       llvm::MutableArrayRef<Arm> arms,
                       llvm::ArrayRef<PartialValue> thenValues,
                       llvm::ArrayRef<PartialValue> elseValues);

  /// How many enclosing blocks may not run.
  unsigned countGuards() const { return guards; }

  struct Checkpoint {
    ResidualBuilder::Mark code;
    Store::Mark store;
    size_t wastefulMerges;
    bool mayHaveStopped;
  };
  Checkpoint getCheckpoint() const;
  /// Undoes all but the work spent since `checkpoint`.
  void rollback(const Checkpoint &checkpoint);

  /// Whether every run of the program gets here.
  bool surelyRuns() const { return guards == 0 && !mayHaveStopped; }
  void noteThatProgramMayStop() { mayHaveStopped = true; }

  /// Reports an error, with the calls that led to it.
  mlir::InFlightDiagnostic emitError(mlir::Location loc) const;

  /// The arrays of which many cells were merged, only to be stored afterwards.
  /// Starting over with `avoidMerging` for them gives smaller code.
  llvm::ArrayRef<Site> getWastefulMerges() const { return wastefulMerges; }
  void avoidMerging(llvm::ArrayRef<Site> arrays) {
    unmergedArrays.insert_range(arrays);
  }

private:
  friend class Assumptions;
  friend class KeptLoop;
  friend class Unroller;

  /// One of the calls or loop iterations that are under way.
  struct Step {
    Site site;
    /// Zero for a call and in a loop that is kept.
    uint64_t iteration;
    mlir::LocationAttr callLoc;
  };
  using PathKey = std::vector<std::pair<Site, uint64_t>>;

  /// What had to be assumed on entry to a construct, by the sites of objects.
  struct Lessons {
    llvm::SmallVector<std::pair<Site, int64_t>, 0> carried;
    llvm::SmallVector<Site, 0> forgotten;
    llvm::SmallVector<std::pair<Site, Residence>, 0> demoted;
  };

  /// How attempts to unroll a loop went.
  struct LoopHistory {
    std::optional<int64_t> keptSize;
    /// Unrolling this many trips or more is not tried again.
    std::optional<uint64_t> failedTrips;
    llvm::StringRef reason;
  };

  [[nodiscard]] auto enter(const Step &step) {
    path.push_back(step);
    return llvm::scope_exit([this] { path.pop_back(); });
  }
  PathKey getPathKey(Site site, bool withIterations) const;

  /// `value`, or zero if that is null and `cell` is in an array.
  PartialValue orUndefined(PartialValue value, Cell cell) const;
  std::pair<PartialValue, PartialValue> getOutcomes(Cell cell,
                                                    llvm::ArrayRef<Arm> arms);
  void merge(mlir::Location loc, mlir::Value condition,
             llvm::MutableArrayRef<Arm> arms);
  mlir::ValueRange emitIf(mlir::Location loc, mlir::Value condition,
                          llvm::MutableArrayRef<Arm> arms,
                          llvm::ArrayRef<PartialValue> thenValues,
                          llvm::ArrayRef<PartialValue> elseValues);

  ResidualBuilder builder;
  Store store;
  Budget &budget;

  std::vector<Step> path;
  unsigned guards = 0;
  bool mayHaveStopped = false;
  llvm::DenseMap<mlir::Value, bool> knownConditions;

  std::map<PathKey, Lessons> lessons;
  std::map<PathKey, LoopHistory> histories;
  std::vector<LoopHistory *> failedLoops;

  llvm::SmallVector<Site> wastefulMerges;
  llvm::DenseSet<Site> unmergedArrays;
};

} // namespace espalier::pe

#endif // ESPALIER_PASSES_PARTIALEVALUATION_EVALUATOR_H
