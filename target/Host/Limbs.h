//===- Limbs.h - Wide numbers on a narrow port ------------------*- C++ -*-===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_TARGET_HOST_LIMBS_H
#define ESPALIER_TARGET_HOST_LIMBS_H

#include <cstdint>

namespace espalier::host {

/// A number wider than a word crosses as limbs of this size, lowest first.
constexpr unsigned limbBits = 16;

constexpr unsigned minWideBits = 19;
constexpr unsigned maxWideBits = 4096;

constexpr bool isWideWidth(uint64_t bits) {
  return bits >= minWideBits && bits <= maxWideBits;
}

} // namespace espalier::host

#endif // ESPALIER_TARGET_HOST_LIMBS_H
