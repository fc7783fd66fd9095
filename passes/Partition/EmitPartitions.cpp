//===- EmitPartitions.cpp - Writing out partitioned code ------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//
//
// Code is only ever appended to its block, and a loop or branch is appended
// after its regions are complete. So a value that is first missed deep inside a
// loop is moved in the block that defines it, ahead of that loop.
//
//===----------------------------------------------------------------------===//

#include "espalier/Dialect/Dataflow/DataflowOps.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/Matchers.h"
#include "passes/Common/Residual.h"
#include "passes/Partition/ProgramGraph.h"

using namespace mlir;
using namespace espalier;

namespace {
/// The body and inputs of a compute region that is being built.
struct ComputeBody {
  unsigned partition;
  std::unique_ptr<Block> block = std::make_unique<Block>();
  SmallVector<Value> inputs = {};
  IRMapping mapping = {};
};

class Emitter {
public:
  Emitter(const ProgramGraph &graph, const Assignment &assignment)
      : graph(graph), assignment(assignment),
        ids(graph.getPartitionIds(assignment)) {}

  /// The partitioned form of `block` without its terminator. The new block has
  /// a placed argument for each of `arguments`.
  Block *emitBlock(Block &block, Region &target, ValueRange arguments);

private:
  unsigned getPartition(unsigned node) const {
    return ids.at(assignment[node]);
  }
  unsigned getHome(Value value) const {
    return getPartition(graph.nodeOfValue.at(value));
  }
  std::set<unsigned> getPartitions(ArrayRef<unsigned> nodes) const;
  SmallVector<Type> getPlacedTypes(ValueRange values) const;
  bool isRecomputed(Value value) const {
    return value.getDefiningOp() && !graph.nodeOfValue.contains(value);
  }
  OpBuilder atEndOf(Block *original) const {
    // The new block has no parent yet to take the context from.
    OpBuilder builder(graph.main->getContext());
    builder.setInsertionPointToEnd(newBlocks.at(original));
    return builder;
  }
  void define(ValueRange values, ValueRange placed);

  bool needsMove(Value value, unsigned partition) const;
  void requestMoves(Value value, unsigned partition);
  Value getCopy(Value value, unsigned partition);
  Value materialize(Value value, unsigned partition, Block *block);
  SmallVector<Value> materializeFor(ValueRange variables, ValueRange values,
                                    Block *block);
  SmallVector<Value> materializeAll(Value value, Operation *control,
                                    Block *block);

  Value import(ComputeBody &body, Value value);
  ValueRange finish(ComputeBody &body, ValueRange results, Block *block,
                    Location loc);
  bool isUsedOutside(Value value, const SetVector<Operation *> &run) const;
  void emitRun(const SetVector<Operation *> &run, unsigned partition);

  void emitStorage(spatial::StorageOp storage);
  void emitYield(Block &block, ValueRange variables);
  void emitSpanning(scf::IfOp op);
  void emitSpanning(scf::ForOp op);
  void emitSpanning(scf::WhileOp op);
  void emitSpanning(spatial::SubroutineOp op);
  void emitSpanning(spatial::CallOp op);

  const ProgramGraph &graph;
  const Assignment &assignment;
  DenseMap<unsigned, unsigned> ids;
  DenseMap<Block *, Block *> newBlocks;
  DenseMap<Operation *, spatial::SubroutineOp> newSubroutines;
  /// The placed form of an original value in each partition that has it.
  DenseMap<std::pair<Value, unsigned>, Value> copies;
};
} // namespace

std::set<unsigned> Emitter::getPartitions(ArrayRef<unsigned> nodes) const {
  std::set<unsigned> partitions;
  for (unsigned node : nodes)
    partitions.insert(getPartition(node));
  return partitions;
}

SmallVector<Type> Emitter::getPlacedTypes(ValueRange values) const {
  return llvm::map_to_vector(values, [&](Value value) -> Type {
    return spatial::PlacedType::get(value.getType(), getHome(value));
  });
}

void Emitter::define(ValueRange values, ValueRange placed) {
  for (auto [value, copy] : llvm::zip_equal(values, placed))
    copies[{value, getHome(value)}] = copy;
}

bool Emitter::needsMove(Value value, unsigned partition) const {
  if (isRecomputed(value))
    return llvm::any_of(
        value.getDefiningOp()->getOperands(),
        [&](Value operand) { return needsMove(operand, partition); });
  return graph.nodeOfValue.contains(value) && getHome(value) != partition &&
         !copies.contains({value, partition});
}

void Emitter::requestMoves(Value value, unsigned partition) {
  if (isRecomputed(value))
    for (Value operand : value.getDefiningOp()->getOperands())
      requestMoves(operand, partition);
  else if (needsMove(value, partition))
    getCopy(value, partition);
}

Value Emitter::getCopy(Value value, unsigned partition) {
  if (Value copy = copies.lookup({value, partition}))
    return copy;
  if (!graph.nodeOfValue.contains(value)) {
    OpBuilder builder = atEndOf(value.getParentBlock());
    builder.setInsertionPointToStart(builder.getBlock());
    return copies[{value, partition}] = spatial::IterationOp::create(
               builder, value.getLoc(),
               spatial::PlacedType::get(value.getType(), partition));
  }
  // All moves of a value stand together, so that they can share a route.
  OpBuilder builder = atEndOf(value.getParentBlock());
  Value original = copies.at({value, getHome(value)});
  for (unsigned to : getPartitions(graph.nodesWithValue.at(value)))
    if (to != getHome(value))
      copies[{value, to}] =
          spatial::MoveOp::create(builder, value.getLoc(), original, to);
  return copies.at({value, partition});
}

/// A placed value for `value`, which is computed at the end of `block` if it is
/// not one that is moved.
Value Emitter::materialize(Value value, unsigned partition, Block *block) {
  if (!isRecomputed(value))
    return getCopy(value, partition);
  ComputeBody body{partition};
  import(body, value);
  return finish(body, value, block, value.getLoc()).front();
}

SmallVector<Value> Emitter::materializeFor(ValueRange variables,
                                           ValueRange values, Block *block) {
  SmallVector<Value> placed;
  for (auto [variable, value] : llvm::zip_equal(variables, values))
    placed.push_back(materialize(value, getHome(variable), block));
  return placed;
}

SmallVector<Value> Emitter::materializeAll(Value value, Operation *control,
                                           Block *block) {
  SmallVector<Value> placed;
  for (unsigned partition : getPartitions(graph.nodesInControl.at(control)))
    placed.push_back(materialize(value, partition, block));
  return placed;
}

/// Makes `value` available inside `body`.
Value Emitter::import(ComputeBody &body, Value value) {
  if (Value known = body.mapping.lookupOrNull(value))
    return known;
  if (isRecomputed(value)) {
    Operation *producer = value.getDefiningOp();
    for (Value operand : producer->getOperands())
      import(body, operand);
    body.block->push_back(producer->clone(body.mapping));
    return body.mapping.lookup(value);
  }
  Value copy = getCopy(value, body.partition);
  if (!isa<MemRefType>(value.getType())) {
    body.inputs.push_back(copy);
    copy = body.block->addArgument(value.getType(), value.getLoc());
  }
  body.mapping.map(value, copy);
  return copy;
}

/// Appends the compute op for `body` to the new form of `block`.
ValueRange Emitter::finish(ComputeBody &body, ValueRange results, Block *block,
                           Location loc) {
  SmallVector<Value> yielded;
  SmallVector<Type> types;
  for (Value result : results) {
    yielded.push_back(body.mapping.lookup(result));
    types.push_back(spatial::PlacedType::get(result.getType(), body.partition));
  }
  OpBuilder builder = atEndOf(block);
  auto compute = spatial::ComputeOp::create(builder, loc, types, body.partition,
                                            body.inputs);
  compute.getRegion().push_back(body.block.release());
  builder.setInsertionPointToEnd(compute.getBody());
  spatial::YieldOp::create(builder, loc, yielded);
  return compute.getResults();
}

bool Emitter::isUsedOutside(Value value,
                            const SetVector<Operation *> &run) const {
  return llvm::any_of(value.getUsers(), [&](Operation *user) {
    if (run.contains(run.front()->getBlock()->findAncestorOpInBlock(*user)))
      return false;
    return !graph.costs.isRecomputed(user) ||
           isUsedOutside(user->getResult(0), run);
  });
}

/// Emits consecutive ops of one partition as one compute region.
void Emitter::emitRun(const SetVector<Operation *> &run, unsigned partition) {
  if (run.empty())
    return;
  ComputeBody body{partition};
  SmallVector<Value> results;
  for (Operation *op : run) {
    for (Value input : getInputs(op))
      import(body, input);
    body.block->push_back(op->clone(body.mapping));
    for (Value result : op->getResults())
      if (isUsedOutside(result, run))
        results.push_back(result);
  }
  define(results,
         finish(body, results, run.front()->getBlock(), run.front()->getLoc()));
}

void Emitter::emitStorage(spatial::StorageOp storage) {
  Value copy = atEndOf(storage->getBlock()).clone(*storage)->getResult(0);
  copy.setType(MemRefType(MemRefType::Builder(storage.getType())
                              .setMemorySpace(spatial::PartitionAttr::get(
                                  storage.getContext(), getHome(storage)))));
  define(storage.getResult(), copy);
}

void Emitter::emitYield(Block &block, ValueRange variables) {
  SmallVector<Value> values =
      materializeFor(variables, block.back().getOperands(), &block);
  OpBuilder builder = atEndOf(&block);
  spatial::YieldOp::create(builder, block.back().getLoc(), values);
}

void Emitter::emitSpanning(scf::IfOp op) {
  std::array<Region, 2> arms;
  for (auto [original, arm] : llvm::zip(op->getRegions(), arms)) {
    if (original.empty()) {
      OpBuilder builder(op.getContext());
      spatial::IfOp::ensureTerminator(arm, builder, op.getLoc());
      continue;
    }
    emitBlock(original.front(), arm, {});
    emitYield(original.front(), op.getResults());
  }
  BranchCondition condition = analyzeCondition(op.getCondition());
  SmallVector<Value> subjects =
      materializeAll(condition.subject, op, op->getBlock());
  OpBuilder builder = atEndOf(op->getBlock());
  auto branch = spatial::IfOp::create(builder, op.getLoc(),
                                      getPlacedTypes(op.getResults()),
                                      condition.test, subjects);
  branch.getThenRegion().takeBody(arms[0]);
  branch.getElseRegion().takeBody(arms[1]);
  define(op.getResults(), branch.getResults());
}

void Emitter::emitSpanning(scf::ForOp op) {
  Region body;
  emitBlock(*op.getBody(), body, op.getRegionIterArgs());
  emitYield(*op.getBody(), op.getResults());

  OpBuilder builder = atEndOf(op->getBlock());
  IntegerAttr staticCount;
  SmallVector<Value> counts;
  if (APInt count; matchPattern(op.getUpperBound(), m_ConstantInt(&count)))
    staticCount = builder.getI64IntegerAttr(count.getLimitedValue(INT64_MAX));
  else
    counts = materializeAll(op.getUpperBound(), op, op->getBlock());
  SmallVector<Value> inits =
      materializeFor(op.getResults(), op.getInitArgs(), op->getBlock());
  auto loop =
      spatial::ForOp::create(builder, op.getLoc(), ValueRange(inits).getTypes(),
                             staticCount, counts, inits);
  loop.getRegion().takeBody(body);
  define(op.getResults(), loop.getResults());
}

void Emitter::emitSpanning(scf::WhileOp op) {
  Region before, after;
  Block *test = op.getBeforeBody();
  emitBlock(*test, before, op.getBeforeArguments());
  scf::ConditionOp original = op.getConditionOp();
  BranchCondition condition = analyzeCondition(original.getCondition());
  SmallVector<Value> subjects;
  if (dataflow::isEndlessLoop(op)) {
    condition.test = spatial::Test::Always;
    // With no condition to show it, this says that the loop's node takes part.
    ComputeBody nothing{getPartition(graph.nodeOfOp.lookup(op))};
    finish(nothing, {}, test, op.getLoc());
  } else {
    subjects = materializeAll(condition.subject, op, test);
  }
  SmallVector<Value> values =
      materializeFor(op.getResults(), original.getArgs(), test);
  OpBuilder builder = atEndOf(test);
  spatial::ConditionOp::create(builder, original.getLoc(), condition.test,
                               subjects, values);

  emitBlock(*op.getAfterBody(), after, op.getAfterArguments());
  emitYield(*op.getAfterBody(), op.getBeforeArguments());

  SmallVector<Value> inits =
      materializeFor(op.getBeforeArguments(), op.getInits(), op->getBlock());
  builder = atEndOf(op->getBlock());
  auto loop = spatial::WhileOp::create(builder, op.getLoc(),
                                       getPlacedTypes(op.getResults()), inits);
  loop.getBefore().takeBody(before);
  loop.getAfter().takeBody(after);
  define(op.getResults(), loop.getResults());
}

void Emitter::emitSpanning(spatial::SubroutineOp op) {
  Region body;
  emitBlock(*op.getBody(), body, op.getBody()->getArguments());
  // All calls have their results in the same partitions.
  emitYield(*op.getBody(), op->user_begin()->getResults());
  OpBuilder builder = atEndOf(op->getBlock());
  auto subroutine = spatial::SubroutineOp::create(builder, op.getLoc());
  subroutine.getRegion().takeBody(body);
  newSubroutines[op] = subroutine;
}

void Emitter::emitSpanning(spatial::CallOp op) {
  spatial::SubroutineOp callee = op.getSubroutine();
  SmallVector<Value> arguments = materializeFor(
      callee.getBody()->getArguments(), op.getArguments(), op->getBlock());
  OpBuilder builder = atEndOf(op->getBlock());
  auto call = spatial::CallOp::create(builder, op.getLoc(),
                                      newSubroutines.at(callee), arguments);
  define(op.getResults(), call.getResults());
}

/// A compute region can neither hold a subroutine nor call one.
static bool involvesSubroutine(Operation *op) {
  return isa<spatial::SubroutineOp>(op) || op->walk([](spatial::CallOp) {
                                               return WalkResult::interrupt();
                                             }).wasInterrupted();
}

Block *Emitter::emitBlock(Block &block, Region &target, ValueRange arguments) {
  Block *emitted = newBlocks[&block] = &target.emplaceBlock();
  for (auto [argument, type] : llvm::zip(arguments, getPlacedTypes(arguments)))
    emitted->addArgument(type, argument.getLoc());
  define(arguments, emitted->getArguments());

  SetVector<Operation *> run;
  unsigned runPartition = 0;
  auto endRun = [&] {
    emitRun(run, runPartition);
    run.clear();
  };
  for (Operation &op : block.without_terminator()) {
    std::set<unsigned> partitions;
    if (graph.nodesInControl.contains(&op))
      partitions = getPartitions(graph.nodesInControl.at(&op));
    else if (graph.nodeOfOp.contains(&op))
      partitions = {getPartition(graph.nodeOfOp.lookup(&op))};

    if (auto storage = dyn_cast<spatial::StorageOp>(op)) {
      emitStorage(storage);
    } else if (partitions.size() > 1 || involvesSubroutine(&op)) {
      endRun();
      llvm::TypeSwitch<Operation *>(&op)
          .Case<scf::IfOp, scf::ForOp, scf::WhileOp, spatial::SubroutineOp,
                spatial::CallOp>([&](auto control) { emitSpanning(control); });
    } else if (!partitions.empty()) {
      // A value is received when it is needed, not when its region starts.
      unsigned partition = *partitions.begin();
      if (partition != runPartition ||
          llvm::any_of(getInputs(&op), [&](Value input) {
            return needsMove(input, partition);
          }))
        endRun();
      for (Value input : getInputs(&op))
        requestMoves(input, partition);
      runPartition = partition;
      run.insert(&op);
    }
  }
  endRun();
  return emitted;
}

/// Grains and annotations have done their work once partitions are types.
static void dissolve(Operation *op) {
  if (auto grain = dyn_cast<dataflow::GrainOp>(op)) {
    Block *body = grain.getBody();
    grain.replaceAllUsesWith(body->back().getOperands());
    body->back().erase();
    op->getBlock()->getOperations().splice(op->getIterator(),
                                           body->getOperations());
    grain.erase();
  } else if (isa<spatial::AtOp, spatial::OnOp>(op)) {
    op->replaceAllUsesWith(op->getOperands());
    op->erase();
  }
}

void espalier::emitPartitions(const ProgramGraph &graph,
                              const Assignment &assignment) {
  func::FuncOp main = graph.main;
  Block *original = &main.front();
  Block *emitted =
      Emitter(graph, assignment).emitBlock(*original, main.getBody(), {});
  original->back().moveBefore(emitted, emitted->end());
  original->erase();
  main.walk(dissolve);
  makeActors(main);
}
