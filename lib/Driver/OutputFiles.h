//===- OutputFiles.h - Files that appear whole or not at all --------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_LIB_DRIVER_OUTPUTFILES_H
#define ESPALIER_LIB_DRIVER_OUTPUTFILES_H

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/LogicalResult.h"
#include "llvm/Support/raw_ostream.h"

#include <vector>

namespace espalier::driver {

/// The files that a command writes. All are written in full, under temporary
/// names that an error or a signal removes, before any gets its own name.
class OutputFiles {
public:
  OutputFiles() = default;
  OutputFiles(const OutputFiles &) = delete;
  ~OutputFiles();

  /// Writes the file for `path`, unless that is empty. `-` is standard output.
  void add(llvm::StringRef path,
           llvm::function_ref<void(llvm::raw_ostream &)> write,
           bool isExecutable = false);

  /// Gives the files their names, unless an error has been reported.
  llvm::LogicalResult keep();

private:
  struct Pending {
    llvm::sys::fs::TempFile file;
    std::string path;
  };

  void report(llvm::StringRef path, llvm::Error error);

  std::vector<Pending> pending;
  llvm::LogicalResult status = llvm::success();
};

/// Fails with an error if anything written to standard output has been lost.
llvm::LogicalResult flushStandardOutput();

} // namespace espalier::driver

#endif // ESPALIER_LIB_DRIVER_OUTPUTFILES_H
