//===- Library.h - Words for compiled code to call --------------*- C++ -*-===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_TARGET_GA144_LIBRARY_H
#define ESPALIER_TARGET_GA144_LIBRARY_H

#include "Assembly.h"

#include "llvm/ADT/SmallVector.h"

namespace espalier::ga144 {

/// The cells that a call may change: on the data stack from the first argument
/// up, and on the return stack above the return address.
struct StackUse {
  unsigned data = 0;
  unsigned returns = 0;
};

/// Some words of a library, encoded for one place in RAM.
struct LinkedWords {
  std::vector<Word> ram;
  std::vector<WordOrigins> origins;
  /// What to call for each word that was asked for.
  llvm::SmallVector<Word> entries;
};

/// Assembly without a node. Every error but those of `assemble` is a
/// ProgramError.
class Library {
public:
  /// Reads the main buffer of `sources`. An error is a TextError.
  static llvm::Expected<Library> assemble(llvm::SourceMgr &sources);

  /// Follows every path through `word` and what it calls. Fails if that shows
  /// that it has another stack effect, or if it may not return to its caller.
  /// Where paths disagree on the depth of the data stack, it uses all of it.
  llvm::Expected<StackUse> check(llvm::StringRef word, unsigned numArguments,
                                 unsigned numResults) const;

  /// Encodes `words`, which have been checked, and all that they refer to.
  llvm::Expected<LinkedWords> link(llvm::ArrayRef<llvm::StringRef> words,
                                   Word base) const;

  /// By Origin.
  std::vector<TextPosition> positions;

private:
  std::optional<LabelId> findLabel(llvm::StringRef word) const;

  NodeProgram code;
};

/// Runs the first of `words`, linked at 0, on an emulated node.
llvm::Expected<llvm::SmallVector<Word>> call(const LinkedWords &words,
                                             llvm::ArrayRef<Word> arguments,
                                             unsigned numResults,
                                             uint64_t maxSteps);

} // namespace espalier::ga144

#endif // ESPALIER_TARGET_GA144_LIBRARY_H
