//===- Graph.cpp - The dataflow graph of a block --------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "passes/Schedule/Graph.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/STLExtras.h"

#include <map>

using namespace espalier::schedule;
using espalier::toolkit::Opcode;

namespace {

class GraphBuilder {
public:
  GraphBuilder(const Problem &problem, const Block &block);
  BlockGraph build();

private:
  using Kind = Node::Kind;

  /// The accesses to one array, or to the arrays that are tied to one bank.
  struct History {
    /// Comes after every access that is no longer in `recent`.
    OpId barrier = noOp;
    llvm::SmallVector<OpId> recent;
  };

  OpId translate(Op op);
  OpId append(Op op);
  OpId share(Op op);
  OpId getConstant(int64_t bits);
  std::optional<uint64_t> getBits(OpId id) const;
  OpId compute(Op op);
  bool attachComparison(Op &op, OpId condition);
  OpId select(Op op);
  OpId write(Op op);
  OpId fail(Op op);
  bool mayAlias(const Op &a, const Op &b) const;
  OpId access(Op op);
  OpId enqueue(Op op);

  const Problem &problem;
  const Block &block;
  /// The arrays that the block may change.
  std::vector<bool> isStored;
  bool regroupsSums;
  Graph ops;
  llvm::DenseMap<std::tuple<uint64_t, uint64_t, uint64_t, uint64_t>, OpId>
      shared;
  llvm::DenseMap<VariableId, OpId> current;
  llvm::MapVector<VariableId, Op> writes;
  std::map<int64_t, History> histories;
  OpId lastFailure = noOp;
  OpId lastQueued = noOp;
  llvm::SmallVector<OpId> details;
};

} // namespace

GraphBuilder::GraphBuilder(const Problem &problem, const Block &block)
    : problem(problem), block(block),
      regroupsSums(
          llvm::any_of(block.nodes, std::mem_fn(&Node::mayReassociate))) {
  for (const Array &array : problem.arrays)
    isStored.push_back(array.bank.has_value());
  for (const Node &node : block.nodes)
    if (node.kind == Kind::Store)
      isStored[node.object] = true;
}

OpId GraphBuilder::append(Op op) {
  llvm::erase(op.after, noOp);
  ops.push_back(std::move(op));
  return ops.size() - 1;
}

OpId GraphBuilder::share(Op op) {
  std::array<uint64_t, 4> key = {uint64_t(op.kind) | uint64_t(op.opcode) << 8 |
                                     uint64_t(op.mayReassociate) << 16 |
                                     uint64_t(op.object) << 32,
                                 uint64_t(op.immediate), 0, 0};
  for (auto [i, operand] : llvm::enumerate(op.operands))
    key[2 + i / 2] |= uint64_t(operand + 1) << 32 * (i % 2);
  auto [known, isNew] = shared.try_emplace(std::tuple_cat(key), ops.size());
  return isNew ? append(std::move(op)) : known->second;
}

OpId GraphBuilder::getConstant(int64_t bits) {
  return share({{.kind = Kind::Constant, .immediate = bits}});
}

std::optional<uint64_t> GraphBuilder::getBits(OpId id) const {
  if (ops[id].kind != Kind::Constant)
    return std::nullopt;
  return ops[id].immediate;
}

OpId GraphBuilder::compute(Op op) {
  if (op.opcode == Opcode::Move)
    return op.operands[0];
  std::optional<uint64_t> lhs = getBits(op.operands.front());
  std::optional<uint64_t> rhs = getBits(op.operands.back());
  // A sum that may be regrouped has no one value to fold to.
  if (lhs && rhs && (op.opcode != Opcode::FAdd || !regroupsSums))
    return getConstant(evaluate(op.opcode, *lhs, *rhs));
  return share(std::move(op));
}

/// Makes `op` test `condition`. Returns whether the flag is its negation.
bool GraphBuilder::attachComparison(Op &op, OpId condition) {
  bool isNegated = false;
  while (ops[condition].opcode == Opcode::Xor &&
         getBits(ops[condition].operands[1]) == 1) {
    condition = ops[condition].operands[0];
    isNegated = !isNegated;
  }
  if (ops[condition].kind == Kind::Compute &&
      isComparison(ops[condition].opcode)) {
    op.opcode = ops[condition].opcode;
    op.operands = ops[condition].operands;
  } else {
    op.opcode = Opcode::INe;
    op.operands = {condition, getConstant(0)};
  }
  return isNegated;
}

OpId GraphBuilder::select(Op op) {
  OpId condition = op.operands[0], a = op.operands[1], b = op.operands[2];
  if (std::optional<uint64_t> bits = getBits(condition))
    return *bits ? a : b;
  if (a == b)
    return a;
  if (attachComparison(op, condition))
    std::swap(a, b);
  op.operands.append({a, b});
  return share(std::move(op));
}

OpId GraphBuilder::write(Op op) {
  if (problem.variables[op.object].kind == Variable::Kind::Detail) {
    details.push_back(append(std::move(op)));
    return noOp;
  }
  current[op.object] = op.operands[0];
  writes[op.object] = op;
  return noOp;
}

OpId GraphBuilder::fail(Op op) {
  bool failsIfSet = op.kind == Kind::FailIf;
  if (getBits(op.operands[0]) == uint64_t(!failsIfSet))
    return noOp;
  if (attachComparison(op, op.operands[0]))
    op.kind = failsIfSet ? Kind::FailUnless : Kind::FailIf;
  op.after = {lastFailure, lastQueued};
  llvm::append_range(op.after, std::exchange(details, {}));
  lastFailure = append(std::move(op));
  return noOp;
}

OpId GraphBuilder::enqueue(Op op) {
  op.after = {lastFailure, lastQueued};
  return lastQueued = append(std::move(op));
}

bool GraphBuilder::mayAlias(const Op &a, const Op &b) const {
  if (a.object == b.object)
    return a.getIndex() != b.getIndex() || a.immediate == b.immediate;
  return problem.arrays[a.object].kind == Array::Kind::WholeBank ||
         problem.arrays[b.object].kind == Array::Kind::WholeBank;
}

OpId GraphBuilder::access(Op op) {
  const Array &array = problem.arrays[op.object];
  // An instruction's constant is unsigned and short.
  bool isWhole = array.kind == Array::Kind::WholeBank;
  int64_t limit =
      isWhole ? espalier::toolkit::bankWords : std::max(array.size, 1U);
  if (op.immediate < 0 || op.immediate >= limit) {
    OpId index = getConstant(std::exchange(op.immediate, 0));
    if (op.getIndex() != noOp)
      index = compute({{.kind = Kind::Compute,
                        .opcode = Opcode::IAdd,
                        .operands = {op.operands.pop_back_val(), index},
                        .origin = op.origin}});
    op.operands.push_back(index);
  }

  if (!isStored[op.object]) {
    op.after = {lastFailure};
    return share(std::move(op));
  }

  History &history = histories[array.bank ? -1 - array.bank->processor * 2 -
                                                int64_t(array.bank->side)
                                          : int64_t(op.object)];
  // Forgetting old accesses keeps the number of edges linear.
  constexpr unsigned remembered = 64;
  bool isBarrier = history.recent.size() == remembered;
  bool isLoad = op.kind == Kind::Load;
  op.after = {lastFailure, history.barrier};
  bool mayForward = isLoad;
  for (OpId id : llvm::reverse(history.recent)) {
    const Op &other = ops[id];
    bool isStore = other.kind == Kind::Store;
    if (mayForward && other.object == op.object &&
        other.getIndex() == op.getIndex() && other.immediate == op.immediate)
      return isStore ? other.operands[0] : id;
    bool conflicts = (isStore || !isLoad) && mayAlias(op, other);
    mayForward &= !conflicts;
    if (conflicts || isBarrier)
      op.after.push_back(id);
  }
  OpId id = append(std::move(op));
  if (isBarrier)
    history = {id, {}};
  else
    history.recent.push_back(id);
  return id;
}

OpId GraphBuilder::translate(Op op) {
  if (op.kind != Kind::Compute)
    op.opcode = Opcode::None;
  switch (op.kind) {
  case Kind::Read:
    if (auto known = current.find(op.object); known != current.end())
      return known->second;
    [[fallthrough]];
  case Kind::Capacity:
  case Kind::Address:
    return share({{.kind = op.kind, .object = op.object}});
  case Kind::Constant:
    return getConstant(op.immediate);
  case Kind::Compute:
    return compute(std::move(op));
  case Kind::Select:
    return select(std::move(op));
  case Kind::Write:
    return write(std::move(op));
  case Kind::Load:
  case Kind::Store:
    return access(std::move(op));
  case Kind::Get:
  case Kind::Put:
    return enqueue(std::move(op));
  case Kind::FailIf:
  case Kind::FailUnless:
    return fail(std::move(op));
  }
  llvm_unreachable("unknown kind of node");
}

BlockGraph GraphBuilder::build() {
  std::vector<OpId> values;
  for (const Node &node : block.nodes) {
    Op op{node};
    for (OpId &operand : op.operands)
      operand = values[operand];
    values.push_back(translate(std::move(op)));
  }
  for (auto &[variable, op] : writes) {
    const Op &value = ops[op.operands[0]];
    if (value.kind != Kind::Read || value.object != variable)
      append(std::move(op));
  }

  Terminator terminator = block.terminator;
  if (terminator.kind == Terminator::Kind::Branch) {
    Op test{{.kind = Kind::Compute, .origin = terminator.origin}, {}, true};
    if (attachComparison(test, values[terminator.condition]))
      std::swap(terminator.next, terminator.otherwise);
    append(std::move(test));
  }
  return {std::move(ops), terminator};
}

namespace espalier::schedule {

BlockGraph buildGraph(const Problem &problem, const Block &block) {
  return GraphBuilder(problem, block).build();
}

std::vector<OpId> reorder(Graph &graph, llvm::ArrayRef<OpId> order) {
  std::vector<OpId> renamed(graph.size(), noOp);
  Graph result;
  result.reserve(order.size());
  for (OpId id : order) {
    renamed[id] = result.size();
    Op &op = result.emplace_back(std::move(graph[id]));
    for (OpId &earlier : llvm::concat<OpId>(op.operands, op.after))
      earlier = renamed[earlier];
  }
  graph = std::move(result);
  return renamed;
}

void removeDeadOps(Graph &graph, llvm::function_ref<bool(VariableId)> isLive) {
  std::vector<bool> isNeeded(graph.size());
  std::vector<OpId> order;
  for (OpId id = graph.size(); id--;) {
    const Op &op = graph[id];
    if (!isNeeded[id] && !op.decidesBranch && !op.isFailure() &&
        !op.isQueued() && op.kind != Node::Kind::Store &&
        !(op.kind == Node::Kind::Write && isLive(op.object)))
      continue;
    order.push_back(id);
    for (OpId earlier : llvm::concat<const OpId>(op.operands, op.after))
      isNeeded[earlier] = true;
  }
  std::reverse(order.begin(), order.end());
  reorder(graph, order);
}

} // namespace espalier::schedule
