//===- Facts.h - What is known of a word, and wanted of it ----------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_SUPEROPTIMIZE_FACTS_H
#define ESPALIER_PASSES_SUPEROPTIMIZE_FACTS_H

#include "espalier/Target/GA144/ISA.h"

#include <algorithm>

namespace espalier::superopt {

using ga144::Opcode;
using ga144::Word;

/// The bits of a word that are the same on every run. Unlike llvm::KnownBits
/// this is two plain words, since a whole node is analysed for each rewrite.
struct KnownBits {
  Word zeros = ~ga144::wordMask;
  Word ones = 0;

  static KnownBits constant(Word word) { return {~word, word}; }
  Word getUnknown() const { return ~(zeros | ones); }
  bool isConstant() const { return getUnknown() == 0; }
  bool admits(Word word) const { return (word & ~getUnknown()) == ones; }

  friend bool operator==(KnownBits, KnownBits) = default;
};

/// Signed numbers, with both ends included.
struct Range {
  int32_t min = ga144::toSigned(ga144::signBit);
  int32_t max = ga144::signBit - 1;

  bool contains(Range other) const {
    return min <= other.min && other.max <= max;
  }

  friend bool operator==(Range, Range) = default;
};

/// What holds of a word on every run.
struct Facts {
  KnownBits bits = {};
  Range range = {};

  /// Sharpens each of the two by the other. If they contradict each other,
  /// which they can where control never comes, it keeps only the bits.
  static Facts combine(KnownBits bits, Range range = {});
  static Facts constant(Word word) {
    return combine(KnownBits::constant(word));
  }

  bool admits(Word word) const {
    int32_t number = ga144::toSigned(word);
    return bits.admits(word) && range.contains({number, number});
  }
  /// What holds whichever of the two applies.
  Facts meet(const Facts &other) const {
    return {{bits.zeros & other.bits.zeros, bits.ones & other.bits.ones},
            {std::min(range.min, other.range.min),
             std::max(range.max, other.range.max)}};
  }

  friend bool operator==(const Facts &, const Facts &) = default;
};

/// Whether the opcode computes a new T from S, T and A.
constexpr bool isArithmetic(Opcode opcode) {
  return opcode >= Opcode::MultiplyStep && opcode <= Opcode::Xor;
}

/// The range of T after an arithmetic opcode without a carry.
Range getResultRange(Opcode opcode, Range s, Range t);

/// The bits of the operands of an arithmetic opcode that matter.
struct Demand {
  Word s = 0;
  Word t = 0;
  Word a = 0;
};

/// What it takes to get the bits `top` of T right, and for `+*` also the bits
/// `low` of A.
Demand getDemand(Opcode opcode, KnownBits s, KnownBits t, Word top,
                 Word low = 0);

/// `bits` and all below them: those from which a carry can come.
Word fillDown(Word bits);

} // namespace espalier::superopt

#endif // ESPALIER_PASSES_SUPEROPTIMIZE_FACTS_H
