//===- Domains.h - Abstract values for the F18A's semantics -----*- C++ -*-===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_SUPEROPTIMIZE_DOMAINS_H
#define ESPALIER_PASSES_SUPEROPTIMIZE_DOMAINS_H

#include "Window.h"

namespace espalier::superopt {

/// What is known of a value on all paths.
struct Fact {
  KnownBits bits;
  /// The step of the call that made it, if it is a return address.
  std::optional<unsigned> call = std::nullopt;

  Fact meet(const Fact &other) const {
    return {bits.meet(other.bits), call == other.call ? call : std::nullopt};
  }

  friend bool operator==(const Fact &, const Fact &) = default;
  friend Fact operator&(const Fact &x, const Fact &y) {
    return {{x.bits.zeros | y.bits.zeros, x.bits.ones & y.bits.ones}};
  }
  friend Fact operator|(const Fact &x, const Fact &y) {
    return {{x.bits.zeros & y.bits.zeros, x.bits.ones | y.bits.ones}};
  }
  friend Fact operator^(const Fact &x, const Fact &y) {
    return except(x.bits.ones ^ y.bits.ones,
                  x.bits.getUnknown() | y.bits.getUnknown());
  }
  friend Fact operator+(const Fact &x, const Fact &y) {
    // A carry is known if it is the same in the least and the greatest sum.
    Word least = x.bits.ones + y.bits.ones;
    Word greatest = ~x.bits.zeros + ~y.bits.zeros;
    return except(least, (least ^ greatest) | x.bits.getUnknown() |
                             y.bits.getUnknown());
  }

private:
  static Fact except(Word word, Word unknown) {
    return {{~word & ~unknown, word & ~unknown}};
  }
};

/// Runs opcodes on facts. It knows nothing of memory.
struct FactMachine : ga144::Registers<Fact> {
  FactMachine() : Registers(Fact()) {}

  static Fact constant(Word word) { return {KnownBits::constant(word)}; }
  static Fact shiftLeft(const Fact &x, unsigned n) {
    return {{~(~x.bits.zeros << n), x.bits.ones << n}};
  }
  static Fact shiftRight(const Fact &x, unsigned n) {
    return {{~(~x.bits.zeros >> n), x.bits.ones >> n}};
  }
  static Fact load(const Fact &) { return {}; }
  static void store(const Fact &, const Fact &) {}
  bool isExtended() const { return extended; }

  bool extended = false;
};

/// The registers from which a value was computed.
struct Sources {
  std::bitset<numRegisters> registers;
  bool memory = false;

  friend Sources operator|(Sources x, Sources y) {
    return {x.registers | y.registers, x.memory || y.memory};
  }
  friend Sources operator&(Sources x, Sources y) { return x | y; }
  friend Sources operator^(Sources x, Sources y) { return x | y; }
  friend Sources operator+(Sources x, Sources y) { return x | y; }
};

/// Finds where the results of an opcode come from.
struct SourceMachine : ga144::Registers<Sources> {
  SourceMachine() : Registers(Sources()) {
    for (Register reg = 0; reg < numRegisters; ++reg)
      getRegister(*this, reg).registers.set(reg);
  }

  static Sources constant(Word) { return {}; }
  static Sources shiftLeft(Sources x, unsigned) { return x; }
  static Sources shiftRight(Sources x, unsigned) { return x; }
  static Sources load(Sources) { return {{}, true}; }
  static void store(Sources, Sources) {}
  bool isExtended() const { return extended; }

  bool extended = false;
};

} // namespace espalier::superopt

#endif // ESPALIER_PASSES_SUPEROPTIMIZE_DOMAINS_H
