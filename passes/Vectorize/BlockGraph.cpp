//===- BlockGraph.cpp - A block as a packing problem ----------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "passes/Vectorize/BlockGraph.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/Transforms/RegionUtils.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace espalier;
using namespace espalier::packing;

/// Typical of the x86 and Arm processors of today.
static Node describeOperation(Operation *op) {
  using enum Node::Role;
  if (op->getNumResults() != 1 || !isPackable(op->getResult(0).getType()))
    return {.cost = 1, .latency = 1};
  return TypeSwitch<Operation *, Node>(op)
      .Case<arith::AddFOp, arith::MulFOp>([](auto) -> Node {
        return {.role = Packable, .cost = 1, .latency = 3.5, .commutes = true};
      })
      .Case([](arith::SubFOp) -> Node {
        return {.role = Packable, .cost = 1, .latency = 3.5};
      })
      .Case<arith::NegFOp, math::AbsFOp>([](auto) -> Node {
        return {.role = Packable, .cost = 1, .latency = 1};
      })
      .Case([](arith::DivFOp) -> Node {
        return {.role = Packable, .cost = 10, .latency = 13};
      })
      .Case([](math::SqrtOp) -> Node {
        return {.role = Packable, .cost = 18, .latency = 19};
      })
      .Default(Node{.cost = 1, .latency = 4});
}

/// What `argument`, of either block of an `scf.while`, is in the next trip, if
/// the other block only passes that on.
static Value getNextValue(BlockArgument argument) {
  auto loop = cast<scf::WhileOp>(argument.getOwner()->getParentOp());
  auto getIncoming = [&](BlockArgument receiver) -> Value {
    return receiver.getOwner() == loop.getBeforeBody()
               ? loop.getYieldOp().getOperand(receiver.getArgNumber())
               : loop.getConditionOp().getArgs()[receiver.getArgNumber()];
  };
  auto passed = dyn_cast<BlockArgument>(getIncoming(argument));
  return passed && passed.getOwner()->getParentOp() == loop
             ? getIncoming(passed)
             : nullptr;
}

NodeId BlockGraph::add(Node node, Operation *op, Value value) {
  problem.nodes.push_back(std::move(node));
  ops.push_back(op);
  values.push_back(value);
  if (value)
    nodeOf[value] = values.size() - 1;
  return values.size() - 1;
}

NodeId BlockGraph::getNode(Value value) {
  if (auto known = nodeOf.find(value); known != nodeOf.end())
    return known->second;
  return add({matchPattern(value, m_Constant()) ? Node::Role::Constant
                                                : Node::Role::Input},
             nullptr, value);
}

void BlockGraph::classify(Node &node, const void *operation, Type type) {
  node.kind =
      kinds.try_emplace({operation, type}, kinds.size() + 1).first->second;
  node.width = vectorBits / type.getIntOrFloatBitWidth();
}

void BlockGraph::addCarried(Block &block) {
  // State beyond the registers costs a load and a store in each trip.
  constexpr unsigned numRegisters = 16;
  float cost = block.getNumArguments() > numRegisters ? 1 : 0;
  for (BlockArgument argument : block.getArguments()) {
    if (!isPackable(argument.getType()))
      continue;
    Node node = {.role = Node::Role::Carried, .cost = cost};
    classify(node, getNextValue(argument) ? &block : nullptr,
             argument.getType());
    add(std::move(node), nullptr, argument);
  }
}

void BlockGraph::addAccess(Operation *op, FreeAccesses::Place place) {
  Node node = {.role = Node::Role::Packable, .cost = 1, .latency = 4};
  node.offset = place.offset;
  classify(node, place.array.getAsOpaquePointer(),
           getElementTypeOrSelf(place.array));
  bool isStore = op->getNumResults() == 0;
  if (isStore)
    node.operands = {getNode(op->getOperand(0))};
  add(std::move(node), op, isStore ? Value() : op->getResult(0));
}

void BlockGraph::addOperation(Operation *op) {
  std::optional<FreeAccesses::Place> place = freeAccesses.getPlace(op);
  if (place && isPackable(getElementTypeOrSelf(place->array)))
    return addAccess(op, *place);
  Node node = describeOperation(op);
  for (Value operand : op->getOperands())
    node.operands.push_back(getNode(operand));
  visitUsedValuesDefinedAbove(op->getRegions(), [&](OpOperand *use) {
    node.operands.push_back(getNode(use->get()));
  });
  bool hasEffect = !isPure(op) && !place;
  if (hasEffect)
    node.follows = lastEffect;
  if (node.role == Node::Role::Packable)
    classify(node, op->getName().getAsOpaquePointer(),
             op->getResult(0).getType());
  NodeId id = add(std::move(node), op,
                  op->getNumResults() == 1 ? op->getResult(0) : Value());
  for (Value result : op->getResults())
    nodeOf[result] = id;
  if (hasEffect)
    lastEffect = id;
}

/// Connects the state to its next values, and adds a node that wants all else
/// that leaves the graph as scalars.
void BlockGraph::addLaterUses() {
  DenseSet<Value> carried;
  for (NodeId id : llvm::seq<NodeId>(values.size())) {
    if (problem.nodes[id].role != Node::Role::Carried)
      continue;
    if (Value next = getNextValue(cast<BlockArgument>(values[id]))) {
      NodeId operand = getNode(next);
      problem.nodes[id].operands = {operand};
      carried.insert(next);
    }
  }
  DenseSet<Operation *> members(ops.begin(), ops.end());
  Node later;
  for (auto [id, value] : llvm::enumerate(values)) {
    auto isLater = [&](Operation *user) {
      return user->getBlock() == value.getParentBlock() &&
             !members.contains(user);
    };
    if (value && problem.nodes[id].kind != 0 && !carried.contains(value) &&
        llvm::any_of(value.getUsers(), isLater))
      later.operands.push_back(id);
  }
  add(std::move(later), nullptr, nullptr);
}

BlockGraph::BlockGraph(ArrayRef<Operation *> window, unsigned vectorBits,
                       const FreeAccesses &freeAccesses)
    : vectorBits(vectorBits), freeAccesses(freeAccesses) {
  Block &block = *window.front()->getBlock();
  bool isWhole = window.front() == &block.front() &&
                 window.back()->getNextNode() == &block.back();
  problem.repeats = isWhole && isa<LoopLikeOpInterface>(block.getParentOp());
  if (isWhole && isa<scf::WhileOp>(block.getParentOp()))
    addCarried(block);
  for (Operation *op : window)
    if (!op->hasTrait<OpTrait::ConstantLike>())
      addOperation(op);
  addLaterUses();
}
