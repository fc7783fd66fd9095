//===- Plan.h - The values that a window must produce ---------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_SUPEROPTIMIZE_PLAN_H
#define ESPALIER_PASSES_SUPEROPTIMIZE_PLAN_H

#include "Cost.h"
#include "Stacks.h"
#include "TestSuite.h"

namespace espalier::superopt {

/// A class of values that agree on all tests.
using ValueId = uint8_t;
constexpr unsigned maxValues = 64;
using ValueSet = std::bitset<maxValues>;
/// The most RAM cells that one window may use.
constexpr unsigned maxCells = 8;
/// In a window of more instructions than this, equal shifts stay together. That
/// loses the odd slot that other work could fill, but takes the search much
/// further.
constexpr unsigned maxLooseLength = 10;

/// The machine, with a class in place of each value.
struct State : Stacks<ValueId> {
  std::array<ValueId, maxCells> cells = {};
  /// How many of the plan's events have happened.
  uint8_t events = 0;
};

/// How a value comes about.
struct Recipe {
  enum class Kind : uint8_t {
    /// It is there at the start.
    Given,
    /// The plan has a literal for it.
    Literal,
    /// `opcode` makes it from `first`, and from `second` if it is binary.
    Computed,
    /// The event with the number `count` leaves it in T.
    Result,
    /// That event, a product, leaves it in A.
    LowHalf,
    /// An access leaves it in A by incrementing `first`.
    Incremented,
  };
  Kind kind = Kind::Given;
  Opcode opcode = Opcode::Nop;
  ValueId first = junk;
  ValueId second = junk;
  /// If computed, how often a shift repeats, as one operation.
  uint8_t count = 1;
};

/// What a window does, without the order of its instructions and the places of
/// its values: the events, the final state, and a recipe for each value.
struct Plan {
  struct Value {
    Samples samples;
    Recipe recipe;
    /// The literal that gives it, if one does.
    std::optional<ga144::Operand> literal = std::nullopt;
  };

  /// Something that has to stay, and to stay in order.
  struct Event {
    enum class Kind : uint8_t {
      /// Pushes `result` from the address `a`.
      Read,
      /// Pops `t` to the address `a`.
      Write,
      /// Replaces `s` and `t` by `result`, with the carry.
      Sum,
      /// Runs `steps` on `s`, `t` and `a`, leaving `result` in T and `low` in
      /// A.
      Product,
    };
    Kind kind;
    ValueId s = junk, t = junk, a = junk;
    ValueId result = junk, low = junk;
    /// An index into `runs`.
    uint8_t steps = 0;

    bool isAccess() const { return kind == Kind::Read || kind == Kind::Write; }
  };

  /// Shifts, or the steps of a product, that stay together.
  struct Run {
    Code code;
    /// The opcode and the count of its shifts, if that is all that it does.
    Opcode shift;
    unsigned count;
    Cost leastCost;
  };

  /// Runs `window` on the tests. Fails if it has too many values or cells, or
  /// relies on a ring going round.
  static std::optional<Plan> trace(const Window &window, const TestSuite &tests,
                                   const CostModel &model);

  /// The plan that uses `replacement` for `original`, with its samples worked
  /// out afresh, operands before their results, and nothing that it does not
  /// need. Fails if it needs junk or has too many values.
  std::optional<Plan> rebuild(ValueId original = junk,
                              ValueId replacement = junk) const;

  /// The class of `samples`, or junk.
  ValueId find(const Samples &samples) const;
  /// The class of `samples`, which gets `recipe` if it is new.
  ValueId intern(const Samples &samples, Recipe recipe);
  /// The class that a recipe of the kind Computed gives.
  ValueId compute(Recipe recipe);
  /// Appends an event, and works out the results of a product.
  Event addEvent(Event event);
  /// What A holds after `@+` or `!+` at `address`.
  Samples increment(ValueId address) const;

  /// The index of a new run.
  unsigned addRun(CodeRef code, const CostModel &model);
  /// The run for a recipe with several shifts, if there is one.
  const Run *findRun(Recipe recipe) const;

  llvm::SmallVector<Value, 0> values;
  llvm::SmallVector<Event> events;
  llvm::SmallVector<Run, 0> runs;
  /// The address of each cell of a State.
  llvm::SmallVector<ValueId, maxCells> cells;
  State start;
  /// It has junk wherever anything will do.
  State goal;
};

} // namespace espalier::superopt

#endif // ESPALIER_PASSES_SUPEROPTIMIZE_PLAN_H
