//===- Files.cpp - Reading a file of bounded size -------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "Files.h"

#include "llvm/ADT/ScopeExit.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/SmallVectorMemoryBuffer.h"

using namespace llvm;

// MemoryBuffer::getFile would read a device such as /dev/zero for ever.
Expected<std::unique_ptr<MemoryBuffer>>
espalier::host::readFile(const Twine &path, uint64_t mostBytes,
                         StringRef option) {
  auto refuse = [&](const Twine &reason) {
    return createStringError("cannot read '" + path + "': " + reason);
  };
  Expected<sys::fs::file_t> file = sys::fs::openNativeFileForRead(path);
  if (!file)
    return refuse(toString(file.takeError()));
  scope_exit close([&] { (void)sys::fs::closeFile(*file); });
  constexpr size_t chunk = 1 << 16;
  for (SmallVector<char, 0> bytes; bytes.size() <= mostBytes;) {
    bytes.resize_for_overwrite(bytes.size() + chunk);
    Expected<size_t> count =
        sys::fs::readNativeFile(*file, MutableArrayRef(bytes).take_back(chunk));
    if (!count)
      return refuse(toString(count.takeError()));
    bytes.truncate(bytes.size() - chunk + *count);
    if (*count == 0)
      return std::make_unique<SmallVectorMemoryBuffer>(std::move(bytes),
                                                       path.str());
  }
  return refuse("it is larger than " + Twine(mostBytes >> 20) + " MiB" +
                (option.empty() ? "" : "; " + option + " raises the limit"));
}
