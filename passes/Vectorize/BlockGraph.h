//===- BlockGraph.h - A block as a packing problem ------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_VECTORIZE_BLOCKGRAPH_H
#define ESPALIER_PASSES_VECTORIZE_BLOCKGRAPH_H

#include "mlir/IR/Operation.h"
#include "passes/Vectorize/FreeAccesses.h"
#include "passes/Vectorize/PackingProblem.h"

namespace espalier::packing {

/// Neighbouring ops of a block, with a node for each and for what they use.
struct BlockGraph {
  /// `ops` lack the terminator. If they are all others of a block of an
  /// `scf.while`, what it carries can be packed too.
  BlockGraph(llvm::ArrayRef<mlir::Operation *> ops, unsigned vectorBits,
             const FreeAccesses &freeAccesses);

  Problem problem;
  /// By node. Only operations have an op, and fixed ones may have no value.
  std::vector<mlir::Operation *> ops;
  std::vector<mlir::Value> values;

private:
  NodeId add(Node node, mlir::Operation *op, mlir::Value value);
  NodeId getNode(mlir::Value value);
  /// Lets `node` share a vector with those of the same `operation` and `type`.
  void classify(Node &node, const void *operation, mlir::Type type);
  void addCarried(mlir::Block &block);
  void addOperation(mlir::Operation *op);
  void addAccess(mlir::Operation *op, FreeAccesses::Place place);
  void addLaterUses();

  unsigned vectorBits;
  const FreeAccesses &freeAccesses;
  llvm::DenseMap<mlir::Value, NodeId> nodeOf;
  llvm::DenseMap<std::pair<const void *, mlir::Type>, unsigned> kinds;
  std::optional<NodeId> lastEffect;
};

/// Whether `type` is a float that processors have vectors of.
inline bool isPackable(mlir::Type type) { return type.isF32() || type.isF64(); }

} // namespace espalier::packing

#endif // ESPALIER_PASSES_VECTORIZE_BLOCKGRAPH_H
