//===- Check.cpp - The checker of schedules -------------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//
//
// Runs each block's nodes, and then its instructions, on fingerprints in place
// of values, and compares what they leave in variables, arrays and queues. The
// machine's own rules, such as its ports, are the emulator's to enforce.
//
//===----------------------------------------------------------------------===//

#include "passes/Schedule/Fingerprint.h"
#include "passes/Schedule/Schedule.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/Support/FormatVariadic.h"

using namespace espalier::schedule;
using namespace espalier::toolkit;

namespace {

/// Numbers the words of all banks.
unsigned getWordNumber(Bank bank, unsigned address) {
  return (bank.processor * numSides + unsigned(bank.side)) * bankWords +
         address;
}

/// What the addresses of a schedule stand for.
struct MemoryMap {
  MemoryMap(const Problem &problem, const Schedule &schedule);

  llvm::DenseMap<unsigned, uint64_t> constants;
  llvm::DenseMap<unsigned, VariableId> variables;
  /// An array and an index into it.
  llvm::DenseMap<unsigned, std::pair<ArrayId, unsigned>> elements;
  llvm::DenseMap<SymbolId, unsigned> labels;
};

class BlockChecker {
public:
  BlockChecker(const Problem &problem, const Schedule &schedule,
               const MemoryMap &map, FunctionId function, BlockId id)
      : problem(problem), schedule(schedule), map(map),
        machine(schedule.program.machine),
        block(problem.functions[function].blocks[id]),
        reports(schedule.blocks[function]), report(reports[id]), id(id),
        expected(problem,
                 llvm::any_of(block.nodes, std::mem_fn(&Node::mayReassociate))),
        actual(expected) {}

  /// What is wrong, or nothing.
  llvm::StringRef run();

private:
  struct Processor {
    std::array<Fingerprint, numRegisters> registers;
    std::array<std::array<Fingerprint, numAddressRegisters>, numSides>
        addresses;
    Fingerprint flag;
  };

  Fingerprint getLeaf(const Node &node) const;
  Fingerprint getInitial(VariableId variable) const;
  Fingerprint getFinal(VariableId variable) const;
  Fingerprint runNode(const Node &node);
  Fingerprint &getWord(unsigned word);
  Fingerprint &getHome(const Home &home);
  void land(Fingerprint &where, Fingerprint value, unsigned latency);
  Fingerprint access(Bank bank, const Transfer &transfer,
                     std::optional<Fingerprint> value);
  void runTransfer(Bank bank, const Transfer &transfer);
  void runBundle(const Bundle &bundle);
  Fingerprint getCondition(unsigned when) const;
  bool areVariablesRight();
  bool isExitRight();

  const Problem &problem;
  const Schedule &schedule;
  const MemoryMap &map;
  const Machine &machine;
  const Block &block;
  llvm::ArrayRef<BlockSchedule> reports;
  const BlockSchedule &report;
  BlockId id;

  Effects expected, actual;
  std::vector<Fingerprint> values;
  std::map<VariableId, Fingerprint> written;

  unsigned cycle = 0;
  std::array<Processor, maxProcessors> processors;
  std::map<unsigned, Fingerprint> words;
  std::multimap<unsigned, std::pair<Fingerprint *, Fingerprint>> inFlight;
  /// By bus and cycle of arrival.
  std::map<std::pair<int, unsigned>, Fingerprint> onBuses;
  /// By cycle, the flags as a branch sees them.
  std::vector<std::array<Fingerprint, maxProcessors>> flags;
};

} // namespace

MemoryMap::MemoryMap(const Problem &problem, const Schedule &schedule) {
  for (const DataBlock &data : schedule.program.data)
    for (auto [i, word] : llvm::enumerate(data.words))
      constants[getWordNumber(data.bank, *data.address + i)] = word;
  for (auto [id, homes] : llvm::enumerate(schedule.variables))
    for (const Home &home : homes)
      if (home.reg == noRegister)
        variables[getWordNumber(home.place.bank, home.place.address.offset)] =
            id;
  for (auto [id, places] : llvm::enumerate(schedule.arrays))
    if (problem.arrays[id].kind != Array::Kind::WholeBank)
      for (const Place &place : places)
        for (unsigned i = 0; i < std::max(schedule.capacities[id], 1U); ++i)
          elements[getWordNumber(place.bank, place.address.offset + i)] = {id,
                                                                           i};
  for (auto [address, bundle] : llvm::enumerate(schedule.program.code))
    for (SymbolId label : bundle.labels)
      labels[label] = address;
}

Fingerprint BlockChecker::getLeaf(const Node &node) const {
  if (node.kind == Node::Kind::Read)
    return getInitial(node.object);
  return {0, node.kind == Node::Kind::Constant ? uint64_t(node.immediate)
             : node.kind == Node::Kind::Capacity
                 ? schedule.capacities[node.object]
                 : schedule.arrays[node.object][0].address.offset};
}

Fingerprint BlockChecker::getInitial(VariableId variable) const {
  if (variable < problem.variables.size())
    return Fingerprint::of({variable});
  return getLeaf(schedule.invariants[variable - problem.variables.size()]);
}

Fingerprint BlockChecker::getFinal(VariableId variable) const {
  auto found = written.find(variable);
  return found == written.end() ? getInitial(variable) : found->second;
}

Fingerprint BlockChecker::runNode(const Node &node) {
  auto operand = [&](unsigned i) {
    return i < node.operands.size() ? values[node.operands[i]] : Fingerprint{};
  };
  auto getIndex = [&](unsigned i) {
    return Fingerprint{operand(i).unknown, operand(i).number + node.immediate};
  };
  switch (node.kind) {
  case Node::Kind::Constant:
  case Node::Kind::Capacity:
  case Node::Kind::Address:
    return getLeaf(node);
  case Node::Kind::Compute:
    return expected.compute(node.opcode, operand(0), operand(1));
  case Node::Kind::Select:
    return Effects::select(operand(0), operand(1), operand(2));
  case Node::Kind::Read:
    return getFinal(node.object);
  case Node::Kind::Write:
    return written[node.object] = operand(0);
  case Node::Kind::Load:
    return expected.access(node.object, getIndex(0), std::nullopt);
  case Node::Kind::Store:
    return expected.access(node.object, getIndex(1), operand(0));
  case Node::Kind::Get:
  case Node::Kind::Put:
    return expected.exchange(node.object, operand(0));
  case Node::Kind::FailIf:
    expected.failIf(operand(0), node.immediate);
    return {};
  case Node::Kind::FailUnless:
    expected.failIf(Effects::negate(operand(0)), node.immediate);
    return {};
  }
  llvm_unreachable("unknown kind of node");
}

Fingerprint &BlockChecker::getWord(unsigned word) {
  auto [entry, isNew] = words.try_emplace(word);
  if (!isNew)
    return entry->second;
  auto constant = map.constants.find(word);
  auto variable = map.variables.find(word);
  if (constant != map.constants.end())
    return entry->second = {0, constant->second};
  if (variable != map.variables.end() &&
      (llvm::binary_search(report.liveIn, variable->second) ||
       (variable->second < problem.variables.size() &&
        problem.variables[variable->second].kind != Variable::Kind::Plain)))
    return entry->second = getInitial(variable->second);
  return entry->second = Fingerprint::of({word, 0});
}

Fingerprint &BlockChecker::getHome(const Home &home) {
  if (home.reg != noRegister)
    return processors[home.place.bank.processor].registers[home.reg];
  return getWord(getWordNumber(home.place.bank, home.place.address.offset));
}

void BlockChecker::land(Fingerprint &where, Fingerprint value,
                        unsigned latency) {
  inFlight.insert({cycle + latency, {&where, value}});
}

Fingerprint BlockChecker::access(Bank bank, const Transfer &transfer,
                                 std::optional<Fingerprint> value) {
  unsigned word = getWordNumber(bank, transfer.constant.offset);
  Fingerprint index;
  if (transfer.addressRegister != noRegister)
    index = processors[bank.processor]
                .addresses[unsigned(bank.side)][transfer.addressRegister];
  for (auto [when, array] : report.wholeBankAccesses)
    if (when == cycle && problem.arrays[array].bank == bank)
      return actual.access(
          array, {index.unknown, index.number + transfer.constant.offset},
          value);
  if (auto element = map.elements.find(word); element != map.elements.end())
    return actual.access(element->second.first,
                         {index.unknown, index.number + element->second.second},
                         value);
  if (value)
    land(getWord(word), *value, storeLatency);
  return getWord(word);
}

void BlockChecker::runTransfer(Bank bank, const Transfer &transfer) {
  Processor &processor = processors[bank.processor];
  Fingerprint none;
  Fingerprint &reg =
      transfer.reg == noRegister ? none : processor.registers[transfer.reg];
  unsigned latency = machine.transferLatency;
  int32_t number = transfer.constant.offset;
  switch (transfer.kind) {
  case Transfer::Kind::None:
  case Transfer::Kind::FromAddress:
    break;
  case Transfer::Kind::Load:
    return land(reg, access(bank, transfer, std::nullopt), latency);
  case Transfer::Kind::Store:
    access(bank, transfer, reg);
    break;
  case Transfer::Kind::Send:
    onBuses[{number, cycle + machine.busLatency}] = reg;
    break;
  case Transfer::Kind::Receive:
    return land(reg, onBuses[{number, cycle}], latency);
  case Transfer::Kind::ToAddress:
    return land(
        processor.addresses[unsigned(bank.side)][transfer.addressRegister], reg,
        latency);
  case Transfer::Kind::Get:
    return land(reg, actual.exchange(number, {}), latency);
  case Transfer::Kind::Put:
    actual.exchange(number, reg);
  }
}

void BlockChecker::runBundle(const Bundle &bundle) {
  for (auto [i, instruction] : llvm::enumerate(bundle.instructions)) {
    for (Side side : bothSides)
      runTransfer({uint8_t(i), side}, instruction.getTransfer(side));
    const Arithmetic &op = instruction.arithmetic;
    if (op.opcode == Opcode::None)
      continue;
    Processor &processor = processors[i];
    Fingerprint lhs = processor.registers[op.lhs];
    Fingerprint rhs = processor.registers[op.rhs];
    Fingerprint result = op.opcode == Opcode::Select
                             ? Effects::select(processor.flag, lhs, rhs)
                             : actual.compute(op.opcode, lhs, rhs);
    unsigned latency = machine.getLatency(getUnit(op.opcode));
    land(processor.registers[op.result], result, latency);
    if (isComparison(op.opcode))
      land(processor.flag, result, latency);
  }
}

/// When the branch in `when` is taken.
Fingerprint BlockChecker::getCondition(unsigned when) const {
  const Control &control = schedule.program.code[report.address + when].control;
  unsigned delay = machine.getBranchLatency() - machine.addLatency;
  Fingerprint flag = flags[when][control.processor];
  if (when < delay || flags[when - delay][control.processor] != flag)
    return Fingerprint::of({when, 0, 0});
  return control.kind == Control::Kind::BranchIf ? flag : Effects::negate(flag);
}

bool BlockChecker::areVariablesRight() {
  auto isHeld = [&](VariableId variable) {
    return llvm::all_of(schedule.variables[variable], [&](const Home &home) {
      return getHome(home) == getFinal(variable);
    });
  };
  for (VariableId variable : llvm::make_first_range(written))
    if (problem.variables[variable].kind != Variable::Kind::Plain &&
        !isHeld(variable))
      return false;
  return llvm::all_of(report.liveOut, isHeld);
}

bool BlockChecker::isExitRight() {
  const Terminator &end = block.terminator;
  llvm::ArrayRef<Bundle> code = schedule.program.code;
  unsigned after = report.address + report.cycles;
  if (end.kind == Terminator::Kind::Halt)
    return code[after - 1].control.kind == Control::Kind::Halt &&
           code[after - 1].control.target.offset == end.code;
  Control control;
  if (report.cycles > delaySlots)
    control = code[after - delaySlots - 1].control;
  if (end.kind == Terminator::Kind::Return)
    return control.kind == Control::Kind::Return;

  unsigned target = map.labels.lookup(control.target.symbol);
  // A jump may stand between this block and the next.
  if (id + 1 == reports.size() || reports[id + 1].address != after)
    after = after < code.size()
                ? map.labels.lookup(code[after].control.target.symbol)
                : ~0U;
  unsigned next = reports[end.next].address;
  if (end.kind == Terminator::Kind::Call)
    return control.kind == Control::Kind::Call && after == next &&
           schedule.program.symbols[control.target.symbol] ==
               problem.functions[end.callee].name;
  if (!llvm::includes(report.liveOut, reports[end.next].liveIn))
    return false;
  if (end.kind == Terminator::Kind::Jump)
    return (control.kind == Control::Kind::Jump ? target : after) == next;

  if (control.kind != Control::Kind::BranchIf &&
      control.kind != Control::Kind::BranchUnless)
    return false;
  const BlockSchedule &otherwise = reports[end.otherwise];
  return llvm::includes(report.liveOut, otherwise.liveIn) &&
         Effects::select(getCondition(report.cycles - delaySlots - 1),
                         {0, target}, {0, after}) ==
             Effects::select(values[end.condition], {0, next},
                             {0, otherwise.address});
}

llvm::StringRef BlockChecker::run() {
  for (const Node &node : block.nodes)
    values.push_back(runNode(node));

  for (auto [i, processor] : llvm::enumerate(processors))
    for (auto [j, reg] : llvm::enumerate(processor.registers))
      reg = Fingerprint::of({i, j, 0, 0});
  for (VariableId variable : report.liveIn)
    for (const Home &home : schedule.variables[variable])
      getHome(home) = getInitial(variable);

  llvm::ArrayRef<Bundle> code = schedule.program.code;
  bool branches = block.terminator.kind == Terminator::Kind::Branch;
  for (;; ++cycle) {
    for (; !inFlight.empty() && inFlight.begin()->first == cycle;
         inFlight.erase(inFlight.begin()))
      *inFlight.begin()->second.first = inFlight.begin()->second.second;
    if (cycle == report.cycles)
      break;
    for (auto [flag, processor] : llvm::zip(flags.emplace_back(), processors))
      flag = processor.flag;
    runBundle(code[report.address + cycle]);

    // A branch to a failure takes effect after its delay slots.
    if (cycle < delaySlots || (branches && cycle + 1 == report.cycles))
      continue;
    const Control &control = code[report.address + cycle - delaySlots].control;
    if (control.kind == Control::Kind::BranchIf ||
        control.kind == Control::Kind::BranchUnless)
      actual.failIf(
          getCondition(cycle - delaySlots),
          code[map.labels.lookup(control.target.symbol)].control.target.offset);
  }

  return !inFlight.empty()         ? "ends before its results have landed"
         : !actual.match(expected) ? "has the wrong effects"
         : !areVariablesRight()    ? "leaves a wrong value in a variable"
         : !isExitRight()          ? "does not lead where it should"
                                   : "";
}

llvm::Error espalier::schedule::check(const Problem &problem,
                                      const Schedule &schedule) {
  MemoryMap map(problem, schedule);
  for (auto [index, function] : llvm::enumerate(problem.functions))
    for (BlockId id = 0; id < function.blocks.size(); ++id)
      if (llvm::StringRef fault =
              BlockChecker(problem, schedule, map, index, id).run();
          !fault.empty())
        return llvm::createStringError(
            llvm::formatv("the schedule of block {0} of '{1}' {2}", id,
                          function.name, fault));
  return llvm::Error::success();
}
