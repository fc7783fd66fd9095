//===- Language.cpp - Chlorophyll's types and operators -------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "Language.h"

#include <algorithm>

namespace espalier::chlorophyll {

std::string DataType::str() const {
  if (isVoid())
    return "void";
  std::string text =
      isFixedPoint() ? "fix" + std::to_string(wordBits - fractionBits) + "_t"
                     : "int";
  if (width > 1)
    text += "::" + std::to_string(width);
  return text;
}

std::optional<int64_t> evaluate(Operator op, int64_t lhs, int64_t rhs,
                                unsigned fractionBits) {
  uint64_t count = std::min<uint64_t>(rhs, wordBits);
  switch (op) {
  case Operator::Add:
    return wrap(lhs + rhs);
  case Operator::Sub:
    return wrap(lhs - rhs);
  case Operator::Mul:
    return wrap((lhs * rhs) >> fractionBits);
  case Operator::MulShift16:
    return wrap((lhs * rhs) >> 16);
  case Operator::MulShift17:
    return wrap((lhs * rhs) >> 17);
  case Operator::Div:
  case Operator::Rem:
    if (rhs == 0)
      return std::nullopt;
    return wrap(op == Operator::Div ? (lhs / rhs) << fractionBits : lhs % rhs);
  case Operator::And:
    return lhs & rhs;
  case Operator::Or:
    return lhs | rhs;
  case Operator::Xor:
    return lhs ^ rhs;
  case Operator::ShiftLeft:
    return wrap(lhs << count);
  case Operator::ShiftRight:
    return lhs >> count;
  case Operator::Equal:
    return lhs == rhs;
  case Operator::NotEqual:
    return lhs != rhs;
  case Operator::Less:
    return wrap(lhs - rhs) < 0;
  case Operator::LessEqual:
    return wrap(rhs - lhs) >= 0;
  case Operator::Greater:
    return wrap(rhs - lhs) < 0;
  case Operator::GreaterEqual:
    return wrap(lhs - rhs) >= 0;
  case Operator::LogicalAnd:
    return lhs != 0 && rhs != 0;
  case Operator::LogicalOr:
    return lhs != 0 || rhs != 0;
  default:
    return std::nullopt;
  }
}

} // namespace espalier::chlorophyll
