//===- CodeCache.h - Code for cores that were seen before -------*- C++ -*-===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_F18A_CODECACHE_H
#define ESPALIER_PASSES_F18A_CODECACHE_H

#include "Search.h"

namespace espalier::f18a::codegen {

/// Generates code once for cores that are alike, whether they are in the same
/// network or in successive attempts at one. It serves one MLIR context.
class CodeCache {
public:
  /// What generateCode gives for each core.
  std::vector<Code> generate(llvm::ArrayRef<spatial::CoreOp> cores,
                             const NetworkInfo &network,
                             const LowerToF18AOptions &options);

private:
  /// All that the code depends on. Names and types stand as their addresses, so
  /// the order of keys must never matter.
  using Key = std::vector<uintptr_t>;

  std::map<Key, Code> known;
};

} // namespace espalier::f18a::codegen

#endif // ESPALIER_PASSES_F18A_CODECACHE_H
