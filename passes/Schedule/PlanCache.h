//===- PlanCache.h - Plans that are already known ---------------*- C++ -*-===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_SCHEDULE_PLANCACHE_H
#define ESPALIER_PASSES_SCHEDULE_PLANCACHE_H

#include "passes/Common/CacheStore.h"
#include "passes/Schedule/Task.h"
#include "llvm/ADT/StringMap.h"

namespace espalier::schedule {

/// Searches once for each task, and, given a directory, not at all for one that
/// an earlier run has seen. The key is all that the search depends on, so the
/// plan is the same either way. A file that is damaged, or cannot be read or
/// written, costs only the search.
class PlanCache {
public:
  explicit PlanCache(const Options &options)
      : options(options), store(options.cacheDirectory, "toolkit") {}

  /// Sets `isFromDisk` if an earlier run found the plan.
  Plan get(const Task &task, bool &isFromDisk);

private:
  struct Entry {
    std::string bytes;
    bool isFromDisk = false;
  };

  const Options &options;
  CacheStore store;
  llvm::StringMap<Entry> entries;
};

} // namespace espalier::schedule

#endif // ESPALIER_PASSES_SCHEDULE_PLANCACHE_H
