//===- TradeOff.cpp - Choosing among measured mappings --------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "passes/Parallelize/TradeOff.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/Support/FormatVariadic.h"

#include <cmath>

using namespace espalier;
using llvm::ArrayRef;

/// The choices as the limit rises to `maxCores`.
static llvm::SmallVector<size_t> climb(ArrayRef<MappingFigures> mappings,
                                       unsigned maxCores, bool forEnergy) {
  // Later passes change the figures by a little, and twice the cores should
  // gain more than that.
  constexpr double leastGain = 1.03, coreWeight = 0.1;
  auto getCost = [&](size_t number) {
    return forEnergy ? mappings[number].nanojoules
                     : mappings[number].nanoseconds;
  };
  auto order = llvm::to_vector(llvm::seq(mappings.size()));
  std::ranges::stable_sort(order, {}, [&](size_t number) {
    return std::pair(mappings[number].cores, getCost(number));
  });
  llvm::SmallVector<size_t> chosen;
  for (size_t number : order) {
    double cores = mappings[number].cores;
    if (cores <= maxCores &&
        (chosen.empty() ||
         getCost(chosen.back()) >
             getCost(number) *
                 std::max(leastGain,
                          std::pow(cores / mappings[chosen.back()].cores,
                                   coreWeight))))
      chosen.push_back(number);
  }
  return chosen;
}

std::optional<size_t> espalier::chooseMapping(ArrayRef<MappingFigures> mappings,
                                              unsigned maxCores,
                                              bool forEnergy) {
  llvm::SmallVector<size_t> chosen = climb(mappings, maxCores, forEnergy);
  return chosen.empty() ? std::nullopt : std::optional(chosen.back());
}

std::string espalier::tabulateTradeOff(ArrayRef<MappingFigures> mappings,
                                       unsigned maxCores) {
  llvm::SmallVector<size_t> fastest = climb(mappings, maxCores, false),
                            thriftiest = climb(mappings, maxCores, true),
                            rows = fastest;
  for (size_t number : thriftiest)
    if (!llvm::is_contained(rows, number))
      rows.push_back(number);
  std::ranges::stable_sort(
      rows, {}, [&](size_t number) { return mappings[number].cores; });

  constexpr const char *format =
      "{0,5}  {1,5}  {2,10:F0}  {3,10:F1}  {4,-12}  {5}\n";
  std::string table =
      "cores  words     time_ns   energy_nj  best for      mapping\n";
  for (size_t number : rows) {
    const MappingFigures &row = mappings[number];
    const char *objective = !llvm::is_contained(thriftiest, number) ? "time"
                            : llvm::is_contained(fastest, number)
                                ? "time, energy"
                                : "energy";
    table += llvm::formatv(format, row.cores, row.words, row.nanoseconds,
                           row.nanojoules, objective, row.method);
  }
  return table;
}
