//===- Selection.h - From word code to a graph ------------------*- C++ -*-===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_F18A_SELECTION_H
#define ESPALIER_PASSES_F18A_SELECTION_H

#include "GraphBuilder.h"

namespace espalier::f18a::codegen {

/// What the cores of one network need to know of the whole.
struct NetworkInfo {
  /// The address of the port of each send, receive, read and write.
  llvm::DenseMap<mlir::Operation *, Word> ports;
  llvm::DenseMap<mlir::Operation *, Origin> origins;
  BitFactMap facts;
  unsigned numCores = 0;
};

/// Reports the first op in `core` that is not word code.
mlir::LogicalResult checkWordCode(spatial::CoreOp core);

/// Translates a core that passed checkWordCode.
Graph selectInstructions(spatial::CoreOp core, const NetworkInfo &network,
                         Style &style, RecipeBook &book);

} // namespace espalier::f18a::codegen

#endif // ESPALIER_PASSES_F18A_SELECTION_H
