//===- Window.h - The problem of improving straight code ------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_SUPEROPTIMIZE_WINDOW_H
#define ESPALIER_PASSES_SUPEROPTIMIZE_WINDOW_H

#include "Facts.h"

#include "target/GA144/Program.h"
#include "target/GA144/Semantics.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/SmallVector.h"

#include <bitset>

namespace espalier::superopt {

/// A register or a stack cell. Cells are numbered from the top of their stack,
/// which describes the circular stacks exactly without knowing their depth.
using Register = unsigned;
constexpr Register regT = 0;
constexpr Register regS = 1;
constexpr Register regR = ga144::dataStackDepth;
constexpr Register regA = regR + ga144::returnStackDepth;
constexpr Register regB = regA + 1;
constexpr unsigned numRegisters = regB + 1;

template <typename Value>
using PerRegister = std::array<Value, numRegisters>;

template <typename Value>
Value &getRegister(ga144::Registers<Value> &registers, Register reg) {
  switch (reg) {
  case regT:
    return registers.t;
  case regS:
    return registers.s;
  case regR:
    return registers.r;
  case regA:
    return registers.a;
  case regB:
    return registers.b;
  default:
    return reg < regR ? registers.dataRing[reg - regS - 1]
                      : registers.returnRing[reg - regR - 1];
  }
}

/// Whether the opcode reads or writes what A or B points to.
constexpr bool isAccess(Opcode opcode) {
  return (ga144::isFetch(opcode) || ga144::isStore(opcode)) &&
         !ga144::advancesP(opcode);
}

/// Whether the opcode is an access that increments A.
constexpr bool advancesA(Opcode opcode) {
  return opcode == Opcode::FetchPlus || opcode == Opcode::StorePlus;
}

/// The register that holds the address of an access.
constexpr Register getAddressRegister(Opcode opcode) {
  return opcode == Opcode::FetchB || opcode == Opcode::StoreB ? regB : regA;
}

constexpr bool isShift(Opcode opcode) {
  return opcode == Opcode::ShiftLeft || opcode == Opcode::ShiftRight;
}
constexpr bool isBinary(Opcode opcode) {
  return opcode >= Opcode::Add && opcode <= Opcode::Xor;
}
constexpr bool isLoopEnd(Opcode opcode) {
  return opcode == Opcode::Next || opcode == Opcode::MicroNext;
}

/// What is promised of the words that come in, by port.
struct PortRanges : std::array<Range, ga144::allPorts.size()> {
  /// The range of a word that is read from `address`.
  Range lookup(Word address) const;
};

/// What a node's code does not show.
struct Premises {
  PortRanges ports = {};
  /// Whether RAM matters even where the node never reads it again.
  bool keepsMemory = false;
};

/// The state that may still affect what a node does.
struct LiveSet {
  PerRegister<Word> bits = {};
  std::bitset<ga144::ramWords> ram = {};

  LiveSet &operator|=(const LiveSet &other);

  friend bool operator==(const LiveSet &, const LiveSet &) = default;
};

/// A data opcode, `@p` with its literal, or the end of a loop. A label in a
/// literal stands for an unknown number, because packing moves it.
struct Instruction {
  Opcode opcode = Opcode::Nop;
  ga144::Operand literal = {};

  static Instruction number(int64_t value) {
    return {Opcode::FetchP, ga144::Operand::constant(value)};
  }
  /// Repeats the `length` instructions before it. They follow a number and a
  /// `push`, and leave the return stack alone.
  static Instruction loopEnd(unsigned length) {
    return {Opcode::MicroNext, ga144::Operand::constant(length)};
  }

  bool isLiteral() const { return opcode == Opcode::FetchP; }
  bool isLoopEnd() const { return opcode == Opcode::MicroNext; }

  friend bool operator==(Instruction, Instruction) = default;
};

using Code = llvm::SmallVector<Instruction, 16>;
using CodeRef = llvm::ArrayRef<Instruction>;

/// One instruction, or one whole loop.
struct Piece {
  CodeRef code;

  bool isLoop() const { return code.size() > 1; }
  CodeRef getBody() const {
    return isLoop() ? code.drop_front(2).drop_back() : code;
  }
  unsigned getPasses() const {
    return isLoop() ? code.front().literal.offset + 1 : 1;
  }
};

llvm::SmallVector<Piece, 16> splitIntoPieces(CodeRef code);

/// The instructions that the bodies of the pieces run, without nops.
Code unroll(CodeRef code);

bool contains(CodeRef code, Opcode opcode);

/// Where in a word the next opcode would go.
struct Cursor {
  uint8_t slot = 0;
  /// Whether an add could run without a nop.
  bool settled = false;
};

/// Code without branches, in its context. Other code is equivalent if, from
/// every state that agrees with `known`, it uses the ports in the same way and
/// leaves the same values in `live`.
struct Window {
  Code code;
  PerRegister<Facts> known = {};
  LiveSet live = {};
  PortRanges ports = {};
  /// Whether `+` takes and sets the carry, which is always live.
  bool extended = false;
  Cursor start = {};
  /// The nops that the code after the window needs beyond the fewest, by the
  /// slot in which it starts.
  std::array<uint8_t, ga144::numSlots> nopsAfter = {};
};

/// Names something that a window depends on: a register or a RAM cell at its
/// start, the result of one of its events, or the address of a label.
using Input = unsigned;
constexpr Input getRegisterInput(Register reg) { return reg; }
constexpr Input carryInput = numRegisters;
constexpr Input getRamInput(Word address) { return carryInput + 1 + address; }
constexpr Input getReadInput(unsigned event) {
  return getRamInput(ga144::ramWords) + 2 * event;
}
constexpr Input getLabelInput(ga144::LabelId label) {
  return getReadInput(label) + 1;
}

/// Values for some inputs.
using Example = llvm::SmallVector<std::pair<Input, Word>>;

} // namespace espalier::superopt

#endif // ESPALIER_PASSES_SUPEROPTIMIZE_WINDOW_H
