//===- ChipDebuggee.cpp - The GA144 under the debugger --------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "Debugger.h"

#include "target/GA144/Assembly.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace espalier;
using namespace espalier::debug;
using namespace espalier::ga144;
using llvm::createStringError;
using llvm::Expected;
using llvm::formatv;
using llvm::raw_ostream;
using llvm::StringRef;

namespace {
/// A unit is a node, by its index.
class ChipDebuggee final : public Debuggee, Observer {
public:
  ChipDebuggee(const interpreter::Chip &chip, RunOptions &options,
               host::InputStream &input);

  mlir::FailureOr<bool> step(Listener &to) override;
  llvm::ArrayRef<mlir::Location> getOrigins() const override {
    return chip.origins;
  }
  std::vector<Origin> getOriginsOfCode() const override;
  std::vector<Arrival> getArrivals() const override;
  Expected<unsigned> parseAddress(StringRef text) const override;
  Expected<llvm::SmallVector<unsigned>>
  parsePorts(StringRef text) const override;
  llvm::Error setFocus(StringRef text) override;
  void printPosition(raw_ostream &os) const override;
  void print(View view, raw_ostream &os) const override;

private:
  Arrival makeArrival(NodeId node, CodePosition position) const;
  void ran(NodeId node, Opcode opcode, CodePosition from, CodePosition to,
           Ticks end, Ticks busyTime) override;
  void transferred(std::optional<NodeId> from, std::optional<NodeId> to,
                   Port port, Word word) override;
  NodeState getFocus() const {
    return stepper->getState(NodeId::fromIndex(focusedUnit));
  }
  std::vector<std::string> disassemble(const NodeState &node) const;
  void printState(const NodeState &node, raw_ostream &os) const;

  const interpreter::Chip &chip;
  host::InputStream &input;
  std::optional<Stepper> stepper;
  Listener *listener = nullptr;
};
} // namespace

static bool isInRam(Word address) { return !(address & (romBit | ioBit)); }

static unsigned getAddressKey(NodeId node, Word address) {
  return node.getIndex() * (addressMask + 1) +
         (isInRam(address) ? address % ramWords : address & addressMask);
}

static unsigned getPortKey(NodeId node, Port port) {
  return node.getIndex() * allPorts.size() + unsigned(port);
}

static Expected<NodeId> parseNode(StringRef text) {
  int64_t number = 0;
  if (text.getAsInteger(10, number) || !NodeId::fromNumber(number))
    return createStringError("'" + text + "' is no node from 000 to 717");
  return *NodeId::fromNumber(number);
}

static std::string formatWord(Word word) {
  return formatv("{0} ({1:x5})", toSigned(word), word);
}

ChipDebuggee::ChipDebuggee(const interpreter::Chip &chip, RunOptions &options,
                           host::InputStream &input)
    : chip(chip), input(input) {
  options.observer = this;
  stepper.emplace(chip.image, options);
  const HostInterface &host = chip.image.host;
  focusedUnit = (host.input                  ? host.input->node
                 : !chip.image.nodes.empty() ? chip.image.nodes.front().id
                 : options.boot              ? getBootNode(*options.boot)
                                             : NodeId())
                    .getIndex();
}

mlir::FailureOr<bool> ChipDebuggee::step(Listener &to) {
  listener = &to;
  Expected<bool> goesOn = stepper->step(1);
  if (goesOn && *goesOn)
    return true;
  if (failed(interpreter::judgeRun(chip, goesOn.takeError(), input)))
    return mlir::failure();
  return false;
}

Debuggee::Arrival ChipDebuggee::makeArrival(NodeId node,
                                            CodePosition position) const {
  return {node.getIndex(),
          position.slot == 0
              ? std::optional(getAddressKey(node, position.address))
              : std::nullopt,
          {chip.sourceMap.lookup(node, position.address, position.slot)}};
}

void ChipDebuggee::ran(NodeId node, Opcode opcode, CodePosition from,
                       CodePosition to, Ticks, Ticks) {
  Arrival arrival = makeArrival(node, to);
  arrival.isNewPass =
      isBranch(opcode) && opcode != Opcode::Call && to.address <= from.address;
  listener->arrive(arrival);
}

void ChipDebuggee::transferred(std::optional<NodeId> from,
                               std::optional<NodeId> to, Port port, Word word) {
  auto name = [](std::optional<NodeId> end) {
    return end ? "node " + end->str() : "the host";
  };
  for (std::optional<NodeId> end : {from, to})
    if (end)
      listener->transfer(end->getIndex(), getPortKey(*end, port), [&] {
        return formatv("{0} from {1} to {2}, on '{3}'", formatWord(word),
                       name(from), name(to), getName(port))
            .str();
      });
  if (!from || !to)
    listener->transfer((from ? from : to)->getIndex(),
                       numNodes * allPorts.size() + from.has_value(), [&] {
                         return formatv("{0} from {1} to {2}", formatWord(word),
                                        name(from), name(to))
                             .str();
                       });
}

std::vector<Origin> ChipDebuggee::getOriginsOfCode() const {
  std::vector<Origin> origins;
  for (const NodeImage &node : chip.image.nodes)
    for (auto [word, slots] : llvm::zip(
             disassembleWords(node), chip.sourceMap.words[node.id.getIndex()]))
      if (word.isCode)
        llvm::append_range(origins, slots);
  return origins;
}

std::vector<Debuggee::Arrival> ChipDebuggee::getArrivals() const {
  std::vector<Arrival> arrivals;
  for (const NodeState &node : stepper->getStates())
    arrivals.push_back(makeArrival(node.id, node.next));
  return arrivals;
}

Expected<unsigned> ChipDebuggee::parseAddress(StringRef text) const {
  NodeId node = NodeId::fromIndex(focusedUnit);
  if (text.contains(':')) {
    if (llvm::Error error = parseNode(text.split(':').first).moveInto(node))
      return error;
    text = text.split(':').second;
  }
  Word address = 0;
  if (std::optional<Word> named = lookupAddress(text.lower()))
    address = *named;
  else if (text.getAsInteger(text.starts_with("0x") ? 0 : 10, address) ||
           address > programCounterMask)
    return createStringError("'" + text + "' is no address of a node");
  return getAddressKey(node, address);
}

Expected<llvm::SmallVector<unsigned>>
ChipDebuggee::parsePorts(StringRef text) const {
  using Keys = llvm::SmallVector<unsigned>;
  if (text == "input" || text == "output") {
    bool isOutput = text == "output";
    if (isOutput ? chip.image.host.output : chip.image.host.input)
      return Keys{unsigned(numNodes * allPorts.size() + isOutput)};
    return createStringError("the program has no host port for " + text);
  }
  NodeId node = NodeId::fromIndex(focusedUnit);
  if (llvm::isDigit(text.front())) {
    StringRef number = text.take_while(llvm::isDigit);
    if (llvm::Error error = parseNode(number).moveInto(node))
      return error;
    text = text.drop_front(number.size()).ltrim(" \t:.");
  }
  Keys keys;
  for (Port port : allPorts)
    if (text.empty() || text == getName(port))
      keys.push_back(getPortKey(node, port));
  if (keys.empty())
    return createStringError("expected input, output, or a node with right, "
                             "down, left or up, not '" +
                             text + "'");
  return keys;
}

llvm::Error ChipDebuggee::setFocus(StringRef text) {
  Expected<NodeId> node = parseNode(text);
  if (node)
    focusedUnit = node->getIndex();
  return node.takeError();
}

/// The words as they are now, as far as the image has them.
std::vector<std::string>
ChipDebuggee::disassemble(const NodeState &node) const {
  const NodeImage *loaded = chip.image.find(node.id);
  NodeImage now =
      loaded ? *loaded : NodeImage{node.id, node.next.address, {}, {}, {}, {}};
  now.ram.assign(node.ram.begin(),
                 node.ram.begin() + (loaded ? now.ram.size() : ramWords));
  std::vector<std::string> lines;
  for (ListedWord &word : disassembleWords(now))
    lines.push_back(std::move(word.text));
  return lines;
}

void ChipDebuggee::printState(const NodeState &node, raw_ostream &os) const {
  static constexpr std::array verbs = {"for an instruction from",
                                       "to read from", "to write to"};
  os << formatv("node {0} at {1:f1} ns, ", node.id.str(),
                double(node.time) / ticksPerNanosecond);
  Word address = node.next.address;
  if (isInRam(address))
    os << formatv(
        "word {0}, slot {1}: {2}", address % ramWords, node.next.slot,
        getName(decodeSlot(node.ram[address % ramWords], node.next.slot)));
  else
    os << formatv("address {0:x3}", address & addressMask);
  if (node.isSuspended)
    os << formatv("; waits {0} '{1}'", verbs[unsigned(node.blocked)],
                  getAddressName(node.port));
  os << '\n';
}

void ChipDebuggee::printPosition(raw_ostream &os) const {
  printState(getFocus(), os);
}

static void printStack(StringRef title, llvm::ArrayRef<Word> top,
                       llvm::ArrayRef<Word> ring, raw_ostream &os) {
  os << title;
  for (Word word : llvm::concat<const Word>(top, ring))
    os << ' ' << toSigned(word);
  os << '\n';
}

void ChipDebuggee::print(View view, raw_ostream &os) const {
  constexpr unsigned wordsPerRow = 8;
  NodeState node = getFocus();
  switch (view) {
  case View::Registers:
    for (auto [name, value] : {std::pair("t", node.t), std::pair("s", node.s),
                               std::pair("r", node.r), std::pair("a", node.a),
                               std::pair("b", node.b), std::pair("p", node.p)})
      os << formatv("{0} = {1}{2}{3}\n", name, formatWord(value),
                    getAddressName(value).empty() ? "" : " ",
                    getAddressName(value));
    return;
  case View::Stacks:
    printStack("data, top first:  ", {node.t, node.s}, node.dataRing, os);
    return printStack("return, top first:", node.r, node.returnRing, os);
  case View::Memory:
    for (auto [address, word] : llvm::enumerate(node.ram))
      os << (address % wordsPerRow ? "" : formatv("{0,2}:", address).str())
         << formatv("{0,8}", toSigned(word))
         << ((address + 1) % wordsPerRow ? "" : "\n");
    return;
  case View::Code:
    for (auto [address, text] : llvm::enumerate(disassemble(node)))
      os << formatv("{0} {1,2}  {2}\n",
                    getAddressKey(node.id, node.next.address) ==
                            getAddressKey(node.id, address)
                        ? "=>"
                        : "  ",
                    address, text);
    return;
  case View::Overview:
    for (const NodeState &each : stepper->getStates())
      printState(each, os);
    return;
  }
}

std::unique_ptr<Debuggee> debug::debugChip(const interpreter::Chip &chip,
                                           RunOptions &options,
                                           host::InputStream &input) {
  return std::make_unique<ChipDebuggee>(chip, options, input);
}
