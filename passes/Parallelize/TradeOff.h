//===- TradeOff.h - Choosing among measured mappings ----------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_PARALLELIZE_TRADEOFF_H
#define ESPALIER_PASSES_PARALLELIZE_TRADEOFF_H

#include "llvm/ADT/ArrayRef.h"

#include <optional>
#include <string>

namespace espalier {

struct MappingFigures {
  unsigned cores;
  unsigned words;
  double nanoseconds;
  double nanojoules;
  /// How the mapping was made.
  std::string method;
};

/// The number of the mapping on at most `maxCores` that is best in time or in
/// energy. More cores must gain clearly, and a higher limit never gives a worse
/// choice.
std::optional<size_t> chooseMapping(llvm::ArrayRef<MappingFigures> mappings,
                                    unsigned maxCores, bool forEnergy);

/// A table of the mappings that are chosen for some limit up to `maxCores`.
std::string tabulateTradeOff(llvm::ArrayRef<MappingFigures> mappings,
                             unsigned maxCores);

} // namespace espalier

#endif // ESPALIER_PASSES_PARALLELIZE_TRADEOFF_H
