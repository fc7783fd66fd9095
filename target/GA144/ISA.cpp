//===- ISA.cpp - Names and geometry ---------------------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "espalier/Target/GA144/ISA.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/FormatVariadic.h"

using namespace espalier;
using namespace espalier::ga144;
using llvm::StringLiteral;
using llvm::StringRef;

static constexpr std::array<StringLiteral, numOpcodes> opcodeNames = {
    ";",   "ex",  "jump", "call", "unext", "next", "if", "-if",
    "@p",  "@+",  "@b",   "@",    "!p",    "!+",   "!b", "!",
    "+*",  "2*",  "2/",   "-",    "+",     "and",  "or", "drop",
    "dup", "pop", "over", "a",    ".",     "push", "b!", "a!"};

/// Where two names share an address, the first is the one that is printed.
static constexpr std::pair<StringLiteral, Word> addressNames[] = {
    {"warm", warmAddress}, {"io", ioAddress}, {"right", 0x1D5}, {"down", 0x115},
    {"left", 0x175},       {"up", 0x145},     {"r---", 0x1D5},  {"-d--", 0x115},
    {"--l-", 0x175},       {"---u", 0x145},   {"rd--", 0x195},  {"r-l-", 0x1F5},
    {"r--u", 0x1C5},       {"-dl-", 0x135},   {"-d-u", 0x105},  {"--lu", 0x165},
    {"rdl-", 0x1B5},       {"rd-u", 0x185},   {"r-lu", 0x1E5},  {"-dlu", 0x125},
    {"rdlu", 0x1A5},       {"data", 0x141},   {"ldata", 0x171}};

std::optional<Word> ga144::lookupAddress(StringRef name) {
  for (auto [candidate, address] : addressNames)
    if (candidate == name)
      return address;
  return std::nullopt;
}

StringRef ga144::getAddressName(Word address) {
  for (auto [name, candidate] : addressNames)
    if (candidate == address)
      return name;
  return {};
}

StringRef ga144::getName(Opcode opcode) {
  return opcodeNames[unsigned(opcode)];
}

std::optional<Opcode> ga144::lookupOpcode(StringRef name) {
  if (const auto *it = llvm::find(opcodeNames, name); it != opcodeNames.end())
    return Opcode(it - opcodeNames.begin());
  return llvm::StringSwitch<std::optional<Opcode>>(name)
      .Case("inv", Opcode::Not)
      .Case("xor", Opcode::Xor)
      .Case("r>", Opcode::Pop)
      .Case(">r", Opcode::Push)
      .Default(std::nullopt);
}

StringRef ga144::getName(Port port) { return getAddressName(getAddress(port)); }

std::optional<Port> ga144::lookupPort(StringRef name) {
  for (Port port : allPorts)
    if (getName(port) == name)
      return port;
  return std::nullopt;
}

Port NodeId::getPort(Direction direction) const {
  if (direction == Direction::East || direction == Direction::West)
    return (direction == Direction::East) == (column % 2 == 0) ? Port::Right
                                                               : Port::Left;
  return (direction == Direction::North) == (row % 2 == 0) ? Port::Down
                                                           : Port::Up;
}

std::optional<NodeId> NodeId::getNeighbor(Port port) const {
  NodeId neighbor = *this;
  if (port == Port::Right || port == Port::Left)
    neighbor.column += port == getPort(Direction::East) ? 1 : -1;
  else
    neighbor.row += port == getPort(Direction::North) ? 1 : -1;
  return neighbor.isOnChip() ? std::optional(neighbor) : std::nullopt;
}

std::optional<Port> NodeId::getPortTo(NodeId other) const {
  for (Port port : allPorts)
    if (getNeighbor(port) == other)
      return port;
  return std::nullopt;
}

std::optional<Port> NodeId::getOffChipPort() const {
  for (Port port : {Port::Up, Port::Left})
    if (!getNeighbor(port))
      return port;
  return std::nullopt;
}

PortSet NodeId::getOnChipPorts() const {
  PortSet ports = 0;
  for (Port port : allPorts)
    if (getNeighbor(port))
      ports |= toSet(port);
  return ports;
}

std::string NodeId::str() const { return llvm::formatv("{0:D3}", getNumber()); }
