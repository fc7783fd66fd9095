//===- CacheStore.cpp - Results of searches, kept on disk -----------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//
//
// A file is named by its key. It holds the entry, and then a checksum of the
// name and the entry. It gets its name only once it is complete.
//
//===----------------------------------------------------------------------===//

#include "passes/Common/CacheStore.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/BLAKE3.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"

using namespace espalier;

constexpr size_t digestBytes = 16;

CacheStore::CacheStore(llvm::StringRef directory, llvm::StringRef kind)
    : folder(directory.empty() ? "" : (directory + "/" + kind + "/").str()) {}

std::string CacheStore::makeKey(llvm::StringRef description) {
  return llvm::toHex(
      llvm::BLAKE3::hash<digestBytes>(llvm::arrayRefFromStringRef(description)),
      /*LowerCase=*/true);
}

std::optional<std::string> CacheStore::read(const std::string &key) const {
  if (folder.empty())
    return std::nullopt;
  auto file = llvm::MemoryBuffer::getFile(folder + key);
  if (!file || (*file)->getBufferSize() < 2 * digestBytes)
    return std::nullopt;
  std::string bytes = (*file)->getBuffer().drop_back(2 * digestBytes).str();
  if (!(*file)->getBuffer().ends_with(makeKey(key + bytes)))
    return std::nullopt;
  return bytes;
}

void CacheStore::write(const std::string &key, const std::string &bytes) const {
  if (folder.empty() || llvm::sys::fs::create_directories(folder))
    return;
  llvm::consumeError(
      llvm::writeToOutput(folder + key, [&](llvm::raw_ostream &os) {
        os << bytes << makeKey(key + bytes);
        return llvm::Error::success();
      }));
}
