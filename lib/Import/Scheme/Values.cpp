//===- Values.cpp - Scheme's values, while compiling ----------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "Values.h"

#include <charconv>

using namespace mlir;
using namespace espalier;
using namespace espalier::scheme;

Val Arena::getInteger(int64_t value) {
  return create(Scalar{{Kind::Integer}, nullptr, value});
}

Val Arena::getFloat(double value) {
  return create(Scalar{{Kind::Float}, nullptr, 0, value});
}

Val Arena::getExact(mpq_class value) {
  if (value.get_den() == 1 && value.get_num().fits_slong_p())
    return getInteger(value.get_num().get_si());
  constexpr size_t overhead = 96;
  numberBytes +=
      overhead + sizeof(mp_limb_t) * (mpz_size(value.get_num_mpz_t()) +
                                      mpz_size(value.get_den_mpz_t()));
  return create(Exact{{Kind::Exact}, &numbers.emplace_back(std::move(value))});
}

const Atom *Constants::intern(Kind kind, StringRef text, unsigned index) {
  auto [entry, isNew] = atoms[kind].try_emplace(text);
  if (isNew)
    entry->second = Atom{{kind}, entry->first(), index};
  return &entry->second;
}

bool scheme::isConstant(Val value) {
  if (const auto *scalar = dyn_cast<Scalar>(value))
    return !scalar->residual;
  return isa<Exact, Atom>(value);
}

bool scheme::isIdentical(Val first, Val second) {
  if (first == second || first->kind != second->kind)
    return first == second;
  if (const auto *a = dyn_cast<Scalar>(first)) {
    const auto *b = cast<Scalar>(second);
    return a->residual == b->residual && a->integer == b->integer &&
           std::bit_cast<uint64_t>(a->real) == std::bit_cast<uint64_t>(b->real);
  }
  if (const auto *exact = dyn_cast<Exact>(first))
    return *exact->number == *cast<Exact>(second)->number;
  return false;
}

ArrayRef<Val> scheme::getOptions(const Val &value) {
  if (const auto *choice = dyn_cast_if_present<Union>(value))
    return choice->options;
  return value;
}

static std::string floatToText(double value) {
  if (std::isnan(value))
    return "+nan.0";
  if (std::isinf(value))
    return value < 0 ? "-inf.0" : "+inf.0";
  std::array<char, 32> digits;
  std::string text(digits.data(),
                   std::to_chars(digits.begin(), digits.end(), value).ptr);
  return text.find_first_of(".e") == std::string::npos ? text + "." : text;
}

std::string scheme::toText(Val constant) {
  switch (constant->kind) {
  case Kind::Integer:
    return std::to_string(cast<Scalar>(constant)->integer);
  case Kind::Float:
    return floatToText(cast<Scalar>(constant)->real);
  case Kind::Boolean:
    return cast<Scalar>(constant)->integer ? "#t" : "#f";
  case Kind::Exact:
    return cast<Exact>(constant)->number->get_str();
  case Kind::Primitive:
    return ("#[procedure " + cast<Atom>(constant)->text + "]").str();
  default:
    return cast<Atom>(constant)->text.str();
  }
}
