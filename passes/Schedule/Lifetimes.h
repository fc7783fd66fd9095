//===- Lifetimes.h - Where variables are live -------------------*- C++ -*-===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_SCHEDULE_LIFETIMES_H
#define ESPALIER_PASSES_SCHEDULE_LIFETIMES_H

#include "passes/Schedule/Graph.h"
#include "llvm/ADT/Sequence.h"

namespace espalier::schedule {

/// The graphs of all functions, in the order of the code. Terminators name
/// blocks by their index here.
struct ProgramGraph {
  struct Piece : BlockGraph {
    FunctionId function;
    double frequency;
    /// The blocks of the function that lead here, through a call or not.
    llvm::SmallVector<BlockId, 2> predecessors = {};
  };

  /// Also moves the constants and inputs that loops need into variables.
  explicit ProgramGraph(const Problem &problem);

  llvm::iota_range<BlockId> getBlocks(FunctionId function) const {
    return llvm::seq(entries[function], entries[function + 1]);
  }

  const Problem &problem;
  std::vector<Piece> blocks;
  /// The first block of each function, and the end of the last.
  std::vector<BlockId> entries;
  /// For each function, the blocks that call it.
  std::vector<std::vector<BlockId>> callers;
  /// The problem's variables, and then one for each of `invariants`.
  std::vector<Variable> variables;
  std::vector<Node> invariants;

private:
  void hoistInvariants(FunctionId function);
};

/// The host's variables have a word to themselves, and are not tracked.
struct Lifetimes {
  explicit Lifetimes(const ProgramGraph &graph);

  struct Range {
    /// The blocks at whose start and end it is live, sorted.
    std::vector<BlockId> in, out;
    /// The functions that do not know it, but run while it is live.
    llvm::SmallVector<FunctionId, 2> crossed;
    /// The blocks that read it, and those that write it.
    llvm::SmallVector<BlockId, 2> readers, writers;
  };

  bool isLiveOut(VariableId variable, BlockId block) const {
    return llvm::binary_search(ranges[variable].out, block);
  }

  std::vector<Range> ranges;
  /// By block, sorted.
  std::vector<std::vector<VariableId>> liveIn, liveOut;
};

} // namespace espalier::schedule

#endif // ESPALIER_PASSES_SCHEDULE_LIFETIMES_H
