//===- Passes.h - Straight code for a processor's vector units ------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_VECTORIZE_PASSES_H
#define ESPALIER_PASSES_VECTORIZE_PASSES_H

#include "mlir/Pass/Pass.h"

namespace espalier {
#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "espalier/Passes/Vectorize/Passes.h.inc"
} // namespace espalier

#endif // ESPALIER_PASSES_VECTORIZE_PASSES_H
