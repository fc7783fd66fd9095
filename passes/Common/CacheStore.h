//===- CacheStore.h - Results of searches, kept on disk -------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_COMMON_CACHESTORE_H
#define ESPALIER_PASSES_COMMON_CACHESTORE_H

#include "llvm/Support/EndianStream.h"

#include <optional>
#include <string>

namespace espalier {

/// Builds a key or an entry from little-endian words.
struct WordWriter {
  template <typename... Words>
  void add(Words... words) {
    llvm::raw_string_ostream os(bytes);
    (llvm::support::endian::write(os, uint32_t(words),
                                  llvm::endianness::little),
     ...);
  }
  template <typename Range>
  void addAll(const Range &words) {
    add(words.size());
    for (auto word : words)
      add(word);
  }

  std::string bytes;
};

/// A folder with one file for each key. Any number of threads and processes may
/// share it, and may be killed at any time. A file that is damaged, or cannot
/// be read or written, is as good as absent.
class CacheStore {
public:
  /// Keeps its files in `directory/kind`, or none if `directory` is empty.
  CacheStore(llvm::StringRef directory, llvm::StringRef kind);

  /// The key for all that a result depends on, which must include a version.
  static std::string makeKey(llvm::StringRef description);

  std::optional<std::string> read(const std::string &key) const;
  void write(const std::string &key, const std::string &bytes) const;

private:
  std::string folder;
};

} // namespace espalier

#endif // ESPALIER_PASSES_COMMON_CACHESTORE_H
