//===- Link.cpp - Functions from routines ---------------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//
//
// The machine has no indirect jump and a short return stack. So a routine that
// may be deeply nested becomes part of its callers' function, and returns by a
// binary search for the number of the call.
//
//===----------------------------------------------------------------------===//

#include "Draft.h"

#include "llvm/ADT/SetVector.h"

using namespace espalier;
using namespace espalier::select;

namespace {
/// The number of a call, and the block that follows it.
using ReturnSite = std::pair<int32_t, BlockId>;

class FunctionLinker {
public:
  FunctionLinker(const Draft &draft, FunctionId root) : draft(draft) {
    append(root);
    for (size_t id = 0; id < blocks.size(); ++id)
      replaceCall(id);
    for (auto &[id, member] : members)
      if (draft.routines[id].returnSite)
        replaceReturns(draft.routines[id], member);
    skipEmptyBlocks();
  }

  std::vector<schedule::Block> takeBlocks();

private:
  struct Member {
    BlockId entry;
    std::vector<ReturnSite> sites = {};
  };

  void append(FunctionId id);
  void replaceCall(BlockId id);
  void replaceReturns(const Routine &routine, Member &member);
  void dispatch(BlockId id, VariableId variable,
                llvm::ArrayRef<ReturnSite> sites);
  void skipEmptyBlocks();

  const Draft &draft;
  std::vector<DraftBlock> blocks;
  llvm::MapVector<FunctionId, Member> members;
};
} // namespace

void FunctionLinker::append(FunctionId id) {
  BlockId entry = blocks.size();
  members.insert({id, {entry}});
  for (DraftBlock block : draft.routines[id].blocks) {
    block.terminator.next += entry;
    block.terminator.otherwise += entry;
    blocks.push_back(std::move(block));
  }
}

void FunctionLinker::replaceCall(BlockId id) {
  Terminator call = blocks[id].terminator;
  if (call.kind != Terminator::Kind::Call ||
      !draft.routines[call.callee].returnSite)
    return;
  if (!members.contains(call.callee))
    append(call.callee);
  Member &callee = members.find(call.callee)->second;
  callee.sites.emplace_back(call.code, call.next);
  blocks[id].terminator = {.kind = Terminator::Kind::Jump,
                           .next = callee.entry,
                           .origin = call.origin};
}

/// Ends block `id`, whose `condition` is the number of a call.
void FunctionLinker::dispatch(BlockId id, VariableId variable,
                              llvm::ArrayRef<ReturnSite> sites) {
  if (sites.size() == 1) {
    blocks[id].terminator = {.kind = Terminator::Kind::Jump,
                             .next = sites.front().second};
    return;
  }
  auto choose = [&](llvm::ArrayRef<ReturnSite> half) {
    if (half.size() == 1)
      return half.front().second;
    DraftBlock search;
    search.frequency = blocks[id].frequency / 2;
    search.terminator.condition =
        search.add({.kind = Node::Kind::Read, .object = variable});
    BlockId added = blocks.size();
    blocks.push_back(std::move(search));
    dispatch(added, variable, half);
    return added;
  };
  size_t middle = sites.size() / 2;
  BlockId lower = choose(sites.take_front(middle));
  BlockId upper = choose(sites.drop_front(middle));
  DraftBlock &block = blocks[id];
  NodeId pivot = block.add({.immediate = sites[middle].first});
  NodeId isLower = block.add({.kind = Node::Kind::Compute,
                              .opcode = Opcode::ILt,
                              .operands = {block.terminator.condition, pivot}});
  block.terminator = {.kind = Terminator::Kind::Branch,
                      .condition = isLower,
                      .next = lower,
                      .otherwise = upper};
}

void FunctionLinker::replaceReturns(const Routine &routine, Member &member) {
  llvm::sort(member.sites);
  for (BlockId id = member.entry; id < member.entry + routine.blocks.size();
       ++id)
    if (blocks[id].terminator.kind == Terminator::Kind::Return)
      dispatch(id, *routine.returnSite, member.sites);
}

void FunctionLinker::skipEmptyBlocks() {
  auto isEmpty = [](const DraftBlock &block) {
    return block.terminator.kind == Terminator::Kind::Jump &&
           block.writes.empty() &&
           llvm::all_of(block.nodes, [](const Node &node) {
             return node.kind == Node::Kind::Constant;
           });
  };
  auto skip = [&](BlockId &target) {
    llvm::SmallDenseSet<BlockId> seen;
    while (target < blocks.size() && isEmpty(blocks[target]) &&
           seen.insert(target).second)
      target = blocks[target].terminator.next;
  };
  for (DraftBlock &block : blocks) {
    skip(block.terminator.next);
    skip(block.terminator.otherwise);
  }
}

std::vector<schedule::Block> FunctionLinker::takeBlocks() {
  if (blocks.empty())
    return {};
  llvm::SetVector<BlockId> reached;
  reached.insert(0);
  for (size_t next = 0; next < reached.size(); ++next)
    reached.insert_range(blocks[reached[next]].getSuccessors());
  auto order = reached.takeVector();
  llvm::sort(order);
  std::vector<schedule::Block> result;
  for (BlockId id : order) {
    DraftBlock &block = blocks[id];
    for (auto [variable, node] : block.writes)
      block.add({.kind = Node::Kind::Write,
                 .operands = {node},
                 .object = variable,
                 .origin = block.nodes[node].origin});
    size_t successors = block.getSuccessors().size();
    for (auto [number, target] : llvm::enumerate(
             std::array{&block.terminator.next, &block.terminator.otherwise}))
      *target = number < successors
                    ? llvm::lower_bound(order, *target) - order.begin()
                    : 0;
    result.push_back(std::move(block));
  }
  return result;
}

/// Drops the arrays that no node names, unless the host uses them.
static void shrinkUnusedArrays(schedule::Problem &problem) {
  using enum Node::Kind;
  std::vector<bool> isUsed(problem.arrays.size());
  for (const schedule::Function &function : problem.functions)
    for (const schedule::Block &block : function.blocks)
      for (const Node &node : block.nodes)
        if (llvm::is_contained({Capacity, Address, Load, Store}, node.kind))
          isUsed[node.object] = true;
  for (auto [array, used] : llvm::zip_equal(problem.arrays, isUsed))
    if (!used && !array.isSharedWithHost)
      array = {};
}

schedule::Problem select::linkRoutines(Draft draft) {
  std::vector<schedule::Function> functions;
  std::vector<FunctionId> numbers;
  for (auto [id, routine] : llvm::enumerate(draft.routines)) {
    numbers.push_back(functions.size());
    if (!routine.returnSite)
      functions.push_back({routine.name, FunctionLinker(draft, id).takeBlocks(),
                           routine.parameters, routine.results});
  }
  for (schedule::Function &function : functions)
    for (schedule::Block &block : function.blocks)
      block.terminator.callee = numbers[block.terminator.callee];
  draft.problem.functions = std::move(functions);
  shrinkUnusedArrays(draft.problem);
  return std::move(draft.problem);
}
