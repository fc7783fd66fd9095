//===- Shuffle.h - Moving values between the registers ----------*- C++ -*-===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_F18A_SHUFFLE_H
#define ESPALIER_PASSES_F18A_SHUFFLE_H

#include "Machine.h"

namespace espalier::f18a::codegen {

enum class Register : uint8_t { A, B };

/// Asks for values on top of the data stack.
struct Request {
  /// Bottom first; `none` is any word.
  llvm::ArrayRef<ValueId> wanted;
  bool commutative = false;
  /// What the user of the values does, which live variables must survive. It
  /// consumes all of them unless it `keepsFirst`, and its `dataPeak` cells
  /// include theirs.
  bool keepsFirst = false;
  bool clobbersA = false;
  unsigned dataPeak = 0;
  unsigned returnPeak = 0;
  /// Whether only what is asked for matters, and live variables do not.
  bool isExhaustive = false;
  bool keepsA = false;
  bool keepsB = false;
  /// If not 0, the return stack must end as this many of its bottom cells.
  unsigned returnDepth = 0;
};

/// Some instructions, tried out on a copy of the machine.
class Shuffle {
public:
  struct Move {
    Opcode opcode;
    uint8_t dataDepth;
    uint8_t returnDepth;
    Word literal;

    friend bool operator==(Move, Move) = default;
  };

  Shuffle(const Machine &machine, const Ledger &ledger)
      : machine(machine), ledger(&ledger) {}

  /// Adds instructions that only move words.
  void run(std::initializer_list<Opcode> opcodes);
  void pushConstant(ValueId value);
  /// Sets a register to a constant, unless it holds that already.
  void set(Register target, ValueId value);
  /// The register in which an address does least harm.
  Register chooseRegister(Register preferred, bool keepsA = false) const;
  /// Adds a fetch of `value`, or a store if that is `none`.
  void access(Register address, ValueId value, bool advances = false);
  /// Likewise at a constant address, for which it sets `scratch` if need be.
  void accessAt(ValueId address, ValueId value, Register scratch);

  Machine machine;
  llvm::SmallVector<Move, 16> moves;
  /// What the image must put into A and B.
  std::optional<Word> initialA;
  std::optional<Word> initialB;
  /// In half slots: the moves, and then a guess at the work they leave behind.
  unsigned price = 0;
  /// Whether a variable that is needed fell off the bottom of a stack.
  bool overflows = false;

private:
  void record(Opcode opcode, Word literal = 0);
  void push(ValueId value);

  const Ledger *ledger;
};

/// Meets `request` in the cheapest way known, or in the way that many `places`
/// behind it.
std::optional<Shuffle> arrange(const Machine &machine, const Ledger &ledger,
                               const Request &request, unsigned places);

} // namespace espalier::f18a::codegen

#endif // ESPALIER_PASSES_F18A_SHUFFLE_H
