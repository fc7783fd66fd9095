//===- Machine.h - Where values are at one point of the code ----*- C++ -*-===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_F18A_MACHINE_H
#define ESPALIER_PASSES_F18A_MACHINE_H

#include "Graph.h"

namespace espalier::f18a::codegen {

/// What A and B hold until they are first set: whatever the image is asked to.
constexpr ValueId unset = none - 1;

/// The top of a circular stack. Below its bottom lies endless junk.
class Stack {
public:
  unsigned size() const { return depth; }
  ValueId *begin() { return cells.data(); }
  ValueId *end() { return cells.data() + depth; }
  const ValueId *begin() const { return cells.data(); }
  const ValueId *end() const { return cells.data() + depth; }
  operator llvm::ArrayRef<ValueId>() const { return {begin(), end()}; }

  ValueId peek(unsigned below = 0) const {
    return below < depth ? cells[depth - 1 - below] : none;
  }
  /// How far below the top the nearest copy of `value` lies, or `none`.
  unsigned find(ValueId value) const {
    for (unsigned below = 0; below < depth; ++below)
      if (cells[depth - 1 - below] == value)
        return below;
    return none;
  }

  void push(ValueId value) {
    keepTop(cells.size() - 1);
    cells[depth++] = value;
  }
  ValueId pop() { return depth ? cells[--depth] : none; }
  /// Forgets all but the top `count` cells.
  void keepTop(unsigned count) {
    if (count >= depth)
      return;
    std::copy(end() - count, end(), begin());
    depth = count;
  }

private:
  unsigned depth = 0;
  std::array<ValueId, ga144::dataStackDepth> cells = {};
};

/// The contents of the registers. B cannot be read, so it counts as no copy.
struct Machine {
  Stack data;
  Stack returns;
  ValueId a = unset;
  ValueId b = unset;

  unsigned countCopies(ValueId value) const {
    return llvm::count(data, value) + llvm::count(returns, value) +
           (a == value);
  }
  /// Puts `to` in place of every copy of `from`.
  void replace(ValueId from, ValueId to) {
    llvm::replace(data, from, to);
    llvm::replace(returns, from, to);
    a = a == from ? to : a;
  }
};

/// Where a variable waits between its uses.
enum class Home : uint8_t { Anywhere, Stack, Return, A, Memory };
constexpr unsigned numHomes = 5;

/// What is still needed of each variable, and what RAM holds.
struct Ledger {
  struct Entry {
    unsigned uses = 0;
    /// The cell that it was or will be stored in.
    unsigned cell = none;
    Home home = Home::Anywhere;
  };
  std::vector<Entry> variables;
  /// What each cell holds. Cells follow the arrays.
  llvm::SmallVector<ValueId> cells;
  Word firstCell = 0;
  /// The constants that the innermost loop or subroutine must leave in A and B.
  ValueId loopA = none;
  ValueId loopB = none;

  Entry &operator[](ValueId value) { return variables[value]; }
  const Entry &operator[](ValueId value) const { return variables[value]; }

  bool isLive(ValueId value) const {
    return isVariable(value) && variables[value].uses;
  }
  bool isInMemory(ValueId value) const {
    return isVariable(value) && variables[value].cell < cells.size() &&
           cells[variables[value].cell] == value;
  }
  /// Whether the registers must not lose their last copy of `value`.
  bool isPrecious(ValueId value) const {
    return isLive(value) && !isInMemory(value);
  }
  ValueId getAddress(unsigned cell) const { return constant(firstCell + cell); }

  /// Forgets the bottom of both stacks as far as it is of no use.
  void trim(Machine &machine) const {
    for (Stack *stack : {&machine.data, &machine.returns})
      stack->keepTop(stack->end() - llvm::find_if(*stack, [&](ValueId value) {
                       return isLive(value);
                     }));
  }
};

} // namespace espalier::f18a::codegen

#endif // ESPALIER_PASSES_F18A_MACHINE_H
