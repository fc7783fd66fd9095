//===- Context.cpp - What is known and live at each item ------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//
//
// Known bits flow forward and liveness flows backward, both by running the
// machine's own semantics on abstract values. A value is live only if it can
// reach a port, an address or a branch.
//
//===----------------------------------------------------------------------===//

#include "Context.h"
#include "Domains.h"

#include "espalier/Target/GA144/Packer.h"

#include "llvm/ADT/BitVector.h"

using namespace espalier;
using namespace espalier::superopt;
using ga144::Item;
using ga144::Operand;
using llvm::Error;

/// How often a loop is taken to run if its count is unknown.
constexpr double defaultTrips = 8;

static bool isLoopEnd(Opcode opcode) {
  return opcode == Opcode::Next || opcode == Opcode::MicroNext;
}

/// The RAM cells that an address may select.
static std::bitset<ga144::ramWords> getCells(KnownBits address) {
  if (address.ones & (ga144::ioBit | ga144::romBit))
    return 0;
  constexpr Word cellMask = ga144::ramWords - 1;
  KnownBits cell = {address.zeros | ~cellMask, address.ones & cellMask};
  std::bitset<ga144::ramWords> cells;
  for (Word index = 0; index < ga144::ramWords; ++index)
    cells[index] = cell.admits(index);
  return cells;
}

namespace espalier::superopt {

class Analysis {
public:
  Analysis(const ga144::NodeProgram &node, FlowGraph graph)
      : node(node), graph(std::move(graph)), facts(this->graph.steps.size()),
        live(this->graph.steps.size()) {}

  llvm::Expected<Context> run();

private:
  using StepId = FlowGraph::StepId;
  using Facts = std::array<Fact, numRegisters>;

  const Item &getItem(StepId id) const {
    return node.items[graph.steps[id].item];
  }
  KnownBits getAddress(StepId id) const {
    return (*facts[id])[getAddressRegister(getItem(id).opcode)].bits;
  }

  void scanItems();
  bool clearsTop(unsigned index) const;
  Fact evaluate(Operand operand) const;
  template <typename Machine>
  void runStep(Machine &machine, StepId id, bool taken) const;
  Facts getFactsAfter(StepId id, bool taken) const;
  void propagateFacts();
  Error checkStep(StepId id) const;
  LiveSet getLiveBefore(StepId id, bool taken, const LiveSet &after) const;
  void propagateLiveness();
  double estimateTrips(const FlowGraph::Loop &loop) const;
  void summarize();

  const ga144::NodeProgram &node;
  FlowGraph graph;
  Context context;
  /// The items that run with extended arithmetic.
  llvm::BitVector extended;
  /// The words that move or change when code does.
  std::bitset<ga144::ramWords> movable;
  std::vector<std::optional<Facts>> facts;
  std::vector<LiveSet> live;
};

} // namespace espalier::superopt

void Analysis::scanItems() {
  std::vector<ga144::Placement> placements = ga144::getPlacements(node);
  unsigned firstCode = llvm::find_if(node.items, isCode) - node.items.begin();
  context.fixedLabels.resize(node.labels.size());
  bool isExtended = false;
  for (auto [index, item] : llvm::enumerate(node.items)) {
    if (item.kind == Item::Kind::Label) {
      isExtended = node.labels[item.operand.label].extended;
      if (index < firstCode && !isExtended)
        context.fixedLabels[item.operand.label] = placements[index].address;
    }
    extended.push_back(isExtended);
  }
  if (firstCode == node.items.size())
    return;
  unsigned end = std::min(ga144::getPackedSize(node), ga144::ramWords);
  for (unsigned address = placements[firstCode].address; address < end;
       ++address)
    movable.set(address);
}

/// Whether the item is the `or` of `dup or`, which gives 0 whatever T was.
bool Analysis::clearsTop(unsigned index) const {
  return index > 0 && node.items[index].opcode == Opcode::Xor &&
         node.items[index - 1].opcode == Opcode::Dup;
}

Fact Analysis::evaluate(Operand operand) const {
  operand = context.resolve(operand);
  return operand.isConstant() ? FactMachine::constant(operand.offset) : Fact();
}

/// Moves values as the step does. What it brings in from the code itself, a
/// literal or a return address, is left unknown.
template <typename Machine>
void Analysis::runStep(Machine &machine, StepId id, bool taken) const {
  unsigned index = graph.steps[id].item;
  Opcode opcode = node.items[index].opcode;
  machine.extended = extended[index];
  if (opcode == Opcode::FetchP)
    machine.push({});
  else if (opcode == Opcode::Call)
    machine.pushReturn({});
  else if (opcode == Opcode::Return || (isLoopEnd(opcode) && !taken))
    machine.popReturn();
  else if (!ga144::isControl(opcode))
    ga144::execute(machine, opcode);
  if (clearsTop(index))
    machine.t = machine.constant(0);
}

Analysis::Facts Analysis::getFactsAfter(StepId id, bool taken) const {
  FactMachine machine;
  for (Register reg = 0; reg < numRegisters; ++reg)
    getRegister(machine, reg) = (*facts[id])[reg];
  runStep(machine, id, taken);

  Opcode opcode = getItem(id).opcode;
  if (opcode == Opcode::FetchP)
    machine.t = evaluate(getItem(id).operand);
  else if (opcode == Opcode::Call)
    machine.r.call = id;
  else if (isLoopEnd(opcode) && taken)
    machine.r = {};
  else if (opcode == Opcode::If && taken)
    machine.t = FactMachine::constant(0);
  else if (opcode == Opcode::MinusIf && taken)
    machine.t = machine.t & FactMachine::constant(~ga144::signBit);
  else if (opcode == Opcode::MinusIf)
    machine.t = machine.t | FactMachine::constant(ga144::signBit);

  Facts after;
  for (Register reg = 0; reg < numRegisters; ++reg)
    after[reg] = getRegister(machine, reg);
  return after;
}

void Analysis::propagateFacts() {
  Facts &entry = facts.front().emplace();
  if (node.a)
    entry[regA] = evaluate(*node.a);
  entry[regB] = evaluate(node.b.value_or(Operand::constant(ga144::ioAddress))) &
                FactMachine::constant(ga144::addressMask);

  llvm::BitVector pending(facts.size());
  for (int id = 0; id >= 0; id = pending.find_first()) {
    pending.reset(id);
    for (FlowGraph::Edge edge : graph.steps[id].successors) {
      Facts after = getFactsAfter(id, edge.taken);
      std::optional<Facts> &before = facts[edge.to];
      for (Register reg = 0; before && reg < numRegisters; ++reg)
        after[reg] = after[reg].meet((*before)[reg]);
      if (before != after)
        pending.set(edge.to);
      before = after;
    }
  }
}

/// Checks what the flow graph took for granted.
Error Analysis::checkStep(StepId id) const {
  Opcode opcode = getItem(id).opcode;
  std::optional<unsigned> call = (*facts[id])[regR].call;
  if (opcode == Opcode::Return ? call != graph.steps[id].call
      : opcode == Opcode::Pop || isLoopEnd(opcode) ? call.has_value()
                                                   : false)
    return refuse("it handles return addresses");
  if (!isAccess(opcode) || !getAddress(id).isConstant())
    return Error::success();
  if ((getCells(getAddress(id)) & movable).any())
    return refuse("it uses a numbered address within its code");
  if (ga144::isStore(opcode) &&
      (getAddress(id).ones & ga144::addressMask) == ga144::ioAddress)
    return refuse("it drives pins, so its timing may matter");
  return Error::success();
}

LiveSet Analysis::getLiveBefore(StepId id, bool taken,
                                const LiveSet &after) const {
  SourceMachine machine;
  runStep(machine, id, taken);
  // The carry is not tracked, so it always counts as live.
  Sources sources = machine.carry;
  for (Register reg = 0; reg < numRegisters; ++reg)
    if (after.registers[reg])
      sources = sources | getRegister(machine, reg);

  LiveSet before = {sources.registers, after.ram};
  Opcode opcode = getItem(id).opcode;
  if (!isAccess(opcode))
    return before;
  before.registers.set(getAddressRegister(opcode));
  KnownBits address = getAddress(id);
  if (sources.memory)
    before.ram |= getCells(address);
  if (ga144::isStore(opcode)) {
    if (!(address.zeros & ga144::ioBit) ||
        (after.ram & getCells(address)).any())
      before.registers.set(regT);
    if (address.isConstant())
      before.ram &= ~getCells(address);
  }
  return before;
}

void Analysis::propagateLiveness() {
  llvm::BitVector pending(live.size(), true);
  for (int id = pending.find_last(); id >= 0; id = pending.find_last()) {
    pending.reset(id);
    LiveSet before;
    Opcode opcode = getItem(id).opcode;
    before.registers[regT] = opcode == Opcode::If || opcode == Opcode::MinusIf;
    before.registers[regR] = opcode == Opcode::Return || isLoopEnd(opcode);
    for (FlowGraph::Edge edge : graph.steps[id].successors)
      before |= getLiveBefore(id, edge.taken, live[edge.to]);
    if (std::exchange(live[id], before) != before)
      for (StepId predecessor : graph.steps[id].predecessors)
        pending.set(predecessor);
  }
}

double Analysis::estimateTrips(const FlowGraph::Loop &loop) const {
  StepId from = graph.steps[loop.header].predecessors.front();
  if (!isLoopEnd(getItem(loop.latches.front()).opcode) ||
      llvm::is_contained(loop.latches, from))
    return defaultTrips;
  KnownBits count = getFactsAfter(from, false)[regR].bits;
  return count.isConstant() ? count.ones + 1 : defaultTrips;
}

/// Merges the steps of each item.
void Analysis::summarize() {
  std::vector<double> frequencies(graph.steps.size(), 1);
  for (const FlowGraph::Loop &loop : graph.findLoops()) {
    double trips = estimateTrips(loop);
    llvm::BitVector body = graph.getBody(loop);
    for (StepId id : body.set_bits())
      frequencies[id] *= trips;
  }

  context.points.resize(node.items.size());
  for (auto [id, step] : llvm::enumerate(graph.steps)) {
    Context::Point &point = context.points[step.item];
    for (auto [known, fact] : llvm::zip_equal(point.known, *facts[id]))
      known = point.frequency == 0 ? fact.bits : known.meet(fact.bits);
    point.live |= live[id];
    point.frequency += frequencies[id];
    const Item &item = node.items[step.item];
    point.rewritable = isCode(item) && !ga144::isControl(item.opcode) &&
                       item.opcode != Opcode::MultiplyStep &&
                       !extended[step.item];
    point.separable = !clearsTop(step.item);
  }
}

llvm::Expected<Context> Analysis::run() {
  scanItems();
  propagateFacts();
  for (StepId id = 0; id < graph.steps.size(); ++id)
    if (Error error = checkStep(id))
      return error;
  propagateLiveness();
  summarize();
  return std::move(context);
}

llvm::Expected<Context> Context::analyze(const ga144::NodeProgram &node) {
  llvm::Expected<FlowGraph> graph = FlowGraph::build(node);
  if (!graph)
    return graph.takeError();
  return Analysis(node, std::move(*graph)).run();
}

Operand Context::resolve(Operand operand) const {
  if (operand.isConstant() || !fixedLabels[operand.label])
    return operand;
  return Operand::constant(*fixedLabels[operand.label] + operand.offset);
}

Instruction Context::getInstruction(const Item &item) const {
  return {item.opcode, resolve(item.operand)};
}

Window Context::getWindow(const ga144::NodeProgram &node, unsigned begin,
                          unsigned end) const {
  Window window = {{}, points[begin].known, points[end].live, {}};
  for (unsigned index = begin; index < end; ++index)
    window.code.push_back(getInstruction(node.items[index]));
  return window;
}
