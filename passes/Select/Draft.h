//===- Draft.h - A scheduling problem in the making -------------*- C++ -*-===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_SELECT_DRAFT_H
#define ESPALIER_PASSES_SELECT_DRAFT_H

#include "passes/Schedule/Problem.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/IR/ConstantRange.h"

namespace espalier::select {

using llvm::ConstantRange;
using schedule::ArrayId;
using schedule::BlockId;
using schedule::FunctionId;
using schedule::Node;
using schedule::NodeId;
using schedule::Terminator;
using schedule::VariableId;
using toolkit::Opcode;

/// Where a recursive call saves what outlives it. Both blocks around the call
/// have one, and `size` is a constant that is set once liveness is known.
struct Frame {
  NodeId base;
  NodeId size;
};

/// Its Read nodes see the variables as they are on entry, and all its writes
/// happen on exit.
struct DraftBlock : schedule::Block {
  llvm::MapVector<VariableId, NodeId> writes;
  std::optional<Frame> saved, restored;

  llvm::SmallVector<BlockId, 2> getSuccessors() const;
};

struct Routine {
  std::string name;
  /// None, if it is assembly.
  std::vector<DraftBlock> blocks;
  /// Set if it is reached by jumps, because the return stack is too short. A
  /// caller leaves its own number here. So does the routine before it returns,
  /// and that number is the `condition` of its Return.
  std::optional<VariableId> returnSite;
  /// Those of the calling convention, if assembly is on either side.
  std::vector<VariableId> parameters, results;
};

struct Draft {
  /// All but its functions.
  schedule::Problem problem;
  std::vector<Routine> routines;
  /// By variable: whether only one activation of one routine uses it.
  std::vector<bool> isLocal;
  std::optional<ArrayId> stack;
};

/// Drops what nothing needs, merges variables that are copies of each other,
/// and saves the live ones around recursive calls.
void allocateVariables(Draft &draft);

/// Gives the problem a function for each routine that has no return site, which
/// holds a copy of those that it jumps to. A call's `code` is its site.
schedule::Problem linkRoutines(Draft draft);

} // namespace espalier::select

#endif // ESPALIER_PASSES_SELECT_DRAFT_H
