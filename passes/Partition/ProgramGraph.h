//===- ProgramGraph.h - A program as a partitioning problem ---------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_PARTITION_PROGRAMGRAPH_H
#define ESPALIER_PASSES_PARTITION_PROGRAMGRAPH_H

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "passes/Common/CostModel.h"
#include "passes/Common/Scopes.h"
#include "passes/Partition/PartitionProblem.h"

namespace espalier {

/// The partitioning problem of a residual `@main`, and its ties to the IR.
///
/// A node is an op, a grain, or a value that passes into or out of a loop, a
/// branch or a subroutine. An array is one node with all its accesses, and so
/// is each stream. Loops, branches and calls are not nodes: they are repeated
/// wherever their contents go.
struct ProgramGraph {
  /// Puts the arrays and loops of `@main` in normal form, and describes it.
  /// With `weighted`, a message costs by its frequency.
  static mlir::FailureOr<ProgramGraph> build(mlir::ModuleOp module,
                                             unsigned maxCores, bool weighted);

  /// All code and data, without messages.
  Size getTotalSize() const;
  /// Fails if the program is too large for the fabric however it is divided.
  mlir::LogicalResult checkTotalSize() const;

  /// The numbers that the IR gives to the partitions of `assignment`.
  llvm::DenseMap<unsigned, unsigned>
  getPartitionIds(const Assignment &assignment) const;

  /// Adds a note for each of the source lines that take most of `partition`.
  void noteLargest(mlir::InFlightDiagnostic &diag, const Assignment &assignment,
                   unsigned partition) const;

  mlir::func::FuncOp main;
  CostModel costs;
  PartitionProblem problem;
  /// The part of each node's size that is arrays, and so is no estimate.
  std::vector<Size> dataSizes;
  /// The annotations' numbers for the pinned partitions.
  llvm::SmallVector<unsigned> pinnedIds;
  /// The nodes that read or write, and those that only one core can run.
  llvm::SetVector<unsigned> streamNodes, boundNodes;

  /// The node of each op that is not recomputed, in program order. A loop or
  /// branch has one only if it must be somewhere whatever it holds.
  llvm::MapVector<mlir::Operation *, unsigned> nodeOfOp;
  /// The node that defines each value, and those that use it.
  llvm::DenseMap<mlir::Value, unsigned> nodeOfValue;
  llvm::DenseMap<mlir::Value, llvm::SmallVector<unsigned>> nodesWithValue;
  /// The nodes inside each loop, branch or subroutine, its callees' included.
  llvm::DenseMap<mlir::Operation *, llvm::SmallVector<unsigned>> nodesInControl;

private:
  void addNodesAndGroups(bool weighted);
  mlir::LogicalResult addPins();

  ProgramGraph(mlir::func::FuncOp main, spatial::FabricAttr fabric)
      : main(main), costs(fabric) {}
};

/// The values from outside that `op`, or anything in it, uses.
llvm::SetVector<mlir::Value> getInputs(mlir::Operation *op);

/// Whether all output of the program is in the endless `loop`, and each number
/// waits for the last read before it. Another core can then write it.
bool isPacedByInput(mlir::Operation *loop);

/// The partitions that the ops of `module` itself speak of.
std::set<unsigned> getNamedPartitions(mlir::ModuleOp module);

/// Makes an actor of each partition of `main` that can be one.
void makeActors(mlir::func::FuncOp main);

/// Replaces the body of the graph's function by partitioned code. The graph is
/// no longer valid afterwards.
void emitPartitions(const ProgramGraph &graph, const Assignment &assignment);

} // namespace espalier

#endif // ESPALIER_PASSES_PARTITION_PROGRAMGRAPH_H
