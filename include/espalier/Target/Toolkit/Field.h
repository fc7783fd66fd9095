//===- Field.h - A field as it is written -----------------------*- C++ -*-===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//
//
// Assembly and the toolkit dialect both write a field as a mnemonic and a list
// of operands. What makes a field well formed is stated once, in `addField`.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_TARGET_TOOLKIT_FIELD_H
#define ESPALIER_TARGET_TOOLKIT_FIELD_H

#include "espalier/Target/Toolkit/Program.h"

namespace espalier::toolkit {

/// The kinds of field that an instruction has.
enum class Slot : uint8_t { Arithmetic, Transfer, Address, Control };

/// The kind of field that `mnemonic` belongs in.
std::optional<Slot> lookupSlot(llvm::StringRef mnemonic);

struct Operand {
  enum class Kind : char {
    Register = 'r',
    AddressRegister = 'a',
    Constant = 'c'
  };

  Kind kind = Kind::Constant;
  /// A register's number is the offset.
  Constant value;
};

struct Field {
  llvm::StringRef mnemonic = {};
  /// For a branch, the owner of the flag.
  unsigned processor = 0;
  /// Of a transfer or an address operation.
  Side side = Side::Left;
  llvm::SmallVector<Operand, 3> operands = {};
  /// Of `get` and `put`.
  std::optional<Format> format = {};
  /// Of `halt`.
  std::optional<Failure> failure = {};
  Origin origin = noOrigin;
};

/// Puts `field` into `bundle`, and its format or failure into `program`. Fails
/// with a ProgramError if the machine has no such field, or it is taken.
llvm::Error addField(Program &program, Bundle &bundle, const Field &field);

/// The fields in use, by processor, and then the sequencer's.
std::vector<Field> getFields(const Program &program, const Bundle &bundle);

/// A format's type of number: `f64`, `bf16`, `i32`. Empty for text.
std::string getTypeName(const Format &format);

/// The format, without text, of the type `name`.
std::optional<Format> lookupType(llvm::StringRef name);

/// Reads `r0` or `a0`, whether or not there is a register of that number.
std::optional<Operand> lookupRegister(llvm::StringRef name);

/// Reads `p3`.
std::optional<uint8_t> lookupProcessor(llvm::StringRef name);

/// Removes `.l` or `.r` from the end of `word`.
std::optional<Side> takeSide(llvm::StringRef &word);

/// Read and write `p3.l`.
std::optional<Bank> lookupBank(llvm::StringRef name);
std::string getName(Bank bank);

} // namespace espalier::toolkit

#endif // ESPALIER_TARGET_TOOLKIT_FIELD_H
