//===- Relieve.h - Dividing what must stay together -------------*- C++ -*-===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_DECOMPOSE_RELIEVE_H
#define ESPALIER_PASSES_DECOMPOSE_RELIEVE_H

#include "espalier/Dialect/Spatial/SpatialOps.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "passes/Common/Size.h"

namespace espalier {

/// Whether `array` is too large for one core, or one bank.
bool needsPieces(spatial::StorageOp array);

/// Whether the fabric can spare banks for all arrays of `main` that need
/// pieces.
bool hasRoomForBanks(mlir::func::FuncOp main);

/// Cuts `array` into pieces that are found at run time. Returns them and their
/// subroutines.
llvm::SmallVector<mlir::Operation *> spreadArray(spatial::StorageOp array,
                                                 bool usesBanks);

/// The code that the accesses of `array`, and the ways to them, take in its
/// core.
Size estimateAccessCode(spatial::StorageOp array);

/// Gives about half of the accesses of `array` a copy of their own, which is
/// filled before them and copied back after them as far as that is needed.
/// Returns the copy, or null if there are too few accesses for that to help.
spatial::StorageOp divideAccesses(spatial::StorageOp array);

/// Gives half of the calls of `subroutine` a copy of it, and of all that it
/// uses. False if it has few calls, or any state or effect.
bool divideCalls(spatial::SubroutineOp subroutine);

/// Makes room in the core of `array`: by moving its elements to a bank, or else
/// by dividing its accesses. False if neither is possible.
bool relieveArray(spatial::StorageOp array);

} // namespace espalier

#endif // ESPALIER_PASSES_DECOMPOSE_RELIEVE_H
