//===- Selection.h - From word code to a graph ------------------*- C++ -*-===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_F18A_SELECTION_H
#define ESPALIER_PASSES_F18A_SELECTION_H

#include "Analyses.h"
#include "GraphBuilder.h"

namespace espalier::f18a::codegen {

/// What the cores of one network need to know of the whole.
struct NetworkInfo {
  /// The port of each send, receive, read, write and bank, as numbered by its
  /// core.
  llvm::DenseMap<mlir::Operation *, unsigned> ports;
  /// Each core counts from 0.
  llvm::DenseMap<mlir::Operation *, Origin> origins;
  /// The words of assembly in each core, from address 0, and how to call them.
  llvm::DenseMap<mlir::Operation *, std::vector<Item>> linkedCode;
  llvm::DenseMap<mlir::Operation *, LinkedCall> linkedCalls;
  BitFactMap facts;
  unsigned numCores = 0;
  /// Whether long work must stay between the transfers around it.
  bool isOrdered = false;
  /// The core that reads from the serial driver. In `warm` it would seem to ask
  /// for more, so it ends on a port that leads nowhere.
  mlir::Operation *serialReader = nullptr;
};

/// The first contents of an array.
std::vector<Item> getData(spatial::StorageOp array, Origin origin);

/// Links the words of assembly that `core` calls. Its ops must have origins.
mlir::LogicalResult linkWords(spatial::CoreOp core, NetworkInfo &network);

/// Reports the first op in `core` that is not word code.
mlir::LogicalResult checkWordCode(spatial::CoreOp core);

/// The longest chain of calls that the return stack is sure to have room for.
constexpr unsigned maxCallDepth = 4;

/// Inlines the subroutines that are empty, called once, or called too deep, and
/// erases those that are not called. Fails if that makes the core vast.
mlir::LogicalResult inlineSubroutines(spatial::CoreOp core);

/// The length of the longest chain of calls to each subroutine.
llvm::DenseMap<mlir::Operation *, unsigned>
findCallDepths(spatial::CoreOp core);

/// Translates a core that passed checkWordCode and inlineSubroutines.
Graph selectInstructions(spatial::CoreOp core, const NetworkInfo &network,
                         Style &style, RecipeBook &book);

} // namespace espalier::f18a::codegen

#endif // ESPALIER_PASSES_F18A_SELECTION_H
