//===- OutlineProcesses.cpp - From a network to modules and links ---------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "ProcessGraph.h"
#include "espalier/Dialect/Dataflow/DataflowOps.h"
#include "espalier/Passes/Processes/Passes.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "passes/Common/Residual.h"
#include "passes/Common/Transfers.h"
#include "passes/Partition/PartitionProblem.h"

namespace espalier {
#define GEN_PASS_DEF_OUTLINEPROCESSES
#include "espalier/Passes/Processes/Passes.h.inc"
} // namespace espalier

using namespace mlir;
using namespace espalier;

static LogicalResult checkChannel(spatial::ChannelOp channel, int64_t room) {
  if (channel.getCapacity() != 0)
    return emitError(channel.getLoc())
           << "a link between cores has no capacity, but @" << channel.getName()
           << " needs " << channel.getCapacity();
  for (Type type : channel.getMessage()) {
    auto array = dyn_cast<MemRefType>(type);
    if (array && !array.hasStaticShape())
      return emitError(channel.getLoc())
             << "an array that passes between cores needs a fixed size, but "
             << "this one is " << type
             << "; give it one, or use --target=native";
    if (array && array.getNumElements() > room)
      return emitError(channel.getLoc())
             << "the program does not fit: an item has an array of "
             << array.getNumElements() << " elements, but all cores together "
             << "hold " << room << " words";
    Type number = array ? array.getElementType() : type;
    if (!number.isSignlessIntOrIndexOrFloat())
      return emitError(channel.getLoc())
             << "only numbers and arrays of them can pass between cores, not "
             << type;
  }
  return success();
}

/// Moves the code of `core`, with its functions and globals, into `process`.
static LogicalResult moveIn(spatial::CoreOp core, MeshProcess &process) {
  if (SymbolTable symbols(core); Operation *namesake = symbols.lookup("main"))
    if (failed(symbols.renameToUnique(namesake, {})))
      return emitError(namesake->getLoc(), "cannot rename this @main");
  for (Operation &op : llvm::make_early_inc_range(*core.getBody())) {
    auto symbol = dyn_cast<SymbolOpInterface>(op);
    if (symbol)
      symbol.setPrivate();
    op.moveBefore(symbol ? process.main : &process.main.front().back());
  }
  process.op.setDone(core.getDone());
  process.forwards = core->hasAttr(forwardsAttrName);
  return success();
}

static LogicalResult addSelect(spatial::SelectOp select, MeshProcess &process,
                               ProcessGraph &graph) {
  if (select.getChannels().size() > PartitionProblem::maxLinksOfProcess)
    return emitError(select.getLoc())
           << "a core can select among " << PartitionProblem::maxLinksOfProcess
           << " channels, but this has " << select.getChannels().size();
  for (Attribute name : select.getChannels()) {
    MeshChannel &channel = graph.channels[name];
    (channel.from == &process ? channel.isSelectedBySender
                              : channel.isSelectedByReceiver) = true;
  }
  return success();
}

static LogicalResult addTransfers(MeshProcess &process, ProcessGraph &graph) {
  auto getChannelOf = [&](Operation *transfer) -> MeshChannel & {
    return graph.channels[transfer->getAttr("channel")];
  };
  for (Operation *op : process.find<spatial::SendOp, spatial::EndOp>()) {
    getChannelOf(op).sends.push_back(op);
    getChannelOf(op).hasMarkers |= isa<spatial::EndOp>(op);
  }
  for (Operation *op :
       process.find<spatial::ReceiveOp, spatial::ReceiveOrEndOp>())
    getChannelOf(op).receives.push_back(op);
  for (Operation *op : process.find<spatial::SelectOp>())
    if (failed(addSelect(cast<spatial::SelectOp>(op), process, graph)))
      return failure();
  return success();
}

static LogicalResult shareLinks(ProcessGraph &graph) {
  auto channels = graph.channels.values();
  DenseMap<std::tuple<MeshProcess *, MeshProcess *, Attribute>, MeshChannel *>
      leaders;
  for (MeshChannel &channel : channels) {
    Attribute link = channel.op.getLinkAttr();
    channel.leader =
        link ? leaders.try_emplace({channel.from, channel.to, link}, &channel)
                   .first->second
             : &channel;
    channel.leader->isAsked |= channel.isSelectedBySender;
  }
  for (MeshChannel &channel : channels) {
    channel.isAsked = channel.leader->isAsked;
    if (channel.isAsked && channel.isSelectedByReceiver)
      return emitError(channel.op.getLoc())
             << "both ends select on the link of @" << channel.op.getName()
             << ", so neither would see the other wait";
  }
  return success();
}

static LogicalResult checkOneReader(const ProcessGraph &graph) {
  Operation *first = nullptr;
  for (const MeshProcess &process : graph.processes) {
    SmallVector<Operation *> reads = process.find<dataflow::ReadOp>();
    if (reads.empty())
      continue;
    if (first) {
      InFlightDiagnostic diag = emitError(reads.front()->getLoc())
                                << "only one process can read the input";
      diag.attachNote(first->getLoc()) << "another reads it here";
      return diag;
    }
    first = reads.front();
  }
  return success();
}

/// Sets the graph's `outputType`.
static LogicalResult findOutputType(ProcessGraph &graph) {
  auto writes = [](const MeshProcess &process) {
    return !process.find<dataflow::WriteOp, dataflow::PrintOp>().empty();
  };
  if (llvm::count_if(graph.processes, writes) < 2)
    return success();
  Type &widest = graph.outputType;
  for (const MeshProcess &process : graph.processes) {
    for (Operation *op : process.find<dataflow::WriteOp, dataflow::PrintOp>()) {
      if (isa<dataflow::PrintOp>(op))
        return emitError(op->getLoc(),
                         "cores can merge only numbers, one a line, not text");
      Type type = op->getOperand(0).getType();
      if (type.isIntOrIndex() &&
          (type.isIndex() ||
           type.getIntOrFloatBitWidth() < graph.word.getWidth()))
        type = graph.word;
      if (widest && type != widest && !(type.isInteger() && widest.isInteger()))
        return emitError(op->getLoc()) << "cores cannot merge output of "
                                       << type << " with that of " << widest;
      if (!widest ||
          type.getIntOrFloatBitWidth() > widest.getIntOrFloatBitWidth())
        widest = type;
    }
  }
  return success();
}

/// Marks as `done` the process that ends last, as far as can be told.
static void markDone(ProcessGraph &graph,
                     const SetVector<MeshProcess *> &writers,
                     MeshProcess &lastWriter) {
  auto done = llvm::find_if(
      graph.processes, [](MeshProcess &each) { return each.op.getDone(); });
  if (llvm::any_of(writers, [](MeshProcess *writer) {
        return dataflow::neverReturns(writer->main);
      }))
    return;
  if (done == graph.processes.end()) {
    // A program that may read for ever ends with its input.
    lastWriter.op.setDone(llvm::none_of(graph.processes, [](MeshProcess &each) {
      return !each.find<scf::WhileOp>().empty() &&
             !each.find<dataflow::ReadOp>().empty();
    }));
  } else if (writers.contains(&*done)) {
    done->op.setDone(false);
    lastWriter.op.setDone(true);
  }
}

static LogicalResult describe(spatial::NetworkOp network, ProcessGraph &graph) {
  spatial::FabricAttr fabric = spatial::getFabric(network->getParentOp());
  size_t numCores = getMesh(fabric).getNumAlive();
  auto cores = network.getOps<spatial::CoreOp>();
  if (llvm::range_size(cores) > numCores)
    return emitError(network.getLoc())
           << "the program does not fit: its " << llvm::range_size(cores)
           << " processes need a core each, but the fabric has only "
           << numCores;
  llvm::StringMap<MeshProcess *> processOf;
  for (spatial::CoreOp core : cores) {
    MeshProcess &process = graph.addProcess(core.getName(), core.getLoc());
    processOf[core.getName()] = &process;
    if (failed(moveIn(core, process)))
      return failure();
  }
  for (auto channel : network.getOps<spatial::ChannelOp>()) {
    if (failed(checkChannel(channel, numCores * fabric.getCapacity())))
      return failure();
    graph.channels[FlatSymbolRefAttr::get(channel)] = {
        channel, processOf[channel.getFrom()], processOf[channel.getTo()]};
  }
  for (MeshProcess &process : graph.processes)
    if (failed(addTransfers(process, graph)))
      return failure();
  return failure(failed(shareLinks(graph)) || failed(checkOneReader(graph)) ||
                 failed(findOutputType(graph)));
}

static LogicalResult outlineNetwork(spatial::NetworkOp network,
                                    IntegerType word) {
  ProcessGraph graph(network, word);
  if (failed(describe(network, graph)))
    return failure();
  SetVector<MeshProcess *> writers = chooseOutlets(graph);
  MeshProcess *lastWriter =
      writers.empty() ? &graph.processes.front() : writers.front();
  if (writers.size() > 1)
    chooseSignals(graph, writers);
  lowerMessages(graph);
  if (writers.size() > 1) {
    size_t numOwn = graph.processes.size();
    lastWriter = &mergeOutput(graph, writers);
    for (size_t number : llvm::seq(numOwn))
      orderPorts(graph.processes[number], word);
  }
  markDone(graph, writers, *lastWriter);
  network.erase();
  return success();
}

bool espalier::isUnplacedNetwork(ModuleOp module) {
  auto networks = module.getOps<spatial::NetworkOp>();
  if (!llvm::hasSingleElement(networks))
    return false;
  auto cores = (*networks.begin()).getOps<spatial::CoreOp>();
  return !cores.empty() && llvm::none_of(cores, [](spatial::CoreOp core) {
    return core.getCoord().has_value();
  });
}

namespace {
struct OutlineProcessesPass
    : espalier::impl::OutlineProcessesBase<OutlineProcessesPass> {
  using Base::Base;

  LogicalResult outline(ModuleOp module) {
    if (wordBits < 16 || wordBits > 64)
      return emitError(module.getLoc(), "word-bits must be from 16 to 64");
    if (!isUnplacedNetwork(module))
      return success();
    if (failed(requireFabric(module)))
      return failure();
    return outlineNetwork(*module.getOps<spatial::NetworkOp>().begin(),
                          IntegerType::get(&getContext(), wordBits));
  }

  void runOnOperation() final {
    if (failed(outline(getOperation())))
      signalPassFailure();
  }
};
} // namespace
