//===- Identities.h - Algebra beyond the folders --------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_PARTIALEVALUATION_IDENTITIES_H
#define ESPALIER_PASSES_PARTIALEVALUATION_IDENTITIES_H

#include "espalier/Passes/PartialEvaluation/ResidualBuilder.h"

namespace espalier::pe {

/// Gives a simpler form of the result of `op`, which has been folded as far as
/// it goes, or null. Every identity is exact.
PartialValue applyIdentities(mlir::Operation *op, ResidualBuilder &builder);

} // namespace espalier::pe

#endif // ESPALIER_PASSES_PARTIALEVALUATION_IDENTITIES_H
