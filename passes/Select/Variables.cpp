//===- Variables.cpp - Liveness, coalescing and frames --------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "Draft.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/IntEqClasses.h"
#include "llvm/ADT/Sequence.h"

using namespace espalier;
using namespace espalier::select;

llvm::SmallVector<BlockId, 2> DraftBlock::getSuccessors() const {
  switch (terminator.kind) {
  case Terminator::Kind::Branch:
    return {terminator.next, terminator.otherwise};
  case Terminator::Kind::Jump:
  case Terminator::Kind::Call:
    return {terminator.next};
  default:
    return {};
  }
}

static bool hasEffect(const Node &node) {
  using enum Node::Kind;
  return llvm::is_contained({Write, Store, Get, Put, FailIf, FailUnless},
                            node.kind);
}

/// Turns the nodes that nothing needs into constants, and drops the writes of
/// variables that nothing reads.
static void removeDeadNodes(Draft &draft) {
  using Site = std::pair<DraftBlock *, NodeId>;
  std::vector<std::vector<Site>> writers(draft.isLocal.size());
  std::vector<bool> isRead(draft.isLocal.size());
  std::vector<Site> pending;
  auto read = [&](VariableId variable) {
    if (!isRead[variable])
      llvm::append_range(pending, writers[variable]);
    isRead[variable] = true;
  };
  for (Routine &routine : draft.routines) {
    for (DraftBlock &block : routine.blocks) {
      for (auto [variable, node] : block.writes)
        writers[variable].emplace_back(&block, node);
      for (auto [id, node] : llvm::enumerate(block.nodes))
        if (hasEffect(node))
          pending.emplace_back(&block, id);
      Terminator::Kind kind = block.terminator.kind;
      if (kind == Terminator::Kind::Branch ||
          (kind == Terminator::Kind::Return && routine.returnSite))
        pending.emplace_back(&block, block.terminator.condition);
      for (std::optional<Frame> frame : {block.saved, block.restored})
        if (frame)
          pending.emplace_back(&block, frame->base);
    }
  }
  for (auto [id, variable] : llvm::enumerate(draft.problem.variables))
    if (variable.reg || variable.kind != schedule::Variable::Kind::Plain)
      read(id);

  llvm::DenseSet<Site> needed;
  while (!pending.empty()) {
    auto [block, id] = pending.back();
    pending.pop_back();
    if (!needed.insert({block, id}).second)
      continue;
    const Node &node = block->nodes[id];
    for (NodeId operand : node.operands)
      pending.emplace_back(block, operand);
    if (node.kind == Node::Kind::Read)
      read(node.object);
  }
  for (Routine &routine : draft.routines) {
    for (DraftBlock &block : routine.blocks) {
      for (auto [id, node] : llvm::enumerate(block.nodes))
        if (!needed.contains({&block, id}))
          node = {};
      block.writes.remove_if([&](auto write) { return !isRead[write.first]; });
    }
  }
}

namespace {
/// Works on the local variables of one routine.
class LocalVariables {
public:
  LocalVariables(Draft &draft, Routine &routine)
      : draft(draft), blocks(routine.blocks) {
    analyze();
  }

  void coalesce();
  void saveAroundCalls();

private:
  struct Life {
    llvm::DenseSet<BlockId> liveOut;
    llvm::SmallVector<BlockId> writers;
  };

  /// Finds the lives, and drops the writes that none needs.
  void analyze();
  bool clobbers(VariableId written, VariableId other);
  void merge(VariableId kept, VariableId gone);
  std::optional<VariableId> getCopied(const Node &node) const;

  Draft &draft;
  std::vector<DraftBlock> &blocks;
  llvm::MapVector<VariableId, Life> lives;
  llvm::DenseMap<VariableId, VariableId> mergedInto;
};
} // namespace

/// The local variable that `node` reads, if any.
std::optional<VariableId> LocalVariables::getCopied(const Node &node) const {
  if (node.kind != Node::Kind::Read || !draft.isLocal[node.object])
    return std::nullopt;
  VariableId variable = node.object;
  while (mergedInto.contains(variable))
    variable = mergedInto.at(variable);
  return variable;
}

void LocalVariables::analyze() {
  lives.clear();
  std::vector<llvm::SmallVector<BlockId, 2>> predecessors(blocks.size());
  for (auto [id, block] : llvm::enumerate(blocks))
    for (BlockId successor : block.getSuccessors())
      predecessors[successor].push_back(id);
  for (auto [id, block] : llvm::enumerate(blocks)) {
    for (const Node &node : block.nodes) {
      std::optional<VariableId> variable = getCopied(node);
      if (!variable)
        continue;
      Life &life = lives[*variable];
      llvm::SmallVector<BlockId, 2> pending = predecessors[id];
      while (!pending.empty()) {
        BlockId before = pending.pop_back_val();
        if (!life.liveOut.insert(before).second)
          continue;
        if (blocks[before].writes.contains(*variable))
          life.writers.push_back(before);
        else
          pending.append(predecessors[before]);
      }
    }
  }
  for (auto [id, block] : llvm::enumerate(blocks))
    block.writes.remove_if([&](auto write) {
      return draft.isLocal[write.first] &&
             !lives[write.first].liveOut.contains(id);
    });
}

/// Whether `written` is ever set while `other` has to keep another value.
bool LocalVariables::clobbers(VariableId written, VariableId other) {
  return llvm::any_of(lives[written].writers, [&](BlockId id) {
    const DraftBlock &block = blocks[id];
    if (!lives[other].liveOut.contains(id))
      return false;
    NodeId value = block.writes.lookup(written);
    return block.writes.contains(other)
               ? block.writes.lookup(other) != value
               : getCopied(block.nodes[value]) != other;
  });
}

void LocalVariables::merge(VariableId kept, VariableId gone) {
  for (BlockId id : lives[gone].writers)
    if (blocks[id].writes.insert({kept, blocks[id].writes.lookup(gone)}).second)
      lives[kept].writers.push_back(id);
  lives[kept].liveOut.insert_range(lives[gone].liveOut);
  mergedInto[gone] = kept;
}

void LocalVariables::coalesce() {
  auto order = llvm::to_vector(llvm::make_pointer_range(blocks));
  llvm::stable_sort(order, [](DraftBlock *a, DraftBlock *b) {
    return a->frequency > b->frequency;
  });
  auto tryMerge = [&](std::optional<VariableId> a, VariableId written) {
    auto b = getCopied({.kind = Node::Kind::Read, .object = written});
    if (a && b && a != b && !clobbers(*a, *b) && !clobbers(*b, *a))
      merge(*a, *b);
  };
  for (DraftBlock *block : order) {
    llvm::DenseMap<NodeId, VariableId> firstWritten;
    for (auto [variable, node] : llvm::to_vector(block->writes)) {
      tryMerge(getCopied(block->nodes[node]), variable);
      VariableId twin = firstWritten.try_emplace(node, variable).first->second;
      tryMerge(getCopied({.kind = Node::Kind::Read, .object = twin}), variable);
    }
  }
  for (DraftBlock &block : blocks) {
    for (Node &node : block.nodes)
      node.object = getCopied(node).value_or(node.object);
    block.writes.remove_if([&](auto write) {
      return mergedInto.contains(write.first) ||
             getCopied(block.nodes[write.second]) == write.first;
    });
  }
  mergedInto.clear();
}

void LocalVariables::saveAroundCalls() {
  for (auto [id, caller] : llvm::enumerate(blocks)) {
    if (!caller.saved)
      continue;
    DraftBlock &next = blocks[caller.terminator.next];
    int64_t slot = 0;
    for (auto &[variable, life] : lives) {
      if (!life.liveOut.contains(id))
        continue;
      NodeId value =
          caller.writes.contains(variable)
              ? caller.writes.lookup(variable)
              : caller.add({.kind = Node::Kind::Read, .object = variable});
      caller.writes.erase(variable);
      caller.add({.kind = Node::Kind::Store,
                  .operands = {value, caller.saved->base},
                  .object = *draft.stack,
                  .immediate = slot});
      Node load = {.kind = Node::Kind::Load,
                   .operands = {next.restored->base},
                   .object = *draft.stack,
                   .immediate = slot++};
      for (Node &node : next.nodes)
        if (getCopied(node) == variable)
          node = load;
      // A later call in that block must not overwrite the word first.
      if (life.liveOut.contains(caller.terminator.next) &&
          !next.writes.contains(variable))
        next.writes[variable] = next.add(load);
    }
    caller.nodes[caller.saved->size].immediate = slot;
    next.nodes[next.restored->size].immediate = slot;
  }
}

void select::allocateVariables(Draft &draft) {
  removeDeadNodes(draft);
  for (Routine &routine : draft.routines) {
    LocalVariables(draft, routine).coalesce();
    LocalVariables(draft, routine).saveAroundCalls();
  }
  removeDeadNodes(draft);
}
