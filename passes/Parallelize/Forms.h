//===- Forms.h - Forms of a program that show its parallelism -------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//
//
// All of this works on a residual `@main` in words, with normalized loops and
// static storage.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_PARALLELIZE_FORMS_H
#define ESPALIER_PASSES_PARALLELIZE_FORMS_H

#include "espalier/Dialect/Spatial/SpatialOps.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "passes/Decompose/LinearIndex.h"

namespace espalier {

/// As the options of `espalier-expand-loops`.
struct Form {
  unsigned kept = 1;
  unsigned copies = 1;
  unsigned blocks = 1;
};

/// A copy of `module` in that form; null if it does not apply.
mlir::OwningOpRef<mlir::ModuleOp> expandLoops(mlir::ModuleOp module, Form form);

/// More ops than this cannot fit with their messages.
constexpr int64_t maxExpandedOps = 4000;

int64_t countOps(mlir::Operation *root);

/// Folds what is constant, tables included, and dissolves grains. Unrolls the
/// counted loops inside `kept` others; false if that takes too many ops.
bool foldAndUnroll(mlir::func::FuncOp main, unsigned kept = ~0U);

/// Makes each pass of `loop` do `factor` of them, which must divide its count.
void unrollBy(mlir::scf::ForOp loop, int64_t factor);

/// Where all indices of an array advance together around it, in each pass of a
/// loop, makes them constant and moves the elements instead.
void straightenRings(mlir::func::FuncOp main);

/// Divides arrays so that the accesses of the busiest loops go to different
/// parts, and gives each load from a small table a table of its own.
void divideArrays(mlir::func::FuncOp main);

/// Cuts the arrays that have only linear indices into `blocks`, and the loops
/// with them. Each block is in the partition of its number. False if there is
/// no such array.
bool distributeArrays(mlir::func::FuncOp main, unsigned blocks);

/// Keeps an element that is loaded again, in this pass or the next, in a value.
void reuseElements(mlir::func::FuncOp main);

/// Makes variables of the arrays that have only constant indices.
void promoteArrays(mlir::func::FuncOp main);

/// Makes each sum a chain that takes its terms in the order of their arrival.
void orderSums(mlir::ModuleOp module);

/// Whether `array` is only loaded from and stored into, outside subroutines.
bool isPlainArray(spatial::StorageOp array);

/// Builds `index` in the type of its counters, so that the code stays in words.
mlir::Value buildIndex(mlir::ImplicitLocOpBuilder &b, const LinearIndex &index);

/// What the element at `index` holds at the start.
mlir::TypedAttr getInitialElement(spatial::StorageOp array, int64_t index);

} // namespace espalier

#endif // ESPALIER_PASSES_PARALLELIZE_FORMS_H
