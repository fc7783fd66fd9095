//===- Names.cpp - Names of types, registers and banks --------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "espalier/Target/Toolkit/Field.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace espalier;
using namespace espalier::toolkit;

constexpr std::pair<StringLiteral, APFloat::Semantics> floatTypes[] = {
    {"f64", APFloat::S_IEEEdouble},
    {"f32", APFloat::S_IEEEsingle},
    {"f16", APFloat::S_IEEEhalf},
    {"bf16", APFloat::S_BFloat}};

std::string toolkit::getTypeName(const Format &format) {
  if (format.kind == Format::Kind::Integer)
    return "i" + utostr(format.width);
  for (auto [name, semantics] : floatTypes)
    if (format.kind == Format::Kind::Float && format.semantics == semantics)
      return name.str();
  return "";
}

std::optional<Format> toolkit::lookupType(StringRef name) {
  for (auto [known, semantics] : floatTypes)
    if (name == known)
      return Format{.semantics = semantics};
  unsigned width = 0;
  if (!name.consume_front("i") || name.getAsInteger(10, width) || width == 0 ||
      width > 64)
    return std::nullopt;
  return Format{.kind = Format::Kind::Integer, .width = width};
}

std::optional<Operand> toolkit::lookupRegister(StringRef name) {
  uint16_t number = 0;
  if (!(name.starts_with('r') || name.starts_with('a')) ||
      name.drop_front().getAsInteger(10, number))
    return std::nullopt;
  return Operand{Operand::Kind(name.front()), {number}};
}

std::optional<uint8_t> toolkit::lookupProcessor(StringRef name) {
  uint8_t number = 0;
  if (!name.consume_front("p") || name.getAsInteger(10, number))
    return std::nullopt;
  return number;
}

std::optional<Side> toolkit::takeSide(StringRef &word) {
  if (word.consume_back(".l"))
    return Side::Left;
  return word.consume_back(".r") ? std::optional(Side::Right) : std::nullopt;
}

std::optional<Bank> toolkit::lookupBank(StringRef name) {
  std::optional<Side> side = takeSide(name);
  std::optional<uint8_t> processor = lookupProcessor(name);
  if (!side || !processor)
    return std::nullopt;
  return Bank{*processor, *side};
}

std::string toolkit::getName(Bank bank) {
  return formatv("p{0}.{1}", unsigned(bank.processor),
                 getName(bank.side).front());
}
