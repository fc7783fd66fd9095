//===- Lifetimes.cpp - Where variables are live ---------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "passes/Schedule/Lifetimes.h"

#include "llvm/ADT/SetVector.h"

#include <map>

namespace espalier::schedule {

ProgramGraph::ProgramGraph(const Problem &problem)
    : problem(problem), callers(problem.functions.size()),
      variables(problem.variables) {
  for (auto [id, function] : llvm::enumerate(problem.functions)) {
    entries.push_back(blocks.size());
    for (const Block &block : function.blocks) {
      blocks.push_back(
          {buildGraph(problem, block), FunctionId(id), block.frequency});
      blocks.back().terminator.next += entries.back();
      blocks.back().terminator.otherwise += entries.back();
    }
  }
  entries.push_back(blocks.size());

  for (auto [id, block] : llvm::enumerate(blocks)) {
    removeDeadOps(block.ops, [](VariableId) { return true; });
    const Terminator &end = block.terminator;
    if (end.kind == Terminator::Kind::Return ||
        end.kind == Terminator::Kind::Halt)
      continue;
    blocks[end.next].predecessors.push_back(id);
    if (end.kind == Terminator::Kind::Branch)
      blocks[end.otherwise].predecessors.push_back(id);
    if (end.kind == Terminator::Kind::Call)
      callers[end.callee].push_back(id);
  }
  for (FunctionId id = 0; id < problem.functions.size(); ++id)
    hoistInvariants(id);
}

/// The leaves that a loop would wait for, or have sent, on every trip.
static std::vector<OpId> findInvariants(const Graph &ops,
                                        const std::vector<bool> &isFixedInput) {
  // In a long block, two cycles matter less than the registers.
  constexpr unsigned maxOps = 200, maxConstants = 6;
  std::vector<OpId> found;
  for (auto [id, op] : llvm::enumerate(ops))
    if (op.kind == Node::Kind::Read && op.object < isFixedInput.size() &&
        isFixedInput[op.object])
      found.push_back(id);
  llvm::SmallSetVector<OpId, maxConstants> constants;
  for (const Op &op : ops)
    if (ops.size() <= maxOps && op.isArithmetic() &&
        ops[op.operands[0]].isLeaf() &&
        (op.operands.size() == 1 || ops[op.operands[1]].isLeaf()))
      for (OpId operand : llvm::ArrayRef(op.operands).take_front(2))
        if (ops[operand].isConstant() && constants.size() < maxConstants)
          constants.insert(operand);
  llvm::append_range(found, constants);
  return found;
}

/// The nearest blocks, outside the loop around `block`, through one of which
/// every path to it leads. Empty if there are none.
static llvm::SmallVector<BlockId> findPreheaders(const ProgramGraph &graph,
                                                 BlockId block) {
  constexpr unsigned maxLoopBlocks = 256;
  llvm::SmallSetVector<BlockId, 8> seen;
  llvm::SmallVector<BlockId> preheaders;
  seen.insert(block);
  for (unsigned i = 0; i < seen.size(); ++i) {
    const ProgramGraph::Piece &piece = graph.blocks[seen[i]];
    if (piece.frequency * 3 <= graph.blocks[block].frequency)
      preheaders.push_back(seen[i]);
    else if (piece.predecessors.empty() || i > maxLoopBlocks)
      return {};
    else
      seen.insert_range(piece.predecessors);
  }
  return preheaders;
}

void ProgramGraph::hoistInvariants(FunctionId function) {
  std::vector<bool> isFixedInput;
  isFixedInput.reserve(problem.variables.size());
  for (const Variable &variable : problem.variables)
    isFixedInput.push_back(variable.kind == Variable::Kind::Input);
  for (const Piece &block : blocks)
    for (const Op &op : block.ops)
      if (op.kind == Node::Kind::Write && op.object < isFixedInput.size())
        isFixedInput[op.object] = false;

  using Key =
      std::tuple<llvm::SmallVector<BlockId>, Node::Kind, uint32_t, int64_t>;
  std::map<Key, VariableId> known;
  std::vector<std::pair<BlockId, VariableId>> copies;
  for (BlockId id : getBlocks(function)) {
    if (blocks[id].frequency < 3)
      continue;
    llvm::SmallVector<BlockId> preheaders = findPreheaders(*this, id);
    if (preheaders.empty())
      continue;
    llvm::sort(preheaders);
    for (OpId leaf : findInvariants(blocks[id].ops, isFixedInput)) {
      Op &op = blocks[id].ops[leaf];
      auto [entry, isNew] = known.try_emplace(
          {preheaders, op.kind, op.object, op.immediate}, variables.size());
      if (isNew) {
        variables.emplace_back();
        invariants.push_back(op);
        for (BlockId preheader : preheaders)
          copies.emplace_back(preheader, entry->second);
      }
      op = {{.kind = Node::Kind::Read, .object = entry->second}};
    }
  }

  for (auto [block, variable] : copies) {
    Graph &ops = blocks[block].ops;
    const Node &leaf = invariants[variable - problem.variables.size()];
    OpId source = llvm::find_if(ops,
                                [&](const Op &op) {
                                  return op.kind == leaf.kind &&
                                         op.object == leaf.object &&
                                         op.immediate == leaf.immediate;
                                }) -
                  ops.begin();
    if (source == ops.size())
      ops.push_back({leaf});
    ops.push_back({{.kind = Node::Kind::Write,
                    .operands = {source},
                    .object = variable}});
  }
}

namespace {

/// Walks back from the uses of one variable after another.
class RangeTracer {
public:
  explicit RangeTracer(const ProgramGraph &graph)
      : graph(graph), isIn(graph.blocks.size()), isOut(graph.blocks.size()),
        isWriter(graph.blocks.size()), isKnown(graph.callers.size()),
        returns(graph.callers.size()) {
    for (auto [id, block] : llvm::enumerate(graph.blocks))
      if (block.terminator.kind == Terminator::Kind::Return)
        returns[block.function].push_back(id);
  }

  /// `takers` and `givers` have the variable as a parameter or as a result.
  void trace(Lifetimes::Range &range, llvm::ArrayRef<FunctionId> takers,
             llvm::ArrayRef<FunctionId> givers);

private:
  void markKnown(FunctionId function);
  void markIn(BlockId block);
  void markOut(BlockId block);
  void markPredecessor(BlockId block);

  const ProgramGraph &graph;
  Lifetimes::Range *range = nullptr;
  /// A mark counts if it equals `stamp`, which changes with the variable.
  unsigned stamp = 0;
  std::vector<unsigned> isIn, isOut, isWriter, isKnown;
  std::vector<std::vector<BlockId>> returns;
};

} // namespace

void RangeTracer::markKnown(FunctionId function) {
  if (std::exchange(isKnown[function], stamp) != stamp)
    for (BlockId caller : graph.callers[function])
      markKnown(graph.blocks[caller].function);
}

void RangeTracer::markIn(BlockId block) {
  if (std::exchange(isIn[block], stamp) != stamp)
    range->in.push_back(block);
}

void RangeTracer::markOut(BlockId block) {
  if (std::exchange(isOut[block], stamp) == stamp)
    return;
  range->out.push_back(block);
  if (isWriter[block] != stamp)
    markIn(block);
}

/// The variable is live after `block`, and after the call that it may end in.
void RangeTracer::markPredecessor(BlockId block) {
  const Terminator &end = graph.blocks[block].terminator;
  if (end.kind != Terminator::Kind::Call)
    return markOut(block);
  if (isKnown[end.callee] == stamp) {
    for (BlockId exit : returns[end.callee])
      markOut(exit);
    return;
  }
  if (!llvm::is_contained(range->crossed, end.callee))
    range->crossed.push_back(end.callee);
  markOut(block);
}

void RangeTracer::trace(Lifetimes::Range &traced,
                        llvm::ArrayRef<FunctionId> takers,
                        llvm::ArrayRef<FunctionId> givers) {
  range = &traced;
  ++stamp;
  for (BlockId block : traced.writers)
    isWriter[block] = stamp;
  for (BlockId block : llvm::concat<BlockId>(traced.readers, traced.writers))
    markKnown(graph.blocks[block].function);
  for (FunctionId function : llvm::concat<const FunctionId>(takers, givers))
    markKnown(function);

  for (BlockId block : traced.readers)
    markIn(block);
  for (FunctionId function : takers)
    for (BlockId caller : graph.callers[function])
      markOut(caller);
  for (FunctionId function : givers)
    for (BlockId exit : returns[function])
      markOut(exit);
  for (size_t done = 0; done < traced.in.size();) {
    BlockId block = traced.in[done++];
    for (BlockId predecessor : graph.blocks[block].predecessors)
      markPredecessor(predecessor);
    if (FunctionId function = graph.blocks[block].function;
        graph.entries[function] == block)
      for (BlockId caller : graph.callers[function])
        markOut(caller);
  }
  llvm::sort(traced.in);
  llvm::sort(traced.out);
}

Lifetimes::Lifetimes(const ProgramGraph &graph)
    : ranges(graph.variables.size()), liveIn(graph.blocks.size()),
      liveOut(graph.blocks.size()) {
  for (auto [id, block] : llvm::enumerate(graph.blocks))
    for (const Op &op : block.ops)
      if (op.kind == Node::Kind::Read)
        ranges[op.object].readers.push_back(id);
      else if (op.kind == Node::Kind::Write)
        ranges[op.object].writers.push_back(id);
  std::vector<llvm::SmallVector<FunctionId, 1>> takers(ranges.size()),
      givers(ranges.size());
  for (auto [id, function] : llvm::enumerate(graph.problem.functions)) {
    for (VariableId variable : function.parameters)
      takers[variable].push_back(id);
    for (VariableId variable : function.results)
      givers[variable].push_back(id);
  }

  RangeTracer tracer(graph);
  for (auto [variable, range] : llvm::enumerate(ranges)) {
    if (graph.variables[variable].kind != Variable::Kind::Plain)
      continue;
    tracer.trace(range, takers[variable], givers[variable]);
    for (BlockId block : range.in)
      liveIn[block].push_back(variable);
    for (BlockId block : range.out)
      liveOut[block].push_back(variable);
  }
}

} // namespace espalier::schedule
