//===- LowerToF18A.cpp - From a network to a chip -------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "Search.h"

#include "espalier/Dialect/Dataflow/DataflowOps.h"
#include "espalier/Dialect/F18A/F18AProgram.h"
#include "mlir/IR/Threading.h"

#include "llvm/ADT/TypeSwitch.h"

namespace espalier::f18a {
#define GEN_PASS_DEF_LOWERTOF18A
#include "espalier/Passes/F18A/Passes.h.inc"
} // namespace espalier::f18a

using namespace mlir;
using namespace espalier;
using namespace espalier::f18a;
using namespace espalier::f18a::codegen;

static ga144::NodeId getNode(spatial::CoreOp core) {
  return {int(core.getCoord()->getRow()), int(core.getCoord()->getColumn())};
}

namespace {
/// Maps the cores, channels and streams of a network to nodes and ports.
class Wiring {
public:
  explicit Wiring(spatial::NetworkOp network)
      : network(network), symbols(network) {}

  LogicalResult connect();

  NetworkInfo info;
  ga144::HostInterface host;
  SmallVector<Location> locations;

private:
  LogicalResult place(spatial::CoreOp core);
  LogicalResult connect(Operation *op, spatial::CoreOp core);
  LogicalResult connectChannel(Operation *op, StringRef name);
  LogicalResult connectHost(Operation *op, ga144::NodeId node,
                            std::optional<ga144::HostPort> &end);

  spatial::NetworkOp network;
  SymbolTable symbols;
  std::map<ga144::NodeId, spatial::CoreOp> occupants;
};
} // namespace

LogicalResult Wiring::place(spatial::CoreOp core) {
  if (!core.getCoord())
    return core.emitOpError("has not been placed");
  ga144::NodeId node = getNode(core);
  if (!node.isOnChip())
    return core.emitOpError("lies outside the ")
           << ga144::numRows << " rows and " << ga144::numColumns
           << " columns of a GA144";
  if (auto [other, isNew] = occupants.try_emplace(node, core); !isNew)
    return core.emitOpError("shares node ")
           << node.str() << " with @" << other->second.getSymName();
  if (core.getDone())
    host.done = node;
  return success();
}

LogicalResult Wiring::connectChannel(Operation *op, StringRef name) {
  auto channel = symbols.lookup<spatial::ChannelOp>(name);
  ga144::NodeId from =
      getNode(symbols.lookup<spatial::CoreOp>(channel.getFrom()));
  ga144::NodeId to = getNode(symbols.lookup<spatial::CoreOp>(channel.getTo()));
  std::optional<ga144::Port> port = from.getPortTo(to);
  if (!port)
    return channel.emitOpError("joins nodes ")
           << from.str() << " and " << to.str() << ", which are not neighbours";
  info.ports[op] = ga144::getAddress(*port);
  return success();
}

LogicalResult Wiring::connectHost(Operation *op, ga144::NodeId node,
                                  std::optional<ga144::HostPort> &end) {
  std::optional<ga144::Port> port = node.getOffChipPort();
  if (!port)
    return op->emitOpError(
               "needs a core on the edge of the chip, but is on node ")
           << node.str();
  if (end && end->node != node)
    return op->emitOpError("is on node ")
           << node.str() << ", but the host's end of this stream is on node "
           << end->node.str();
  end = {node, *port};
  info.ports[op] = ga144::getAddress(*port);
  return success();
}

LogicalResult Wiring::connect(Operation *op, spatial::CoreOp core) {
  info.origins[op] = locations.size();
  locations.push_back(op->getLoc());
  return TypeSwitch<Operation *, LogicalResult>(op)
      .Case<spatial::SendOp, spatial::ReceiveOp>(
          [&](auto op) { return connectChannel(op, op.getChannel()); })
      .Case([&](dataflow::ReadOp op) {
        return connectHost(op, getNode(core), host.input);
      })
      .Case([&](dataflow::WriteOp op) {
        return connectHost(op, getNode(core), host.output);
      })
      .Default(success());
}

LogicalResult Wiring::connect() {
  for (auto core : network.getOps<spatial::CoreOp>())
    if (failed(place(core)) || failed(checkWordCode(core)))
      return failure();
  for (auto core : network.getOps<spatial::CoreOp>())
    if (core.walk([&](Operation *op) { return WalkResult(connect(op, core)); })
            .wasInterrupted())
      return failure();
  return success();
}

static void nameLabels(ga144::NodeProgram &node) {
  unsigned numNamed = 0;
  for (const Item &item : node.items)
    if (item.kind == Item::Kind::Label)
      node.labels[item.operand.label].name =
          numNamed++ ? "l" + std::to_string(numNamed - 1) : "main";
}

static LogicalResult lower(spatial::NetworkOp network,
                           const LowerToF18AOptions &options) {
  Wiring wiring(network);
  if (failed(wiring.connect()))
    return failure();
  wiring.info.facts = findBitFacts(network);

  auto cores = llvm::to_vector(network.getOps<spatial::CoreOp>());
  wiring.info.numCores = cores.size();
  ga144::Program program{std::vector<ga144::NodeProgram>(cores.size()),
                         wiring.host};
  parallelFor(network.getContext(), 0, cores.size(), [&](size_t index) {
    ga144::NodeProgram &node = program.nodes[index];
    node.id = getNode(cores[index]);
    node.origin = wiring.info.origins.at(cores[index]);
    generateCode(cores[index], wiring.info, options).writeTo(node);
    nameLabels(node);
  });

  OpBuilder builder(network);
  buildChip(builder, network.getLoc(), program, wiring.locations);
  network.erase();
  return success();
}

namespace {
struct LowerToF18A : f18a::impl::LowerToF18ABase<LowerToF18A> {
  using Base::Base;

  void runOnOperation() override {
    if (effort > 4) {
      emitError(getOperation().getLoc(),
                "the effort must be from 0 to 4, but is ")
          << effort.getValue();
      return signalPassFailure();
    }
    auto networks = getOperation().getOps<spatial::NetworkOp>();
    if (!llvm::hasSingleElement(networks)) {
      emitError(getOperation().getLoc(),
                "expected one 'spatial.network' to translate");
      return signalPassFailure();
    }
    if (failed(lower(*networks.begin(), {objective, effort})))
      signalPassFailure();
  }
};
} // namespace
