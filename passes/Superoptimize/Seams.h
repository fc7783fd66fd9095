//===- Seams.h - Changes to what blocks pass to each other ----------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//
//
// A window cannot change where a value is kept from one trip of a loop to the
// next. A seam can: it moves the value at the end of each block that leads to a
// junction, and back at the start of each that follows. That alone only costs,
// but windows can then merge each half with the code around it.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_SUPEROPTIMIZE_SEAMS_H
#define ESPALIER_PASSES_SUPEROPTIMIZE_SEAMS_H

#include "Editor.h"

namespace espalier::superopt {

/// Edges between blocks that share an end, and so have to agree on the state.
struct Junction {
  struct Edge {
    /// The item that ends the one block: its branch, or the label after it.
    unsigned exit;
    /// The first item of the other, after any labels.
    unsigned entry;
    /// What happens between them, for the prover.
    Code branch;
  };
  llvm::SmallVector<Edge, 4> edges;
  double frequency = 0;
};

/// Code, and other code that undoes it as far as that matters.
struct Seam {
  Code before;
  Code after;
};

/// The junctions that no call or return passes, the busiest first.
llvm::SmallVector<Junction, 0> findJunctions(const Editor &editor);

/// Seams that keep in a register, or on the stack, a constant or a variable
/// that the blocks after `junction` use. With `thorough`, also seams that
/// rearrange the top of the stack.
llvm::SmallVector<Seam, 0>
proposeSeams(const Editor &editor, const Junction &junction, bool thorough);

} // namespace espalier::superopt

#endif // ESPALIER_PASSES_SUPEROPTIMIZE_SEAMS_H
