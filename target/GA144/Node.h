//===- Node.h - The state of one emulated F18A ------------------*- C++ -*-===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_TARGET_GA144_NODE_H
#define ESPALIER_TARGET_GA144_NODE_H

#include "Emulator.h"
#include "Semantics.h"
#include "espalier/Target/Host/Errors.h"

#include <bitset>

namespace espalier::ga144 {

/// Whether a nine-bit address lies in RAM or its mirror.
constexpr bool isRam(Word address) { return address < romBit; }

/// One computer, with a clock of its own.
struct Node : Registers<Word>, WordArithmetic {
  enum class Status : uint8_t {
    Running,
    /// Suspended on ports.
    Waiting,
    /// About to access `device`, once no other node is behind it in time.
    Polling,
  };

  Node() : Registers(0) {}

  // The rest of a Machine. An access outside RAM has already happened when its
  // opcode runs, and a word that it read is in `latch`.
  Word load(Word address) const {
    return isRam(address) ? ram[address % ramWords] : latch;
  }
  void store(Word address, Word value) {
    if (!isRam(address))
      return;
    ram[address % ramWords] = value;
    isDefined[address % ramWords] = true;
  }
  bool isExtended() const { return p & extendedBit; }
  Ticks getDuration(Opcode opcode) const { return getTicks(opcode) + lag; }
  CodePosition getNextPosition() const {
    return slot == numSlots ? CodePosition{p, 0}
                            : CodePosition{wordAddress, slot};
  }

  Node *getNeighbor(Port port) const { return neighbors[unsigned(port)]; }
  bool isWaitingOn(Port port, bool toWrite) const {
    return status == Status::Waiting && (ports & toSet(port)) &&
           (access == Access::Write) == toWrite;
  }

  /// Whether the wake pin is among the ports that it waits on.
  bool awaitsPin() const {
    return (ports & wakePorts) && (access == Access::Write) == isAnalog;
  }

  /// When the next opcode starts, or when the node began to wait.
  Ticks time = 0;
  /// What each opcode takes beyond its usual time.
  Ticks lag = 0;
  Word p = 0;
  /// The instruction word, where it came from, and its next slot.
  Word word = 0;
  Word wordAddress = 0;
  unsigned slot = numSlots;
  /// The slot of the last opcode that chose the next word.
  unsigned branchSlot = lastSlot;
  /// Whether an add may come next.
  bool settled = true;

  Status status = Status::Running;
  /// What the node waits for, or last waited for.
  Access access = Access::Fetch;
  PortSet ports = 0;
  /// Whether the access that suspended the node has been completed for it.
  bool isServed = false;
  Word latch = 0;

  uint64_t instructions = 0;
  Ticks idleTime = 0;
  /// By Port; null where it leads off the chip.
  std::array<Node *, allPorts.size()> neighbors = {};
  /// The ports that the host writes to, and reads from.
  PortSet hostInput = 0, hostOutput = 0;
  /// The port on which it can wait for `wakePin`, unless the host has it.
  PortSet wakePorts = 0;
  std::optional<Pin> wakePin;
  bool isAnalog = false;
  /// The address of io or of the analog counter.
  Word device = 0;
  /// Finds by Brent's method that its states at reads of io form a cycle.
  struct {
    uint64_t state = 0;
    uint64_t numReads = 0;
    /// When the first of those reads was.
    Ticks since = 0;
    bool isCycle = false;
  } polls;
  std::array<Word, ramWords> ram = {};
  /// The words that were loaded or stored.
  std::bitset<ramWords> isDefined;

  /// Null if it has only `warm`.
  const std::array<Word, romWords> *rom = nullptr;

  /// The value last written to io.
  Word io = ioResetValue;
  NodeId id;
  bool reachedWarm = false;
  /// The write that supplied the last word fetched from a port, or the branch
  /// that led to ROM: all that code outside RAM has by way of an origin.
  Origin foreignOrigin = noOrigin;
};

} // namespace espalier::ga144

#endif // ESPALIER_TARGET_GA144_NODE_H
