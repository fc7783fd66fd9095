//===- Threads.cpp - A thread for each core of a network ------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "Threads.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Transforms/RegionUtils.h"
#include "passes/Common/Transfers.h"

using namespace mlir;
using namespace espalier;
using namespace espalier::native;

LogicalResult Threads::findTransfers(spatial::NetworkOp network) {
  DenseMap<Operation *, unsigned> numbers;
  for (auto channel : network.getOps<spatial::ChannelOp>()) {
    SmallVector<Type> message = channel.getMessage();
    if (message.size() != 1 || !message.front().isIntOrIndexOrFloat())
      return channel.emitOpError("must carry numbers to run natively, not ")
             << message;
    numbers.try_emplace(channel, numbers.size());
  }
  SymbolTable symbols(network);
  network.walk([&](Operation *op) {
    if (spatial::ChannelOp channel = getChannel(op, symbols))
      transfers.push_back({op, numbers.at(channel), describeWait(op, channel)});
  });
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
      /*constant=*/false, /*alignment=*/nullptr);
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

FailureOr<Threads> Threads::outline(ModuleOp module) {
  Threads threads;
  auto networks = module.getOps<spatial::NetworkOp>();
  if (networks.empty())
    return threads;
  spatial::NetworkOp network = *networks.begin();
  SymbolTable symbols(module);
  if (!llvm::hasSingleElement(networks) || symbols.lookup("main"))
    return network.emitOpError("must be the module's only program");
  if (failed(threads.findTransfers(network)))
    return failure();

  network.walk([&](spatial::StorageOp array) { outlineArray(array, symbols); });
  for (auto core : network.getOps<spatial::CoreOp>()) {
    for (auto subroutine :
         llvm::to_vector(core.getOps<spatial::SubroutineOp>()))
      outlineSubroutine(subroutine, symbols);
    if (core.getDone())
      threads.done = threads.cores.size();
    threads.cores.push_back(
        createFunction(core, ("core." + core.getName()).str(), {}, symbols));
  }

  auto b = ImplicitLocOpBuilder::atBlockEnd(network.getLoc(), module.getBody());
  threads.main = func::FuncOp::create(b, "main", b.getFunctionType({}, {}));
  b.setInsertionPointToStart(threads.main.addEntryBlock());
  func::ReturnOp::create(b);
  network.erase();
  return threads;
}

void Threads::connect(RuntimeCalls &calls) {
  if (!main)
    return;
  auto b = ImplicitLocOpBuilder::atBlockBegin(main.getLoc(), &main.front());
  Value number = calls.fork(b, cores.size(), done);
  for (auto [index, core] : llvm::enumerate(cores)) {
    Value isOwn =
        arith::CmpIOp::create(b, arith::CmpIPredicate::eq, number,
                              arith::ConstantIndexOp::create(b, index));
    OpBuilder arm = scf::IfOp::create(b, isOwn, /*withElseRegion=*/false)
                        .getThenBodyBuilder();
    func::CallOp::create(arm, core.getLoc(), core);
  }

  for (const auto &[op, channel, description] : transfers) {
    ImplicitLocOpBuilder b(op->getLoc(), op);
    if (auto send = dyn_cast<spatial::SendOp>(op))
      calls.transfer(b, channel, send.getOperand(0).getType(),
                     send.getOperand(0), description);
    else
      op->getResult(0).replaceAllUsesWith(calls.transfer(
          b, channel, op->getResult(0).getType(), {}, description));
    op->erase();
  }
  main->getParentOp()->walk([&](scf::ConditionOp condition) {
    ImplicitLocOpBuilder b(condition.getLoc(), condition);
    calls.poll(b);
  });
}
