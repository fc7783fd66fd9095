//===- Limits.h - Bounds on what a front end takes ------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_IMPORT_LIMITS_H
#define ESPALIER_IMPORT_LIMITS_H

#include <cstdint>

namespace espalier {

/// To pass one is an error, which names the option of `espalier` that sets it.
struct ImportLimits {
  /// Scheme's forms, and chains of operators, go so many times as deep.
  static constexpr unsigned formsPerLevel = 10;

  /// Of each file.
  uint64_t sourceBytes = uint64_t(64) << 20;
  /// Levels of brackets and statements; at most 20,000.
  unsigned nesting = 1000;
  /// Of evaluation at compile time.
  uint64_t staticSteps = 400'000'000;
  /// Of the data that it makes.
  uint64_t staticBytes = uint64_t(1) << 30;
  /// Of the program that is left, and the tokens of each file.
  uint64_t ops = 2'000'000;
};

} // namespace espalier

#endif // ESPALIER_IMPORT_LIMITS_H
