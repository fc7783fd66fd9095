//===- Emulator.cpp - Runs a Toolkit image --------------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//
//
// A result is computed when its operation issues, and waits on a wheel until
// the cycle in which it lands. A cycle first lands what is due and then issues
// its fields, whose order therefore does not matter. Everything that builds a
// message is kept out of line, which leaves a compare and a branch for a rule.
//
//===----------------------------------------------------------------------===//

#include "Emulator.h"

#include "Assembly.h"
#include "HostWords.h"
#include "Semantics.h"
#include "Steps.h"

#include "llvm/ADT/Sequence.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace espalier;
using namespace espalier::toolkit;

namespace {
/// A use of something that only one step may have in a cycle.
struct Claim {
  const Step *step = nullptr;
  uint64_t cycle = 0;
};

/// A word and the step that put it there. Without one, the word is undefined.
struct Cell : Claim {
  uint64_t value = 0;
};

struct Write {
  uint64_t value;
  const Step *step;
  CellId cell;
};

/// What lands in one cycle.
struct Landing {
  /// A processor has a result, two views of its flag, and on each side a
  /// transfer and an address operation.
  static constexpr unsigned maxWrites = maxProcessors * (3 + 2 * numSides);

  unsigned numWrites = 0;
  std::array<Write, maxWrites> writes;
  std::array<Claim, maxProcessors> resultPorts;
  std::array<Cell, maxBuses> buses;
};

/// A power of two beyond the longest wait. A small wheel stays in the cache.
uint64_t getWheelSize(const Machine &machine) {
  return NextPowerOf2(std::max({machine.getBranchLatency(),
                                machine.multiplyLatency, machine.divideLatency,
                                machine.transferLatency, machine.busLatency}));
}

class Emulator {
public:
  Emulator(const Image &image, host::InputStream &input,
           host::OutputStream &output, const RunOptions &options)
      : image(image), machine(image.machine), input(input), output(output),
        options(options), code(decodeCycles(image)),
        memory(machine.processors * numSides * bankWords) {}

  Expected<RunResult> run();

  /// As for Stepper.
  Expected<bool> step(uint64_t cycles);
  uint64_t getCycle() const { return now; }
  unsigned getAddress() const { return address; }
  std::vector<ProcessorState> getStates() const;
  ArrayRef<unsigned> getReturnStack() const { return returnStack; }

private:
  void stop(Error error);
  /// `describe` is called only here, so that its captures are all that a rule
  /// costs its caller.
  template <typename Describe>
  [[gnu::cold, gnu::noinline]] void fault(Origin origin, Describe describe,
                                          const Step *other = nullptr) {
    std::vector<Remark> notes;
    if (other && other->origin != noOrigin)
      notes.push_back({other->origin, "this is the other operation"});
    stop(make_error<ProgramError>(
        origin,
        formatv("in cycle {0}, at address {1}: {2}", now, address, describe()),
        std::move(notes)));
  }

  Landing &getLanding(unsigned delay) {
    return wheel[(now + delay) & wheelMask];
  }
  std::optional<uint64_t> &getWord(const Place &place) {
    return memory[getBankIndex(place.bank) * bankWords + place.address.offset];
  }
  LLVM_ATTRIBUTE_ALWAYS_INLINE uint64_t read(CellId cell, Origin origin) {
    if (LLVM_UNLIKELY(!cells[cell].step))
      fault(origin, [cell] { return describeCell(cell) + " is undefined"; });
    return cells[cell].value;
  }
  void write(const Step &step, CellId cell, uint64_t value, unsigned delay) {
    Landing &landing = getLanding(delay);
    landing.writes[landing.numWrites++] = {value, &step, cell};
  }

  void land();
  void issueArithmetic(const Step &step);
  void accessMemory(const Step &step);
  void send(const Step &step);
  void receive(const Step &step);
  void get(const Step &step);
  void issue(const Step &step);
  bool readBranchFlag(const Control &control);
  void sequence(const Control &control);
  void trace();
  void report(Transfer::Kind kind, const Step &step, uint64_t word) const {
    if (LLVM_UNLIKELY(options.observer))
      options.observer->transferred(kind, step.processor, step.constant, word);
  }
  void load();
  void print(ArrayRef<HostWord> words, host::OutputStream &stream);
  void halt(const Control &control);

  const Image &image;
  const Machine machine;
  host::InputStream &input;
  host::OutputStream &output;
  const RunOptions &options;
  const std::vector<Cycle> code;

  std::array<Cell, maxProcessors * cellsPerProcessor> cells;
  std::vector<std::optional<uint64_t>> memory;
  const uint64_t wheelMask = getWheelSize(machine) - 1;
  std::vector<Landing> wheel{wheelMask + 1};
  /// The last use of each divider and each bus.
  std::array<Claim, maxProcessors> dividers;
  std::array<Claim, maxBuses> senders;
  SmallVector<unsigned, returnStackDepth> returnStack;

  uint64_t now = 0;
  unsigned address = 0;
  /// The cycle after the delay slots that are running, and its address.
  uint64_t jumpCycle = 0;
  unsigned jumpAddress = 0;

  bool isRunning = true;
  RunResult result;
  std::optional<Error> failure;
};
} // namespace

void Emulator::stop(Error error) {
  isRunning = false;
  if (failure)
    consumeError(std::move(error));
  else
    failure.emplace(std::move(error));
}

LLVM_ATTRIBUTE_ALWAYS_INLINE void Emulator::land() {
  Landing &landing = getLanding(0);
  for (const Write &write :
       ArrayRef(landing.writes.data(), landing.numWrites)) {
    Cell &cell = cells[write.cell];
    if (LLVM_UNLIKELY(cell.cycle == now))
      fault(
          write.step->origin,
          [&] { return "two results land on " + describeCell(write.cell); },
          cell.step);
    cell = {{write.step, now}, write.value};
  }
  landing.numWrites = 0;
}

LLVM_ATTRIBUTE_ALWAYS_INLINE void Emulator::issueArithmetic(const Step &step) {
  if (Unit unit = getUnit(step.opcode); unit != Unit::Adder) {
    Claim &divider = dividers[step.processor];
    if (LLVM_UNLIKELY(divider.step &&
                      now - divider.cycle <= machine.divideBlock))
      return fault(
          step.origin,
          [&] {
            return formatv("the multiplier of processor {0} is busy through "
                           "cycle {1}",
                           unsigned(step.processor),
                           divider.cycle + machine.divideBlock)
                .str();
          },
          divider.step);
    if (unit == Unit::Divider)
      divider = {&step, now};
  }
  Claim &port = getLanding(step.latency).resultPorts[step.processor];
  if (LLVM_UNLIKELY(port.cycle == now + step.latency))
    return fault(
        step.origin,
        [&] {
          return formatv("two results need the result port of processor {0} in "
                         "cycle {1}",
                         unsigned(step.processor), port.cycle)
              .str();
        },
        port.step);
  port = {&step, now + step.latency};

  CellId flag = getCell(step.processor, ownFlagCell);
  uint64_t lhs = read(step.lhs, step.origin), rhs = read(step.rhs, step.origin);
  uint64_t value =
      compute(step.opcode, lhs, rhs,
              step.opcode == Opcode::Select && read(flag, step.origin));
  write(step, step.result, value, step.latency);
  if (isComparison(step.opcode)) {
    write(step, flag, value, step.latency);
    write(step, getCell(step.processor, sharedFlagCell), value,
          machine.getBranchLatency());
  }
}

/// A bank has one access a cycle, so a store may take effect at once.
LLVM_ATTRIBUTE_ALWAYS_INLINE void Emulator::accessMemory(const Step &step) {
  uint32_t index =
      step.constant + (step.lhs == noCell ? 0 : read(step.lhs, step.origin));
  if (LLVM_UNLIKELY(index >= bankWords))
    return fault(step.origin, [&step, index] {
      return "there is no " + describeWord(step.bank, index);
    });
  std::optional<uint64_t> &word = memory[step.bank * bankWords + index];
  if (step.kind == Step::Kind::Store) {
    word = read(step.result, step.origin);
    result.cycles = now + storeLatency;
  } else if (LLVM_LIKELY(word)) {
    write(step, step.result, *word, step.latency);
  } else {
    fault(step.origin, [&step, index] {
      return describeWord(step.bank, index) + " is undefined";
    });
  }
}

LLVM_ATTRIBUTE_ALWAYS_INLINE void Emulator::send(const Step &step) {
  Claim &sender = senders[step.constant];
  if (LLVM_UNLIKELY(sender.step && now - sender.cycle < machine.busInterval))
    return fault(
        step.origin,
        [&] {
          return formatv("bus {0} is busy through cycle {1}", step.constant,
                         sender.cycle + machine.busInterval - 1)
              .str();
        },
        sender.step);
  sender = {&step, now};
  uint64_t word = read(step.result, step.origin);
  getLanding(machine.busLatency).buses[step.constant] = {
      {&step, now + machine.busLatency}, word};
  report(Transfer::Kind::Send, step, word);
  ++result.busWords;
}

LLVM_ATTRIBUTE_ALWAYS_INLINE void Emulator::receive(const Step &step) {
  const Cell &bus = getLanding(0).buses[step.constant];
  if (LLVM_UNLIKELY(!bus.step || bus.cycle != now))
    return fault(step.origin, [&] {
      return formatv("processor {0} receives from bus {1}, which is idle",
                     unsigned(step.processor), step.constant)
          .str();
    });
  write(step, step.result, bus.value, step.latency);
}

void Emulator::get(const Step &step) {
  if (std::optional<uint64_t> word =
          readWord(image.formats[step.constant], input)) {
    write(step, step.result, *word, step.latency);
    report(Transfer::Kind::Get, step, *word);
  } else if (image.endsWithInput && input.isExhausted()) {
    isRunning = false;
  } else {
    stop(make_error<ProgramError>(step.origin, ""));
  }
}

LLVM_ATTRIBUTE_ALWAYS_INLINE void Emulator::issue(const Step &step) {
  auto readAddress = [&](CellId cell) -> uint32_t {
    return cell == noCell ? step.constant : read(cell, step.origin);
  };
  switch (step.kind) {
  case Step::Kind::Arithmetic:
    return issueArithmetic(step);
  case Step::Kind::Load:
  case Step::Kind::Store:
    return accessMemory(step);
  case Step::Kind::Send:
    return send(step);
  case Step::Kind::Receive:
    return receive(step);
  case Step::Kind::ToAddress:
    return write(step, step.lhs, readAddress(step.result), step.latency);
  case Step::Kind::FromAddress:
    return write(step, step.result, int32_t(readAddress(step.lhs)),
                 step.latency);
  case Step::Kind::Get:
    return get(step);
  case Step::Kind::Put: {
    uint64_t word = step.result == noCell ? 0 : read(step.result, step.origin);
    if (isRunning)
      writeWord(image.formats[step.constant], word, output);
    if (step.result != noCell)
      report(Transfer::Kind::Put, step, word);
    result.cycles = now + storeLatency;
    return;
  }
  case Step::Kind::SetAddress:
    return write(step, step.result, step.constant, step.latency);
  case Step::Kind::AddAddress:
    return write(step, step.result,
                 readAddress(step.lhs) + readAddress(step.rhs), step.latency);
  case Step::Kind::SubtractAddress:
    return write(step, step.result,
                 readAddress(step.lhs) - readAddress(step.rhs), step.latency);
  }
}

bool Emulator::readBranchFlag(const Control &control) {
  bool own = read(getCell(control.processor, ownFlagCell), control.origin);
  if (own !=
      bool(read(getCell(control.processor, sharedFlagCell), control.origin)))
    fault(control.origin, [&] {
      return formatv("the processors leave lockstep: only processor {0} sees "
                     "its new flag yet",
                     unsigned(control.processor))
          .str();
    });
  return own;
}

void Emulator::sequence(const Control &control) {
  if (now < jumpCycle)
    return fault(control.origin,
                 [] { return "a delay slot holds a sequencer operation"; });
  unsigned next = address + 1 + delaySlots;
  jumpCycle = now + 1 + delaySlots;
  jumpAddress = control.target.offset;
  switch (control.kind) {
  case Control::Kind::None:
  case Control::Kind::Jump:
    return;
  case Control::Kind::BranchIf:
  case Control::Kind::BranchUnless:
    if (readBranchFlag(control) != (control.kind == Control::Kind::BranchIf))
      jumpAddress = next;
    return;
  case Control::Kind::Call:
    if (returnStack.size() == returnStackDepth)
      return fault(control.origin, [] {
        return formatv("the return stack overflows its {0} entries",
                       returnStackDepth)
            .str();
      });
    return returnStack.push_back(next);
  case Control::Kind::Return:
    if (returnStack.empty())
      return fault(control.origin, [] { return "the return stack is empty"; });
    jumpAddress = returnStack.pop_back_val();
    return;
  case Control::Kind::Halt:
    return halt(control);
  }
}

void Emulator::trace() {
  raw_ostream &os = *options.trace;
  const Landing &landing = getLanding(0);
  for (const Write &write : ArrayRef(landing.writes.data(), landing.numWrites))
    if (write.cell % cellsPerProcessor < ownFlagCell)
      os << format("%16s%s = 0x%016" PRIx64 " (%.17g)\n",
                   static_cast<const char *>(""),
                   describeCell(write.cell).c_str(), write.value,
                   bit_cast<double>(write.value));
  os << formatv("{0,7} {1,5}: ", now, address);
  disassemble(image, address, os);
  os << '\n';
}

void Emulator::load() {
  for (const DataBlock &block : image.data)
    llvm::copy(block.words, memory.begin() +
                                getBankIndex(block.bank) * bankWords +
                                *block.address);
  for (const HostWord &word : image.inputs) {
    getWord(word.place) = readWord(image.formats[word.format], input);
    if (!getWord(word.place))
      return stop(make_error<ProgramError>(word.origin, ""));
    report(Transfer::Kind::Get, {}, *getWord(word.place));
  }
}

void Emulator::print(ArrayRef<HostWord> words, host::OutputStream &stream) {
  for (const HostWord &word : words) {
    const Format &format = image.formats[word.format];
    if (format.kind != Format::Kind::Text && !getWord(word.place))
      return fault(word.origin, [&] {
        return "the host cannot print " +
               describeWord(getBankIndex(word.place.bank),
                            word.place.address.offset) +
               ", which is undefined";
      });
    writeWord(format, getWord(word.place).value_or(0), stream);
    if (&stream == &output && format.kind != Format::Kind::Text)
      report(Transfer::Kind::Put, {}, *getWord(word.place));
  }
}

void Emulator::halt(const Control &control) {
  if (!std::exchange(isRunning, false))
    return;
  if (control.target.offset == 0)
    return print(image.outputs, output);
  const Failure &cause = image.failures[control.target.offset - 1];
  host::Message message = cause.message;
  raw_string_ostream os(message.text);
  host::OutputStream stream(os);
  print(cause.details, stream);
  if (control.origin != noOrigin)
    return stop(make_error<ProgramError>(control.origin, message.text));
  stop(make_error<TextError>(
      TextPosition{message.file, message.line, message.column}, message.text));
}

Expected<bool> Emulator::step(uint64_t cycles) {
  if (now == 0 && isRunning)
    load();
  for (; isRunning && cycles > 0; --cycles) {
    if (LLVM_UNLIKELY(address >= code.size() || now >= options.maxCycles)) {
      fault(noOrigin, [&] {
        return address >= code.size()
                   ? "the program runs past its last instruction"
                   : "the program has not halted, and has reached the limit on "
                     "steps (see --max-steps)";
      });
      break;
    }
    if (LLVM_UNLIKELY(options.trace))
      trace();
    if (LLVM_UNLIKELY(options.observer))
      options.observer->issued(address);
    land();
    const Cycle &cycle = code[address];
    for (const Step &step : cycle.steps)
      issue(step);
    result.flops += cycle.flops;
    if (cycle.control.kind != Control::Kind::None)
      sequence(cycle.control);
    address = ++now == jumpCycle ? jumpAddress : address + 1;
  }
  if (failure)
    return *std::exchange(failure, std::nullopt);
  return isRunning;
}

Expected<RunResult> Emulator::run() {
  if (Error error = step(UINT64_MAX).takeError())
    return error;
  if (result.cycles == 0)
    result.cycles = now;
  return result;
}

std::vector<ProcessorState> Emulator::getStates() const {
  std::vector<ProcessorState> states(machine.processors);
  for (auto [processor, state] : enumerate(states)) {
    for (unsigned index : seq(numRegisters))
      if (const Cell &cell = cells[getCell(processor, index)]; cell.step)
        state.registers[index] = cell.value;
    for (auto [side, bank] : enumerate(state.banks))
      for (unsigned offset : seq(bankWords))
        if (std::optional<uint64_t> word =
                memory[(processor * numSides + side) * bankWords + offset])
          bank[offset] = *word;
  }
  const Landing &due = wheel[now & wheelMask];
  for (const Write &write : ArrayRef(due.writes.data(), due.numWrites))
    if (unsigned index = write.cell % cellsPerProcessor;
        isRunning && index < numRegisters)
      states[write.cell / cellsPerProcessor].registers[index] = write.value;
  return states;
}

Expected<RunResult> toolkit::emulate(const Image &image,
                                     host::InputStream &input,
                                     host::OutputStream &output,
                                     const RunOptions &options) {
  return std::make_unique<Emulator>(image, input, output, options)->run();
}

struct Stepper::Machinery : Emulator {
  using Emulator::Emulator;
};

Stepper::Stepper(const Image &image, host::InputStream &input,
                 host::OutputStream &output, const RunOptions &options)
    : emulator(std::make_unique<Machinery>(image, input, output, options)) {}
Stepper::~Stepper() = default;

Expected<bool> Stepper::step(uint64_t cycles) { return emulator->step(cycles); }
uint64_t Stepper::getCycle() const { return emulator->getCycle(); }
unsigned Stepper::getAddress() const { return emulator->getAddress(); }

ArrayRef<unsigned> Stepper::getReturnStack() const {
  return emulator->getReturnStack();
}

std::vector<ProcessorState> Stepper::getStates() const {
  return emulator->getStates();
}
