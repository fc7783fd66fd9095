//===- Reorder.cpp - Choosing the one order of all messages ---------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "passes/Timing/Reorder.h"
#include "espalier/Dialect/Dataflow/DataflowOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/IRMapping.h"
#include "passes/Common/Residual.h"
#include "passes/Common/Transfers.h"
#include "passes/Timing/OpTimes.h"
#include "passes/Timing/OrderProblem.h"
#include "passes/Timing/Timelines.h"

using namespace mlir;
using namespace espalier;

bool espalier::hasOnlyPlainEffects(Operation *root) {
  return !root->walk([&](Operation *op) {
                bool isPlain =
                    op->getNumRegions() != 0 || isMemoryEffectFree(op) ||
                    usesHost(op) ||
                    isa<memref::LoadOp, memref::StoreOp, spatial::ActorOp,
                        spatial::CallOp, spatial::IterationOp,
                        spatial::StorageOp>(op);
                return isPlain && !isa<spatial::BoundOpInterface>(op)
                           ? WalkResult::advance()
                           : WalkResult::interrupt();
              })
              .wasInterrupted();
}

/// Gives each op of `compute` a region of its own, so that messages can go
/// between them.
static void divideCompute(spatial::ComputeOp compute) {
  Block *body = compute.getBody();
  if (llvm::hasNItemsOrLess(*body, 2))
    return;
  OpBuilder builder(compute);
  IRMapping placed;
  placed.map(body->getArguments(), compute.getInputs());
  for (Operation &op : body->without_terminator()) {
    auto inputs = llvm::filter_to_vector(
        getInputs(&op), [&](Value input) { return placed.contains(input); });
    auto part = spatial::ComputeOp::create(
        builder, op.getLoc(),
        llvm::map_to_vector(op.getResultTypes(),
                            [&](Type type) -> Type {
                              return spatial::PlacedType::get(
                                  type, compute.getPartition());
                            }),
        compute.getPartition(), llvm::map_to_vector(inputs, [&](Value input) {
          return placed.lookup(input);
        }));
    OpBuilder::InsertionGuard guard(builder);
    Block *block = builder.createBlock(&part.getRegion());
    IRMapping plain;
    for (Value input : inputs)
      plain.map(input, block->addArgument(input.getType(), input.getLoc()));
    spatial::YieldOp::create(builder, op.getLoc(),
                             builder.clone(op, plain)->getResults());
    placed.map(op.getResults(), part.getResults());
  }
  compute.replaceAllUsesWith(
      llvm::map_to_vector(body->back().getOperands(),
                          [&](Value value) { return placed.lookup(value); }));
  compute.erase();
}

static bool neverEnds(Operation *op) {
  auto loop = dyn_cast<spatial::WhileOp>(op);
  return loop ? loop.getConditionOp().getTest() == spatial::Test::Always
              : dataflow::isEndlessLoop(op);
}

namespace {
/// States the problem of each block, and applies its answer.
class Reorderer {
public:
  Reorderer(func::FuncOp main, const ReorderStyle &style);

  void reorder(Block &block, double work);

private:
  /// The arrays and streams that an op uses, and whether it changes each.
  using Resources = llvm::MapVector<const void *, bool>;

  const Resources &getResources(Operation *op);
  OrderProblem::Task describe(Operation *op, OrderProblem &problem,
                              DenseMap<Value, unsigned> &variables);
  void addDependences(ArrayRef<Operation *> ops, OrderProblem &problem);

  func::FuncOp main;
  PartitionedTimelines timelines;
  spatial::Participants participants;
  std::vector<unsigned> stages;
  std::set<unsigned> actors;
  std::map<Operation *, Resources> resources;
  /// A program that ends when its input does must have written all it can.
  bool isEndless = false;
};
} // namespace

Reorderer::Reorderer(func::FuncOp main, const ReorderStyle &style)
    : main(main), timelines(main) {
  main.walk([&](Operation *op) {
    isEndless |= neverEnds(op);
    if (auto actor = dyn_cast<spatial::ActorOp>(op))
      actors.insert(actor.getPartition());
  });
  if (!style.stages.empty())
    for (unsigned core : timelines.getCores())
      stages.push_back(llvm::find(style.stages, core) - style.stages.begin());
}

const Reorderer::Resources &Reorderer::getResources(Operation *op) {
  auto [entry, isNew] = resources.try_emplace(op);
  Resources &found = entry->second;
  if (!isNew)
    return found;
  op->walk([&](Operation *nested) {
    if (auto call = dyn_cast<spatial::CallOp>(nested)) {
      for (auto [resource, changes] : getResources(call.getSubroutine()))
        found[resource] |= changes;
    } else if (isa<memref::LoadOp, memref::StoreOp>(nested)) {
      found[nested->getOperands().drop_back().back().getDefiningOp()] |=
          isa<memref::StoreOp>(nested);
    } else if (isEndless && (usesHost(nested) || neverEnds(nested))) {
      found[main] = true;
    } else if (usesHost(nested)) {
      unsigned partition =
          nested->getParentOfType<spatial::ComputeOp>().getPartition();
      found[&timelines.getCores()[partition]] = true;
    }
  });
  return found;
}

OrderProblem::Task Reorderer::describe(Operation *op, OrderProblem &problem,
                                       DenseMap<Value, unsigned> &variables) {
  // The back end keeps shorter work wherever its stack code is best.
  constexpr double longWork = 30;
  OrderProblem::Task task{timelines.get(op),
                          llvm::to_vector<2>(participants.get(op))};
  bool isCompute = isa<spatial::ComputeOp>(op);
  task.isAnchor =
      !isCompute || !isMemoryEffectFree(op) || estimateTime(op) >= longWork;
  for (Value input : getInputs(op))
    if (variables.contains(input))
      task.uses.push_back(variables.at(input));
  bool isConstant = isCompute && !task.isAnchor && op->getNumOperands() == 0;
  for (Value result : op->getResults()) {
    if (isConstant || result.use_empty())
      continue;
    task.results.push_back(variables[result] = problem.homes.size());
    problem.homes.push_back(*spatial::getPartition(result.getType()));
  }
  return task;
}

void Reorderer::addDependences(ArrayRef<Operation *> ops,
                               OrderProblem &problem) {
  struct History {
    std::optional<unsigned> writer;
    SmallVector<unsigned> readers;
  };
  DenseMap<const void *, History> histories;
  std::set<unsigned> awake;
  for (auto [number, op, task] : llvm::enumerate(ops, problem.tasks)) {
    auto use = [&](const void *resource, bool changes) {
      History &history = histories[resource];
      if (history.writer)
        task.after.push_back(*history.writer);
      if (!changes)
        return history.readers.push_back(number);
      llvm::append_range(task.after, history.readers);
      history = {number, {}};
    };
    for (Value input : getInputs(op))
      use(input.getAsOpaquePointer(), false);
    for (Value result : op->getResults())
      use(result.getAsOpaquePointer(), true);
    for (auto [resource, changes] : getResources(op))
      use(resource, changes);
    // An actor begins with a receive. So up to the first one, its tasks keep
    // their order, and its others follow.
    for (unsigned core : task.cores) {
      if (auto actor = actors.find(core);
          actor != actors.end() && task.isAnchor)
        use(&*actor, !awake.contains(core));
      if (isa<spatial::MoveOp>(op))
        awake.insert(core);
    }
  }
}

void Reorderer::reorder(Block &block, double work) {
  auto ops = llvm::filter_to_vector(
      llvm::make_pointer_range(block.without_terminator()), [](Operation *op) {
        return !isa<spatial::ActorOp, spatial::IterationOp, spatial::StorageOp,
                    spatial::SubroutineOp>(op);
      });
  if (llvm::none_of(ops, llvm::IsaPred<spatial::MoveOp>) ||
      countSteps(timelines.get(block)) > maxSimulatedSteps)
    return;

  OrderProblem problem;
  problem.passes = std::max(estimatePasses(block.getParentOp()), 1.0);
  problem.stages = stages;
  DenseMap<Value, unsigned> variables;
  for (Value argument : block.getArguments()) {
    variables[argument] = problem.homes.size();
    problem.homes.push_back(*spatial::getPartition(argument.getType()));
  }
  for (Operation *op : ops)
    problem.tasks.push_back(describe(op, problem, variables));
  problem.end = describe(block.getTerminator(), problem, variables);
  addDependences(ops, problem);

  Order order = findOrder(problem, timelines.getCores(), work);
  if (!isValidOrder(problem, order))
    llvm::report_fatal_error("an order of messages breaks a dependence");
  for (unsigned task : order)
    ops[task]->moveBefore(block.getTerminator());
}

void espalier::reorderMessages(func::FuncOp main, const ReorderStyle &style) {
  if (!hasOnlyPlainEffects(main))
    return;
  main->setAttr(orderedAttrName, UnitAttr::get(main.getContext()));
  main.walk(divideCompute);
  Scopes scopes(main);
  Reorderer reorderer(main, style);
  // A block gets work by its share of the messages, and inner ones go first.
  constexpr double baseWork = 3e6;
  auto countMessages = [&](Block *block) {
    return double(scopes.getFrequency(block)) *
           llvm::range_size(block->getOps<spatial::MoveOp>());
  };
  double total =
      1 + llvm::sum_of(llvm::map_range(scopes.getBlocks(), countMessages));
  for (Block *block : llvm::reverse(scopes.getBlocks()))
    reorderer.reorder(*block,
                      baseWork * style.effort * countMessages(block) / total);
}
