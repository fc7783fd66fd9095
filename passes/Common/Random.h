//===- Random.h - Repeatable random choices -------------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_COMMON_RANDOM_H
#define ESPALIER_PASSES_COMMON_RANDOM_H

#include <cmath>
#include <cstdint>
#include <random>

namespace espalier {

/// Random choices for the annealers. The standard's distributions differ
/// between libraries, so they would not give the same bytes everywhere.
class Random {
public:
  explicit Random(uint64_t seed) : engine(seed) {}

  /// A number from 0 up to, but not including, `bound`.
  unsigned below(size_t bound) { return (engine() >> 32) * bound >> 32; }
  /// A number in [0, 1).
  double fraction() { return std::ldexp(engine() >> 11, -53); }

  template <typename Range>
  auto pick(const Range &range) {
    return range[below(range.size())];
  }

  /// The Metropolis rule: whether to take a step that costs `increase`.
  bool accepts(double increase, double temperature) {
    return increase <= 0 || fraction() < std::exp(-increase / temperature);
  }

private:
  std::mt19937_64 engine;
};

} // namespace espalier

#endif // ESPALIER_PASSES_COMMON_RANDOM_H
