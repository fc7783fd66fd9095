//===- Messages.cpp - From messages to words ------------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//
//
// A message is the words of its values. A header goes before them if the
// receiver could not otherwise tell what comes: the number of words, 0 for an
// end marker, or -1 for a number of the output that travels ahead.
//
// Wires buffer, so that a link can take a word says nothing of its receiver.
// Where the sender selects, the receiver therefore asks with a word of its own,
// and all that a select ever looks for is a word that waits.
//
//===----------------------------------------------------------------------===//

#include "ProcessGraph.h"
#include "espalier/Dialect/Dataflow/DataflowOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace espalier;
using arith::CmpIPredicate;

constexpr int64_t askWord = 0, markerHeader = 0, outputHeader = -1;

namespace {
/// Rewrites both ends of one channel.
class ChannelLowering {
public:
  ChannelLowering(MeshChannel &channel, const ProcessGraph &graph);
  /// Makes the sends that pass its messages on take the words from its link.
  void cutThrough(DenseMap<Operation *, unsigned> &sourcePorts);
  void lower(const DenseMap<Operation *, unsigned> &sourcePorts);

private:
  void lowerSend(Operation *op, std::optional<unsigned> sourcePort);
  void lowerReceive(Operation *op);
  Value getHeader(LinkBuilder &b);
  /// Gives the numbers of the message. Its arrays go to their buffers.
  LinkBuilder::Values getPayload(LinkBuilder &b);
  /// Replaces `values` by a payload that is received where `more` holds.
  void receiveIfMore(Operation *op, Value more, ArrayRef<Value> values);

  MeshChannel &channel;
  const ProcessGraph &graph;
  SmallVector<Type> types;
  /// For each value of the message that is an array.
  SmallVector<Value> buffers;
  int64_t numWords = 0;
  bool hasHeader;
  /// In a dialogue the header counts, so an empty message is given a word.
  bool isPadded;
  bool isCutThrough = false;
};
} // namespace

ChannelLowering::ChannelLowering(MeshChannel &channel,
                                 const ProcessGraph &graph)
    : channel(channel), graph(graph), types(channel.op.getMessage()) {
  LinkBuilder b = graph.atStartOf(*channel.to);
  b.setLoc(channel.op.getLoc());
  for (Type type : types) {
    numWords += b.countWords(type);
    auto array = dyn_cast<MemRefType>(type);
    buffers.push_back(array ? memref::AllocaOp::create(b, array) : Value());
  }
  hasHeader = channel.isAsked || channel.hasMarkers ||
              channel.carriesOutput() || numWords == 0;
  isPadded = channel.isAsked && numWords == 0;
}

void ChannelLowering::cutThrough(DenseMap<Operation *, unsigned> &sourcePorts) {
  auto isOnlySentOn = [&](Operation *receive) {
    ValueRange message = receive->getResults().take_back(types.size());
    return llvm::all_of(message, [&](Value value) {
      return llvm::all_of(value.getUsers(), [&](Operation *user) {
        return isa<spatial::SendOp>(user) &&
               llvm::equal(user->getOperands(), message);
      });
    });
  };
  // To hold a short message costs little, and frees its sender sooner.
  constexpr int64_t mostHeldWords = 2;
  isCutThrough = channel.to->forwards && channel.op.getElastic() &&
                 numWords > mostHeldWords &&
                 llvm::all_of(channel.receives, isOnlySentOn);
  if (!isCutThrough)
    return;
  for (Operation *receive : channel.receives) {
    for (Operation *send :
         llvm::to_vector(receive->getResults().back().getUsers())) {
      sourcePorts[send] = channel.toPort;
      send->setOperands({});
    }
  }
}

void ChannelLowering::lowerSend(Operation *op,
                                std::optional<unsigned> sourcePort) {
  LinkBuilder b(op, graph.word);
  bool isMarker = isa<spatial::EndOp>(op);
  if (channel.isAsked)
    b.get(channel.fromPort);
  if (hasHeader)
    b.put(channel.fromPort,
          isMarker ? markerHeader : std::max<int64_t>(numWords, 1));
  if (isPadded && !isMarker)
    b.put(channel.fromPort, 1);
  if (sourcePort)
    b.copyWords(*sourcePort, channel.fromPort, numWords);
  for (Value value : op->getOperands())
    b.putValue(channel.fromPort, value);
  op->erase();
}

Value ChannelLowering::getHeader(LinkBuilder &b) {
  if (channel.isAsked)
    b.put(channel.toPort, askWord);
  if (!channel.carriesOutput())
    return hasHeader ? b.get(channel.toPort) : Value();
  return b
      .repeat(b.constant(0),
              [&](ValueRange) -> LinkBuilder::Values {
                Value header = b.get(channel.toPort);
                b.when(b.test(CmpIPredicate::slt, header), [&] {
                  dataflow::WriteOp::create(
                      b, b.getNumber(channel.toPort, graph.outputType));
                });
                return {b.test(CmpIPredicate::slt, header), header};
              })
      .front();
}

LinkBuilder::Values ChannelLowering::getPayload(LinkBuilder &b) {
  if (isPadded)
    b.get(channel.toPort);
  LinkBuilder::Values numbers;
  for (auto [type, buffer] : llvm::zip(types, buffers)) {
    if (buffer)
      b.getArray(channel.toPort, buffer);
    else
      numbers.push_back(b.getNumber(channel.toPort, type));
  }
  return numbers;
}

static void replaceEach(ValueRange values, ValueRange replacements) {
  for (auto [value, replacement] : llvm::zip_equal(values, replacements))
    value.replaceAllUsesWith(replacement);
}

/// The branch on `more` that directly follows `op` and alone uses `values`, or
/// null.
static scf::IfOp findConsumer(Operation *op, Value more, ValueRange values) {
  Operation *next = op->getNextNode();
  while (next->hasTrait<OpTrait::ConstantLike>())
    next = next->getNextNode();
  auto branch = dyn_cast<scf::IfOp>(next);
  if (!branch || branch.getCondition() != more)
    return nullptr;
  for (Value value : values)
    for (Operation *user : value.getUsers())
      if (!branch.getThenRegion().isAncestor(user->getParentRegion()))
        return nullptr;
  return branch;
}

void ChannelLowering::receiveIfMore(Operation *op, Value more,
                                    ArrayRef<Value> values) {
  LinkBuilder b(op, graph.word);
  if (scf::IfOp consumer = findConsumer(op, op->getResult(0), values)) {
    b.setInsertionPointToStart(consumer.thenBlock());
    return replaceEach(values, getPayload(b));
  }
  auto getFillers = [&] {
    return llvm::map_to_vector(values, [&](Value value) -> Value {
      return arith::ConstantOp::create(b, b.getZeroAttr(value.getType()));
    });
  };
  replaceEach(values,
              b.branch(more, [&] { return getPayload(b); }, getFillers));
}

void ChannelLowering::lowerReceive(Operation *op) {
  LinkBuilder b(op, graph.word);
  Value header = getHeader(b);
  SmallVector<Value> numbers;
  for (auto [value, buffer] :
       llvm::zip(op->getResults().take_back(types.size()), buffers)) {
    if (buffer)
      value.replaceAllUsesWith(buffer);
    else
      numbers.push_back(value);
  }
  auto orEnd = dyn_cast<spatial::ReceiveOrEndOp>(op);
  if (orEnd && channel.hasMarkers) {
    Value more = b.test(CmpIPredicate::ne, header);
    if (!isCutThrough)
      receiveIfMore(op, more, numbers);
    orEnd.getMore().replaceAllUsesWith(more);
  } else {
    if (!isCutThrough)
      replaceEach(numbers, getPayload(b));
    if (orEnd)
      orEnd.getMore().replaceAllUsesWith(
          arith::ConstantOp::create(b, b.getBoolAttr(true)));
  }
  op->erase();
}

void ChannelLowering::lower(
    const DenseMap<Operation *, unsigned> &sourcePorts) {
  for (Operation *op : channel.sends)
    lowerSend(op, sourcePorts.contains(op) ? std::optional(sourcePorts.at(op))
                                           : std::nullopt);
  for (Operation *op : channel.receives)
    lowerReceive(op);
}

static void lowerSelect(spatial::SelectOp select, const MeshProcess &process,
                        ProcessGraph &graph) {
  LinkBuilder b(select, graph.word);
  auto ports = llvm::map_to_vector(select.getChannels(), [&](Attribute name) {
    const MeshChannel &channel = graph.channels[name];
    return int32_t(channel.from == &process ? channel.fromPort
                                            : channel.toPort);
  });
  auto guards = llvm::map_to_vector(select.getGuards(), [&](Value guard) {
    return b.createOrFold<arith::ExtUIOp>(graph.word, guard);
  });
  Value position = spatial::PollOp::create(b, graph.word, ports, guards);
  select.replaceAllUsesWith(
      b.toIndex(dataflow::AssumeOp::create(b, position, 0, ports.size() - 1)));
  select.erase();
}

static void addLinks(ProcessGraph &graph) {
  for (MeshChannel &channel : graph.channels.values()) {
    Location loc = channel.op.getLoc();
    if (channel.isSignal)
      continue;
    if (channel.leader != &channel) {
      channel.fromPort = channel.leader->fromPort;
      channel.toPort = channel.leader->toPort;
    } else if (!channel.isAsked) {
      std::tie(channel.fromPort, channel.toPort) =
          graph.addLink(*channel.from, *channel.to, /*isDialogue=*/false, loc);
    } else {
      std::tie(channel.toPort, channel.fromPort) =
          graph.addLink(*channel.to, *channel.from, /*isDialogue=*/true, loc);
      // A core that has ended would run the last request as code.
      if (dataflow::neverReturns(channel.to->main))
        graph.atEndOf(*channel.from).get(channel.fromPort);
    }
  }
}

void espalier::lowerMessages(ProcessGraph &graph) {
  addLinks(graph);
  SmallVector<ChannelLowering, 0> lowerings;
  DenseMap<Operation *, unsigned> sourcePorts;
  for (MeshChannel &channel : graph.channels.values())
    if (!channel.isSignal)
      lowerings.emplace_back(channel, graph).cutThrough(sourcePorts);
  for (ChannelLowering &lowering : lowerings)
    lowering.lower(sourcePorts);
  for (MeshProcess &process : graph.processes) {
    for (Operation *op : process.find<spatial::SelectOp>())
      lowerSelect(cast<spatial::SelectOp>(op), process, graph);
    if (!process.outlet)
      continue;
    for (Operation *write : process.find<dataflow::WriteOp>()) {
      LinkBuilder b(write, graph.word);
      b.put(process.outlet->fromPort, outputHeader);
      b.putValue(process.outlet->fromPort, getWritten(b, write, graph));
      write->erase();
    }
  }
}
