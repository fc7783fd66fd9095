//===- Graph.cpp - The dataflow graph of one core -------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "Graph.h"

#include "llvm/ADT/BitVector.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"

using namespace llvm;
using namespace espalier::f18a::codegen;

ValueId Graph::addVariable(BlockId block) {
  variables.push_back({.block = block});
  return variables.size() - 1;
}

BlockId Graph::addBlock(float trips) {
  blocks.emplace_back().trips = trips;
  return blocks.size() - 1;
}

Values Graph::addNode(BlockId block, Node node, unsigned numResults) {
  for (unsigned i = 0; i < numResults; ++i) {
    node.results.push_back(addVariable(block));
    variables.back().node = nodes.size();
  }
  for (BlockId inner : node.blocks) {
    for (NodeId child : blocks[inner].nodes) {
      node.reads |= nodes[child].reads;
      node.writes |= nodes[child].writes;
    }
  }
  blocks[block].nodes.push_back(nodes.size());
  return nodes.emplace_back(std::move(node)).results;
}

//===----------------------------------------------------------------------===//
// Dead code
//===----------------------------------------------------------------------===//

/// The values that decide what `node` does, as opposed to those it passes on.
static Values getControllingValues(const Graph &graph, const Node &node) {
  if (node.kind == Node::For)
    return {node.operands.back()};
  if (node.kind == Node::Subroutine)
    return graph.blocks[node.blocks[0]].yields;
  if (node.kind != Node::While)
    return node.operands;
  if (node.test == Opcode::Jump)
    return {};
  return {graph.blocks[node.blocks[0]].yields.back()};
}

/// For each variable, the values that it is computed from or is a copy of.
static std::vector<Values> getSources(const Graph &graph) {
  std::vector<Values> sources(graph.variables.size());
  auto link = [&](ArrayRef<ValueId> targets, ArrayRef<ValueId> values) {
    for (auto [target, value] : zip(targets, values))
      sources[target].push_back(value);
  };
  for (const Node &node : graph.nodes) {
    for (ValueId result : node.results)
      sources[result] = getControllingValues(graph, node);
    if (node.blocks.empty() || node.kind == Node::Subroutine)
      continue;
    const Block &first = graph.blocks[node.blocks.front()];
    const Block &last = graph.blocks[node.blocks.back()];
    link(node.results, node.kind == Node::For ? first.arguments : first.yields);
    link(node.kind == Node::If ? node.results : first.arguments, last.yields);
    link(first.arguments, node.operands);
  }
  return sources;
}

static BitVector findLiveVariables(const Graph &graph) {
  std::vector<Values> sources = getSources(graph);
  SmallVector<ValueId> worklist;
  for (const Node &node : graph.nodes)
    if (node.writes || node.kind == Node::Subroutine)
      append_range(worklist, getControllingValues(graph, node));

  BitVector live(graph.variables.size());
  while (!worklist.empty()) {
    ValueId value = worklist.pop_back_val();
    if (!isVariable(value) || live[value])
      continue;
    live.set(value);
    append_range(worklist, sources[value]);
  }
  return live;
}

/// Erases each dead one of `keys`, and the same position of all `lists`.
static void eraseDead(Values &keys, ArrayRef<Values *> lists,
                      const BitVector &live) {
  for (size_t i = keys.size(); i--;) {
    if (live[keys[i]])
      continue;
    keys.erase(keys.begin() + i);
    for (Values *list : lists)
      list->erase(list->begin() + i);
  }
}

static void findCallees(const Graph &graph, BlockId block, BitVector &called) {
  for (NodeId id : graph.blocks[block].nodes) {
    const Node &node = graph.nodes[id];
    for (BlockId inner : node.blocks)
      findCallees(graph, inner, called);
    if (node.callee != none && !called[node.callee])
      findCallees(graph, graph.nodes[node.callee].blocks[0],
                  called.set(node.callee));
  }
}

static void removeDeadCode(Graph &graph) {
  BitVector live = findLiveVariables(graph);
  for (Block &block : graph.blocks)
    erase_if(block.nodes, [&](NodeId id) {
      const Node &node = graph.nodes[id];
      return !node.writes && node.kind != Node::Subroutine &&
             none_of(node.results, [&](ValueId value) { return live[value]; });
    });
  BitVector called(graph.nodes.size());
  findCallees(graph, Graph::entry, called);
  erase_if(graph.blocks[Graph::definitions].nodes,
           [&](NodeId id) { return !called[id]; });

  for (Node &node : graph.nodes) {
    if (node.blocks.empty() || node.kind == Node::Subroutine)
      continue;
    Block &first = graph.blocks[node.blocks.front()];
    Block &last = graph.blocks[node.blocks.back()];
    if (node.kind == Node::If) {
      eraseDead(node.results, {&first.yields, &last.yields}, live);
    } else if (node.kind == Node::For) {
      eraseDead(first.arguments, {&node.operands, &node.results, &last.yields},
                live);
    } else {
      eraseDead(first.arguments, {&node.operands, &last.yields}, live);
      eraseDead(node.results, {&first.yields}, live);
    }
  }
}

//===----------------------------------------------------------------------===//
// Uses
//===----------------------------------------------------------------------===//

/// Derives the uses of a block and the captures of the nodes in it.
static void findUses(Graph &graph, BlockId id) {
  Block &block = graph.blocks[id];
  block.uses.clear();
  for (NodeId nodeId : block.nodes) {
    Node &node = graph.nodes[nodeId];
    SmallSetVector<ValueId, 8> captures;
    for (BlockId inner : node.blocks) {
      findUses(graph, inner);
      for (ValueId value : graph.blocks[inner].uses)
        if (!is_contained(node.blocks, graph.variables[value].block))
          captures.insert(value);
    }
    node.captures.assign(captures.begin(), captures.end());
    append_range(block.uses, node.captures);
    copy_if(node.operands, std::back_inserter(block.uses), isVariable);
  }
  copy_if(block.yields, std::back_inserter(block.uses), isVariable);
}

/// Moves each pure node that only one arm of an If needs into that arm.
/// `usedLater` are uses from outside the block.
static void sinkIntoArms(Graph &graph, BlockId id,
                         ArrayRef<ValueId> usedLater) {
  DenseMap<ValueId, BlockId> usedIn;
  auto noteUses = [&](ArrayRef<ValueId> values, BlockId where) {
    for (ValueId value : values)
      if (auto [entry, isNew] = usedIn.try_emplace(value, where);
          entry->second != where)
        entry->second = id;
  };
  auto getDestination = [&](const Node &node) {
    BlockId destination = none;
    for (ValueId result : node.results)
      if (auto found = usedIn.find(result); found != usedIn.end())
        destination = is_contained({none, found->second}, destination)
                          ? found->second
                          : id;
    return node.reads || node.writes || destination == none ? id : destination;
  };

  noteUses(graph.blocks[id].yields, id);
  noteUses(usedLater, id);
  std::vector<NodeId> nodes = std::exchange(graph.blocks[id].nodes, {});
  for (NodeId nodeId : reverse(nodes)) {
    const Node &node = graph.nodes[nodeId];
    BlockId destination = getDestination(node);
    std::vector<NodeId> &list = graph.blocks[destination].nodes;
    list.insert(list.begin(), nodeId);
    for (ValueId result : node.results)
      graph.variables[result].block = destination;

    noteUses(node.operands, destination);
    if (node.kind != Node::If || destination != id)
      noteUses(node.captures, destination);
    else
      for (BlockId arm : node.blocks)
        noteUses(graph.blocks[arm].uses, arm);
  }

  for (NodeId nodeId : graph.blocks[id].nodes) {
    const Node &node = graph.nodes[nodeId];
    for (BlockId inner : node.blocks) {
      bool isTest = node.kind == Node::While && inner == node.blocks[0];
      sinkIntoArms(graph, inner,
                   isTest ? ArrayRef(graph.blocks[node.blocks[1]].uses)
                          : ArrayRef<ValueId>());
    }
  }
}

//===----------------------------------------------------------------------===//
// Dependences and summaries
//===----------------------------------------------------------------------===//

static void linkInputs(Graph &graph, BlockId block, NodeId id) {
  Node &node = graph.nodes[id];
  for (ValueId value : concat<ValueId>(node.captures, node.operands)) {
    if (!isVariable(value) || graph.variables[value].block != block)
      continue;
    NodeId input = graph.variables[value].node;
    if (input == none || is_contained(node.inputs, input))
      continue;
    node.inputs.push_back(input);
    graph.nodes[input].users.push_back(id);
  }
}

static void linkEffects(Graph &graph, const Block &block) {
  struct History {
    NodeId writer = none;
    SmallVector<NodeId> readers;
  };
  SmallDenseMap<unsigned, History> histories;
  for (NodeId id : block.nodes) {
    Node &node = graph.nodes[id];
    for (Resources rest = node.reads | node.writes; rest; rest &= rest - 1) {
      unsigned bit = countr_zero(rest);
      History &history = histories[bit];
      if (history.writer != none)
        node.after.push_back(history.writer);
      if (node.writes >> bit & 1) {
        node.after.append(history.readers);
        history = {id, {}};
      } else {
        history.readers.push_back(id);
      }
    }
  }
}

static void linkYields(Graph &graph, const Node &node) {
  for (BlockId id : node.blocks) {
    if (node.kind >= Node::While && id == node.blocks[0])
      continue;
    const Values &targets = node.kind == Node::If
                                ? node.results
                                : graph.blocks[node.blocks[0]].arguments;
    for (auto [target, value] : zip(targets, graph.blocks[id].yields))
      if (isVariable(value) && graph.variables[value].block == id)
        graph.variables[value].feeds = target;
  }
}

static void assignFamily(Graph &graph, Node &node, RecipeBook &book) {
  auto family = find_if(graph.families, [&](const Family &family) {
    return family.primitive == node.primitive;
  });
  node.family = family - graph.families.begin();
  if (family == graph.families.end())
    graph.families.push_back({node.primitive, book.lookup(node.primitive)});
  ++graph.families[node.family].numNodes;
}

namespace {
/// What some code would like to find in A and B.
struct RegisterDemand {
  /// How often each constant is used, by whether it is an address.
  SmallMapVector<std::pair<unsigned, ValueId>, float, 8> constants;
  bool occupiesA = false;

  void add(const Graph &graph, const Node &node) {
    bool isAccess = node.kind == Node::Load || node.kind == Node::Store;
    for (const ValueId &operand : node.operands)
      if (isConstant(operand))
        constants[{isAccess && &operand == &node.operands.back(), operand}] +=
            1;
    if (isAccess)
      occupiesA |= isVariable(node.operands.back());
    if (node.kind == Node::Compute)
      occupiesA |= graph.families[node.family].recipes.front().clobbersA;
    occupiesA |= node.kind == Node::Call && node.callee == none;
    if (node.callee == none)
      return;
    const Node &callee = graph.nodes[node.callee];
    occupiesA |= callee.occupiesA;
    for (unsigned rank = 0; rank < callee.numAddresses; ++rank)
      constants[{true, callee.constants[rank]}] += 2.0F / (1 + rank);
  }

  void add(const RegisterDemand &inner, float trips) {
    for (auto [key, count] : inner.constants)
      constants[key] += count * trips;
    occupiesA |= inner.occupiesA;
  }

  void writeTo(Node &node) const {
    auto ranked = to_vector(constants);
    stable_sort(ranked, [](const auto &lhs, const auto &rhs) {
      return std::tie(lhs.first.first, lhs.second) >
             std::tie(rhs.first.first, rhs.second);
    });
    for (auto [isAddress, value] : make_first_range(ranked)) {
      node.constants.push_back(value);
      node.numAddresses += isAddress;
    }
    node.occupiesA = occupiesA;
  }
};
} // namespace

static RegisterDemand summarize(Graph &graph, BlockId block, RecipeBook &book) {
  RegisterDemand demand;
  linkEffects(graph, graph.blocks[block]);
  for (NodeId id : graph.blocks[block].nodes) {
    Node &node = graph.nodes[id];
    linkInputs(graph, block, id);
    linkYields(graph, node);
    if (node.kind == Node::Compute)
      assignFamily(graph, node, book);
    demand.add(graph, node);

    RegisterDemand inside;
    for (BlockId inner : node.blocks)
      inside.add(summarize(graph, inner, book), graph.blocks[inner].trips);
    inside.writeTo(node);
    demand.add(inside, 1);
  }
  return demand;
}

static void linkTwins(Graph &graph) {
  auto getShape = [&](NodeId id) {
    const Node &node = graph.nodes[id];
    return node.kind << 8 | node.primitive.kind;
  };
  std::map<SmallVector<int>, NodeId> firsts;
  for (const Block &block : graph.blocks) {
    for (NodeId id : block.nodes) {
      Node &node = graph.nodes[id];
      SmallVector<int> key = {getShape(id), int(node.results.size()),
                              int(count_if(node.operands, isVariable))};
      append_range(key, map_range(node.users, getShape));
      NodeId &first =
          graph.nodes[firsts.try_emplace(key, id).first->second].twin;
      node.twin = id;
      std::swap(first, node.twin);
    }
  }
}

void Graph::finish(RecipeBook &book) {
  removeDeadCode(*this);
  for (BlockId root : {definitions, entry}) {
    findUses(*this, root);
    sinkIntoArms(*this, root, {});
    findUses(*this, root);
    summarize(*this, root, book);
  }

  linkTwins(*this);

  SmallDenseMap<ValueId, unsigned> counts;
  unsigned most = 0;
  for (const Node &node : nodes)
    if (ValueId port = node.isTransfer() ? node.operands.back() : none;
        port != none && ++counts[port] > most)
      std::tie(busiestPort, most) = std::pair(port, counts[port]);
}
