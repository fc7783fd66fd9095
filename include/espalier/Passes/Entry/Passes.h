//===- Passes.h - The program's entry point -------------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_ENTRY_PASSES_H
#define ESPALIER_PASSES_ENTRY_PASSES_H

#include "mlir/Pass/Pass.h"

namespace espalier {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "espalier/Passes/Entry/Passes.h.inc"

} // namespace espalier

#endif // ESPALIER_PASSES_ENTRY_PASSES_H
