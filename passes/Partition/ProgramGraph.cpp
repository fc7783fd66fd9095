//===- ProgramGraph.cpp - A program as a partitioning problem -------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "passes/Partition/ProgramGraph.h"
#include "espalier/Dialect/Dataflow/DataflowOps.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Transforms/RegionUtils.h"
#include "passes/Common/Mesh.h"
#include "passes/Common/Residual.h"
#include "llvm/ADT/IntEqClasses.h"

#include <map>

using namespace mlir;
using namespace espalier;

SetVector<Value> espalier::getInputs(Operation *op) {
  SetVector<Value> inputs(llvm::from_range, op->getOperands());
  getUsedValuesDefinedAbove(op->getRegions(), inputs);
  return inputs;
}

namespace {
/// Collects *items*, which are the would-be nodes, and then joins those that
/// must share a partition.
class GraphBuilder {
public:
  GraphBuilder(ProgramGraph &graph, bool weighted)
      : graph(graph), costs(graph.costs), weighted(weighted) {}

  LogicalResult run();

private:
  using Group = PartitionProblem::Group;
  enum Stream : uint8_t { Input, Output };

  unsigned addItem(Size size);
  unsigned addCarried(ValueRange aliases);
  void addUse(ArrayRef<unsigned> users, Value value);
  void joinStream(unsigned item, Stream stream);
  void visitBlock(Block &block);
  void visitPlain(Operation *op);
  void visitControl(Operation *op);
  void visitCarried(Operation *op);
  void formNodes();
  LogicalResult pinNodes();
  void keepStreamsOnEdge();

  ProgramGraph &graph;
  const CostModel &costs;
  bool weighted;

  llvm::IntEqClasses classes;
  SmallVector<Size> itemSizes;
  std::array<std::optional<unsigned>, 2> streams;
  /// Groups by what their members share: a value, an op or an op's name.
  llvm::MapVector<const void *, Group> groups;
};
} // namespace

unsigned GraphBuilder::addItem(Size size) {
  itemSizes.push_back(size);
  classes.grow(itemSizes.size());
  return itemSizes.size() - 1;
}

/// Adds one variable, which the IR knows by each of `aliases`.
unsigned GraphBuilder::addCarried(ValueRange aliases) {
  unsigned item = addItem(costs.getSize(scf::YieldOp::getOperationName()));
  for (Value alias : aliases)
    graph.nodeOfValue[alias] = item;
  return item;
}

void GraphBuilder::addUse(ArrayRef<unsigned> users, Value value) {
  Operation *producer = value.getDefiningOp();
  auto home = graph.nodeOfValue.find(value);
  if (isa<MemRefType>(value.getType())) {
    classes.join(users.front(), home->second);
    return;
  }
  Group &group = groups[value.getAsOpaquePointer()];
  if (home != graph.nodeOfValue.end()) {
    if (group.nodes.empty())
      group.nodes.push_back(home->second);
    group.cutSize = costs.getTransferSize();
    group.weight =
        weighted ? getFrequency(value.getParentBlock()) : onceFrequency;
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
      addUse(users, operand);
}

void GraphBuilder::joinStream(unsigned item, Stream stream) {
  classes.join(item, streams[stream].value_or(item));
  streams[stream] = item;
}

void GraphBuilder::visitPlain(Operation *op) {
  unsigned item = addItem(costs.getTotalSize(op));
  graph.nodeOfOp[op] = item;
  for (Value result : op->getResults())
    graph.nodeOfValue[result] = item;
  for (Value input : getInputs(op))
    addUse(item, input);
  op->walk([&](Operation *nested) {
    if (isa<dataflow::ReadOp, dataflow::WriteOp>(nested))
      joinStream(item, isa<dataflow::ReadOp>(nested) ? Input : Output);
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
  SmallVector<unsigned> results, entering;
  auto whileOp = dyn_cast<scf::WhileOp>(op);
  for (OpResult result : op->getResults()) {
    SmallVector<Value> aliases = {result};
    if (auto loop = dyn_cast<scf::ForOp>(op))
      aliases.push_back(loop.getRegionIterArg(result.getResultNumber()));
    if (whileOp)
      aliases.push_back(whileOp.getAfterArguments()[result.getResultNumber()]);
    results.push_back(addCarried(aliases));
  }
  if (whileOp)
    for (Value argument : whileOp.getBeforeArguments())
      entering.push_back(addCarried(argument));
  else
    entering = results;

  auto assign = [&](ArrayRef<unsigned> variables, ValueRange values) {
    for (auto [variable, value] : llvm::zip_equal(variables, values))
      addUse(variable, value);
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
  unsigned first = itemSizes.size();
  visitCarried(op);
  if (itemSizes.size() == first || dataflow::isEndlessLoop(op))
    graph.nodeOfOp[op] = addItem(0);
  // A core that writes could otherwise run on after the input has ended, or
  // past a loop that it does not know to be endless.
  if (dataflow::isEndlessLoop(op)) {
    joinStream(graph.nodeOfOp[op], Input);
    joinStream(graph.nodeOfOp[op], Output);
  }

  auto inside = llvm::to_vector(llvm::seq<unsigned>(first, itemSizes.size()));
  graph.nodesInControl[op] = inside;
  groups[op] = {inside, costs.getOwnSize(op)};
  if (auto loop = dyn_cast<scf::ForOp>(op))
    addUse(inside, loop.getUpperBound());
  else if (auto loop = dyn_cast<scf::WhileOp>(op))
    addUse(inside, loop.getConditionOp().getCondition());
  else
    addUse(inside, cast<scf::IfOp>(op).getCondition());
}

void GraphBuilder::visitBlock(Block &block) {
  for (Operation &op : block.without_terminator()) {
    if (isa<scf::ForOp, scf::IfOp, scf::WhileOp>(op))
      visitControl(&op);
    else if (!costs.isRecomputed(&op))
      visitPlain(&op);
  }
}

/// Renumbers every item as the node that it is part of.
void GraphBuilder::formNodes() {
  classes.compress();
  auto renumber = [&](SmallVector<unsigned> &items) {
    for (unsigned &item : items)
      item = classes[item];
    llvm::sort(items);
    items.erase(llvm::unique(items), items.end());
  };
  graph.problem.nodes.resize(classes.getNumClasses());
  for (auto [item, size] : llvm::enumerate(itemSizes))
    graph.problem.nodes[classes[item]].size += size;
  for (Group &group : llvm::make_second_range(groups)) {
    renumber(group.nodes);
    if (group.nodes.size() == 1)
      graph.problem.nodes[group.nodes.front()].size += group.size;
    else if (group.size != 0 || group.weight != 0)
      graph.problem.groups.push_back(std::move(group));
  }
  graph.dataSizes.resize(classes.getNumClasses());
  for (auto &[op, item] : graph.nodeOfOp) {
    item = classes[item];
    if (isa<spatial::StorageOp>(op))
      graph.dataSizes[item] += costs.getOwnSize(op);
  }
  for (unsigned &item : llvm::make_second_range(graph.nodeOfValue))
    item = classes[item];
  llvm::for_each(llvm::make_second_range(graph.nodesWithValue), renumber);
  llvm::for_each(llvm::make_second_range(graph.nodesInControl), renumber);
}

LogicalResult GraphBuilder::pinNodes() {
  SetVector<unsigned> ids;
  auto pin = [&](unsigned node, unsigned id) {
    std::optional<unsigned> &pinned = graph.problem.nodes[node].pin;
    if (!pinned) {
      ids.insert(id);
      pinned = llvm::find(ids, id) - ids.begin();
    }
    return ids[*pinned] == id;
  };
  SmallVector<spatial::OnOp> computedOn;
  for (auto [op, node] : graph.nodeOfOp) {
    if (graph.nodesInControl.contains(op))
      continue;
    WalkResult result = op->walk([&](Operation *nested) {
      std::optional<unsigned> id;
      if (auto at = dyn_cast<spatial::AtOp>(nested))
        id = at.getPartition();
      else if (auto on = dyn_cast<spatial::OnOp>(nested))
        id = computedOn.emplace_back(on).getPartition();
      else if (auto storage = dyn_cast<spatial::StorageOp>(nested))
        id = spatial::getPartition(storage.getType());
      if (!id || pin(node, *id))
        return WalkResult::advance();
      emitError(nested->getLoc())
          << "this is annotated with partition " << *id << ", but must stay "
          << "with code in partition " << ids[*graph.problem.nodes[node].pin];
      return WalkResult::interrupt();
    });
    if (result.wasInterrupted())
      return failure();
  }
  // A producer that is pinned already stays, and its value is moved instead.
  for (spatial::OnOp on : computedOn)
    if (auto producer = graph.nodeOfOp.find(on.getValue().getDefiningOp());
        producer != graph.nodeOfOp.end())
      pin(producer->second, on.getPartition());
  graph.problem.numPinned = ids.size();
  graph.pinnedIds.assign(ids.begin(), ids.end());
  return success();
}

void GraphBuilder::keepStreamsOnEdge() {
  auto module = graph.main->getParentOfType<ModuleOp>();
  Mesh mesh = getMesh(spatial::getFabric(module));
  for (auto place : module.getOps<spatial::PlaceOp>()) {
    const unsigned *id = llvm::find(graph.pinnedIds, place.getPartition());
    if (id == graph.pinnedIds.end() ||
        mesh.isOnEdge(getCore(mesh, place.getCoord())))
      continue;
    for (std::optional<unsigned> stream : streams)
      if (stream)
        graph.problem.nodes[classes[*stream]].avoid.push_back(
            id - graph.pinnedIds.begin());
  }
}

LogicalResult GraphBuilder::run() {
  visitBlock(graph.main.front());
  formNodes();
  if (failed(pinNodes()))
    return failure();
  keepStreamsOnEdge();
  return success();
}

static LogicalResult checkPartitionable(Operation *op) {
  auto storage = dyn_cast<spatial::StorageOp>(op);
  if (storage && isa_and_present<spatial::DistributionAttr>(
                     storage.getType().getMemorySpace()))
    return emitError(op->getLoc(), "the array is distributed; run "
                                   "espalier-split-arrays first");
  if (llvm::any_of(op->getResultTypes(), llvm::IsaPred<spatial::PlacedType>) ||
      isa<spatial::ComputeOp, spatial::ForOp, spatial::WhileOp>(op))
    return emitError(op->getLoc(), "the program is partitioned already");
  if (!storage &&
      llvm::any_of(op->getResultTypes(), llvm::IsaPred<BaseMemRefType>))
    return emitError(op->getLoc(),
                     "cannot partition an array that is chosen at run time");
  if (isa<CallOpInterface>(op))
    return emitError(op->getLoc(), "cannot partition a call; run "
                                   "espalier-partial-evaluate to inline it");
  return success();
}

FailureOr<ProgramGraph> ProgramGraph::build(ModuleOp module, unsigned maxCores,
                                            bool weighted) {
  FailureOr<func::FuncOp> main = getResidualMain(module);
  if (failed(main) || failed(requireFabric(module)) ||
      failed(makeStorageStatic(*main)))
    return failure();
  if ((*main)
          ->walk(
              [](Operation *op) { return WalkResult(checkPartitionable(op)); })
          .wasInterrupted())
    return failure();
  normalizeLoops(*main);

  spatial::FabricAttr fabric = spatial::getFabric(module);
  ProgramGraph graph(*main, fabric);
  unsigned cores = getMesh(fabric).size();
  graph.problem.capacity = graph.costs.getCapacity();
  graph.problem.maxPartitions = maxCores ? std::min(maxCores, cores) : cores;
  graph.problem.partitionCost = onceFrequency;
  if (failed(GraphBuilder(graph, weighted).run()))
    return failure();
  return graph;
}

LogicalResult ProgramGraph::checkTotalSize() const {
  Size data = llvm::sum_of(dataSizes), code = -data;
  for (const PartitionProblem::Node &node : problem.nodes)
    code += node.size;
  // No back end beats the estimates by half.
  Size room = getMesh(spatial::getFabric(main->getParentOp())).size() *
              problem.capacity;
  if (data + code / 2 <= room)
    return success();
  InFlightDiagnostic diag = emitError(main->getLoc())
                            << "the program does not fit: it needs about "
                            << toWords(data + code) << " words, but all cores "
                            << "together hold " << toWords(room);
  noteLargest(diag, Assignment(problem.nodes.size()), 0);
  return diag;
}

DenseMap<unsigned, unsigned>
ProgramGraph::getPartitionIds(const Assignment &assignment) const {
  DenseMap<unsigned, unsigned> ids;
  DenseSet<unsigned> taken(llvm::from_range, pinnedIds);
  for (auto place : main->getParentRegion()->getOps<spatial::PlaceOp>())
    taken.insert(place.getPartition());
  for (auto [partition, id] : llvm::enumerate(pinnedIds))
    ids[partition] = id;
  unsigned next = 0;
  for (unsigned partition : assignment) {
    while (taken.contains(next))
      ++next;
    if (ids.try_emplace(partition, next).second)
      ++next;
  }
  return ids;
}

void ProgramGraph::noteLargest(InFlightDiagnostic &diag,
                               const Assignment &assignment,
                               unsigned partition) const {
  struct Line {
    Location loc;
    bool isArray;
    Size size = 0;
  };
  llvm::MapVector<std::tuple<Attribute, unsigned, unsigned>, Line> lines;
  for (auto [op, node] : nodeOfOp) {
    if (assignment[node] != partition || nodesInControl.contains(op))
      continue;
    op->walk([&](Operation *nested) {
      auto at = nested->getLoc()->findInstanceOf<FileLineColLoc>();
      bool isArray = isa<spatial::StorageOp>(nested);
      if (at)
        lines
            .try_emplace({at.getFilename(), at.getLine(), isArray},
                         Line{at, isArray})
            .first->second.size += costs.getOwnSize(nested);
    });
  }
  auto largest = llvm::to_vector(llvm::make_second_range(lines));
  llvm::stable_sort(
      largest, [](const Line &a, const Line &b) { return a.size > b.size; });
  constexpr size_t maxNotes = 4;
  for (const Line &line : ArrayRef(largest).take_front(maxNotes))
    if (line.size > 0)
      diag.attachNote(line.loc)
          << (line.isArray ? "this array takes " : "this line takes about ")
          << toWords(line.size) << " of them";
}
