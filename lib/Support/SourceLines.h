//===- SourceLines.h - From locations to the text that they name ----------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_LIB_SUPPORT_SOURCELINES_H
#define ESPALIER_LIB_SUPPORT_SOURCELINES_H

#include "mlir/IR/Location.h"
#include "llvm/Support/SourceMgr.h"

namespace espalier {

struct SourceLine {
  /// An index into SourceLines::getFiles.
  unsigned file = 0;
  /// From 1.
  unsigned line = 0;

  friend auto operator<=>(SourceLine, SourceLine) = default;
};

/// The text of the files that a program was read from.
class SourceLines {
public:
  struct File {
    llvm::StringRef name;
    llvm::SmallVector<llvm::StringRef, 0> lines;
  };

  /// Takes those files of `sources` that any of `locations` names.
  SourceLines(const llvm::SourceMgr &sources,
              llvm::ArrayRef<mlir::Location> locations);

  llvm::ArrayRef<File> getFiles() const { return files; }

  /// The lines that `loc` names in those files, a callee's before its caller's.
  llvm::SmallVector<SourceLine, 1> find(mlir::Location loc) const;

  llvm::StringRef getText(SourceLine place) const {
    return files[place.file].lines[place.line - 1];
  }

private:
  std::vector<File> files;
};

} // namespace espalier

#endif // ESPALIER_LIB_SUPPORT_SOURCELINES_H
