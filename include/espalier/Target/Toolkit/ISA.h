//===- ISA.h - The fields of a long instruction -----------------*- C++ -*-===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_TARGET_TOOLKIT_ISA_H
#define ESPALIER_TARGET_TOOLKIT_ISA_H

#include "espalier/Target/Host/Errors.h"
#include "espalier/Target/Toolkit/Machine.h"

#include <array>

namespace espalier::toolkit {

using espalier::noOrigin;
using espalier::Origin;

/// An index into the symbols of a Program.
using SymbolId = uint32_t;
constexpr SymbolId noSymbol = ~0U;

/// A number, plus the address of a label or a block of data if there is a
/// symbol. The sum lies in 0..maxConstant.
struct Constant {
  int32_t offset = 0;
  SymbolId symbol = noSymbol;
};

/// A register holds 64 bits, which each operation reads as it needs. No
/// operation traps, so any may run speculatively on defined registers.
enum class Opcode : uint8_t {
  None,
  // The adder.
  Move,
  /// The first operand if the processor's flag is set, else the second.
  Select,
  FAdd,
  FSub,
  FNeg,
  FAbs,
  /// These two give NaN if an operand is NaN, and order -0 below +0.
  FMin,
  FMax,
  /// To the nearest whole number, ties to even.
  FRound,
  /// Toward zero. Saturates, and takes NaN to 0.
  FToI,
  /// From a signed integer.
  IToF,
  IAdd,
  ISub,
  And,
  Or,
  Xor,
  /// Shifts count modulo 64.
  Shl,
  Shr,
  Sar,
  /// Comparisons write the integer 0 or 1 to the result and to the flag. Only
  /// FNe holds if an operand is NaN.
  FEq,
  FNe,
  FLt,
  FLe,
  IEq,
  INe,
  ILt,
  ILe,
  ULt,
  ULe,
  // The multiplier.
  FMul,
  /// The low 64 bits.
  IMul,
  // The divider.
  FDiv,
  /// As C's fmod.
  FRem,
  FSqrt,
  /// Integer division truncates and wraps. By zero, the quotient has all bits
  /// set and the remainder is the dividend.
  IDiv,
  IRem,
  UDiv,
  URem,
};

constexpr Unit getUnit(Opcode opcode) {
  return opcode >= Opcode::FDiv   ? Unit::Divider
         : opcode >= Opcode::FMul ? Unit::Multiplier
                                  : Unit::Adder;
}

constexpr bool isComparison(Opcode opcode) {
  return opcode >= Opcode::FEq && opcode <= Opcode::ULe;
}

constexpr unsigned getNumOperands(Opcode opcode) {
  switch (opcode) {
  case Opcode::None:
    return 0;
  case Opcode::Move:
  case Opcode::FNeg:
  case Opcode::FAbs:
  case Opcode::FRound:
  case Opcode::FToI:
  case Opcode::IToF:
  case Opcode::FSqrt:
    return 1;
  default:
    return 2;
  }
}

/// The mnemonic.
llvm::StringRef getName(Opcode opcode);

/// The result of an operation. `flag` matters to Select only.
uint64_t evaluate(Opcode opcode, uint64_t lhs, uint64_t rhs, bool flag = false);

struct Arithmetic {
  Opcode opcode = Opcode::None;
  uint8_t result = 0;
  uint8_t lhs = 0;
  uint8_t rhs = 0;
  Origin origin = noOrigin;
};

constexpr uint8_t noRegister = 0xFF;

/// Moves a word between the register `reg` and something on one side.
struct Transfer {
  enum class Kind : uint8_t {
    None,
    /// The address is `constant`, plus `addressRegister` if there is one.
    Load,
    Store,
    /// `constant` is the number of the bus.
    Send,
    Receive,
    /// `addressRegister` takes the low 32 bits.
    ToAddress,
    /// `addressRegister` is sign-extended.
    FromAddress,
    /// The host's queues, on processor 0; the left side goes first. `constant`
    /// indexes Program::formats. To put only text, `reg` is noRegister.
    Get,
    Put,
  };

  Kind kind = Kind::None;
  uint8_t reg = 0;
  uint8_t addressRegister = noRegister;
  Constant constant = {};
  Origin origin = noOrigin;
};

/// Sets one of a side's address registers, modulo 2^32.
struct AddressOperation {
  /// Set takes `constant`. The others take `lhs` and `rhs`, or `lhs` and
  /// `constant` if `rhs` is noRegister.
  enum class Kind : uint8_t { None, Set, Add, Subtract };

  Kind kind = Kind::None;
  uint8_t result = 0;
  uint8_t lhs = 0;
  uint8_t rhs = noRegister;
  Constant constant = {};
  Origin origin = noOrigin;
};

/// The sequencer's field. The processors run in lockstep, so it is the same in
/// all. No sequencer operation may stand in a delay slot.
struct Control {
  enum class Kind : uint8_t {
    None,
    Jump,
    /// Jumps if the flag of `processor` is set.
    BranchIf,
    BranchUnless,
    /// Returns to the instruction after its delay slots.
    Call,
    Return,
    /// Ends the run after this cycle. `target` is 0 for success, or one more
    /// than an index into Program::failures.
    Halt,
  };

  Kind kind = Kind::None;
  uint8_t processor = 0;
  Constant target = {};
  Origin origin = noOrigin;
};

/// What one processor does in one cycle, apart from sequencing.
struct Instruction {
  Arithmetic arithmetic;
  std::array<Transfer, numSides> transfers;
  std::array<AddressOperation, numSides> addressOperations;

  Transfer &getTransfer(Side side) { return transfers[unsigned(side)]; }
  const Transfer &getTransfer(Side side) const {
    return transfers[unsigned(side)];
  }
  AddressOperation &getAddressOperation(Side side) {
    return addressOperations[unsigned(side)];
  }
  const AddressOperation &getAddressOperation(Side side) const {
    return addressOperations[unsigned(side)];
  }
};

} // namespace espalier::toolkit

#endif // ESPALIER_TARGET_TOOLKIT_ISA_H
