//===- RandomCore.h - Random word code for one core -------------*- C++ -*-===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_TEST_UNIT_F18A_RANDOMCORE_H
#define ESPALIER_TEST_UNIT_F18A_RANDOMCORE_H

#include <cstdint>
#include <string>

namespace espalier::f18a::testing {

/// A network of one core that reads and writes words, as text. It always ends,
/// does nothing undefined, and is about as large as `scale` cores.
std::string writeRandomCore(uint32_t seed, unsigned scale = 1);

/// Numbers for such a core to read, many of them extreme.
std::string writeRandomInput(uint32_t seed, unsigned count);

} // namespace espalier::f18a::testing

#endif // ESPALIER_TEST_UNIT_F18A_RANDOMCORE_H
