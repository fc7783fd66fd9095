//===- RewriteCache.h - Answers that are already known --------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_SUPEROPTIMIZE_REWRITECACHE_H
#define ESPALIER_PASSES_SUPEROPTIMIZE_REWRITECACHE_H

#include "Search.h"
#include "passes/Common/CacheStore.h"

#include "llvm/ADT/StringMap.h"

#include <mutex>

namespace espalier::superopt {

/// Searches once for each query, and, given a directory, not at all for one
/// that an earlier run has spent much work on. The key is all that the search
/// depends on, so the answer is the same either way. Threads may share it.
class RewriteCache {
public:
  explicit RewriteCache(llvm::StringRef directory = "")
      : store(directory, "ga144") {}

  struct Entry {
    Answer answer;
    /// Whether an earlier run found it.
    bool isFromDisk = false;
  };

  static std::string getKey(const Query &query);

  /// `key` is that of `query`.
  Entry get(const std::string &key, const Query &query, Prover &prover);

private:
  CacheStore store;
  std::mutex mutex;
  llvm::StringMap<Entry> entries;
};

} // namespace espalier::superopt

#endif // ESPALIER_PASSES_SUPEROPTIMIZE_REWRITECACHE_H
