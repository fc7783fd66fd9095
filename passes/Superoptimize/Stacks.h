//===- Stacks.h - The registers, with names for values --------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_SUPEROPTIMIZE_STACKS_H
#define ESPALIER_PASSES_SUPEROPTIMIZE_STACKS_H

#include "Window.h"

namespace espalier::superopt {

/// Stands for any value that is of no use.
constexpr uint8_t junk = 0;

/// The registers as the searches see them: each holds the number of a class of
/// values. What a pop leaves at the bottom of a ring counts as junk.
template <typename Id>
struct Stacks {
  PerRegister<Id> registers = {};

  Id &operator[](Register reg) { return registers[reg]; }
  Id operator[](Register reg) const { return registers[reg]; }

  /// `Top` is T or R.
  template <Register Top = regT>
  void push(Id value) {
    std::copy_backward(&registers[Top], &registers[bottom<Top>],
                       &registers[bottom<Top> + 1]);
    registers[Top] = value;
  }
  template <Register Top = regT>
  Id pop() {
    Id value = registers[Top];
    std::copy(&registers[Top + 1], &registers[bottom<Top> + 1],
              &registers[Top]);
    registers[bottom<Top>] = junk;
    return value;
  }

  /// Loses the cells that the count of a loop pushes out of the rings.
  void passCount() { registers[bottom<regT>] = registers[bottom<regR>] = junk; }

  /// Runs an opcode that only moves values between registers.
  void shuffle(Opcode opcode) {
    switch (opcode) {
    case Opcode::Drop:
      pop();
      return;
    case Opcode::Dup:
      return push(registers[regT]);
    case Opcode::Over:
      return push(registers[regS]);
    case Opcode::GetA:
      return push(registers[regA]);
    case Opcode::Pop:
      return push(pop<regR>());
    case Opcode::Push:
      return push<regR>(pop());
    case Opcode::SetA:
      registers[regA] = pop();
      return;
    case Opcode::SetB:
      // B serves only as an address, so the bits that it loses do not matter.
      registers[regB] = pop();
      return;
    case Opcode::Nop:
      return;
    default:
      llvm_unreachable("the opcode does more than move values");
    }
  }

private:
  template <Register Top>
  static constexpr Register bottom = Top == regT ? regR - 1 : regA - 1;
};

} // namespace espalier::superopt

#endif // ESPALIER_PASSES_SUPEROPTIMIZE_STACKS_H
