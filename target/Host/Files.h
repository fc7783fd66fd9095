//===- Files.h - Reading a file of bounded size ---------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_TARGET_HOST_FILES_H
#define ESPALIER_TARGET_HOST_FILES_H

#include "llvm/Support/Error.h"
#include "llvm/Support/MemoryBuffer.h"

namespace espalier::host {

/// Reads a file, a pipe or a device, unless it has more than `mostBytes`. An
/// error names the file, and the `option` that raises that limit, if any.
llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>>
readFile(const llvm::Twine &path, uint64_t mostBytes = uint64_t(64) << 20,
         llvm::StringRef option = {});

} // namespace espalier::host

#endif // ESPALIER_TARGET_HOST_FILES_H
