//===- ToolkitDebuggee.cpp - The Toolkit under the debugger ---------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "Debugger.h"

#include "dialects/Interpreter/Toolkit.h"
#include "espalier/Target/Toolkit/Field.h"
#include "target/Toolkit/Assembly.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/FormatVariadic.h"

using namespace espalier;
using namespace espalier::debug;

namespace {
/// The processors run in lockstep, so all of them are one unit.
class ToolkitDebuggee final : public Debuggee, toolkit::Observer {
public:
  ToolkitDebuggee(const toolkit::LocatedImage &located,
                  toolkit::RunOptions &options, host::InputStream &input,
                  host::OutputStream &output)
      : located(located), image(located.image), input(input) {
    options.observer = this;
    stepper.emplace(image, input, output, options);
  }

  mlir::FailureOr<bool> step(Listener &to) override;
  llvm::ArrayRef<mlir::Location> getOrigins() const override {
    return located.origins;
  }
  std::vector<Origin> getOriginsOfCode() const override;
  std::vector<Arrival> getArrivals() const override {
    return {makeArrival(stepper->getAddress())};
  }
  llvm::Expected<unsigned> parseAddress(llvm::StringRef text) const override;
  llvm::Expected<llvm::SmallVector<unsigned>>
  parsePorts(llvm::StringRef text) const override;
  llvm::Error setFocus(llvm::StringRef text) override;
  void printPosition(llvm::raw_ostream &os) const override;
  void print(View view, llvm::raw_ostream &os) const override;

private:
  /// Buses have their own numbers as keys.
  static constexpr unsigned inputKey = toolkit::maxBuses,
                            outputKey = inputKey + 1;

  Arrival makeArrival(unsigned address) const;
  void issued(unsigned) override {}
  void transferred(toolkit::Transfer::Kind kind, unsigned from, unsigned bus,
                   uint64_t word) override;
  void printInstruction(unsigned address, llvm::raw_ostream &os) const;

  const toolkit::LocatedImage &located;
  const toolkit::Image &image;
  host::InputStream &input;
  std::optional<toolkit::Stepper> stepper;
  Listener *listener = nullptr;
  unsigned processor = 0;
};
} // namespace

/// A word has no type, so it is shown as the more likely one, and as bits.
static std::string formatBits(uint64_t word) {
  auto real = llvm::bit_cast<double>(word);
  std::string text;
  llvm::raw_string_ostream os(text);
  host::OutputStream numbers(os);
  if (std::isnormal(real) || std::isinf(real))
    numbers.writeFloat(llvm::APFloat(real), " ");
  else
    numbers.writeInteger(llvm::APInt(64, word), " ");
  os << llvm::formatv("({0:x16})", word);
  return text;
}

mlir::FailureOr<bool> ToolkitDebuggee::step(Listener &to) {
  listener = &to;
  unsigned from = stepper->getAddress();
  llvm::Expected<bool> goesOn = stepper->step(1);
  if (!goesOn)
    return interpreter::reportFailure(located, goesOn.takeError(), input);
  if (!*goesOn)
    return false;
  Arrival arrival = makeArrival(stepper->getAddress());
  arrival.isNewPass = arrival.address <= from;
  listener->arrive(arrival);
  return true;
}

Debuggee::Arrival ToolkitDebuggee::makeArrival(unsigned address) const {
  Arrival arrival = {0, address, {}};
  if (address < image.code.size())
    for (const toolkit::Field &field : getFields(image, image.code[address]))
      arrival.origins.push_back(field.origin);
  return arrival;
}

void ToolkitDebuggee::transferred(toolkit::Transfer::Kind kind, unsigned from,
                                  unsigned bus, uint64_t word) {
  using Kind = toolkit::Transfer::Kind;
  listener->transfer(
      /*unit=*/0,
      kind == Kind::Send  ? bus
      : kind == Kind::Get ? inputKey
                          : outputKey,
      [&] {
        return formatBits(word) +
               (kind == Kind::Send
                    ? llvm::formatv(" from p{0} on bus {1}", from, bus).str()
                : kind == Kind::Get ? " from the host"
                                    : " to the host");
      });
}

std::vector<Origin> ToolkitDebuggee::getOriginsOfCode() const {
  std::vector<Origin> origins;
  for (unsigned address : llvm::seq(image.code.size()))
    llvm::append_range(origins, makeArrival(address).origins);
  return origins;
}

llvm::Expected<unsigned>
ToolkitDebuggee::parseAddress(llvm::StringRef text) const {
  for (auto [address, bundle] : llvm::enumerate(image.code))
    for (toolkit::SymbolId label : bundle.labels)
      if (image.symbols[label] == text)
        return address;
  unsigned address = 0;
  if (text.getAsInteger(text.starts_with("0x") ? 0 : 10, address) ||
      address >= image.code.size())
    return llvm::createStringError(
        "'" + text + "' is neither a label nor an address below " +
        llvm::Twine(image.code.size()));
  return address;
}

llvm::Expected<llvm::SmallVector<unsigned>>
ToolkitDebuggee::parsePorts(llvm::StringRef text) const {
  if (text == "input" || text == "output")
    return llvm::SmallVector<unsigned>{text == "input" ? inputKey : outputKey};
  if (text == "bus")
    return llvm::to_vector(llvm::seq(image.machine.buses));
  unsigned bus = 0;
  if (llvm::StringRef rest = text; rest.consume_front("bus") &&
                                   !rest.trim().getAsInteger(10, bus) &&
                                   bus < image.machine.buses)
    return llvm::SmallVector<unsigned>{bus};
  return llvm::createStringError("expected input, output, or a bus below " +
                                 llvm::Twine(image.machine.buses) + ", not '" +
                                 text + "'");
}

llvm::Error ToolkitDebuggee::setFocus(llvm::StringRef text) {
  unsigned number = 0;
  if (text.ltrim('p').getAsInteger(10, number) ||
      number >= image.machine.processors)
    return llvm::createStringError("'" + text + "' is no processor below " +
                                   llvm::Twine(image.machine.processors));
  processor = number;
  return llvm::Error::success();
}

void ToolkitDebuggee::printInstruction(unsigned address,
                                       llvm::raw_ostream &os) const {
  if (address < image.code.size())
    toolkit::disassemble(image, address, os);
  os << '\n';
}

void ToolkitDebuggee::printPosition(llvm::raw_ostream &os) const {
  os << llvm::formatv("cycle {0}, address {1}: ", stepper->getCycle(),
                      stepper->getAddress());
  printInstruction(stepper->getAddress(), os);
}

void ToolkitDebuggee::print(View view, llvm::raw_ostream &os) const {
  constexpr unsigned linesAround = 5;
  std::vector<toolkit::ProcessorState> states = stepper->getStates();
  const toolkit::ProcessorState &state = states[processor];
  unsigned here = stepper->getAddress();
  switch (view) {
  case View::Registers:
    for (auto [number, word] : state.registers)
      os << llvm::formatv("p{0} r{1} = {2}\n", processor, number,
                          formatBits(word));
    if (state.registers.empty())
      os << "No register of p" << processor << " is defined.\n";
    return;
  case View::Stacks:
    os << "return, top first:";
    for (unsigned address : llvm::reverse(stepper->getReturnStack()))
      os << ' ' << address;
    os << '\n';
    return;
  case View::Memory:
    for (auto [side, bank] : llvm::enumerate(state.banks))
      for (auto [address, word] : bank)
        os << llvm::formatv(
            "{0}[{1}] = {2}\n",
            getName(toolkit::Bank{uint8_t(processor), toolkit::Side(side)}),
            address, formatBits(word));
    return;
  case View::Code:
    for (unsigned address = here - std::min(here, linesAround);
         address <= here + linesAround && address < image.code.size();
         ++address) {
      os << llvm::formatv("{0} {1,5}  ", address == here ? "=>" : "  ",
                          address);
      printInstruction(address, os);
    }
    return;
  case View::Overview:
    for (auto [number, each] : llvm::enumerate(states))
      os << llvm::formatv("p{0}: {1} registers and {2} words are defined\n",
                          number, each.registers.size(),
                          each.banks[0].size() + each.banks[1].size());
    return;
  }
}

std::unique_ptr<Debuggee>
debug::debugToolkit(const toolkit::LocatedImage &located,
                    toolkit::RunOptions &options, host::InputStream &input,
                    host::OutputStream &output) {
  return std::make_unique<ToolkitDebuggee>(located, options, input, output);
}
