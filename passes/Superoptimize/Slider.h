//===- Slider.h - Slides a window over a node -----------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_SUPEROPTIMIZE_SLIDER_H
#define ESPALIER_PASSES_SUPEROPTIMIZE_SLIDER_H

#include "Editor.h"
#include "RewriteCache.h"

#include "llvm/ADT/StringSet.h"

namespace espalier::superopt {

struct Options {
  Goal goal = Goal::Time;
  /// Uses every method, for some thirty times the work.
  bool thorough = false;
  /// Otherwise windows do not overlap, and none is searched twice in a sweep.
  bool sliding = true;
  /// The words that a node may grow to. With 0 it never grows.
  unsigned capacity = 0;
  /// The node's part of the work that is allowed for a whole chip.
  double share = 1;
  /// Chooses the tests.
  uint64_t seed = 1;
  Premises premises = {};
};

struct Statistics {
  unsigned wordsBefore = 0;
  unsigned wordsAfter = 0;
  /// The different windows, and those that an earlier run had answered.
  unsigned windows = 0;
  unsigned fromDisk = 0;
  /// The rewrites that were made, and those that the prover did not allow.
  unsigned proved = 0;
  unsigned refuted = 0;
  unsigned unknown = 0;
  /// It is the same with a warm cache as with a cold one.
  uint64_t work = 0;
};

/// One passage of a window over a node.
struct Sweep {
  enum class Extent : uint8_t {
    All,
    /// Only where time is spent, if time is the goal.
    Busy,
    /// Only around fresh items.
    Fresh,
    /// All, with the counts of loops free to move away from them.
    Loose,
  };

  Method method;
  /// In operations. In a long window, a run of shifts or steps counts as one.
  unsigned length;
  /// For each window.
  unsigned budget;
  Extent extent = Extent::All;
  /// Leaves out code that runs less often than this.
  double leastFrequency = 0;
};

/// Replaces windows with cheaper code until its budget is spent.
class Slider {
public:
  Slider(const Options &options, unsigned words, uint64_t budget,
         RewriteCache &cache);

  void run(Editor &editor, const Sweep &sweep);

  /// The longest window of `sweep` at `begin`, as the end of each operation.
  static llvm::SmallVector<unsigned> fill(const Editor &editor, unsigned begin,
                                          const Sweep &sweep);

  Answer ask(const Window &window, Goal goal, const Sweep &sweep);
  bool replace(Editor &editor, unsigned begin, unsigned end, CodeRef code);

  /// While a node does not fit, the goal is size.
  Goal getGoal(const NodeCost &cost) const {
    return cost.words > limit ? Goal::Size : options.goal;
  }
  bool prefers(const NodeCost &cost, const NodeCost &to) const {
    return cost.isBetterThan(to, getGoal(to), room);
  }
  bool hasBudget() const { return statistics.work < budget; }

  Prover prover;
  Statistics statistics;

private:
  enum class Outcome { Gain, NoGain, OutOfBudget };

  bool isWithin(const Editor &editor, unsigned begin, unsigned end,
                const Sweep &sweep) const;
  Outcome improve(Editor &editor, unsigned begin, unsigned end,
                  const Sweep &sweep);

  const Options &options;
  /// The words that fit, and those that the node may grow to.
  unsigned limit;
  unsigned room;
  uint64_t budget;
  RewriteCache &cache;
  /// The keys of the queries whose work has been counted.
  llvm::StringSet<> asked;
};

} // namespace espalier::superopt

#endif // ESPALIER_PASSES_SUPEROPTIMIZE_SLIDER_H
