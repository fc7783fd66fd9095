//===- Search.h - The search for a core's best code -------------*- C++ -*-===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_F18A_SEARCH_H
#define ESPALIER_PASSES_F18A_SEARCH_H

#include "Selection.h"

#include "espalier/Passes/F18A/Passes.h"

namespace espalier::f18a::codegen {

/// Generates the code of a core that passed checkWordCode. The work is bounded
/// by the effort, and equal inputs give equal code.
Code generateCode(spatial::CoreOp core, const NetworkInfo &network,
                  const LowerToF18AOptions &options);

} // namespace espalier::f18a::codegen

#endif // ESPALIER_PASSES_F18A_SEARCH_H
