//===- Graph.h - The dataflow graph of a block ------------------*- C++ -*-===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_SCHEDULE_GRAPH_H
#define ESPALIER_PASSES_SCHEDULE_GRAPH_H

#include "passes/Schedule/Problem.h"
#include "llvm/ADT/STLFunctionalExtras.h"

namespace espalier::schedule {

using OpId = uint32_t;
constexpr OpId noOp = ~0U;

/// A node, in the form that is scheduled. A variable is read and written once
/// at most, and the read sees the value from before the block. A flag can be
/// neither saved nor sent, so whatever needs one makes its own: Select, FailIf
/// and FailUnless have a comparison as `opcode`, and its operands first.
struct Op : Node {
  /// The effects that must come earlier.
  llvm::SmallVector<OpId, 0> after = {};
  /// Sets the flag for the block's branch, so nothing may set it afterwards.
  bool decidesBranch = false;
  /// In a plan, the op of the task that this one copies with other operands.
  OpId source = noOp;

  bool isConstant() const {
    return kind == Kind::Constant || kind == Kind::Capacity ||
           kind == Kind::Address;
  }
  /// Its value is there when the block starts.
  bool isLeaf() const { return isConstant() || kind == Kind::Read; }
  bool isFailure() const {
    return kind == Kind::FailIf || kind == Kind::FailUnless;
  }
  bool isAccess() const { return kind == Kind::Load || kind == Kind::Store; }
  bool isQueued() const { return kind == Kind::Get || kind == Kind::Put; }
  bool isArithmetic() const { return opcode != toolkit::Opcode::None; }
  /// The run-time index of an access, or noOp.
  OpId getIndex() const {
    return operands.size() > (kind == Kind::Store) ? operands.back() : noOp;
  }
};

/// Operands and earlier effects come before their users.
using Graph = std::vector<Op>;

/// What a graph and a terminator do together.
struct BlockGraph {
  Graph ops;
  Terminator terminator;
};

/// Folds constants, shares equal computations, forwards stored values and
/// orders the effects.
BlockGraph buildGraph(const Problem &problem, const Block &block);

/// Keeps the ops in `order`, in that order. Returns each old op's new index.
std::vector<OpId> reorder(Graph &graph, llvm::ArrayRef<OpId> order);

/// Removes the ops that no effect needs, and the writes that nothing reads.
void removeDeadOps(Graph &graph, llvm::function_ref<bool(VariableId)> isLive);

} // namespace espalier::schedule

#endif // ESPALIER_PASSES_SCHEDULE_GRAPH_H
