//===- ISA.h - The F18A instruction set and the GA144 grid ------*- C++ -*-===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_TARGET_GA144_ISA_H
#define ESPALIER_TARGET_GA144_ISA_H

#include "llvm/ADT/StringRef.h"

#include <array>
#include <compare>
#include <cstdint>
#include <optional>
#include <string>

namespace espalier::ga144 {

//===----------------------------------------------------------------------===//
// Words and addresses
//===----------------------------------------------------------------------===//

/// An 18-bit word, zero-extended.
using Word = uint32_t;

constexpr unsigned wordBits = 18;
constexpr Word wordMask = (1U << wordBits) - 1;
constexpr Word signBit = 1U << (wordBits - 1);

/// The low 18 bits of `value`.
constexpr Word toWord(int64_t value) { return Word(value) & wordMask; }

/// `word` read as a two's complement number.
constexpr int32_t toSigned(Word word) {
  return int32_t(word ^ signBit) - int32_t(signBit);
}

/// Whether `value` is an 18-bit number, signed or unsigned.
constexpr bool fitsWord(int64_t value) {
  return value >= -int64_t(signBit) && value <= wordMask;
}

constexpr unsigned ramWords = 64;
/// The cells below S, and below R.
constexpr unsigned ringCells = 8;
constexpr unsigned dataStackDepth = ringCells + 2;
constexpr unsigned returnStackDepth = ringCells + 1;

/// The bits of an address that are decoded. B has no others.
constexpr Word addressMask = 0x1FF;
constexpr Word romBit = 0x080;
constexpr Word ioBit = 0x100;
/// The bit of P that turns on extended arithmetic.
constexpr Word extendedBit = 0x200;
constexpr Word programCounterMask = 0x3FF;

constexpr Word ioAddress = 0x15D;
/// The ROM word that makes a node idle.
constexpr Word warmAddress = 0x0A9;
/// What io acts as if it had been given at reset.
constexpr Word ioResetValue = 0x15555;

/// The address with a name that means the same in every node: `warm`, `io`,
/// `right`, `r-l-` and so on.
std::optional<Word> lookupAddress(llvm::StringRef name);

/// The inverse of lookupAddress; empty if the address has no name.
llvm::StringRef getAddressName(Word address);

//===----------------------------------------------------------------------===//
// Opcodes
//===----------------------------------------------------------------------===//

/// The opcodes, by their encoding.
enum class Opcode : uint8_t {
  Return,       ///< `;`
  Exchange,     ///< `ex`
  Jump,         ///< `jump`
  Call,         ///< `call`
  MicroNext,    ///< `unext`
  Next,         ///< `next`
  If,           ///< `if`: branches when T is zero
  MinusIf,      ///< `-if`: branches when T is not negative
  FetchP,       ///< `@p`
  FetchPlus,    ///< `@+`
  FetchB,       ///< `@b`
  Fetch,        ///< `@`
  StoreP,       ///< `!p`
  StorePlus,    ///< `!+`
  StoreB,       ///< `!b`
  Store,        ///< `!`
  MultiplyStep, ///< `+*`
  ShiftLeft,    ///< `2*`
  ShiftRight,   ///< `2/`
  Not,          ///< `-`, also called `inv`
  Add,          ///< `+`
  And,          ///< `and`
  Xor,          ///< `or`, also called `xor`
  Drop,         ///< `drop`
  Dup,          ///< `dup`
  Pop,          ///< `pop`, also called `r>`
  Over,         ///< `over`
  GetA,         ///< `a`
  Nop,          ///< `.`
  Push,         ///< `push`, also called `>r`
  SetB,         ///< `b!`
  SetA,         ///< `a!`
};
constexpr unsigned numOpcodes = 32;

/// The name that ga-tools uses.
llvm::StringRef getName(Opcode opcode);

/// Accepts the names of both editions of the data book.
std::optional<Opcode> lookupOpcode(llvm::StringRef name);

/// Whether the rest of the word is an address field.
constexpr bool isBranch(Opcode opcode) {
  return opcode >= Opcode::Jump && opcode <= Opcode::MinusIf &&
         opcode != Opcode::MicroNext;
}

/// Whether the opcode decides what runs next.
constexpr bool isControl(Opcode opcode) { return opcode <= Opcode::MinusIf; }

/// Whether the later slots of the word never run.
constexpr bool endsWord(Opcode opcode) {
  return isControl(opcode) && opcode != Opcode::MicroNext;
}

/// Whether the opcode reads memory or a port.
constexpr bool isFetch(Opcode opcode) {
  return opcode >= Opcode::FetchP && opcode <= Opcode::Fetch;
}

/// Whether the opcode writes memory or a port.
constexpr bool isStore(Opcode opcode) {
  return opcode >= Opcode::StoreP && opcode <= Opcode::Store;
}

/// Whether the opcode steps P over a word.
constexpr bool advancesP(Opcode opcode) {
  return opcode == Opcode::FetchP || opcode == Opcode::StoreP;
}

//===----------------------------------------------------------------------===//
// Slots
//===----------------------------------------------------------------------===//

constexpr unsigned numSlots = 4;
constexpr unsigned lastSlot = numSlots - 1;
/// Opcodes, but not address fields, are stored XORed with this.
constexpr Word opcodeInversion = 0x15555;

/// The last slot has three bits, so it holds only multiples of four.
constexpr bool fitsSlot(Opcode opcode, unsigned slot) {
  return slot < lastSlot || (slot == lastSlot && unsigned(opcode) % 4 == 0);
}

/// Whether the opcode before must leave S, T and the arithmetic mode alone.
constexpr bool needsSettledAdder(Opcode opcode, unsigned slot) {
  return opcode == Opcode::MultiplyStep ||
         (opcode == Opcode::Add && slot != lastSlot);
}

/// Whether the opcode leaves S and T alone.
constexpr bool settlesAdder(Opcode opcode) {
  return opcode == Opcode::Nop || isControl(opcode);
}

/// The opcodes of one word.
using Slots = std::array<Opcode, numSlots>;

constexpr Opcode decodeSlot(Word word, unsigned slot) {
  return Opcode(((word ^ opcodeInversion) << 2 >> (15 - 5 * slot)) % 32);
}

/// Encodes a word without an address field. Each opcode must fit its slot.
constexpr Word encodeSlots(const Slots &slots) {
  Word bits = 0;
  for (Opcode opcode : slots)
    bits = bits << 5 | Word(opcode);
  return (bits >> 2) ^ opcodeInversion;
}

/// The address field of a branch in `slot`.
constexpr Word getFieldMask(unsigned slot) {
  return slot == 0 ? programCounterMask : slot == 1 ? 0xFF : 0x7;
}

/// Gives the branch in `slot` of `word` as much of `target` as it can hold.
constexpr Word setField(Word word, unsigned slot, Word target) {
  return (word & ~getFieldMask(slot)) | (target & getFieldMask(slot));
}

/// Where the branch in `slot` of `word` leads, given P at the time it runs.
constexpr Word getBranchTarget(Word word, unsigned slot, Word p) {
  return setField(p & ~ioBit, slot, word);
}

//===----------------------------------------------------------------------===//
// Time and energy
//===----------------------------------------------------------------------===//

/// A time in tenths of a nanosecond.
using Ticks = uint64_t;
constexpr unsigned ticksPerNanosecond = 10;

/// An estimate of what a node draws while it is not suspended.
constexpr double busyMilliwatts = 4.5;

constexpr Ticks getTicks(Opcode opcode) {
  if (opcode >= Opcode::MultiplyStep)
    return 15;
  return opcode == Opcode::MicroNext ? 20 : 51;
}

//===----------------------------------------------------------------------===//
// Ports and nodes
//===----------------------------------------------------------------------===//

/// Nodes are mirrored, so both ends of a link give it the same name.
enum class Port : uint8_t { Up, Left, Down, Right };
constexpr std::array<Port, 4> allPorts = {Port::Right, Port::Down, Port::Left,
                                          Port::Up};

enum class Direction : uint8_t { North, East, South, West };

/// A set of ports, one bit each.
using PortSet = unsigned;
constexpr PortSet toSet(Port port) { return 1U << unsigned(port); }

constexpr Word getAddress(PortSet ports) { return 0x105 | (ports ^ 5) << 4; }
constexpr Word getAddress(Port port) { return getAddress(toSet(port)); }

/// The ports that `address` selects; none if it is not a port address.
constexpr PortSet getPorts(Word address) {
  return (address & 0x10F) == 0x105 ? (address >> 4 & 0xF) ^ 5 : 0;
}

/// The bit of io that is high while the neighbour waits to write. The bit above
/// it is low while the neighbour waits to read.
constexpr unsigned getStatusBit(Port port) { return 9 + 2 * unsigned(port); }

llvm::StringRef getName(Port port);
std::optional<Port> lookupPort(llvm::StringRef name);

constexpr int numRows = 8;
constexpr int numColumns = 18;
constexpr unsigned numNodes = numRows * numColumns;

/// A place on the chip. Row 0 is the bottom, column 0 the left.
struct NodeId {
  int row = 0;
  int column = 0;

  /// The node called `number` (row * 100 + column), if there is one.
  static constexpr std::optional<NodeId> fromNumber(int64_t number) {
    if (number < 0 || number / 100 >= numRows || number % 100 >= numColumns)
      return std::nullopt;
    return NodeId{int(number / 100), int(number % 100)};
  }
  static constexpr NodeId fromIndex(unsigned index) {
    return {int(index / numColumns), int(index % numColumns)};
  }

  constexpr unsigned getNumber() const { return row * 100 + column; }
  /// A dense index below numNodes.
  constexpr unsigned getIndex() const { return row * numColumns + column; }
  constexpr bool isOnChip() const {
    return row >= 0 && row < numRows && column >= 0 && column < numColumns;
  }

  /// The port that faces `direction`.
  Port getPort(Direction direction) const;
  /// The node behind `port`, unless the port leads off the chip.
  std::optional<NodeId> getNeighbor(Port port) const;
  /// The port that leads to `other`, if the two are adjacent.
  std::optional<Port> getPortTo(NodeId other) const;
  /// A port that leads off the chip, if this is an edge node; `up` in a corner.
  std::optional<Port> getOffChipPort() const;
  /// The ports that lead to a node. An idle node executes from them.
  PortSet getOnChipPorts() const;

  /// The number in three digits, as in `007`.
  std::string str() const;

  friend constexpr auto operator<=>(NodeId, NodeId) = default;
};

/// Where the host is attached: an off-chip port of an edge node, or a port that
/// faces the serial driver.
struct HostPort {
  NodeId node;
  Port port = Port::Up;
  /// The width of numbers that cross as limbs, or 0 if each is a word.
  unsigned bits = 0;

  friend constexpr bool operator==(HostPort, HostPort) = default;
};

/// The node of the serial driver, and the ports on which it serves a program.
constexpr NodeId serialNode = {7, 8};
constexpr HostPort serialInput = {{7, 7}, Port::Left};
constexpr HostPort serialOutput = {{6, 8}, Port::Down};

/// How a program meets the outside world.
struct HostInterface {
  std::optional<HostPort> input;
  std::optional<HostPort> output;
  /// The node that goes to `warm` when the program has finished.
  std::optional<NodeId> done;
};

} // namespace espalier::ga144

#endif // ESPALIER_TARGET_GA144_ISA_H
