//===- Fusion.h - New stages made of old ones -----------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_SKELETON_FUSION_H
#define ESPALIER_PASSES_SKELETON_FUSION_H

#include "Sequencer.h"

namespace espalier::skeleton {

/// Builds the function of a stage from its state and its item, and returns the
/// function's results. It may use the values of @main.
using StageBody = llvm::function_ref<Values(LoopBuilder &, mlir::ValueRange,
                                            mlir::ValueRange)>;

/// Replaces `steps`, which are neighbours in a pipe, by one stage with `body`.
SeqOp replaceByStage(Sequencer::Steps steps, llvm::StringRef suffix,
                     mlir::ValueRange state, mlir::TypeRange item,
                     mlir::SymbolTable &symbols, StageBody body);

/// Replaces `steps` by one stage that does the same to each `item`.
SeqOp fuse(Sequencer::Steps steps, mlir::TypeRange item,
           mlir::SymbolTable &symbols);

} // namespace espalier::skeleton

#endif // ESPALIER_PASSES_SKELETON_FUSION_H
