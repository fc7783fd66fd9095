//===- FlowGraph.h - The paths through a node's code ------------*- C++ -*-===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_SUPEROPTIMIZE_FLOWGRAPH_H
#define ESPALIER_PASSES_SUPEROPTIMIZE_FLOWGRAPH_H

#include "Window.h"

#include "llvm/ADT/BitVector.h"
#include "llvm/Support/Error.h"

namespace espalier::superopt {

/// The control flow of a node. A subroutine appears once for each chain of
/// calls that reaches it, so that analyses do not confuse its callers.
class FlowGraph {
public:
  using StepId = unsigned;
  static constexpr unsigned none = ~0U;

  struct Edge {
    StepId to;
    /// Whether control goes elsewhere than to the next item.
    bool taken;
  };

  /// An item as run on behalf of one chain of calls.
  struct Step {
    unsigned item;
    /// The step that called the current subroutine, or `none`.
    StepId call;
    llvm::SmallVector<Edge, 2> successors = {};
    llvm::SmallVector<StepId, 2> predecessors = {};
  };

  /// Fails, giving the reason, if the paths cannot all be known or if the code
  /// depends on where its instructions land.
  static llvm::Expected<FlowGraph> build(const ga144::NodeProgram &node);

  /// The first step is the entry.
  std::vector<Step> steps;
};

/// The error for code that the superoptimizer has to leave alone.
inline llvm::Error refuse(const llvm::Twine &reason) {
  return llvm::createStringError(reason);
}

/// Whether the item is something that runs.
inline bool isCode(const ga144::Item &item) {
  return item.kind == ga144::Item::Kind::Instruction ||
         item.kind == ga144::Item::Kind::Literal;
}

} // namespace espalier::superopt

#endif // ESPALIER_PASSES_SUPEROPTIMIZE_FLOWGRAPH_H
