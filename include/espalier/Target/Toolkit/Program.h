//===- Program.h - Toolkit code, data and I/O -------------------*- C++ -*-===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_TARGET_TOOLKIT_PROGRAM_H
#define ESPALIER_TARGET_TOOLKIT_PROGRAM_H

#include "espalier/Target/Host/Streams.h"
#include "espalier/Target/Toolkit/ISA.h"

namespace espalier::toolkit {

/// One address of the control store, across all processors.
struct Bundle {
  /// By processor. Those beyond the end are idle.
  std::vector<Instruction> instructions;
  Control control;
  /// The symbols that stand for this address.
  std::vector<SymbolId> labels;

  Instruction &on(unsigned processor) {
    if (processor >= instructions.size())
      instructions.resize(processor + 1);
    return instructions[processor];
  }
};

struct Bank {
  uint8_t processor = 0;
  Side side = Side::Left;

  friend bool operator==(Bank, Bank) = default;
};

/// A word of data memory.
struct Place {
  Bank bank;
  Constant address;
};

/// Words of one bank that a program claims. Blocks do not overlap.
struct DataBlock {
  Bank bank;
  /// Without one, the linker finds room.
  std::optional<unsigned> address;
  unsigned size = 0;
  /// The first words' contents. The others start undefined.
  std::vector<uint64_t> words;
  SymbolId symbol = noSymbol;
  Origin origin = noOrigin;
};

/// How the host turns a number in its input into a word, or a word into text.
struct Format {
  enum class Kind : uint8_t {
    /// No number: only `before` and `after` are printed.
    Text,
    /// Has `width` bits, at most 64. It is read sign-extended, but a single bit
    /// as 0 or 1. Only the low bits are printed.
    Integer,
    /// The word is a binary64. The number is rounded to `semantics`.
    Float,
  };

  Kind kind = Kind::Float;
  unsigned width = 64;
  llvm::APFloat::Semantics semantics = llvm::APFloat::S_IEEEdouble;
  /// Printed around the number.
  std::string before = {};
  std::string after = {};

  friend bool operator==(const Format &, const Format &) = default;
};

/// An index into Program::formats.
using FormatId = uint32_t;

/// A word that the host writes before the run, or prints after it.
struct HostWord {
  FormatId format = 0;
  /// Means nothing for a format that is only text.
  Place place = {};
  Origin origin = noOrigin;
};

/// What a halt with a code other than 0 means.
struct Failure {
  host::Message message;
  /// Printed after the message's text.
  std::vector<HostWord> details = {};
};

/// A program, or a part of one that is yet to be linked. It starts at address
/// 0, with all registers and flags undefined.
struct Program {
  Machine machine;
  std::vector<Bundle> code;
  std::vector<DataBlock> data;
  /// The names of labels and blocks. One that this program does not define must
  /// come from another that it is linked with. One that starts with `.` is
  /// private.
  std::vector<std::string> symbols;

  std::vector<Format> formats;
  /// Read in this order, before anything that the input queue delivers.
  std::vector<HostWord> inputs;
  /// Printed in this order after a successful halt, so after the output queue.
  std::vector<HostWord> outputs;
  std::vector<Failure> failures;
  /// A `get` that finds the input exhausted is a normal end, not an error.
  bool endsWithInput = false;

  SymbolId addSymbol(std::string name) {
    symbols.push_back(std::move(name));
    return symbols.size() - 1;
  }

  /// Finds `format`, or adds it.
  FormatId getFormat(const Format &format);

  /// Returns the code to halt with.
  int32_t addFailure(Failure failure) {
    failures.push_back(std::move(failure));
    return failures.size();
  }
};

} // namespace espalier::toolkit

#endif // ESPALIER_TARGET_TOOLKIT_PROGRAM_H
