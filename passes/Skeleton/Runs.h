//===- Runs.h - The places where skeletons are run ------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_SKELETON_RUNS_H
#define ESPALIER_PASSES_SKELETON_RUNS_H

#include "espalier/Dialect/Skeleton/SkeletonOps.h"
#include "mlir/IR/BuiltinOps.h"

namespace espalier::skeleton {

class LoopBuilder;

/// Every copy of a stage is compiled, so their number is bounded.
constexpr unsigned maxStages = 16384;

/// Checks that the skeletons of `module` can run, inlines the functions that
/// run them into `@main`, and returns the runs in order.
mlir::FailureOr<llvm::SmallVector<RunOp>> gatherRuns(mlir::ModuleOp module);

/// The streams of `run`, with the one that reads input first.
llvm::SmallVector<Lane, 1>
getLanesReaderFirst(RunOp run, const mlir::SymbolTable &symbols);

/// Whether `run` may be reached other than exactly once.
bool mayRepeat(RunOp run);
/// Whether anything that matters may happen after `run`.
bool isFollowed(RunOp run);

/// Builds an array with what matters, when `run` starts, of the global `name`.
/// It is the global itself, or else a new array.
mlir::Value getLivePart(LoopBuilder &b, RunOp run, mlir::StringAttr name,
                        mlir::MemRefType type);

/// Prepares the stages in `steps` for running in one address space, which is
/// that of `@main` if `joinsMain`. Each gets copies of the globals and arrays
/// that it may change and that others would see.
void isolateStages(llvm::ArrayRef<mlir::Operation *> steps, bool joinsMain,
                   mlir::SymbolTable &symbols);

} // namespace espalier::skeleton

#endif // ESPALIER_PASSES_SKELETON_RUNS_H
