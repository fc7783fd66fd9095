//===- Repeats.h - Rolling and unrolling ----------------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_SUPEROPTIMIZE_REPEATS_H
#define ESPALIER_PASSES_SUPEROPTIMIZE_REPEATS_H

#include "Editor.h"

namespace espalier::superopt {

/// Items that run the same code several times over, in loops or written out.
struct Repeat {
  unsigned begin = 0;
  unsigned end = 0;
  Code unit = {};
  unsigned count = 0;

  /// Ways to write it: in full, and as loops with more or fewer copies in them.
  llvm::SmallVector<Code, 0> getForms() const;
};

llvm::SmallVector<Repeat, 0> findRepeats(const Editor &editor);

} // namespace espalier::superopt

#endif // ESPALIER_PASSES_SUPEROPTIMIZE_REPEATS_H
