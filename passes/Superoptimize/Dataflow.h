//===- Dataflow.h - Facts and liveness in a whole node --------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_SUPEROPTIMIZE_DATAFLOW_H
#define ESPALIER_PASSES_SUPEROPTIMIZE_DATAFLOW_H

#include "FlowGraph.h"

namespace espalier::superopt {

/// The RAM cells that an address may select.
std::bitset<ga144::ramWords> getCells(KnownBits address);

/// What the analyses need to know of an item.
struct Operation {
  Opcode opcode = Opcode::Nop;
  /// What is known of a literal.
  Facts literal = {};
  bool extended = false;
  /// Whether it is the `or` of `dup or`, which gives 0 whatever T was.
  bool clearsTop = false;
};

/// What is known of a register on all paths.
struct Content {
  Facts facts = {};
  /// The step of the call that made it, if it is a return address.
  FlowGraph::StepId call = FlowGraph::none;

  friend bool operator==(const Content &, const Content &) = default;
};

using Contents = PerRegister<Content>;

/// The contents and the live state just before each step of a graph.
class Dataflow {
public:
  using StepId = FlowGraph::StepId;

  /// `operations` is by item.
  Dataflow(const FlowGraph &graph, llvm::ArrayRef<Operation> operations,
           const Contents &entry, const Premises &premises);

  const Contents &getContents(StepId id) const { return *contents[id]; }
  const LiveSet &getLive(StepId id) const { return live[id]; }
  Contents getContentsAfter(StepId id, bool taken) const;

  const Operation &getOperation(StepId id) const {
    return operations[graph.steps[id].item];
  }
  /// The address of a step that is an access.
  KnownBits getAddress(StepId id) const {
    return getBits(id, getAddressRegister(getOperation(id).opcode));
  }

private:
  KnownBits getBits(StepId id, Register reg) const {
    return getContents(id)[reg].facts.bits;
  }
  Facts getTopAfter(StepId id, bool taken, Facts top) const;
  void propagateContents();
  void demandOperands(StepId id, const LiveSet &after, LiveSet &before) const;
  void demandAccess(StepId id, const LiveSet &after, LiveSet &before) const;
  LiveSet getLiveBefore(StepId id, bool taken, const LiveSet &after) const;
  void propagateLiveness();

  const FlowGraph &graph;
  llvm::ArrayRef<Operation> operations;
  Premises premises;
  std::vector<std::optional<Contents>> contents;
  std::vector<LiveSet> live;
};

} // namespace espalier::superopt

#endif // ESPALIER_PASSES_SUPEROPTIMIZE_DATAFLOW_H
