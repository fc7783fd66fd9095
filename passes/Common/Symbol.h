//===- Symbol.h - A term of Z3 that may be assigned -----------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_COMMON_SYMBOL_H
#define ESPALIER_PASSES_COMMON_SYMBOL_H

#include <z3++.h>

namespace espalier {

/// A term that is only ever copied: the move assignment of z3::expr leaks the
/// term that it overwrites.
struct Symbol : z3::expr {
  Symbol(const z3::expr &term) : z3::expr(term) {}
  Symbol(const Symbol &) = default;
  Symbol &operator=(const Symbol &) = default;
};

} // namespace espalier

#endif // ESPALIER_PASSES_COMMON_SYMBOL_H
