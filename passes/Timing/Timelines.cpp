//===- Timelines.cpp - The timelines of programs --------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "passes/Timing/Timelines.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "passes/Timing/OpTimes.h"

using namespace mlir;
using namespace espalier;

static Step makeRepeat(double passes, std::shared_ptr<const Timeline> body) {
  return {.kind = Step::Repeat, .passes = passes, .body = std::move(body)};
}

static Step makeRepeat(double passes, Timeline body) {
  return makeRepeat(passes, std::make_shared<Timeline>(std::move(body)));
}

/// Adds the regions of a loop or branch, as `getBlock` describes them.
static void appendControl(Operation *control, Timeline &timeline,
                          function_ref<Timeline(Block &)> getBlock) {
  Timeline body;
  for (Region &region : control->getRegions())
    for (Block &block : region)
      llvm::append_range(body, getBlock(block));
  timeline.push_back(makeRepeat(estimatePasses(control), std::move(body)));
}

//===----------------------------------------------------------------------===//
// Before partitioning
//===----------------------------------------------------------------------===//

namespace {
/// Like partitioned code, sends each value from the block that defines it, when
/// it is first needed.
class GraphTimeline {
public:
  explicit GraphTimeline(const ProgramGraph &graph) : graph(graph) {}

  Timeline describe(Block &block);

private:
  void need(Value value);
  void append(Operation *op, Timeline &timeline);

  const ProgramGraph &graph;
  DenseMap<Block *, Timeline *> open;
  DenseSet<Value> sent;
  DenseMap<Operation *, std::shared_ptr<const Timeline>> callees;
};
} // namespace

void GraphTimeline::need(Value value) {
  if (!sent.insert(value).second)
    return;
  if (auto users = graph.nodesWithValue.find(value);
      users != graph.nodesWithValue.end())
    open.at(value.getParentBlock())
        ->push_back({.kind = Step::Message,
                     .agent = graph.nodeOfValue.at(value),
                     .receivers = llvm::to_vector<2>(users->second)});
  else if (value.getDefiningOp() && !graph.nodeOfValue.contains(value))
    for (Value operand : value.getDefiningOp()->getOperands())
      need(operand);
}

void GraphTimeline::append(Operation *op, Timeline &timeline) {
  if (isa<spatial::SubroutineOp>(op)) {
    Timeline body = describe(op->getRegion(0).front());
    callees[op] = std::make_shared<Timeline>(std::move(body));
    return;
  }
  if (graph.costs.isRecomputed(op))
    return;
  bool isControl = isLoopOrBranch(op);
  for (Value input : isControl ? llvm::to_vector(op->getOperands())
                               : llvm::to_vector(getInputs(op)))
    need(input);
  if (auto call = dyn_cast<spatial::CallOp>(op))
    timeline.push_back(makeRepeat(1, callees.at(call.getSubroutine())));
  else if (isControl)
    appendControl(op, timeline, [&](Block &block) { return describe(block); });
  else if (graph.nodeOfOp.contains(op))
    timeline.push_back(
        {Step::Work, graph.nodeOfOp.lookup(op), estimateTime(op)});
}

Timeline GraphTimeline::describe(Block &block) {
  Timeline timeline;
  open[&block] = &timeline;
  for (Operation &op : block)
    append(&op, timeline);
  if (isa<scf::YieldOp>(block.back()))
    for (Value variable : block.getParentOp()->getResults())
      timeline.push_back(
          {Step::Work, graph.nodeOfValue.at(variable), variableTime});
  return timeline;
}

Timeline espalier::getTimeline(const ProgramGraph &graph) {
  return GraphTimeline(graph).describe(func::FuncOp(graph.main).front());
}

//===----------------------------------------------------------------------===//
// After partitioning
//===----------------------------------------------------------------------===//

PartitionedTimelines::PartitionedTimelines(func::FuncOp main) {
  std::set<unsigned> partitions = spatial::getPartitions(main);
  llvm::append_range(
      cores, llvm::seq(partitions.empty() ? 0 : *partitions.rbegin() + 1));
}

void PartitionedTimelines::append(Operation *op, Timeline &timeline) {
  if (auto compute = dyn_cast<spatial::ComputeOp>(op)) {
    if (double time = estimateTime(op); time > 0)
      timeline.push_back({Step::Work, compute.getPartition(), time});
  } else if (auto move = dyn_cast<spatial::MoveOp>(op)) {
    SmallVector<unsigned> path = move.getPath();
    for (auto [from, to] : llvm::zip(path, llvm::drop_begin(path)))
      timeline.push_back({Step::Message, from, 0, {to}});
  } else if (auto call = dyn_cast<spatial::CallOp>(op)) {
    spatial::SubroutineOp callee = call.getSubroutine();
    if (!callees.contains(callee)) {
      auto body = std::make_shared<Timeline>(get(*callee.getBody()));
      callees[callee] = std::move(body);
    }
    timeline.push_back(makeRepeat(1, callees.at(callee)));
  } else if (isLoopOrBranch(op)) {
    appendControl(op, timeline, [&](Block &block) { return get(block); });
  } else if (isa<spatial::YieldOp>(op)) {
    for (Type type : op->getOperandTypes())
      timeline.push_back(
          {Step::Work, *spatial::getPartition(type), variableTime});
  }
}

Timeline PartitionedTimelines::get(Operation *op) {
  Timeline timeline;
  append(op, timeline);
  return timeline;
}

Timeline PartitionedTimelines::get(Block &block) {
  Timeline timeline;
  for (Operation &op : block)
    append(&op, timeline);
  return timeline;
}

std::optional<double> espalier::estimateRunTime(func::FuncOp main) {
  PartitionedTimelines timelines(main);
  Timeline timeline = timelines.get(main.front());
  if (countSteps(timeline) > maxSimulatedSteps)
    return std::nullopt;
  Simulator simulator(timelines.getCores());
  simulator.run(timeline);
  return simulator.getEnd();
}

Urgencies espalier::findUrgencies(func::FuncOp main) {
  PartitionedTimelines timelines(main);
  Timeline timeline = timelines.get(main.front());
  Urgencies urgencies;
  if (countSteps(timeline) > maxSimulatedSteps)
    return urgencies;
  main.walk([&](spatial::MoveOp move) {
    urgencies[std::minmax({move.getFrom(), move.getTo()})];
  });
  auto simulate = [&](std::pair<unsigned, unsigned> detour) {
    auto delay = [&](unsigned from, unsigned to) {
      return std::minmax({from, to}) == detour ? 2 * messageTime : 0;
    };
    Simulator simulator(timelines.getCores(), delay);
    simulator.run(timeline);
    return simulator.getEnd();
  };
  double direct = simulate({});
  for (auto &[ends, urgency] : urgencies)
    urgency = simulate(ends) / direct - 1;
  return urgencies;
}
