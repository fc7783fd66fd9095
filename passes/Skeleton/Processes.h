//===- Processes.h - A network under construction -------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//
//
// The code of a process is built as if it could see all values of @main. When
// it is complete, what it turns out to need is sent to it, along the way that
// the items will take.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_SKELETON_PROCESSES_H
#define ESPALIER_PASSES_SKELETON_PROCESSES_H

#include "Footprint.h"
#include "LoopBuilder.h"
#include "espalier/Dialect/Skeleton/SkeletonOps.h"
#include "espalier/Dialect/Spatial/SpatialOps.h"

#include <deque>

namespace espalier::skeleton {

using Channel = spatial::ChannelOp;
using Channels = llvm::SmallVector<Channel, 4>;

/// Builds the code of one process.
class Process : public LoopBuilder {
public:
  Process(spatial::CoreOp core, mlir::Location loc)
      : LoopBuilder(loc, core.getContext()), core(core) {
    setInsertionPointToEnd(core.getBody());
  }

  void send(Channel channel, mlir::ValueRange message);
  void end(llvm::ArrayRef<Channel> channels);
  Values receive(Channel channel);
  /// Returns whether there was a message, and then what the chosen arm does.
  Values receiveOrEnd(Channel channel,
                      llvm::function_ref<Values(mlir::ValueRange)> use,
                      Arm atEnd);
  /// Takes end markers that are sure to come next.
  void takeEnds(llvm::ArrayRef<Channel> channels);
  mlir::Value select(llvm::ArrayRef<Channel> channels,
                     mlir::ValueRange guards = {});

  /// Gives each message of a stream to `use`, with the carried values.
  Values
  forEach(Channel channel, mlir::ValueRange carried,
          llvm::function_ref<Values(mlir::ValueRange, mlir::ValueRange)> use);
  void forEach(Channel channel, llvm::function_ref<void(mlir::ValueRange)> use);

  spatial::CoreOp core;

private:
  friend class NetworkBuilder;

  /// The processes that this one starts, each with the channel of its items if
  /// it has one.
  llvm::SmallVector<std::pair<Process *, Channel>> children;
  /// The values of @main that this process and those that it starts need.
  llvm::SetVector<mlir::Value> needs;
};

class NetworkBuilder {
public:
  /// Adds an empty network, with a core for @main, to the module of `symbols`.
  explicit NetworkBuilder(mlir::SymbolTable &symbols);

  /// The process of @main, whose code is built in place of `run`.
  Process &beginRun(RunOp run);
  /// Adds a process, which gets its first items from `input`.
  Process &spawn(const llvm::Twine &name, mlir::Location loc, Channel input);
  /// Adds a process without input, which `parent` starts.
  Process &spawnSource(const llvm::Twine &name, mlir::Location loc,
                       Process &parent);
  /// Adds a channel for a stream. Its receiver is yet to be named.
  Channel open(Process &sender, mlir::TypeRange item);
  void connect(Channel channel, Process &receiver);
  /// Gives the processes their start values, makes @main wait for `sinks`, and
  /// erases the run.
  void endRun(llvm::ArrayRef<Process *> sinks, bool isEndless);

  /// Moves the program into the network.
  void finish();

private:
  Channel addChannel(Process &sender, Process &receiver,
                     mlir::TypeRange message);
  void copyInGlobals(Process &process);
  void findNeeds(Process &process);
  Channel setUp(Process &parent, Process &child, Channel beside);
  void waitFor(llvm::ArrayRef<Process *> sinks);

  mlir::SymbolTable &symbols;
  mlir::func::FuncOp main;
  spatial::NetworkOp network;
  mlir::SymbolTable names;
  spatial::CoreOp mainCore;
  /// The core whose end is the program's, if it has one.
  spatial::CoreOp done;

  RunOp run;
  /// Those of the current run. The first is @main.
  std::deque<Process> processes;
  /// Where the code of the current run begins in @main.
  mlir::OpBuilder::InsertPoint start;
  /// The globals that may have changed by then.
  llvm::SetVector<mlir::memref::GlobalOp> changed;
  /// What those hold there.
  llvm::MapVector<mlir::Operation *, mlir::Value> contents;
};

} // namespace espalier::skeleton

#endif // ESPALIER_PASSES_SKELETON_PROCESSES_H
