//===- Layout.cpp - Addresses for code and data ---------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "passes/Schedule/Layout.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/Support/FormatVariadic.h"

#include <map>

using namespace espalier::schedule;
using namespace espalier::toolkit;

namespace {

class ProgramLayout {
public:
  ProgramLayout(const ProgramGraph &graph, const Storage &storage,
                std::vector<ScheduledBlock> blocks, Schedule &schedule)
      : graph(graph), problem(graph.problem), storage(storage),
        blocks(std::move(blocks)), schedule(schedule),
        program(schedule.program) {}
  llvm::Error run();

private:
  /// A bank holds constants, spills, variables and arrays, in this order.
  struct Contents {
    using Key = std::tuple<Node::Kind, uint32_t, int64_t>;
    std::map<Key, unsigned> constants;
    unsigned spills = 0;
    std::vector<Place *> variables;
    llvm::MapVector<ArrayId, unsigned> arrays;
  };

  Contents &getContents(Bank bank) {
    return banks[bank.processor * numSides + unsigned(bank.side)];
  }
  static Contents::Key getKey(const Op &op) {
    return {op.kind, op.object, op.immediate};
  }
  /// Visits the loads and stores of all blocks.
  void forEachAccess(
      llvm::function_ref<void(const ScheduledBlock &, Bank, Word, Transfer &)>
          visit);
  void collect();
  llvm::Error allocate(Bank bank);
  void addConstants(Bank bank);
  void resolve();
  Constant getLabel(BlockId block);
  void emitTerminator(BlockId block);
  void emitCode();

  const ProgramGraph &graph;
  const Problem &problem;
  const Storage &storage;
  std::vector<ScheduledBlock> blocks;
  Schedule &schedule;
  Program &program;
  std::array<Contents, maxProcessors * numSides> banks;
  std::vector<SymbolId> labels;
};

} // namespace

void ProgramLayout::forEachAccess(
    llvm::function_ref<void(const ScheduledBlock &, Bank, Word, Transfer &)>
        visit) {
  for (ScheduledBlock &block : blocks)
    for (auto [processor, column] : llvm::enumerate(block.code.instructions))
      for (Instruction &instruction : column)
        for (Side side : bothSides)
          if (Transfer &transfer = instruction.getTransfer(side);
              transfer.constant.symbol != noSymbol)
            visit(block, {uint8_t(processor), side},
                  block.code.words[transfer.constant.symbol], transfer);
}

void ProgramLayout::collect() {
  schedule.variables = storage.homes;
  for (auto [variable, homes] :
       llvm::zip(graph.variables, schedule.variables)) {
    if (homes.empty() && variable.kind != Variable::Kind::Plain)
      homes.emplace_back();
    for (Home &home : homes)
      if (home.reg == noRegister)
        getContents(home.place.bank).variables.push_back(&home.place);
  }
  for (auto [id, port] : llvm::enumerate(storage.arrays))
    if (!port.mayCopy)
      getContents({port.processor.value_or(0), port.side}).arrays[id];
  forEachAccess(
      [&](const ScheduledBlock &block, Bank bank, Word word, Transfer &) {
        Contents &contents = getContents(bank);
        if (word.kind == Word::Kind::Constant)
          contents.constants.try_emplace(getKey(block.ops[word.index]),
                                         contents.constants.size());
        else if (word.kind == Word::Kind::Spill)
          contents.spills = std::max(contents.spills, word.index + 1);
        else if (word.kind == Word::Kind::Array)
          contents.arrays[block.arrays[word.index]];
      });
}

/// Even an empty array has an address of its own.
static unsigned getSize(const Array &array) {
  return array.kind == Array::Kind::WholeBank ? 0 : std::max(array.size, 1U);
}

llvm::Error ProgramLayout::allocate(Bank bank) {
  Contents &contents = getContents(bank);
  unsigned start = contents.constants.size();
  unsigned next = start + contents.spills;
  for (Place *place : contents.variables)
    place->address = {int32_t(next++)};
  if (next > start)
    program.data.push_back({bank, start, next - start, {}});

  uint64_t needed = next, available = bankWords - problem.reservedWords;
  unsigned numGrowing = 0;
  for (ArrayId id : contents.arrays.keys()) {
    needed += getSize(problem.arrays[id]);
    numGrowing += problem.arrays[id].kind == Array::Kind::Growing;
  }
  if (needed > available)
    return llvm::createStringError(llvm::formatv(
        "the data needs {0} words of the {1} bank of processor {2}, which "
        "has {3}",
        needed, getName(bank.side), unsigned(bank.processor), available));

  for (auto &[id, address] : contents.arrays) {
    const Array &array = problem.arrays[id];
    unsigned size = getSize(array);
    if (array.kind == Array::Kind::Growing)
      size += (available - needed) / numGrowing;
    address = size ? next : 0;
    schedule.arrays[id].push_back({bank, {int32_t(address)}});
    schedule.capacities[id] = array.kind == Array::Kind::Sized ? array.size
                              : size                           ? size
                                                               : bankWords;
    if (size)
      program.data.push_back(
          {bank, address, size, array.words, noSymbol, array.origin});
    next += size;
  }
  return llvm::Error::success();
}

void ProgramLayout::addConstants(Bank bank) {
  const Contents &contents = getContents(bank);
  if (contents.constants.empty())
    return;
  std::vector<uint64_t> words(contents.constants.size());
  for (auto [key, address] : contents.constants) {
    auto [kind, array, bits] = key;
    words[address] = kind == Node::Kind::Constant ? bits
                     : kind == Node::Kind::Capacity
                         ? schedule.capacities[array]
                         : schedule.arrays[array][0].address.offset;
  }
  program.data.push_back({bank, 0, unsigned(words.size()), words});
}

void ProgramLayout::resolve() {
  forEachAccess([&](const ScheduledBlock &block, Bank bank, Word word,
                    Transfer &transfer) {
    Contents &contents = getContents(bank);
    int32_t &address = transfer.constant.offset;
    transfer.constant.symbol = noSymbol;
    switch (word.kind) {
    case Word::Kind::Constant:
      address = contents.constants[getKey(block.ops[word.index])];
      break;
    case Word::Kind::Spill:
      address = contents.constants.size() + word.index;
      break;
    case Word::Kind::Array:
      address += contents.arrays[block.arrays[word.index]];
      break;
    case Word::Kind::Variable:
      for (const Home &home : schedule.variables[block.variables[word.index]])
        if (home.place.bank == bank)
          address = home.place.address.offset;
    }
  });
}

Constant ProgramLayout::getLabel(BlockId block) {
  if (labels[block] == noSymbol)
    labels[block] = program.addSymbol(llvm::formatv(".block{0}", block));
  return {0, labels[block]};
}

void ProgramLayout::emitTerminator(BlockId block) {
  const Terminator &end = graph.blocks[block].terminator;
  auto emit = [&](Control::Kind kind, Constant target, uint8_t processor = 0) {
    unsigned cycles = kind == Control::Kind::Halt ? 1 : delaySlots + 1;
    program.code[program.code.size() - cycles].control = {kind, processor,
                                                          target, end.origin};
  };
  BlockId rest = end.next;
  switch (end.kind) {
  case Terminator::Kind::Halt:
    return emit(Control::Kind::Halt, {end.code});
  case Terminator::Kind::Return:
    return emit(Control::Kind::Return, {});
  case Terminator::Kind::Jump:
    if (end.next != block + 1)
      emit(Control::Kind::Jump, getLabel(end.next));
    return;
  case Terminator::Kind::Call:
    // A function's symbol has its number.
    emit(Control::Kind::Call, {0, end.callee});
    break;
  case Terminator::Kind::Branch: {
    // The trailing jump, if there is one, goes the rarer way.
    bool takesNext =
        end.otherwise == block + 1 ||
        (end.next != block + 1 && graph.blocks[end.next].frequency >=
                                      graph.blocks[end.otherwise].frequency);
    emit(takesNext ? Control::Kind::BranchIf : Control::Kind::BranchUnless,
         getLabel(takesNext ? end.next : end.otherwise),
         blocks[block].code.branchProcessor);
    rest = takesNext ? end.otherwise : end.next;
  }
  }
  if (unsigned cycles = getTrailingCycles(graph, block)) {
    program.code.resize(program.code.size() + cycles);
    emit(Control::Kind::Jump, getLabel(rest));
  }
}

void ProgramLayout::emitCode() {
  labels.assign(blocks.size(), noSymbol);
  for (auto [id, function] : llvm::enumerate(problem.functions)) {
    SymbolId symbol = program.addSymbol(function.name);
    if (!function.blocks.empty())
      labels[graph.entries[id]] = symbol;
  }

  std::map<int32_t, SymbolId> failures;
  std::vector<unsigned> addresses;
  for (auto [id, block] : llvm::enumerate(blocks)) {
    unsigned start = addresses.emplace_back(program.code.size());
    FunctionId function = graph.blocks[id].function;
    schedule.blocks[function][id - graph.entries[function]].address = start;
    program.code.resize(start + block.code.cycles);
    for (unsigned cycle = 0; cycle < block.code.cycles; ++cycle)
      for (const std::vector<Instruction> &column : block.code.instructions)
        program.code[start + cycle].instructions.push_back(column[cycle]);
    for (auto [cycle, control] : block.code.failures) {
      auto [stub, isNew] = failures.try_emplace(control.target.offset);
      if (isNew)
        stub->second =
            program.addSymbol(llvm::formatv(".failure{0}", stub->first));
      control.target = {0, stub->second};
      program.code[start + cycle].control = control;
    }
    emitTerminator(id);
  }
  for (auto [label, address] : llvm::zip(labels, addresses))
    if (label != noSymbol)
      program.code[address].labels.push_back(label);
  for (auto [code, label] : failures)
    program.code.push_back({{}, {Control::Kind::Halt, 0, {code}}, {label}});
}

llvm::Error ProgramLayout::run() {
  schedule.arrays.resize(problem.arrays.size());
  for (const Array &array : problem.arrays)
    schedule.capacities.push_back(array.size);
  collect();
  std::vector<Bank> all;
  for (uint8_t processor = 0; processor < maxProcessors; ++processor)
    for (Side side : bothSides)
      all.push_back({processor, side});
  for (Bank bank : all)
    if (llvm::Error error = allocate(bank))
      return error;
  for (Bank bank : all)
    addConstants(bank);
  resolve();
  emitCode();
  return llvm::Error::success();
}

namespace espalier::schedule {

unsigned getTerminatorCycles(const ProgramGraph &graph, BlockId block) {
  const Terminator &end = graph.blocks[block].terminator;
  if (end.kind == Terminator::Kind::Halt)
    return 1;
  bool fallsThrough =
      end.kind == Terminator::Kind::Jump && end.next == block + 1;
  return fallsThrough ? 0 : delaySlots + 1;
}

unsigned getTrailingCycles(const ProgramGraph &graph, BlockId block) {
  const Terminator &end = graph.blocks[block].terminator;
  bool needsJump =
      end.next != block + 1 &&
      (end.kind == Terminator::Kind::Call ||
       (end.kind == Terminator::Kind::Branch && end.otherwise != block + 1));
  return needsJump ? delaySlots + 1 : 0;
}

llvm::Error layOut(const ProgramGraph &graph, const Storage &storage,
                   std::vector<ScheduledBlock> blocks, Schedule &schedule) {
  return ProgramLayout(graph, storage, std::move(blocks), schedule).run();
}

} // namespace espalier::schedule
