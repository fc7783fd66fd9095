//===- SkeletonOps.h - The skeleton dialect -------------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_DIALECT_SKELETON_SKELETONOPS_H
#define ESPALIER_DIALECT_SKELETON_SKELETONOPS_H

#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/OpImplementation.h"
#include "mlir/IR/SymbolTable.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

#include "espalier/Dialect/Skeleton/SkeletonDialect.h.inc"

#define GET_OP_CLASSES
#include "espalier/Dialect/Skeleton/SkeletonOps.h.inc"

namespace espalier::skeleton {

/// The types of an item's values.
using Item = llvm::SmallVector<mlir::Type, 4>;

/// The `seq`, `farm`, `map` and `reduce` ops that one stream passes, in order.
using Lane = llvm::SmallVector<mlir::Operation *, 4>;

/// The streams of a skeleton, which are independent: it has an input and an
/// output for each.
llvm::SmallVector<Lane, 1> getLanes(mlir::Operation *skeleton);

/// The one stream of the body of a farm or a map.
Lane getWorker(mlir::Operation *farmOrMap);

/// What leaves `lane` if `item` enters it. Fails, with an error, if the types
/// do not agree.
mlir::FailureOr<Item> getResultItem(llvm::ArrayRef<mlir::Operation *> lane,
                                    Item item,
                                    mlir::SymbolTableCollection &symbols);

/// The elements, or rows, of an item of arrays.
Item getElements(mlir::TypeRange arrays);

} // namespace espalier::skeleton

#endif // ESPALIER_DIALECT_SKELETON_SKELETONOPS_H
