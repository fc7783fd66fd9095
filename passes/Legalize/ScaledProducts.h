//===- ScaledProducts.h - Fixed-point products ----------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_LEGALIZE_SCALEDPRODUCTS_H
#define ESPALIER_PASSES_LEGALIZE_SCALEDPRODUCTS_H

#include "mlir/IR/BuiltinTypes.h"

namespace espalier {

/// Rewrites each product of words that is formed in a wider type, shifted right
/// and truncated, so that it needs nothing wider than `word`.
void narrowScaledProducts(mlir::Operation *root, mlir::IntegerType word);

} // namespace espalier

#endif // ESPALIER_PASSES_LEGALIZE_SCALEDPRODUCTS_H
