//===- Scheduler.h - From a graph and a plan to code ------------*- C++ -*-===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//
//
// One greedy pass over the graph that knows where every value is. It searches
// nothing but the next shuffle: all wider choices come from the plan.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_F18A_SCHEDULER_H
#define ESPALIER_PASSES_F18A_SCHEDULER_H

#include "Plan.h"
#include "Shuffle.h"

#include "llvm/ADT/MapVector.h"

namespace espalier::f18a::codegen {

struct Schedule {
  Code code;
  /// The ticks between receives and the sends right after them, which other
  /// cores wait for.
  double latency = 0;
  /// False if the plan keeps more on the stacks than they hold or can reach.
  bool succeeded = true;
  /// Then a variable that had better be in memory, if there is one. A plan that
  /// puts them all there succeeds.
  ValueId culprit = none;
};

class Scheduler {
public:
  Scheduler(const Graph &graph, Plan &plan) : graph(graph), plan(plan) {}

  Schedule run() &&;

private:
  /// A value that becomes the argument of a loop or the result of a branch. It
  /// holds one use of `source`.
  struct Edge {
    ValueId source;
    ValueId target;
    Home home;
  };
  using Edges = llvm::SmallVector<Edge, 8>;

  struct SharedRecipe {
    const Recipe *recipe;
    LabelId label;
    Origin origin;
  };

  /// The code of a subroutine, and what its callers must know.
  struct Routine {
    LabelId label = none;
    /// Frequencies count from one call.
    Steps steps = {};
    /// The constants that it expects in A and B, if any.
    ValueId entryA = none;
    ValueId entryB = none;
    /// What it leaves in them, or `unset` if it does not change them.
    ValueId exitA = unset;
    ValueId exitB = unset;
    /// The cells that it takes, with its arguments and its return address.
    unsigned dataPeak = 0;
    unsigned returnPeak = 0;
  };

  // Instructions, in Scheduler.cpp.
  void emit(Item item, unsigned dataDepth, unsigned returnDepth);
  void emitLabel(LabelId label);
  void emitBranch(Opcode opcode, LabelId label);
  void commit(const Shuffle &shuffle);
  void move(std::initializer_list<Opcode> opcodes);
  void set(Register target, ValueId value);
  void bring(const Request &request, Plan::Topic topic);
  void bringToMove(llvm::ArrayRef<ValueId> values, ValueId moved,
                   Plan::Topic topic);
  void fail(llvm::ArrayRef<ValueId> suspects);

  // Variables, likewise.
  void hold(llvm::ArrayRef<ValueId> values);
  void release(llvm::ArrayRef<ValueId> values);
  void vacateA();
  bool isFree(unsigned cell) const;
  unsigned addCell(Word initial);
  unsigned findCell();
  void storeTop(unsigned cell);
  void settle(ValueId value, const Node *next);

  // Nodes, likewise.
  void emitNodes(BlockId block);
  void emitCompute(const Node &node);
  void emitRecipe(const Recipe &recipe, unsigned dataDepth,
                  unsigned returnDepth);
  void emitAccess(const Node &node);

  // In Subroutines.cpp.
  void clearStacks();
  void emitCall(Operand target, unsigned dataPeak, unsigned returnPeak);
  void emitCall(const Recipe &recipe);
  void emitCall(const Node &node);
  void emitSubroutine(NodeId id);
  void appendSubroutines();

  // Joins, in Edges.cpp.
  Edges makeEdges(llvm::ArrayRef<ValueId> sources,
                  llvm::ArrayRef<ValueId> targets);
  void storeEdges(const Edges &edges);
  void claimCells(const Edges &edges);
  void adopt(const Edges &edges, ValueId count = none);
  bool adoptInPlace(Edge edge);
  void adoptOnStack(llvm::ArrayRef<Edge> edges, ValueId count);
  void dropJunk();
  void forgetCopies();
  void conform(Machine layout, const Edges &edges);
  void rename(ValueId from, ValueId to);
  void reserveCells(llvm::ArrayRef<ValueId> values, int change);
  void restoreCells(llvm::ArrayRef<ValueId> cells);

  // In Branches.cpp.
  bool emitTest(const Node &node, ValueId tested, bool shouldInvert);
  void placeResults(const Node &node);
  Steps emitArm(const Node &node, unsigned arm, const Machine *layout);
  void emitIf(const Node &node);

  // In Loops.cpp.
  Edges placeArguments(const Node &node);
  void presetRegisters(const Node &node);
  void emitLoop(const Node &node);
  void emitFor(const Node &node);
  void emitWhile(const Node &node);

  const Graph &graph;
  Plan &plan;
  Schedule result;
  Code &code = result.code;
  Machine machine;
  Ledger ledger;
  /// For each cell, the open loops and branches that will store into it.
  llvm::SmallVector<int> reservations;
  llvm::SmallVector<SharedRecipe> sharedRecipes;
  llvm::SmallMapVector<NodeId, Routine, 2> routines;
  /// The subroutine being emitted, or else a record that nobody reads.
  Routine routine;

  /// The node being emitted, and where it stands.
  NodeId current = 0;
  Origin origin = noOrigin;
  float frequency = 1;
  bool isInLoop = false;
  /// How many low bits of A are ones that a product has left over.
  unsigned onesInA = 0;
  /// The ticks since a receive, if that was the last transfer.
  std::optional<double> sinceReceive;
};

} // namespace espalier::f18a::codegen

#endif // ESPALIER_PASSES_F18A_SCHEDULER_H
