//===- Fingerprint.h - Values and effects, for the checker ------*- C++ -*-===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_SCHEDULE_FINGERPRINT_H
#define ESPALIER_PASSES_SCHEDULE_FINGERPRINT_H

#include "passes/Schedule/Problem.h"

#include <map>

namespace espalier::schedule {

/// Stands for a value: an unknown, identified by a hash of how it was made,
/// plus a number. A constant has no unknown.
struct Fingerprint {
  uint64_t unknown = 0;
  uint64_t number = 0;

  static Fingerprint of(std::initializer_list<uint64_t> parts);
  uint64_t getHash() const;

  friend auto operator<=>(Fingerprint, Fingerprint) = default;
};

/// What a block does, whether its nodes or its instructions are run.
class Effects {
public:
  /// If `regroupsSums`, FAdd is associative and commutative.
  Effects(const Problem &problem, bool regroupsSums)
      : problem(problem), regroupsSums(regroupsSums) {}

  Fingerprint compute(toolkit::Opcode opcode, Fingerprint lhs,
                      Fingerprint rhs) const;
  static Fingerprint select(Fingerprint condition, Fingerprint a,
                            Fingerprint b);
  static Fingerprint negate(Fingerprint condition);

  /// A load, or a store of `value`.
  Fingerprint access(ArrayId name, Fingerprint index,
                     std::optional<Fingerprint> value);
  /// A use of the host's queues. Returns what a `get` would.
  Fingerprint exchange(toolkit::FormatId format, Fingerprint value);
  void failIf(Fingerprint condition, int32_t code);

  /// Whether these effects are those of `expected`, and no access has moved
  /// ahead of a failure that guards it.
  bool match(const Effects &expected) const;

private:
  struct Cell {
    Fingerprint value;
    /// The stores at other unknown indices that came before this one.
    uint64_t foreign = 0;
    /// The failures that came before the first access.
    unsigned guards = 0;
  };
  /// Words that may alias. Stores are summed, so that their order counts only
  /// where they may.
  struct Space {
    uint64_t stores = 0;
    std::map<uint64_t, uint64_t> storesByUnknown;
    std::map<Fingerprint, Cell> cells;
  };

  const Problem &problem;

  bool regroupsSums;
  std::map<ArrayId, Space> spaces;
  uint64_t allStores = 0;
  uint64_t events = 0;
  unsigned failures = 0;
};

} // namespace espalier::schedule

#endif // ESPALIER_PASSES_SCHEDULE_FINGERPRINT_H
