//===- Size.h - The unit of code size -------------------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_COMMON_SIZE_H
#define ESPALIER_PASSES_COMMON_SIZE_H

#include <cmath>
#include <cstdint>

namespace espalier {

/// An amount of a core's memory, in sixteenths of a word. Instructions share
/// words, and whole numbers keep the solvers exact.
using Size = int64_t;

constexpr Size wordSize = 16;

inline Size toSize(double words) { return std::llround(words * wordSize); }

/// Rounds up, since memory is given out in words.
constexpr int64_t toWords(Size size) {
  return (size + wordSize - 1) / wordSize;
}

} // namespace espalier

#endif // ESPALIER_PASSES_COMMON_SIZE_H
