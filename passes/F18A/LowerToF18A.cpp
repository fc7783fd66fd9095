//===- LowerToF18A.cpp - From a network to a chip -------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "CodeCache.h"

#include "dialects/Dataflow/WideStreams.h"
#include "dialects/F18A/F18AProgram.h"
#include "espalier/Dialect/Dataflow/DataflowOps.h"
#include "passes/Common/PortPromises.h"
#include "passes/Common/Residual.h"
#include "passes/Common/Transfers.h"
#include "target/GA144/Pins.h"

#include "llvm/ADT/TypeSwitch.h"

namespace espalier::f18a {
#define GEN_PASS_DEF_LOWERTOF18A
#include "espalier/Passes/F18A/Passes.h.inc"
} // namespace espalier::f18a

using namespace mlir;
using namespace espalier;
using namespace espalier::f18a;
using namespace espalier::f18a::codegen;

/// The node of a core or a bank.
static ga144::NodeId getNode(auto op) {
  return {int(op.getCoord()->getRow()), int(op.getCoord()->getColumn())};
}

namespace {
/// Maps the cores, channels and streams of a network to nodes and ports.
class Wiring {
public:
  Wiring(spatial::NetworkOp network, spatial::FabricAttr fabric)
      : network(network), fabric(fabric), symbols(network) {}

  LogicalResult connect();

  /// What turns a core's code into that of its node.
  struct Site {
    /// The addresses of its ports, in order of first use.
    SmallVector<Word> ports;
    Origin firstOrigin;
  };

  NetworkInfo info;
  std::vector<Site> sites;
  std::vector<ga144::NodeProgram> banks;
  ga144::HostInterface host;
  SmallVector<Location> locations;

private:
  LogicalResult place(auto op, const Twine &name);
  void setPort(Operation *op, ga144::Port port);
  LogicalResult connect(Operation *op, spatial::CoreOp core);
  LogicalResult connectChannel(Operation *op, StringRef name);
  LogicalResult connectHost(Operation *op, ga144::NodeId node,
                            std::optional<ga144::HostPort> &end);
  LogicalResult checkBound(spatial::BoundOpInterface op,
                           spatial::CoreOp core) const;
  LogicalResult connectBank(spatial::StorageOp bank, spatial::CoreOp core);

  spatial::NetworkOp network;
  spatial::FabricAttr fabric;
  SymbolTable symbols;
  std::map<ga144::NodeId, std::string> occupants;
};
} // namespace

LogicalResult Wiring::place(auto op, const Twine &name) {
  if (!op.getCoord())
    return op.emitOpError("has not been placed");
  ga144::NodeId node = getNode(op);
  if (!node.isOnChip())
    return op.emitOpError("lies outside the ")
           << ga144::numRows << " rows and " << ga144::numColumns
           << " columns of a GA144";
  if (auto [other, isNew] = occupants.try_emplace(node, name.str()); !isNew)
    return op.emitOpError("shares node ")
           << node.str() << " with " << other->second;
  return success();
}

void Wiring::setPort(Operation *op, ga144::Port port) {
  SmallVector<Word> &ports = sites.back().ports;
  Word address = ga144::getAddress(port);
  info.ports[op] = llvm::find(ports, address) - ports.begin();
  if (info.ports[op] == ports.size())
    ports.push_back(address);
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
  setPort(op, *port);
  return success();
}

LogicalResult Wiring::connectHost(Operation *op, ga144::NodeId node,
                                  std::optional<ga144::HostPort> &end) {
  std::optional<ga144::Port> port = node.getOffChipPort();
  if (getHostCoord(fabric, op)) {
    bool reads = isa<dataflow::ReadOp>(op);
    ga144::HostPort serial = reads ? ga144::serialInput : ga144::serialOutput;
    if (node != serial.node)
      return op->emitOpError("is on node ")
             << node.str() << ", but the serial driver serves it on node "
             << serial.node.str();
    port = serial.port;
    if (reads)
      info.serialReader = op->getParentOfType<spatial::CoreOp>();
  }
  if (!port)
    return op->emitOpError(
               "needs a core on the edge of the chip, but is on node ")
           << node.str();
  if (end && end->node != node)
    return op->emitOpError("is on node ")
           << node.str() << ", but the host's end of this stream is on node "
           << end->node.str();
  end = {node, *port};
  setPort(op, *port);
  return success();
}

LogicalResult Wiring::connectBank(spatial::StorageOp bank,
                                  spatial::CoreOp core) {
  if (failed(place(bank, "a bank of @" + core.getSymName())))
    return failure();
  ga144::NodeProgram &node = banks.emplace_back();
  node.id = getNode(bank);
  std::optional<ga144::Port> port = node.id.getPortTo(getNode(core));
  if (!port)
    return bank.emitOpError("is on node ")
           << node.id.str() << ", which is no neighbour of its core's node "
           << getNode(core).str();
  setPort(bank, *port);
  node.origin = locations.size() - 1;
  node.items = getData(bank, node.origin);
  node.entry = Operand::constant(ga144::getAddress(*port));
  return success();
}

LogicalResult Wiring::checkBound(spatial::BoundOpInterface op,
                                 spatial::CoreOp core) const {
  ga144::NodeId node = getNode(core);
  if (op.getRequiredCoord() != core.getCoordAttr())
    return op.emitOpError("is on node ")
           << node.str() << ", not on the one that it names";
  const auto &stream = ga144::isAnalog(node) ? host.output : host.input;
  if (isa<AwaitPinOp>(op) && stream && stream->node == node)
    return emitError(op.getLoc())
           << "node " << node.str()
           << " cannot wait for its pin, since the host has that port";
  return success();
}

LogicalResult Wiring::connect(Operation *op, spatial::CoreOp core) {
  info.origins[op] = locations.size() - sites.back().firstOrigin;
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
      .Case([&](spatial::StorageOp op) {
        return op.getBank() ? connectBank(op, core) : success();
      })
      .Default(success());
}

LogicalResult Wiring::connect() {
  for (auto core : network.getOps<spatial::CoreOp>()) {
    // Inlining may nest regions deeper, so the check is repeated.
    if (failed(place(core, "@" + core.getSymName())) ||
        failed(checkWordCode(core)) || failed(inlineSubroutines(core)) ||
        failed(checkWordCode(core)))
      return failure();
    if (core.getDone())
      host.done = getNode(core);
  }
  dropNeedlessMasks(network);
  for (auto core : network.getOps<spatial::CoreOp>()) {
    sites.push_back({{}, Origin(locations.size())});
    if (core.walk([&](Operation *op) { return WalkResult(connect(op, core)); })
            .wasInterrupted() ||
        failed(linkWords(core, info)))
      return failure();
  }
  return failure(network
                     .walk([&](spatial::BoundOpInterface op) {
                       return WalkResult(checkBound(
                           op, op->getParentOfType<spatial::CoreOp>()));
                     })
                     .wasInterrupted());
}

static void nameLabels(ga144::NodeProgram &node) {
  unsigned numNamed = 0;
  for (const Item &item : node.items)
    if (item.kind == Item::Kind::Label)
      node.labels[item.operand.label].name =
          numNamed++ ? "l" + std::to_string(numNamed - 1) : "main";
}

/// The range of the word that `op` reads, with what its block assumes of it.
static PortPromise getPromise(Operation *op, const BitFactMap &facts) {
  if (!isa<spatial::ReceiveOp, dataflow::ReadOp>(op) ||
      op->getNumResults() != 1)
    return {};
  BitFacts known = facts.lookup(op->getResult(0));
  for (Operation *user : op->getUsers())
    if (isa<dataflow::AssumeOp>(user) && user->getBlock() == op->getBlock())
      known = known.meet(facts.lookup(user->getResult(0)));
  if (known.range.isEmptySet())
    return {};
  return {int32_t(known.getMin()), int32_t(known.getMax())};
}

/// Notes on `node` what holds of all that `core` reads from each port. Single
/// reads cannot be told apart, since folding lets them share an instruction.
static void promisePorts(NodeOp node, spatial::CoreOp core,
                         ArrayRef<Word> addresses, const NetworkInfo &info) {
  std::map<Word, PortPromise> promises;
  core.walk([&](Operation *op) {
    auto port = info.ports.find(op);
    if (port == info.ports.end() || isa<spatial::SendOp, dataflow::WriteOp>(op))
      return;
    PortPromise one = getPromise(op, info.facts);
    PortPromise &all =
        promises.try_emplace(addresses[port->second], one).first->second;
    all = {std::min(all.min, one.min), std::max(all.max, one.max)};
  });
  for (ga144::Port port : ga144::allPorts)
    if (auto it = promises.find(ga144::getAddress(port)); it != promises.end())
      setPortPromise(node, port, it->second);
}

static LogicalResult lower(spatial::NetworkOp network, CodeCache &cache,
                           const LowerToF18AOptions &options) {
  FailureOr<dataflow::WideStreams> streams =
      dataflow::WideStreams::get(network->getParentOfType<ModuleOp>());
  // A failure must leave the original as it is.
  OwningOpRef<spatial::NetworkOp> copy = network.clone();
  Wiring wiring(*copy, spatial::getFabric(network->getParentOp()));
  if (failed(streams) || failed(checkPlainChannels(network)) ||
      failed(wiring.connect()))
    return failure();
  if (wiring.host.input)
    wiring.host.input->bits = streams->inputBits;
  if (wiring.host.output)
    wiring.host.output->bits = streams->outputBits;
  wiring.info.facts = findBitFacts(*copy);

  auto cores = llvm::to_vector(copy->getOps<spatial::CoreOp>());
  wiring.info.numCores = cores.size();
  wiring.info.isOrdered = network->hasAttr(orderedAttrName);
  std::vector<Code> codes = cache.generate(cores, wiring.info, options);
  ga144::Program program{{}, wiring.host};
  for (auto [core, code, site] : llvm::zip_equal(cores, codes, wiring.sites)) {
    ga144::NodeProgram &node = program.nodes.emplace_back();
    node.id = getNode(core);
    node.origin = wiring.info.origins.at(core);
    code.bindPorts(site.ports);
    code.writeTo(node);
    node.origin += site.firstOrigin;
    for (Item &item : node.items)
      if (item.origin != noOrigin)
        item.origin += site.firstOrigin;
    nameLabels(node);
    // Reset leaves the analog counter off.
    core.walk([&](ReadAnalogOp) {
      node.io = Operand::constant(ga144::ioResetValue & ~ga144::adcModeMask);
    });
  }
  llvm::append_range(program.nodes, wiring.banks);

  OpBuilder builder(network);
  ChipOp chip = buildChip(builder, network.getLoc(), program, wiring.locations);
  for (auto [node, core, site] :
       llvm::zip(chip.getOps<NodeOp>(), cores, wiring.sites))
    promisePorts(node, core, site.ports, wiring.info);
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
    if (failed(lower(*networks.begin(), cache, {objective, effort})))
      signalPassFailure();
  }

  CodeCache cache;
};
} // namespace
