//===- ScopeTree.h - How the blocks of a program nest -----------*- C++ -*-===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_COMMON_SCOPETREE_H
#define ESPALIER_PASSES_COMMON_SCOPETREE_H

#include <algorithm>
#include <vector>

namespace espalier {

/// Scope 0 is the whole program. The parent of any other is the innermost scope
/// that all ways to it pass through, and has a lower number.
struct ScopeTree {
  std::vector<unsigned> parents = {0};

  unsigned size() const { return parents.size(); }

  /// The innermost scope that holds both.
  unsigned meet(unsigned a, unsigned b) const {
    while (a != b) {
      unsigned &inner = a > b ? a : b;
      inner = parents[inner];
    }
    return a;
  }
  bool holds(unsigned outer, unsigned inner) const {
    return meet(outer, inner) == outer;
  }
};

} // namespace espalier

#endif // ESPALIER_PASSES_COMMON_SCOPETREE_H
