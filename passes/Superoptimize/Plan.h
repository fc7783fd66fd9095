//===- Plan.h - The values that a window must produce -----------*- C++ -*-===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_SUPEROPTIMIZE_PLAN_H
#define ESPALIER_PASSES_SUPEROPTIMIZE_PLAN_H

#include "TestSuite.h"

namespace espalier::superopt {

/// A class of values that agree on all tests.
using ValueId = uint8_t;
/// Stands for any value that is of no use.
constexpr ValueId junk = 0;
constexpr unsigned maxValues = 64;
/// The most RAM cells that one window may use.
constexpr unsigned maxCells = 8;

/// The machine, with a class in place of each value. What a pop leaves at the
/// bottom of a ring counts as junk.
struct State {
  std::array<ValueId, numRegisters> registers = {};
  std::array<ValueId, maxCells> cells = {};
  /// How many of the plan's events have happened.
  uint8_t events = 0;

  ValueId &operator[](Register reg) { return registers[reg]; }
  ValueId operator[](Register reg) const { return registers[reg]; }

  /// `top` is T or R.
  template <Register Top = regT>
  void push(ValueId value) {
    std::copy_backward(&registers[Top], &registers[bottom<Top>],
                       &registers[bottom<Top> + 1]);
    registers[Top] = value;
  }
  template <Register Top = regT>
  ValueId pop() {
    ValueId value = registers[Top];
    std::copy(&registers[Top + 1], &registers[bottom<Top> + 1],
              &registers[Top]);
    registers[bottom<Top>] = junk;
    return value;
  }

  /// Runs an opcode that only moves values between registers.
  void shuffle(Opcode opcode);

private:
  template <Register Top>
  static constexpr Register bottom = Top == regT ? regR - 1 : regA - 1;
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
    /// The event with the number `first` reads it.
    Read,
    /// An event leaves it in A by incrementing `first`.
    Incremented,
  };
  Kind kind = Kind::Given;
  Opcode opcode = Opcode::Nop;
  ValueId first = junk;
  ValueId second = junk;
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

  /// An access that has to stay, and to stay in order.
  struct Event {
    bool isStore;
    ValueId address;
    ValueId value;
  };

  /// Runs `window` on the tests. Fails if it has too many values or cells, or
  /// relies on a ring going round.
  static std::optional<Plan> trace(const Window &window, TestSuite &tests);

  /// The class of `samples`, or junk.
  ValueId find(const Samples &samples) const;
  /// The class of `samples`, which gets `recipe` if it is new.
  ValueId intern(const Samples &samples, Recipe recipe);
  /// What A holds after `@+` or `!+` at `address`.
  Samples increment(ValueId address) const;

  llvm::SmallVector<Value, 0> values;
  llvm::SmallVector<Event> events;
  /// The address of each cell of a State.
  llvm::SmallVector<ValueId, maxCells> cells;
  State start;
  /// It has junk wherever anything will do.
  State goal;
};

} // namespace espalier::superopt

#endif // ESPALIER_PASSES_SUPEROPTIMIZE_PLAN_H
