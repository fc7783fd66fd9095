//===- Facts.cpp - What is known of a word, and wanted of it --------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "Facts.h"

#include "llvm/Support/MathExtras.h"

using namespace espalier;
using namespace espalier::superopt;

Word superopt::fillDown(Word bits) {
  return llvm::maskTrailingOnes<Word>(llvm::bit_width(bits));
}

Facts Facts::combine(KnownBits bits, Range range) {
  auto bound = [&](Range range) -> Range {
    Word sign = bits.getUnknown() & ga144::signBit;
    Word greatest = (bits.ones | bits.getUnknown()) & ~sign;
    return {std::max(range.min, ga144::toSigned(bits.ones | sign)),
            std::min(range.max, ga144::toSigned(greatest))};
  };
  range = bound(range);
  // The ends of a range share their leading bits with all between them.
  Word least = ga144::toWord(range.min);
  Word shared = ~fillDown(least ^ ga144::toWord(range.max));
  KnownBits sharper = {bits.zeros | (~least & shared),
                       bits.ones | (least & shared)};
  if (range.min > range.max || (sharper.zeros & sharper.ones))
    return {bits, bound({})};
  bits = sharper;
  return {bits, bound(range)};
}

/// The numbers that have as many sign bits as all in `s` and `t`.
static Range getSignedHull(Range s, Range t) {
  int32_t max = fillDown(std::max({s.max, t.max, ~s.min, ~t.min}));
  return {~max, max};
}

Range superopt::getResultRange(Opcode opcode, Range s, Range t) {
  auto unlessWrapped = [](Range range) {
    return Range().contains(range) ? range : Range();
  };
  switch (opcode) {
  case Opcode::MultiplyStep:
    return {(t.min + std::min(s.min, 0)) >> 1,
            (t.max + std::max(s.max, 0)) >> 1};
  case Opcode::ShiftLeft:
    return unlessWrapped({2 * t.min, 2 * t.max});
  case Opcode::ShiftRight:
    return {t.min >> 1, t.max >> 1};
  case Opcode::Not:
    return {~t.max, ~t.min};
  case Opcode::Add:
    return unlessWrapped({s.min + t.min, s.max + t.max});
  case Opcode::And:
    if (s.min >= 0 || t.min >= 0)
      return {0, std::min(s.min >= 0 ? s.max : Range().max,
                          t.min >= 0 ? t.max : Range().max)};
    return getSignedHull(s, t);
  default:
    return getSignedHull(s, t);
  }
}

Demand superopt::getDemand(Opcode opcode, KnownBits s, KnownBits t, Word top,
                           Word low) {
  switch (opcode) {
  case Opcode::MultiplyStep: {
    // The 19-bit sum goes to T and to the top of A.
    Word sum = top << 1 | low >> (ga144::wordBits - 1);
    Word addends = fillDown(sum) & ga144::wordMask;
    return {addends, addends, ((low << 1) & ga144::wordMask) | (sum != 0)};
  }
  case Opcode::ShiftLeft:
    return {0, top >> 1};
  case Opcode::ShiftRight:
    return {0, ((top << 1) & ga144::wordMask) | (top & ga144::signBit)};
  case Opcode::Not:
    return {0, top};
  case Opcode::Add:
    return {fillDown(top), fillDown(top)};
  case Opcode::And:
    // Where both are known to be zero, one of them has to stay so.
    return {top & ~t.zeros, top & (~s.zeros | t.zeros)};
  default:
    return {top, top};
  }
}
