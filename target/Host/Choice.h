//===- Choice.h - The ports of a select -----------------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_TARGET_HOST_CHOICE_H
#define ESPALIER_TARGET_HOST_CHOICE_H

#include "Program.h"

#include "llvm/ADT/bit.h"

namespace espalier::host {

/// The arguments of a select, as Calls.h describes them.
struct Choice {
  /// Of the ports whose guard holds and that are ready, returns the position of
  /// the one that was chosen least recently.
  template <typename Predicate>
  std::optional<unsigned> find(Predicate isReady) const {
    std::optional<unsigned> found;
    uint64_t oldest = UINT64_MAX;
    forEachEnabled([&](unsigned position) {
      if (turns[position] < oldest && isReady(ports[position])) {
        oldest = turns[position];
        found = position;
      }
    });
    if (found)
      turns[*found] = ++turns[count];
    return found;
  }

  /// Fills `enabled` with the ports whose guards hold.
  void listEnabled(std::vector<Port> &enabled) const {
    enabled.clear();
    forEachEnabled(
        [&](unsigned position) { enabled.push_back(ports[position]); });
  }

  bool isEnabled(unsigned position) const {
    return guards[position / 64] >> position % 64 & 1;
  }

  template <typename Visitor>
  void forEachEnabled(Visitor visit) const {
    for (unsigned base = 0; base < count; base += 64)
      for (uint64_t bits = guards[base / 64]; bits; bits &= bits - 1)
        visit(base + llvm::countr_zero(bits));
  }

  const Port *ports;
  unsigned count;
  const uint64_t *guards;
  uint64_t *turns;
};

} // namespace espalier::host

#endif // ESPALIER_TARGET_HOST_CHOICE_H
