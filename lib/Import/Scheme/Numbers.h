//===- Numbers.h - Static numbers -------------------------------*- C++ -*-===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_LIB_IMPORT_SCHEME_NUMBERS_H
#define ESPALIER_LIB_IMPORT_SCHEME_NUMBERS_H

#include "Values.h"

namespace espalier::scheme {

/// The most bits that an exact number may have.
constexpr size_t maxExactBits = 1 << 22;

/// These take a number that `isConstant`, and which is finite for the first.
mpq_class toRational(Val number);
double toDouble(Val number);

/// The bits of the numerator and the denominator together.
size_t countBits(const mpq_class &number);

/// The exact `degree`th root of `number`, if it has one.
std::optional<mpq_class> findExactRoot(const mpq_class &number,
                                       unsigned long degree);

/// The number that `text` spells, or null.
Val parseNumber(llvm::StringRef text, Arena &arena);

} // namespace espalier::scheme

#endif // ESPALIER_LIB_IMPORT_SCHEME_NUMBERS_H
