//===- FlowGraph.cpp - The paths through a node's code --------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "FlowGraph.h"

#include "llvm/ADT/BitVector.h"
#include "llvm/ADT/DenseMap.h"

using namespace espalier;
using namespace espalier::superopt;
using ga144::Item;
using ga144::Operand;
using llvm::Error;

namespace {

/// Bounds the copies of subroutines, and ends the expansion of recursion.
constexpr unsigned maxSteps = 8192;

class GraphBuilder {
public:
  explicit GraphBuilder(const ga144::NodeProgram &node)
      : node(node), labelItems(node.labels.size(), FlowGraph::none) {
    for (auto [index, item] : llvm::enumerate(node.items))
      if (item.kind == Item::Kind::Label)
        labelItems[item.operand.label] = index;
  }

  llvm::Expected<FlowGraph> build();

private:
  using StepId = FlowGraph::StepId;

  bool isCodeAddress(Operand operand) const;
  Error checkItems() const;
  Error checkEntryPoints() const;
  unsigned resolve(Operand target) const;
  StepId getStep(unsigned item, StepId call);
  void connect(StepId from, unsigned item, StepId call, bool taken);
  Error expand(StepId id);

  const ga144::NodeProgram &node;
  llvm::SmallVector<unsigned> labelItems;
  llvm::DenseMap<std::pair<unsigned, StepId>, StepId> stepIds;
  FlowGraph graph;
  bool goesIdle = false;
};

} // namespace

bool GraphBuilder::isCodeAddress(Operand operand) const {
  if (operand.isConstant() || labelItems[operand.label] == FlowGraph::none)
    return false;
  for (const Item &item :
       llvm::drop_begin(node.items, labelItems[operand.label]))
    if (item.kind != Item::Kind::Label && item.kind != Item::Kind::Align)
      return isCode(item);
  return false;
}

Error GraphBuilder::checkItems() const {
  bool takesAddress =
      (node.a && isCodeAddress(*node.a)) || (node.b && isCodeAddress(*node.b));
  bool isIdle = false;
  for (const Item &item : node.items) {
    if (item.verbatim && !ga144::isControl(item.opcode))
      return refuse("others may depend on its layout");
    if (item.verbatim && isLoopEnd(item.opcode) && isIdle)
      return refuse("it has a delay loop, so its timing may matter");
    isIdle = item.kind == Item::Kind::Label || (isIdle && item.is(Opcode::Nop));
    if (item.kind == Item::Kind::Literal || item.kind == Item::Kind::Data)
      takesAddress |= isCodeAddress(item.operand);
    else if (ga144::advancesP(item.opcode) || item.opcode == Opcode::Exchange)
      return refuse("it uses '" + ga144::getName(item.opcode) + "'");
  }
  return takesAddress ? refuse("it takes the address of code")
                      : Error::success();
}

/// An idle node runs what its neighbours send, so code that the node never
/// reaches by itself is there for them to call, with any state.
Error GraphBuilder::checkEntryPoints() const {
  llvm::BitVector accounted(node.items.size());
  for (const FlowGraph::Step &step : graph.steps)
    accounted.set(step.item);
  for (auto [label, item] : llvm::enumerate(labelItems))
    if (goesIdle && isCodeAddress(Operand::address(label)) && !accounted[item])
      return refuse("only a neighbour can call '" + node.labels[label].name +
                    "'");
  return Error::success();
}

/// The item that `target` leads to, if that does not depend on the packing.
unsigned GraphBuilder::resolve(Operand target) const {
  if (target.offset != 0)
    return FlowGraph::none;
  return target.isConstant() ? 0 : labelItems[target.label];
}

FlowGraph::StepId GraphBuilder::getStep(unsigned item, StepId call) {
  auto [it, isNew] = stepIds.try_emplace({item, call}, graph.steps.size());
  if (isNew)
    graph.steps.push_back({item, call});
  return it->second;
}

void GraphBuilder::connect(StepId from, unsigned item, StepId call,
                           bool taken) {
  StepId to = getStep(item, call);
  graph.steps[from].successors.push_back({to, taken});
  graph.steps[to].predecessors.push_back(from);
}

Error GraphBuilder::expand(StepId id) {
  unsigned index = graph.steps[id].item;
  StepId call = graph.steps[id].call;
  if (index >= node.items.size() ||
      node.items[index].kind == Item::Kind::Data ||
      (node.items[index].kind == Item::Kind::Org && index != 0))
    return refuse("it runs past the end of its code");

  const Item &item = node.items[index];
  if (item.opcode == Opcode::Return) {
    if (call == FlowGraph::none)
      return refuse("it returns without having been called");
    connect(id, graph.steps[call].item + 1, graph.steps[call].call, true);
    return Error::success();
  }
  if (item.opcode != Opcode::Jump && item.opcode != Opcode::Call)
    connect(id, index + 1, call, false);
  if (!ga144::isControl(item.opcode))
    return Error::success();

  if (item.operand == Operand::constant(ga144::warmAddress)) {
    goesIdle = true;
    return Error::success();
  }
  if (!item.operand.isConstant() && resolve(item.operand) != FlowGraph::none) {
    connect(id, resolve(item.operand), item.opcode == Opcode::Call ? id : call,
            true);
    return Error::success();
  }
  return refuse("it branches to a port, to ROM or to a numbered address");
}

llvm::Expected<FlowGraph> GraphBuilder::build() {
  if (Error error = checkItems())
    return error;
  if (resolve(node.entry) == FlowGraph::none)
    return refuse("it does not start at a label");
  getStep(resolve(node.entry), FlowGraph::none);
  for (StepId id = 0; id < graph.steps.size(); ++id) {
    if (id > maxSteps)
      return refuse("its calls nest too deeply");
    if (Error error = expand(id))
      return error;
  }
  if (Error error = checkEntryPoints())
    return error;
  return std::move(graph);
}

llvm::Expected<FlowGraph> FlowGraph::build(const ga144::NodeProgram &node) {
  return GraphBuilder(node).build();
}
