//===- Network.cpp - A function for each core -----------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "Network.h"

#include "RawArrays.h"
#include "espalier/Dialect/Dataflow/DataflowOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Transforms/RegionUtils.h"
#include "passes/Common/Transfers.h"

using namespace mlir;
using namespace espalier;
using namespace espalier::native;
using host::CoreInfo;

/// Threads that write to one cache line slow each other down.
static constexpr int64_t globalAlignment = 64;

static unsigned findTraits(Operation *code, bool isDone) {
  unsigned traits = isDone ? CoreInfo::IsDone : 0U;
  code->walk([&](Operation *op) {
    if (isa<dataflow::ReadOp>(op))
      traits |= CoreInfo::Reads;
    if (isa<dataflow::WriteOp, dataflow::PrintOp>(op))
      traits |= CoreInfo::Prints;
  });
  return traits;
}

static LogicalResult assignRanks(Network &network, ArrayRef<unsigned> rankMap) {
  if (!rankMap.empty() && rankMap.size() != network.cores.size())
    return emitError(network.loc) << "the rank map has " << rankMap.size()
                                  << " entries, but the program has "
                                  << network.cores.size() << " processes";
  DenseMap<uint64_t, StringRef> owners;
  const Network::Core *reader = nullptr;
  for (auto [number, core] : llvm::enumerate(network.cores)) {
    core.rank = rankMap.empty() ? number : rankMap[number];
    if (auto [owner, isNew] = owners.try_emplace(core.rank, core.name); !isNew)
      return emitError(core.loc)
             << "the rank map gives rank " << core.rank << " to both @"
             << owner->second << " and @" << core.name;
    if (!network.usesMpi || !(core.traits & CoreInfo::Reads))
      continue;
    if (reader)
      return emitError(core.loc)
             << "only one rank can read input, but both @" << reader->name
             << " and @" << core.name << " do";
    reader = &core;
  }
  return success();
}

/// Moves the body of a core or a subroutine into a new function.
static func::FuncOp createFunction(Operation *op, StringRef name,
                                   ValueRange results, SymbolTable &symbols) {
  Block *body = &op->getRegion(0).front();
  OpBuilder builder(op->getContext());
  auto function = func::FuncOp::create(
      op->getLoc(), name,
      builder.getFunctionType(body->getArgumentTypes(), results.getTypes()));
  function.setPrivate();
  symbols.insert(function);
  function.getBody().takeBody(op->getRegion(0));
  builder.setInsertionPointToEnd(body);
  func::ReturnOp::create(builder, op->getLoc(), results);
  return function;
}

static void outlineArray(spatial::StorageOp array, SymbolTable &symbols) {
  OpBuilder builder(array.getContext());
  Attribute contents = array.getContentsAttr();
  auto global = memref::GlobalOp::create(
      builder, array.getLoc(), "array", builder.getStringAttr("private"),
      array.getType(), contents ? contents : builder.getUnitAttr(),
      /*constant=*/false, builder.getI64IntegerAttr(globalAlignment));
  StringAttr name = symbols.insert(global);
  builder.setInsertionPoint(array);
  array.replaceAllUsesWith(memref::GetGlobalOp::create(builder, array.getLoc(),
                                                       array.getType(), name)
                               .getResult());
  array.erase();
}

/// The subroutines that it calls must be functions already.
static void outlineSubroutine(spatial::SubroutineOp subroutine,
                              SymbolTable &symbols) {
  SetVector<Value> captured;
  getUsedValuesDefinedAbove(subroutine.getRegion(), captured);
  auto builder = OpBuilder::atBlockBegin(subroutine.getBody());
  for (Value value : captured)
    replaceAllUsesInRegionWith(
        value, builder.clone(*value.getDefiningOp())->getResult(0),
        subroutine.getRegion());

  Operation *yield = subroutine.getBody()->getTerminator();
  func::FuncOp function =
      createFunction(subroutine, "subroutine", yield->getOperands(), symbols);
  yield->erase();
  for (Operation *call : llvm::to_vector(subroutine->getUsers())) {
    builder.setInsertionPoint(call);
    call->replaceAllUsesWith(func::CallOp::create(
        builder, call->getLoc(), function, call->getOperands().drop_front()));
    call->erase();
  }
  subroutine.erase();
}

/// Moves the functions and globals of `core` to the module.
static void hoistSymbols(spatial::CoreOp core, SymbolTable &symbols) {
  SmallVector<Operation *> users;
  core.walk([&](Operation *op) {
    if (isa<func::CallOp, memref::GetGlobalOp>(op))
      users.push_back(op);
  });
  llvm::StringMap<StringRef> newNames;
  for (auto symbol : llvm::to_vector(core.getOps<SymbolOpInterface>())) {
    StringRef name = symbol.getName();
    symbol->remove();
    symbol.setName((core.getName() + "." + name).str());
    newNames[name] = symbols.insert(symbol);
    if (auto global = dyn_cast<memref::GlobalOp>(*symbol))
      global.setAlignment(std::max<uint64_t>(global.getAlignment().value_or(0),
                                             globalAlignment));
  }
  for (Operation *user : users)
    if (auto call = dyn_cast<func::CallOp>(user))
      call.setCallee(newNames.at(call.getCallee()));
    else if (auto access = dyn_cast<memref::GetGlobalOp>(user))
      access.setName(newNames.at(access.getName()));
}

static func::FuncOp outlineCore(spatial::CoreOp core, SymbolTable &symbols) {
  hoistSymbols(core, symbols);
  core.walk([&](spatial::StorageOp array) { outlineArray(array, symbols); });
  for (auto subroutine : llvm::to_vector(core.getOps<spatial::SubroutineOp>()))
    outlineSubroutine(subroutine, symbols);
  return createFunction(core, core.getName(), {}, symbols);
}

namespace {
/// Fills in the channels and transfers of a Network.
class Wiring {
public:
  Wiring(spatial::NetworkOp op, Network &network)
      : symbols(op), network(network) {}

  LogicalResult addChannels();
  /// Returns the transfers of `core`, and adds the channels that they ask on.
  std::vector<Network::Transfer> addTransfers(spatial::CoreOp core);

private:
  host::Port getPort(Operation *transfer, spatial::ChannelOp channel) {
    return {
        host::Port::encode(numbers.at(channel), channel.isSentBy(transfer))};
  }
  void addAsks(host::Port selected);

  SymbolTable symbols;
  Network &network;
  DenseMap<Operation *, unsigned> numbers;
};
} // namespace

LogicalResult Wiring::addChannels() {
  Region &body = symbols.getOp()->getRegion(0);
  for (auto [number, core] : llvm::enumerate(body.getOps<spatial::CoreOp>()))
    numbers[core] = number;
  for (auto channel : body.getOps<spatial::ChannelOp>()) {
    for (Type type : channel.getMessage())
      if (!isNativeNumber(type) && !isContiguousArray(type))
        return channel.emitOpError(
                   "must carry numbers and contiguous arrays to "
                   "run natively, not ")
               << type;
    numbers[channel] = network.channels.size();
    network.channels.push_back({channel.getName().str(), channel.getMessage(),
                                numbers.at(symbols.lookup(channel.getFrom())),
                                numbers.at(symbols.lookup(channel.getTo())),
                                channel.getCapacity(), channel.getElastic()});
  }
  return success();
}

void Wiring::addAsks(host::Port selected) {
  Network::Channel &channel = network.channels[selected.getChannel()];
  if (!network.usesMpi || !selected.sends() || channel.capacity || channel.asks)
    return;
  channel.asks = network.channels.size();
  network.channels.push_back({channel.name + ".asks",
                              {},
                              channel.to,
                              channel.from,
                              /*capacity=*/1,
                              /*isElastic=*/false});
}

std::vector<Network::Transfer> Wiring::addTransfers(spatial::CoreOp core) {
  std::vector<Network::Transfer> transfers;
  core.walk([&](Operation *op) {
    if (spatial::ChannelOp channel = getChannel(op, symbols))
      transfers.push_back({op, {getPort(op, channel)}});
    auto select = dyn_cast<spatial::SelectOp>(op);
    if (!select)
      return;
    transfers.push_back({op, {}});
    for (auto name : select.getChannels().getAsRange<FlatSymbolRefAttr>())
      addAsks(transfers.back().ports.emplace_back(
          getPort(op, symbols.lookup<spatial::ChannelOp>(name.getAttr()))));
  });
  return transfers;
}

static bool isWanted(const Network::Core &core, const Deployment &deployment) {
  return deployment.rank.value_or(core.rank) == core.rank;
}

static LogicalResult outlineNetwork(spatial::NetworkOp op, Network &network,
                                    const Deployment &deployment,
                                    SymbolTable &symbols) {
  for (auto core : op.getOps<spatial::CoreOp>())
    network.cores.push_back({.loc = core.getLoc(),
                             .name = core.getName(),
                             .traits = findTraits(core, core.getDone())});
  Wiring wiring(op, network);
  if (failed(assignRanks(network, deployment.rankMap)) ||
      failed(wiring.addChannels()))
    return failure();
  for (auto [code, core] :
       llvm::zip_equal(op.getOps<spatial::CoreOp>(), network.cores)) {
    std::vector<Network::Transfer> transfers = wiring.addTransfers(code);
    if (!isWanted(core, deployment))
      continue;
    llvm::append_range(network.transfers, transfers);
    core.function = outlineCore(code, symbols);
  }
  op.erase();
  return success();
}

static LogicalResult adoptMain(ModuleOp module, func::FuncOp main,
                               Network &network, const Deployment &deployment) {
  if (!main || main.isExternal() || main.getNumArguments() != 0 ||
      main.getNumResults() != 0)
    return emitError(main ? main.getLoc() : module.getLoc())
           << "native code needs a function @main without arguments or results";
  Network::Core &core = network.cores.emplace_back(Network::Core{
      .loc = main.getLoc(),
      .name = main.getName(),
      .traits = findTraits(module, !dataflow::neverReturns(main))});
  if (failed(assignRanks(network, deployment.rankMap)))
    return failure();
  if (isWanted(core, deployment))
    core.function = main;
  else
    module.getBody()->clear();
  return success();
}

FailureOr<Network> Network::outline(ModuleOp module,
                                    const Deployment &deployment) {
  SymbolTable symbols(module);
  auto ops = module.getOps<spatial::NetworkOp>();
  Network network = {ops.empty() ? module.getLoc() : (*ops.begin()).getLoc(),
                     deployment.usesMpi};
  if (!ops.empty() && (!llvm::hasSingleElement(ops) || symbols.lookup("main")))
    return (*ops.begin()).emitOpError("must be the module's only program");
  if (failed(ops.empty()
                 ? adoptMain(module, symbols.lookup<func::FuncOp>("main"),
                             network, deployment)
                 : outlineNetwork(*ops.begin(), network, deployment, symbols)))
    return failure();
  return network;
}
