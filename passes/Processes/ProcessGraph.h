//===- ProcessGraph.h - A network on its way to modules and links ---------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_PROCESSES_PROCESSGRAPH_H
#define ESPALIER_PASSES_PROCESSES_PROCESSGRAPH_H

#include "LinkBuilder.h"
#include "dialects/Spatial/PortOps.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"

#include <deque>

namespace espalier {

struct MeshChannel;

struct MeshProcess {
  spatial::ProcessOp op;
  mlir::func::FuncOp main;
  unsigned numPorts = 0;
  /// The channel that takes its output downstream, if one does.
  MeshChannel *outlet = nullptr;
  /// Whether it may pass messages on word by word, without holding them.
  bool forwards = false;

  /// The ops of these kinds in all its functions.
  template <typename... OpTs>
  llvm::SmallVector<mlir::Operation *> find() const {
    llvm::SmallVector<mlir::Operation *> found;
    op->walk([&](mlir::Operation *nested) {
      if (llvm::isa<OpTs...>(nested))
        found.push_back(nested);
    });
    return found;
  }
};

struct MeshChannel {
  spatial::ChannelOp op;
  MeshProcess *from, *to;
  /// Its transfers at each end, without selects, until they are rewritten.
  llvm::SmallVector<mlir::Operation *> sends = {}, receives = {};
  bool hasMarkers = false;
  bool isSelectedBySender = false, isSelectedByReceiver = false;
  /// Whether the receiver asks for each message: so it does on every channel of
  /// a link on which the sender selects.
  bool isAsked = false;
  /// The first of the channels that share its link.
  MeshChannel *leader = nullptr;
  unsigned fromPort = 0, toPort = 0;
  /// Whether it has no link, and goes the way of the output.
  bool isSignal = false;

  /// Whether nothing but the number of its messages matters.
  bool maySignal() {
    return op.getTypes().empty() && !hasMarkers && !isSelectedBySender &&
           !isSelectedByReceiver && !op.getLink() &&
           llvm::all_of(receives, llvm::IsaPred<spatial::ReceiveOp>);
  }
  bool carriesOutput() const { return from->outlet == this; }
};

/// The code of the processes names the channels of the old network until it has
/// been rewritten.
class ProcessGraph {
public:
  ProcessGraph(spatial::NetworkOp network, mlir::IntegerType word)
      : word(word), network(network), symbols(network->getParentOp()) {}

  /// Adds a process whose `@main` does nothing.
  MeshProcess &addProcess(llvm::StringRef name, mlir::Location loc);
  /// Gives the new port of `from`, and that of `to`.
  std::pair<unsigned, unsigned> addLink(MeshProcess &from, MeshProcess &to,
                                        bool isDialogue, mlir::Location loc);
  LinkBuilder atStartOf(const MeshProcess &process) const;
  LinkBuilder atEndOf(const MeshProcess &process) const;

  mlir::IntegerType word;
  /// The type that holds every number that is written, if several write.
  mlir::Type outputType;
  std::deque<MeshProcess> processes;
  llvm::MapVector<mlir::Attribute, MeshChannel> channels;

private:
  spatial::NetworkOp network;
  mlir::SymbolTable symbols;
};

/// The number that a `dataflow.write` writes, in the graph's `outputType`.
mlir::Value getWritten(LinkBuilder &b, mlir::Operation *write,
                       const ProcessGraph &graph);

// The steps of outlining, in their order.

/// Finds the processes that can send their output ahead of a message. Gives
/// those that have output left.
llvm::SetVector<MeshProcess *> chooseOutlets(ProcessGraph &graph);
/// Finds the channels that need no link, given that output is merged. Their
/// receivers join the `writers`.
void chooseSignals(ProcessGraph &graph,
                   llvm::SetVector<MeshProcess *> &writers);
/// Adds a link for the other channels, and rewrites their transfers to words.
void lowerMessages(ProcessGraph &graph);
/// Adds the processes that merge the output of `writers`, and gives the last.
MeshProcess &mergeOutput(ProcessGraph &graph,
                         const llvm::SetVector<MeshProcess *> &writers);
/// Makes each `spatial.put` wait for the `spatial.get`s before it, also if the
/// process comes to lie on several cores.
void orderPorts(const MeshProcess &process, mlir::IntegerType word);

} // namespace espalier

#endif // ESPALIER_PASSES_PROCESSES_PROCESSGRAPH_H
