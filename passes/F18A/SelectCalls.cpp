//===- SelectCalls.cpp - Selecting calls ----------------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "Selector.h"

#include "espalier/Dialect/F18A/F18AOps.h"

using namespace mlir;
using namespace espalier;
using namespace espalier::f18a;
using namespace espalier::f18a::codegen;

//===----------------------------------------------------------------------===//
// The return stack
//===----------------------------------------------------------------------===//

namespace {
/// Shares out the return stack: first to arithmetic and calls, then to the
/// counters of loops from the inside out. Other loops count in a variable.
struct ReturnStackBudget {
  /// One cell is kept for a value that has to leave A.
  static constexpr unsigned capacity = ga144::returnStackDepth - 1;

  /// The cells that `op` needs, if `depth` return addresses lie below.
  unsigned getHeight(Operation *op, unsigned depth) {
    if (auto call = dyn_cast<spatial::CallOp>(op))
      return 1 + heights.lookup(call.getSubroutine());
    if (isa<arith::DivSIOp, arith::DivUIOp, arith::RemSIOp, arith::RemUIOp,
            dataflow::MulShiftOp, InvokeOp>(op))
      return capacity - maxCallDepth;

    unsigned height = 2;
    for (Region &region : op->getRegions())
      for (Operation &inner : region.getOps())
        height = std::max(height, getHeight(&inner, depth));
    if (!isa<scf::ForOp>(op))
      return height;
    if (depth + height < capacity)
      return height + 1;
    loopsWithoutCounter.insert(op);
    return height;
  }

  DenseMap<Operation *, unsigned> heights;
  DenseSet<Operation *> loopsWithoutCounter;
};
} // namespace

DenseSet<Operation *> codegen::findLoopsWithoutCounter(spatial::CoreOp core) {
  DenseMap<Operation *, unsigned> depths = findCallDepths(core);
  ReturnStackBudget budget;
  for (Operation &op : core.getOps()) {
    unsigned height = budget.getHeight(&op, depths.lookup(&op));
    if (isa<spatial::SubroutineOp>(op))
      budget.heights[&op] = height;
  }
  return std::move(budget.loopsWithoutCounter);
}

//===----------------------------------------------------------------------===//
// Calls
//===----------------------------------------------------------------------===//

/// Further arguments and results pass through memory.
static constexpr unsigned maxOnStack = 6;

/// Stores the values that the stack has no room for, and takes them off.
void Selector::post(Values &values, Word mailbox) {
  for (; values.size() > maxOnStack; values.pop_back())
    builder.append(
        {.kind = Node::Store,
         .operands = {values.back(),
                      constant(mailbox + values.size() - 1 - maxOnStack)},
         .writes = getArrayResource(mailbox)},
        0);
}

/// Loads posted values until there are `count`.
void Selector::collect(Values &values, unsigned count, Word mailbox) {
  while (values.size() < count)
    values.append(builder.append(
        {.kind = Node::Load,
         .operands = {constant(mailbox + values.size() - maxOnStack)},
         .reads = getArrayResource(mailbox)},
        1));
}

Values Selector::call(std::pair<Operation *, unsigned> key, Values arguments,
                      unsigned numResults, Body body) {
  if (!callees.contains(key)) {
    unsigned numArguments = arguments.size();
    Word mailbox = graph.data.size();
    graph.data.resize(
        mailbox + std::max({numArguments, numResults, maxOnStack}) - maxOnStack,
        Item::data(Operand(), builder.origin));
    BlockId block = graph.addBlock(1);
    builder.fill(block, [&] {
      Values parameters =
          addArguments(block, std::min(numArguments, maxOnStack));
      collect(parameters, numArguments, mailbox);
      Values results = body(parameters);
      post(results, mailbox);
      return results;
    });
    callees[key] = {NodeId(graph.nodes.size()), mailbox};
    graph.addNode(Graph::definitions,
                  {.kind = Node::Subroutine,
                   .blocks = {block},
                   .origin = network.origins.at(key.first)},
                  0);
  }

  auto [callee, mailbox] = callees.at(key);
  post(arguments, mailbox);
  Values results = builder.append({.kind = Node::Call,
                                   .operands = arguments,
                                   .callee = callee,
                                   .reads = graph.nodes[callee].reads,
                                   .writes = graph.nodes[callee].writes},
                                  std::min(numResults, maxOnStack));
  collect(results, numResults, mailbox);
  return results;
}

/// Whether to copy `body` to a call.
static bool inlines(mlir::Block &body, Style &style, Origin site) {
  // The first may well be no larger than its calls; the second may still fit.
  constexpr unsigned maxShort = 8, maxLong = 48;
  unsigned numOps = 0;
  bool hasCalls = false;
  body.walk([&](Operation *op) {
    numOps += !isa<arith::ConstantOp>(op);
    hasCalls |= isa<spatial::CallOp>(op);
  });
  if (hasCalls || numOps > maxLong)
    return false;
  return numOps <= maxShort ? style.has(Style::Inlining, site)
                            : style.ask({Style::Inlining, site});
}

void Selector::selectCall(spatial::CallOp op) {
  mlir::Block &body = *op.getSubroutine().getBody();
  auto selectBody = [&](ArrayRef<ValueId> arguments) {
    Scope scope(*this);
    define(body.getArguments(), arguments);
    return builder.computeAll(select(body));
  };
  Values arguments = get(op.getArguments());
  define(op.getResults(), inlines(body, style, builder.origin)
                              ? selectBody(arguments)
                              : call({op.getSubroutine(), 0}, arguments,
                                     op.getNumResults(), selectBody));
}
