//===- Window.h - The problem of improving straight code --------*- C++ -*-===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_SUPEROPTIMIZE_WINDOW_H
#define ESPALIER_PASSES_SUPEROPTIMIZE_WINDOW_H

#include "espalier/Target/GA144/Program.h"
#include "espalier/Target/GA144/Semantics.h"

#include "llvm/ADT/SmallVector.h"

#include <bitset>

namespace espalier::superopt {

using ga144::Opcode;
using ga144::Word;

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

/// The register that holds the address of an access.
constexpr Register getAddressRegister(Opcode opcode) {
  return opcode == Opcode::FetchB || opcode == Opcode::StoreB ? regB : regA;
}

/// The bits of a word that are the same on every run. Unlike llvm::KnownBits
/// this is two plain words, since a whole node is analysed for each rewrite.
struct KnownBits {
  Word zeros = ~ga144::wordMask;
  Word ones = 0;

  static KnownBits constant(Word word) { return {~word, word}; }
  Word getUnknown() const { return ~(zeros | ones); }
  bool isConstant() const { return getUnknown() == 0; }
  bool admits(Word word) const { return (word & ~getUnknown()) == ones; }
  /// What holds whichever of the two applies.
  KnownBits meet(KnownBits other) const {
    return {zeros & other.zeros, ones & other.ones};
  }

  friend bool operator==(KnownBits, KnownBits) = default;
};

using KnownRegisters = std::array<KnownBits, numRegisters>;

/// The state that may still affect what a node does.
struct LiveSet {
  std::bitset<numRegisters> registers;
  std::bitset<ga144::ramWords> ram;

  LiveSet &operator|=(const LiveSet &other) {
    registers |= other.registers;
    ram |= other.ram;
    return *this;
  }

  friend bool operator==(const LiveSet &, const LiveSet &) = default;
};

/// A data opcode, or `@p` with its literal. A label in a literal stands for an
/// unknown number, because packing moves it.
struct Instruction {
  Opcode opcode = Opcode::Nop;
  ga144::Operand literal = {};

  bool isLiteral() const { return opcode == Opcode::FetchP; }

  friend bool operator==(Instruction, Instruction) = default;
};

using Code = llvm::SmallVector<Instruction, 16>;

/// Where in a word the next opcode would go.
struct Cursor {
  uint8_t slot = 0;
  /// Whether an add could run without a nop.
  bool settled = false;
};

constexpr unsigned maxWindowLength = 32;

/// Straight code, without `+*`, in its context. Other code is equivalent if,
/// from every state that agrees with `known`, it uses the ports in the same way
/// and leaves the same values in `live`.
struct Window {
  Code code;
  KnownRegisters known;
  LiveSet live;
  Cursor start;
};

/// Names something that a window depends on: a register or a RAM cell at its
/// start, the result of one of its reads, or the address of a label.
using Input = unsigned;
constexpr Input getRegisterInput(Register reg) { return reg; }
constexpr Input getRamInput(Word address) { return numRegisters + address; }
constexpr Input getReadInput(unsigned event) {
  return getRamInput(ga144::ramWords) + event;
}
constexpr Input getLabelInput(ga144::LabelId label) {
  return getReadInput(maxWindowLength) + label;
}

/// Values for some inputs.
using Example = llvm::SmallVector<std::pair<Input, Word>>;

} // namespace espalier::superopt

#endif // ESPALIER_PASSES_SUPEROPTIMIZE_WINDOW_H
