//===- Processes.cpp - A network under construction -----------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "Processes.h"

#include "Runs.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;
using namespace espalier;
using namespace espalier::skeleton;

//===----------------------------------------------------------------------===//
// Process
//===----------------------------------------------------------------------===//

void Process::send(Channel channel, ValueRange message) {
  spatial::SendOp::create(*this, conform(message, channel.getMessage()),
                          channel.getSymName());
}

void Process::end(ArrayRef<Channel> channels) {
  for (Channel channel : channels)
    spatial::EndOp::create(*this, channel.getSymName());
}

Values Process::receive(Channel channel) {
  return spatial::ReceiveOp::create(*this, channel.getMessage(),
                                    channel.getSymName())
      .getValues();
}

Values Process::receiveOrEnd(Channel channel,
                             function_ref<Values(ValueRange)> use, Arm atEnd) {
  auto next = spatial::ReceiveOrEndOp::create(
      *this, getI1Type(), channel.getMessage(), channel.getSymName());
  return join(
      next.getMore(),
      branch(next.getMore(), [&] { return use(next.getValues()); }, atEnd));
}

void Process::takeEnds(ArrayRef<Channel> channels) {
  for (Channel channel : channels)
    spatial::ReceiveOrEndOp::create(*this, getI1Type(), channel.getMessage(),
                                    channel.getSymName());
}

Value Process::select(ArrayRef<Channel> channels, ValueRange guards) {
  auto names = llvm::map_to_vector(channels, [](Channel channel) -> Attribute {
    return SymbolRefAttr::get(channel);
  });
  return spatial::SelectOp::create(*this, getIndexType(), getArrayAttr(names),
                                   guards);
}

Values Process::forEach(Channel channel, ValueRange carried,
                        function_ref<Values(ValueRange, ValueRange)> use) {
  return repeat(carried, [&](ValueRange state) {
    return receiveOrEnd(
        channel, [&](ValueRange item) { return use(item, state); },
        [&] { return Values(state); });
  });
}

void Process::forEach(Channel channel, function_ref<void(ValueRange)> use) {
  forEach(channel, {}, [&](ValueRange item, ValueRange) {
    use(item);
    return Values();
  });
}

//===----------------------------------------------------------------------===//
// Cores and channels
//===----------------------------------------------------------------------===//

static spatial::NetworkOp createNetwork(func::FuncOp main) {
  OpBuilder builder(main);
  auto network = spatial::NetworkOp::create(builder, main.getLoc());
  network.getRegion().emplaceBlock();
  return network;
}

static spatial::CoreOp addCore(SymbolTable &names, const Twine &name,
                               Location loc) {
  OpBuilder builder(loc.getContext());
  auto core =
      spatial::CoreOp::create(builder, loc, name.str(), /*coord=*/nullptr);
  core.getRegion().emplaceBlock();
  names.insert(core);
  return core;
}

NetworkBuilder::NetworkBuilder(SymbolTable &symbols)
    : symbols(symbols), main(symbols.lookup<func::FuncOp>("main")),
      network(createNetwork(main)), names(network),
      mainCore(addCore(names, "main", main.getLoc())), done(mainCore) {}

Process &NetworkBuilder::beginRun(RunOp next) {
  run = next;
  processes.clear();
  changed = Footprint(main, symbols).written;
  contents.clear();
  Process &process = processes.emplace_back(mainCore, run.getLoc());
  process.setInsertionPoint(run);
  // Start values are sent before this op, which marks the place.
  start = {run->getBlock(), process.index(0).getDefiningOp()->getIterator()};
  return process;
}

Process &NetworkBuilder::spawn(const Twine &name, Location loc, Channel input) {
  Process &process = processes.emplace_back(addCore(names, name, loc), loc);
  auto parent = llvm::find_if(processes, [&](Process &other) {
    return other.core.getSymName() == input.getFrom();
  });
  parent->children.emplace_back(&process, input);
  connect(input, process);
  return process;
}

Process &NetworkBuilder::spawnSource(const Twine &name, Location loc,
                                     Process &parent) {
  Process &process = processes.emplace_back(addCore(names, name, loc), loc);
  parent.children.emplace_back(&process, nullptr);
  return process;
}

Channel NetworkBuilder::open(Process &sender, TypeRange item) {
  Channel channel = addChannel(sender, sender, item);
  channel.setElastic(true);
  return channel;
}

void NetworkBuilder::connect(Channel channel, Process &receiver) {
  channel.setTo(receiver.core.getSymName());
}

Channel NetworkBuilder::addChannel(Process &sender, Process &receiver,
                                   TypeRange message) {
  OpBuilder builder(network.getContext());
  StringRef from = sender.core.getSymName();
  std::string name = &sender == &receiver
                         ? (from + ".out").str()
                         : (from + ".to." + receiver.core.getSymName()).str();
  auto channel = Channel::create(builder, sender.getLoc(), name, message, from,
                                 receiver.core.getSymName());
  names.insert(channel, mainCore->getIterator());
  return channel;
}

//===----------------------------------------------------------------------===//
// Start values
//===----------------------------------------------------------------------===//

/// Builds `value` anew if it is the same on every run, or else returns null.
static Value rebuildConstant(Value value, OpBuilder &builder, IRMapping &copies,
                             const SymbolTable &symbols) {
  if (Value copy = copies.lookupOrNull(value))
    return copy;
  Operation *op = value.getDefiningOp();
  if (!op || op->getNumRegions() != 0 || !isPure(op))
    return {};
  if (auto access = dyn_cast<memref::GetGlobalOp>(op);
      access &&
      !symbols.lookup<memref::GlobalOp>(access.getName()).getConstant())
    return {};
  for (Value operand : op->getOperands())
    if (!rebuildConstant(operand, builder, copies, symbols))
      return {};
  builder.clone(*op, copies);
  return copies.lookup(value);
}

/// Makes `process` begin by filling those of its globals that would otherwise
/// differ from the ones of @main.
void NetworkBuilder::copyInGlobals(Process &process) {
  Footprint own(process.core, symbols);
  for (Operation *symbol : own.used) {
    auto global = dyn_cast<memref::GlobalOp>(symbol);
    if (!global)
      continue;
    if (!changed.contains(global) &&
        !(mayRepeat(run) && own.written.contains(global) &&
          !global.isUninitialized()))
      continue;
    Value &content = contents[global];
    if (!content) {
      Process &sender = processes.front();
      sender.restoreInsertionPoint(start);
      content =
          getLivePart(sender, run, global.getSymNameAttr(), global.getType());
    }
    process.setInsertionPointToStart(process.core.getBody());
    process.copy(content, memref::GetGlobalOp::create(process, global.getType(),
                                                      global.getSymName()));
  }
}

void NetworkBuilder::findNeeds(Process &process) {
  copyInGlobals(process);
  Region &code = process.core.getRegion();
  SetVector<Value> used;
  code.walk([&](Operation *op) {
    for (Value operand : op->getOperands())
      if (!code.isAncestor(operand.getParentRegion()))
        used.insert(operand);
  });
  auto builder = OpBuilder::atBlockBegin(&code.front());
  IRMapping copies;
  for (Value value : used) {
    if (Value copy = rebuildConstant(value, builder, copies, symbols))
      replaceAllUsesInRegionWith(value, copy, code);
    else
      process.needs.insert(value);
  }
  for (auto [child, input] : process.children) {
    findNeeds(*child);
    process.needs.insert_range(child->needs);
  }
}

/// Builds the sending of start values in `parent`, and their use in `child`.
/// Returns null if the child's first item is all the start that it needs.
Channel NetworkBuilder::setUp(Process &parent, Process &child, Channel beside) {
  if (child.needs.empty() && beside && !mayRepeat(run))
    return {};
  ValueRange needs = child.needs.getArrayRef();
  Channel channel = addChannel(parent, child, needs.getTypes());
  if (beside) {
    beside.setLink(0);
    channel.setLink(0);
  }
  parent.send(channel, needs);

  Block *body = child.core.getBody();
  child.setInsertionPointToStart(body);
  Channels below;
  for (auto [grandchild, input] : child.children)
    if (Channel next = setUp(child, *grandchild, input))
      below.push_back(next);

  Block code;
  code.getOperations().splice(code.end(), body->getOperations());
  child.setInsertionPointToEnd(body);
  auto runCode = [&](ValueRange received) {
    child.getInsertionBlock()->getOperations().splice(child.getInsertionPoint(),
                                                      code.getOperations());
    Region &region = *child.getInsertionBlock()->getParent();
    for (auto [value, copy] : llvm::zip_equal(needs, received))
      replaceAllUsesInRegionWith(value, copy, region);
  };
  if (mayRepeat(run)) {
    child.forEach(channel, runCode);
    child.end(below);
  } else {
    runCode(child.receive(channel));
  }
  return channel;
}

//===----------------------------------------------------------------------===//
// The end of a run, and of the program
//===----------------------------------------------------------------------===//

void NetworkBuilder::waitFor(ArrayRef<Process *> sinks) {
  Process &waiter = processes.front();
  for (Process *sink : sinks) {
    if (sink == &waiter)
      continue;
    Channel channel = addChannel(*sink, waiter, {});
    sink->send(channel, {});
    waiter.receive(channel);
  }
}

void NetworkBuilder::endRun(ArrayRef<Process *> sinks, bool isEndless) {
  if (isEndless && !mayRepeat(run))
    done = nullptr;
  else if (isFollowed(run) || sinks.size() > 1)
    waitFor(sinks);
  else if (done)
    done = sinks.front()->core;

  Process &first = processes.front();
  for (auto [child, input] : first.children)
    findNeeds(*child);
  first.restoreInsertionPoint(start);
  Channels setups;
  for (auto [child, input] : first.children)
    if (Channel channel = setUp(first, *child, input))
      setups.push_back(channel);
  for (Value content : contents.values())
    if (!content.getDefiningOp<memref::GetGlobalOp>())
      first.release(content);
  if (mayRepeat(run)) {
    first.setInsertionPoint(main.front().getTerminator());
    first.end(setups);
  }
  run.erase();
}

void NetworkBuilder::finish() {
  if (done)
    done.setDone(true);
  main.front().getTerminator()->erase();
  mainCore.getRegion().takeBody(main.getBody());
  for (auto core : network.getOps<spatial::CoreOp>()) {
    auto builder = OpBuilder::atBlockBegin(core.getBody());
    for (Operation *symbol : Footprint(core, symbols).used)
      SymbolTable::setSymbolVisibility(builder.clone(*symbol),
                                       SymbolTable::Visibility::Private);
  }
  for (Operation &op : llvm::make_early_inc_range(*network->getBlock()))
    if (isa<func::FuncOp, memref::GlobalOp>(op))
      op.erase();
}
