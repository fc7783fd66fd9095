//===- Flow.cpp - A graph as the search sees it ---------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "passes/Schedule/Flow.h"

#include "llvm/ADT/IntEqClasses.h"

#include <numeric>

namespace espalier::schedule {
using namespace toolkit;

static bool mayBeInRegister(const Port &port) {
  return port.homes.empty() ? port.candidates[0] != 0
                            : port.homes[0].reg != noRegister;
}

/// From an op's start to its effect.
static int getLead(const Machine &machine, const Op &op) {
  if (op.isFailure())
    return machine.getBranchLatency();
  if (op.kind == Node::Kind::Select)
    return machine.addLatency;
  return op.isAccess() && op.getIndex() != noOp ? machine.transferLatency : 0;
}

static Flow::Step describe(const Task &task, const Op &op, OpId id) {
  const Machine &machine = task.machine;
  int lead = getLead(machine, op), transfer = machine.transferLatency;
  auto getPort = [](Side side) {
    return side == Side::Left ? Flow::LeftPort : Flow::RightPort;
  };
  switch (op.kind) {
  case Node::Kind::Constant:
  case Node::Kind::Capacity:
  case Node::Kind::Address:
    return {.isLeaf = true, .latency = transfer, .homes = ~0U};
  case Node::Kind::Read: {
    const Port &port = task.ports[op.object];
    uint32_t homes = port.mayCopy ? ~0U : 0;
    for (const Home &home : port.homes)
      homes |= 1U << home.place.bank.processor;
    return {.isLeaf = true,
            .latency = mayBeInRegister(port) ? 0 : transfer,
            .homes = homes};
  }
  case Node::Kind::Write: {
    const Port &port = task.ports[op.object];
    if (mayBeInRegister(port))
      return {};
    return {.resource = getPort(port.homes.empty()
                                    ? Side(id % numSides)
                                    : port.homes[op.immediate].place.bank.side),
            .latency = storeLatency};
  }
  case Node::Kind::Compute: {
    Unit unit = getUnit(op.opcode);
    return {.resource = Flow::Resource(unit),
            .latency = int(op.decidesBranch
                               ? machine.getBranchLatency() + delaySlots + 1
                               : machine.getLatency(unit)),
            .work = unit == Unit::Divider ? 2 : 1};
  }
  case Node::Kind::Select:
    return {.resource = Flow::Selector, .latency = 2 * lead, .work = 2};
  case Node::Kind::FailIf:
  case Node::Kind::FailUnless:
    return {.resource = Flow::Adder,
            .latency = lead + int(delaySlots) + 1,
            .work = 1};
  case Node::Kind::Load:
  case Node::Kind::Store:
    return {.resource = getPort(task.arrays[op.object].side),
            .latency = lead + (op.kind == Node::Kind::Load ? transfer : 1)};
  case Node::Kind::Get:
    return {.latency = transfer};
  case Node::Kind::Put:
    return {.latency = 1};
  }
  llvm_unreachable("unknown kind of node");
}

Flow::Flow(const Task &task, const Graph &ops) : machine(task.machine) {
  for (auto [id, op] : llvm::enumerate(ops))
    work += steps.emplace_back(describe(task, op, id)).work;
  connect(task, ops);
  formTeams(task, ops);
  measure();
}

void Flow::connect(const Task &task, const Graph &ops) {
  int flight = machine.busLatency + machine.transferLatency;
  firstUser.assign(size() + 1, 0);
  for (auto [id, op] : llvm::enumerate(ops)) {
    firstInput.push_back(inputs.size());
    int lead = getLead(machine, op);
    for (auto [i, operand] : llvm::enumerate(op.operands)) {
      if (llvm::is_contained(llvm::ArrayRef(op.operands).take_front(i),
                             operand))
        continue;
      bool isLate = op.kind == Node::Kind::Select
                        ? i >= 2
                        : op.kind == Node::Kind::Store && i == 0;
      int slack = isLate ? lead : 0;
      const Step &source = steps[operand];
      int local = std::max<int>(source.latency - slack, !source.isLeaf);
      if (source.homes == ~0U)
        steps[id].earliest = std::max(steps[id].earliest, local);
      else
        inputs.push_back({operand, int16_t(local),
                          int16_t(std::max(flight - slack, 0)), true});
    }
    for (OpId earlier : op.after) {
      int gap = ops[earlier].isFailure() ? delaySlots + 1 : 1;
      int local = std::max(1, getLead(machine, ops[earlier]) + gap - lead);
      inputs.push_back({earlier, int16_t(local), 0, false});
    }
  }
  firstInput.push_back(inputs.size());

  for (const Edge &edge : inputs)
    ++firstUser[edge.op];
  std::partial_sum(firstUser.begin(), firstUser.end(), firstUser.begin());
  users.resize(inputs.size());
  for (OpId id = size(); id--;)
    for (Edge edge : getInputs(id))
      users[--firstUser[edge.op]] = {id, edge.local, edge.remote,
                                     edge.carriesValue};
}

static std::optional<uint8_t> getPin(const Task &task, const Op &op) {
  if (op.isQueued())
    return 0;
  if (op.isAccess() && !task.arrays[op.object].mayCopy)
    return task.arrays[op.object].processor;
  if (op.kind != Node::Kind::Read && op.kind != Node::Kind::Write)
    return std::nullopt;
  const Port &port = task.ports[op.object];
  if (port.homes.empty())
    return std::nullopt;
  return port.homes[op.immediate].place.bank.processor;
}

void Flow::formTeams(const Task &task, const Graph &ops) {
  llvm::IntEqClasses classes(size());
  std::vector<std::optional<uint8_t>> pins;
  for (const Op &op : ops)
    pins.push_back(getPin(task, op));
  // Only what has no pin is joined.
  std::vector<OpId> firstOfPort(task.ports.size(), noOp);
  std::vector<OpId> firstOfArray(task.arrays.size(), noOp);
  auto joinFirst = [&](OpId &first, OpId id) {
    first = classes.join(std::min(first, id), id);
  };
  std::vector<bool> isWritten(task.ports.size());
  for (const Op &op : ops)
    if (op.kind == Node::Kind::Write)
      isWritten[op.object] = true;
  for (auto [id, op] : llvm::enumerate(ops)) {
    if (pins[id])
      continue;
    if (op.isAccess() && !task.arrays[op.object].mayCopy)
      joinFirst(firstOfArray[op.object], id);
    if (op.kind == Node::Kind::Read || op.kind == Node::Kind::Write)
      joinFirst(firstOfPort[op.object], id);
    // A variable lives where it is made, or else with its only user.
    OpId partner = id;
    if (op.kind == Node::Kind::Write && !getInputs(id).empty())
      partner = op.operands[0];
    else if (op.kind == Node::Kind::Read && !isWritten[op.object] &&
             getUsers(id).size() == 1)
      partner = getUsers(id)[0].op;
    if (!pins[partner])
      classes.join(id, partner);
  }

  classes.compress();
  teams.resize(classes.getNumClasses());
  for (OpId id = 0; id < size(); ++id) {
    teamOf.push_back(classes[id]);
    teams[classes[id]].ops.push_back(id);
    teams[classes[id]].pin = pins[id];
  }
}

void Flow::measure() {
  head.resize(size());
  tail.resize(size());
  for (OpId id = 0; id < size(); ++id) {
    head[id] = steps[id].earliest;
    for (const Edge &edge : getInputs(id))
      head[id] = std::max(head[id], head[edge.op] + edge.local);
  }
  for (OpId id = size(); id--;) {
    tail[id] = steps[id].latency;
    for (const Edge &edge : getUsers(id))
      tail[id] = std::max(tail[id], tail[edge.op] + edge.local);
    criticalPath = std::max(criticalPath, head[id] + tail[id]);
  }
}

std::vector<OpId> formRegions(const Flow &flow, int limit) {
  std::vector<OpId> regions(flow.size());
  std::vector<int> sizes(flow.size());
  for (OpId id = flow.size(); id--;) {
    std::optional<OpId> common;
    for (const Flow::Edge &user : flow.getUsers(id))
      // A result that is only stored where it is made is not shared.
      if (user.carriesValue &&
          (flow.steps[id].isLeaf || flow.steps[user.op].work ||
           flow.teamOf[user.op] != flow.teamOf[id]))
        common = !common || common == regions[user.op] ? regions[user.op] : id;
    int size = flow.steps[id].work > 0;
    regions[id] = common && sizes[*common] + size <= limit ? *common : id;
    sizes[regions[id]] += size;
  }
  return regions;
}

unsigned countIssueCycles(const Machine &machine, const Graph &ops) {
  // If an addition issued while the multiplier is blocked would land with the
  // quotient, nothing can be issued in that cycle.
  bool leavesHole =
      machine.divideLatency > machine.addLatency &&
      machine.divideLatency - machine.addLatency <= machine.divideBlock;
  unsigned issues = 0, multiplier = 0;
  for (const Op &op : ops) {
    if (op.kind != Node::Kind::Compute && op.kind != Node::Kind::Select)
      continue;
    Unit unit = getUnit(op.opcode);
    issues += 1 + (unit == Unit::Divider && leavesHole);
    if (unit != Unit::Adder)
      multiplier += unit == Unit::Divider ? std::min(machine.divideBlock + 1,
                                                     machine.divideLatency)
                                          : 1;
  }
  return std::max(issues, multiplier);
}

} // namespace espalier::schedule
