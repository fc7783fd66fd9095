//===- BuildGraph.cpp - The nodes and groups of a program -----------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "dialects/Spatial/PortOps.h"
#include "espalier/Dialect/Dataflow/DataflowOps.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "passes/Common/Residual.h"
#include "passes/Partition/ProgramGraph.h"
#include "llvm/ADT/IntEqClasses.h"

using namespace mlir;
using namespace espalier;

namespace {
/// Collects *items*, which are the would-be nodes, and then joins those that
/// must share a partition.
class GraphBuilder {
public:
  GraphBuilder(ProgramGraph &graph, bool weighted)
      : graph(graph), costs(graph.costs), scopes(graph.main),
        weighted(weighted) {}

  void run();

private:
  using Group = PartitionProblem::Group;
  enum Stream : uint8_t { Input, Output };
  struct Item {
    Size size;
    /// Nothing for an array, which is wherever its accesses are.
    std::optional<unsigned> scope;
  };

  unsigned addItem(Size size, std::optional<unsigned> scope);
  unsigned addCarried(ValueRange aliases, unsigned scope);
  void addUse(ArrayRef<unsigned> users, Value value,
              SmallVectorImpl<const void *> &usedGroups);
  /// Adds the use of `value` by `item`, which stands in `block`.
  void addInput(unsigned item, Value value, Block *block);
  unsigned getScopeOfUse(Value value, Block *block) const;
  /// Ties `item` to the others of a stream or a port, the last of which is
  /// given.
  void joinStream(unsigned item, std::optional<unsigned> &last);
  /// The items that were met since there were `first` of them.
  SmallVector<unsigned> getMetSince(size_t first) const;

  void visitBlock(Block &block);
  void visitPlain(Operation *op);
  void visitCarried(Operation *op);
  void visitControl(Operation *op);
  void visitSubroutine(spatial::SubroutineOp subroutine);
  void visitCall(spatial::CallOp call);

  void addRefunds();
  void formNodes();
  void formGroups();

  ProgramGraph &graph;
  const CostModel &costs;
  Scopes scopes;
  bool weighted;

  llvm::IntEqClasses classes;
  SmallVector<Item> items;
  /// Each item where it is added, and again at each call that reaches it.
  SmallVector<unsigned> met;
  std::array<std::optional<unsigned>, 2> streams;
  std::map<unsigned, std::optional<unsigned>> ports;
  /// Groups by what their members share: a value, an op or an op's name.
  llvm::MapVector<const void *, Group> groups;
  /// The groups that a partition joins by following each control.
  DenseMap<Operation *, SmallVector<const void *>> groupsOfControl;
};
} // namespace

unsigned GraphBuilder::addItem(Size size, std::optional<unsigned> scope) {
  met.push_back(items.size());
  items.push_back({size, scope});
  classes.grow(items.size());
  return met.back();
}

/// Adds one variable, which the IR knows by each of `aliases`.
unsigned GraphBuilder::addCarried(ValueRange aliases, unsigned scope) {
  unsigned item =
      addItem(costs.getSize(scf::YieldOp::getOperationName()), scope);
  for (Value alias : aliases)
    graph.nodeOfValue[alias] = item;
  return item;
}

void GraphBuilder::addUse(ArrayRef<unsigned> users, Value value,
                          SmallVectorImpl<const void *> &usedGroups) {
  Operation *producer = value.getDefiningOp();
  auto home = graph.nodeOfValue.find(value);
  if (isa<MemRefType>(value.getType())) {
    classes.join(users.front(), home->second);
    return;
  }
  usedGroups.push_back(value.getAsOpaquePointer());
  Group &group = groups[usedGroups.back()];
  if (home != graph.nodeOfValue.end()) {
    if (group.nodes.empty())
      group.nodes.push_back(home->second);
    group.cutSize = costs.getTransferSize();
    group.weight =
        weighted ? scopes.getFrequency(value.getParentBlock()) : onceFrequency;
    graph.nodesWithValue[value].append(users.begin(), users.end());
  } else if (producer) {
    group.size = costs.getOwnSize(producer);
  } else {
    // A loop's counter becomes a variable wherever it is used.
    group.size = costs.getSize(scf::YieldOp::getOperationName());
  }
  llvm::append_range(group.nodes, users);
  if (home == graph.nodeOfValue.end() && producer)
    for (Value operand : producer->getOperands())
      addUse(users, operand, usedGroups);
}

/// The scope that a partition must follow to use `value` in `block`. A message
/// can be sent inside a branch, but is sent ahead of a loop.
unsigned GraphBuilder::getScopeOfUse(Value value, Block *block) const {
  unsigned scope = scopes.find(block);
  if (isa<MemRefType>(value.getType()))
    return scope;
  if (!graph.nodeOfValue.contains(value)) {
    Operation *producer = value.getDefiningOp();
    if (!producer)
      return scopes.getTree().parents[scopes.find(value.getParentBlock())];
    for (Value operand : producer->getOperands())
      scope = std::min(scope, getScopeOfUse(operand, block));
    return scope;
  }
  while (block != value.getParentBlock()) {
    Operation *control = block->getParentOp();
    block = control->getBlock();
    if (!isa<scf::IfOp>(control))
      scope = scopes.find(block);
  }
  return scope;
}

void GraphBuilder::addInput(unsigned item, Value value, Block *block) {
  SmallVector<const void *> usedGroups;
  addUse(item, value, usedGroups);
  std::optional<unsigned> &scope = items[item].scope;
  scope = scopes.getTree().meet(*scope, getScopeOfUse(value, block));
}

void GraphBuilder::joinStream(unsigned item, std::optional<unsigned> &last) {
  classes.join(item, last.value_or(item));
  last = item;
  items[item].scope = 0;
}

SmallVector<unsigned> GraphBuilder::getMetSince(size_t first) const {
  return SetVector<unsigned>(met.begin() + first, met.end()).takeVector();
}

void GraphBuilder::visitPlain(Operation *op) {
  unsigned item = addItem(costs.getTotalSize(op), std::nullopt);
  if (!isa<spatial::StorageOp>(op))
    items[item].scope = scopes.find(op->getBlock());
  graph.nodeOfOp[op] = item;
  for (Value result : op->getResults())
    graph.nodeOfValue[result] = item;
  for (Value input : getInputs(op))
    addInput(item, input, op->getBlock());
  op->walk([&](Operation *nested) {
    if (usesHost(nested))
      joinStream(item, streams[isa<dataflow::ReadOp>(nested) ? Input : Output]);
    for (unsigned port : spatial::getPorts(nested))
      joinStream(item, ports[port]);
    if (Size shared = costs.getSharedSize(nested->getName())) {
      Group &group = groups[nested->getName().getAsOpaquePointer()];
      group.size = shared;
      group.nodes.push_back(item);
    }
  });
}

/// Adds the variables of a loop or branch, its contents, and the uses that set
/// the variables.
void GraphBuilder::visitCarried(Operation *op) {
  unsigned scope = scopes.find(op->getBlock());
  SmallVector<unsigned> results, entering;
  auto whileOp = dyn_cast<scf::WhileOp>(op);
  for (OpResult result : op->getResults()) {
    SmallVector<Value> aliases = {result};
    if (auto loop = dyn_cast<scf::ForOp>(op))
      aliases.push_back(loop.getRegionIterArg(result.getResultNumber()));
    if (whileOp)
      aliases.push_back(whileOp.getAfterArguments()[result.getResultNumber()]);
    results.push_back(addCarried(aliases, scope));
  }
  if (whileOp)
    for (Value argument : whileOp.getBeforeArguments())
      entering.push_back(addCarried(argument, scope));
  else
    entering = results;

  auto assign = [&](ArrayRef<unsigned> variables, ValueRange values) {
    for (auto [variable, value] : llvm::zip_equal(variables, values))
      addInput(variable, value, value.getParentBlock());
  };
  if (auto loop = dyn_cast<LoopLikeOpInterface>(op))
    assign(entering, loop.getInits());
  for (Region &region : op->getRegions()) {
    for (Block &block : region) {
      visitBlock(block);
      if (auto condition = dyn_cast<scf::ConditionOp>(block.back()))
        assign(results, condition.getArgs());
      else
        assign(entering, block.back().getOperands());
    }
  }
}

void GraphBuilder::visitControl(Operation *op) {
  size_t first = met.size();
  visitCarried(op);
  if (met.size() == first || dataflow::isEndlessLoop(op))
    graph.nodeOfOp[op] = addItem(0, scopes.find(op->getBlock()));
  // A core that writes could otherwise run on after the input has ended, or
  // past a loop that it does not know to be endless.
  if (dataflow::isEndlessLoop(op)) {
    joinStream(graph.nodeOfOp[op], streams[Input]);
    if (!isPacedByInput(op))
      joinStream(graph.nodeOfOp[op], streams[Output]);
  }

  SmallVector<unsigned> inside = getMetSince(first);
  graph.nodesInControl[op] = inside;
  groups[op] = {inside, costs.getOwnSize(op)};
  SmallVector<const void *> &joined = groupsOfControl[op] = {op};
  if (auto loop = dyn_cast<scf::ForOp>(op))
    addUse(inside, loop.getUpperBound(), joined);
  else if (auto loop = dyn_cast<scf::WhileOp>(op))
    addUse(inside, loop.getConditionOp().getCondition(), joined);
  else
    addUse(inside, cast<scf::IfOp>(op).getCondition(), joined);
}

void GraphBuilder::visitSubroutine(spatial::SubroutineOp subroutine) {
  size_t first = met.size();
  Block *body = subroutine.getBody();
  // Arguments and results change hands at the calls.
  unsigned outside = scopes.getTree().parents[scopes.find(body)];
  for (Value argument : body->getArguments())
    addCarried(argument, outside);
  visitBlock(*body);
  for (auto [number, value] : llvm::enumerate(subroutine.getYielded())) {
    SmallVector<Value> aliases;
    for (Operation *call : subroutine->getUsers())
      aliases.push_back(call->getResult(number));
    addInput(addCarried(aliases, outside), value, body);
  }
  SmallVector<unsigned> inside = getMetSince(first);
  graph.nodesInControl[subroutine] = inside;
  groups[subroutine] = {inside, costs.getOwnSize(subroutine)};
}

void GraphBuilder::visitCall(spatial::CallOp call) {
  spatial::SubroutineOp callee = call.getSubroutine();
  for (auto [parameter, value] :
       llvm::zip(callee.getBody()->getArguments(), call.getArguments()))
    addInput(graph.nodeOfValue.at(parameter), value, call->getBlock());
  const SmallVector<unsigned> &inside = graph.nodesInControl.at(callee);
  met.append(inside);
  groups[call] = {inside, costs.getOwnSize(call)};
  groupsOfControl[call] = {call, callee};
}

void GraphBuilder::visitBlock(Block &block) {
  for (Operation &op : block.without_terminator()) {
    if (isLoopOrBranch(&op))
      visitControl(&op);
    else if (auto subroutine = dyn_cast<spatial::SubroutineOp>(op))
      visitSubroutine(subroutine);
    else if (auto call = dyn_cast<spatial::CallOp>(op))
      visitCall(call);
    else if (!costs.isRecomputed(&op))
      visitPlain(&op);
  }
}

void GraphBuilder::addRefunds() {
  graph.problem.scopes = scopes.getTree();
  for (unsigned scope = 1; scope < scopes.getTree().size(); ++scope) {
    DenseSet<const void *> keys;
    for (unsigned control : scopes.getLeading(scope).set_bits())
      keys.insert_range(groupsOfControl[scopes.getControls()[control]]);
    PartitionProblem::Refund &refund = graph.problem.refunds.emplace_back();
    for (const void *key : keys) {
      const Group &group = groups[key];
      refund.size += group.size + group.cutSize;
      refund.cost += group.weight;
    }
  }
}

static void renumber(SmallVector<unsigned> &items,
                     const llvm::IntEqClasses &classes) {
  for (unsigned &item : items)
    item = classes[item];
  llvm::sort(items);
  items.erase(llvm::unique(items), items.end());
}

/// Renumbers every item as the node that it is part of.
void GraphBuilder::formNodes() {
  classes.compress();
  std::vector<PartitionProblem::Node> &nodes = graph.problem.nodes;
  nodes.resize(classes.getNumClasses());
  BitVector hasScope(nodes.size());
  for (auto [number, item] : llvm::enumerate(items)) {
    PartitionProblem::Node &node = nodes[classes[number]];
    node.size += item.size;
    if (!item.scope)
      continue;
    node.scope = hasScope[classes[number]]
                     ? scopes.getTree().meet(node.scope, *item.scope)
                     : *item.scope;
    hasScope.set(classes[number]);
  }
  graph.dataSizes.resize(nodes.size());
  for (auto &[op, item] : graph.nodeOfOp) {
    item = classes[item];
    if (auto array = dyn_cast<spatial::StorageOp>(op)) {
      graph.dataSizes[item] += costs.getOwnSize(op);
      nodes[item].numLinks += array.getBank();
    }
  }
  for (unsigned &item : llvm::make_second_range(graph.nodeOfValue))
    item = classes[item];
  for (auto &[value, users] : graph.nodesWithValue)
    renumber(users, classes);
  for (auto &[control, inside] : graph.nodesInControl)
    renumber(inside, classes);
  for (std::optional<unsigned> stream : streams)
    if (stream)
      graph.streamNodes.insert(classes[*stream]);
  if (ports.empty())
    return;
  graph.problem.maxLinks = PartitionProblem::maxLinksOfProcess;
  for (std::optional<unsigned> item : llvm::make_second_range(ports))
    ++nodes[classes[*item]].numLinks;
  // The host takes the link that points off the chip.
  for (unsigned node : graph.streamNodes)
    ++nodes[node].numLinks;
}

/// Groups with the same nodes become one, as all the calls of a subroutine do.
void GraphBuilder::formGroups() {
  std::map<SmallVector<unsigned>, size_t> numbers;
  for (Group &group : llvm::make_second_range(groups)) {
    renumber(group.nodes, classes);
    if (group.nodes.size() == 1)
      graph.problem.nodes[group.nodes.front()].size += group.size;
    if (group.nodes.size() <= 1 || (group.size == 0 && group.weight == 0))
      continue;
    auto [number, isNew] =
        numbers.try_emplace(group.nodes, graph.problem.groups.size());
    if (isNew)
      graph.problem.groups.push_back({group.nodes});
    Group &merged = graph.problem.groups[number->second];
    merged.size += group.size;
    merged.cutSize += group.cutSize;
    merged.weight += group.weight;
  }
}

void GraphBuilder::run() {
  visitBlock(graph.main.front());
  addRefunds();
  formNodes();
  formGroups();
}

void ProgramGraph::addNodesAndGroups(bool weighted) {
  GraphBuilder(*this, weighted).run();
}
