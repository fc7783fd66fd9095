//===- Language.h - Chlorophyll's types and operators -----------*- C++ -*-===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_LIB_IMPORT_CHLOROPHYLL_LANGUAGE_H
#define ESPALIER_LIB_IMPORT_CHLOROPHYLL_LANGUAGE_H

#include "llvm/Support/MathExtras.h"

#include <cstdint>
#include <optional>
#include <string>

namespace espalier::chlorophyll {

inline constexpr unsigned wordBits = 18;
inline constexpr int64_t wordValues = int64_t{1} << wordBits;
inline constexpr int64_t smallestWord = -wordValues / 2;
inline constexpr int64_t largestWord = wordValues / 2 - 1;

/// The partition of something that is left to inference.
inline constexpr int64_t unplaced = -1;

/// Keeps the low bits of `value` that a word holds, and reads them as signed.
inline int64_t wrap(int64_t value) {
  return llvm::SignExtend64<wordBits>(value);
}

/// `int`, `fixK_t`, a tuple of either, or `void`.
struct DataType {
  /// Zero for `int`.
  unsigned fractionBits = 0;
  /// The number of words: zero for `void`, more than one for a tuple.
  unsigned width = 1;

  static DataType getVoid() { return {0, 0}; }
  bool isVoid() const { return width == 0; }
  bool isFixedPoint() const { return fractionBits != 0; }
  DataType withWidth(unsigned words) const { return {fractionBits, words}; }
  bool operator==(const DataType &) const = default;

  /// Spells the type as in a program.
  std::string str() const;
  std::string quote() const { return "'" + str() + "'"; }
};

enum class Operator : uint8_t {
  Add,
  Sub,
  Mul,
  MulShift16,
  MulShift17,
  MulWide,
  Div,
  Rem,
  DivRem,
  And,
  Or,
  Xor,
  ShiftLeft,
  ShiftRight,
  ShiftRightWide,
  Equal,
  NotEqual,
  Less,
  LessEqual,
  Greater,
  GreaterEqual,
  LogicalAnd,
  LogicalOr,
  // These have one operand.
  Plus,
  Negate,
  Complement,
  Not,
  Square,
};

inline bool isComparison(Operator op) {
  return op >= Operator::Equal && op <= Operator::GreaterEqual;
}
inline bool isLogical(Operator op) {
  return op == Operator::LogicalAnd || op == Operator::LogicalOr;
}
inline bool isShift(Operator op) {
  return op >= Operator::ShiftLeft && op <= Operator::ShiftRightWide;
}
inline bool givesPair(Operator op) {
  return op == Operator::MulWide || op == Operator::DivRem ||
         op == Operator::ShiftRightWide;
}

/// Applies an infix operator to two words with `fractionBits`. Gives nothing
/// if the result is a pair or is undefined.
std::optional<int64_t> evaluate(Operator op, int64_t lhs, int64_t rhs,
                                unsigned fractionBits);

} // namespace espalier::chlorophyll

#endif // ESPALIER_LIB_IMPORT_CHLOROPHYLL_LANGUAGE_H
