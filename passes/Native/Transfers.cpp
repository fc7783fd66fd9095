//===- Transfers.cpp - Sends and receives as calls of the runtime ---------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "Messages.h"
#include "Network.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace espalier;
using namespace espalier::native;
using host::Port;

namespace {
/// Lowers one transfer.
class TransferLowering {
public:
  TransferLowering(const Network &network, RuntimeCalls &calls, Operation *op)
      : network(network), calls(calls), builder(op->getLoc(), op),
        pointer(builder.getType<LLVM::LLVMPointerType>()) {}

  /// Each returns what replaces the op's results.
  SmallVector<Value> lower(Operation *op, unsigned channel);
  SmallVector<Value> lowerSelect(spatial::SelectOp op, ArrayRef<Port> ports);

private:
  Value callTransport(StringRef verb, Type result, ValueRange arguments);
  SmallVector<Value> getPortArguments(unsigned channel, bool sends);
  void send(unsigned channel, ValueRange values);
  Value receive(unsigned channel);
  SmallVector<Value> receiveValues(unsigned channel, bool mayEnd);
  Value storeGuards(ValueRange guards, unsigned count);

  const Network &network;
  RuntimeCalls &calls;
  ImplicitLocOpBuilder builder;
  Type pointer;
};
} // namespace

/// Threads can say at which op they wait in a deadlock; ranks know only their
/// own code.
Value TransferLowering::callTransport(StringRef verb, Type result,
                                      ValueRange arguments) {
  if (network.usesMpi)
    return calls.call(builder, ("espalierMpi" + verb).str(), arguments, result);
  return calls.callFromSite(builder, ("espalierThreads" + verb).str(),
                            arguments, result);
}

SmallVector<Value> TransferLowering::getPortArguments(unsigned channel,
                                                      bool sends) {
  SmallVector<Value> arguments = {getI32(builder, channel)};
  const Network::Channel &info = network.channels[channel];
  if (network.usesMpi)
    arguments.push_back(
        getI32(builder, network.cores[sends ? info.to : info.from].rank));
  return arguments;
}

void TransferLowering::send(unsigned channel, ValueRange values) {
  MessageLayout(network.channels[channel].message)
      .pack(builder, values, [&](Value bytes) {
        return callTransport("Reserve", pointer,
                             {getI32(builder, channel), bytes});
      });
  callTransport("Send", {}, getPortArguments(channel, /*sends=*/true));
}

Value TransferLowering::receive(unsigned channel) {
  return callTransport("Receive", pointer,
                       getPortArguments(channel, /*sends=*/false));
}

SmallVector<Value> TransferLowering::receiveValues(unsigned channel,
                                                   bool mayEnd) {
  const Network::Channel &info = network.channels[channel];
  MessageLayout layout(info.message);
  Value message = receive(channel);
  Value more = LLVM::ICmpOp::create(builder, LLVM::ICmpPredicate::ne, message,
                                    LLVM::ZeroOp::create(builder, pointer));
  if (!mayEnd) {
    calls.require(builder, more,
                  escapeMessage("expected a message on @" + info.name +
                                ", but its stream has ended"));
    return layout.unpack(builder, message);
  }
  auto yieldValues = [&](OpBuilder &arm, Location loc) {
    ImplicitLocOpBuilder b(loc, arm);
    scf::YieldOp::create(b, layout.unpack(b, message));
  };
  auto yieldNothing = [&](OpBuilder &arm, Location loc) {
    SmallVector<Value> values;
    for (Type type : info.message)
      values.push_back(ub::PoisonOp::create(arm, loc, type));
    scf::YieldOp::create(arm, loc, values);
  };
  SmallVector<Value> results = {more};
  llvm::append_range(
      results,
      scf::IfOp::create(builder, more, yieldValues, yieldNothing).getResults());
  return results;
}

SmallVector<Value> TransferLowering::lower(Operation *op, unsigned channel) {
  std::optional<unsigned> asks = network.channels[channel].asks;
  if (isa<spatial::ReceiveOp, spatial::ReceiveOrEndOp>(op)) {
    if (asks)
      send(*asks, {});
    return receiveValues(channel, isa<spatial::ReceiveOrEndOp>(op));
  }
  if (asks)
    receive(*asks);
  if (isa<spatial::EndOp>(op))
    callTransport("End", {}, getPortArguments(channel, /*sends=*/true));
  else
    send(channel, op->getOperands());
  return {};
}

/// Returns the address of a bit for each of `count` ports.
Value TransferLowering::storeGuards(ValueRange guards, unsigned count) {
  Type word = builder.getI64Type();
  unsigned numWords = llvm::divideCeil(count, 64);
  Value words =
      calls.getScratch(builder, LLVM::LLVMArrayType::get(word, numWords));
  Value none = arith::ConstantIntOp::create(builder, word, 0);
  for (unsigned index = 0; index < numWords; ++index) {
    // A master has one guard for many channels. Null stands for true.
    llvm::MapVector<Value, uint64_t> masks;
    for (unsigned port :
         llvm::seq(index * 64, std::min(index * 64 + 64, count)))
      masks[guards.empty() ? Value() : guards[port]] |= uint64_t(1)
                                                        << port % 64;
    Value bits = none;
    for (auto [guard, mask] : masks) {
      Value part = arith::ConstantIntOp::create(builder, word, int64_t(mask));
      if (guard)
        part = arith::SelectOp::create(builder, guard, part, none);
      bits = builder.createOrFold<arith::OrIOp>(part, bits);
    }
    LLVM::StoreOp::create(builder, bits,
                          LLVM::GEPOp::create(builder, pointer, word, words,
                                              ArrayRef<LLVM::GEPArg>(index)));
  }
  return words;
}

SmallVector<Value> TransferLowering::lowerSelect(spatial::SelectOp op,
                                                 ArrayRef<Port> ports) {
  SmallVector<int32_t> codes;
  for (Port port : ports) {
    std::optional<unsigned> asks = network.channels[port.getChannel()].asks;
    codes.push_back(port.sends() && asks ? Port::encode(*asks, /*sends=*/false)
                                         : port.code);
  }
  auto turns = DenseIntElementsAttr::get(
      RankedTensorType::get(int64_t(ports.size()) + 1, builder.getI64Type()),
      int64_t(0));
  Value position = callTransport(
      "Select", builder.getI32Type(),
      {calls.addTable(builder, "ports", builder.getI32TensorAttr(codes),
                      /*isConstant=*/true),
       getI32(builder, int64_t(ports.size())),
       storeGuards(op.getGuards(), ports.size()),
       calls.addTable(builder, "turns", turns, /*isConstant=*/false)});
  return {arith::IndexCastUIOp::create(builder, op.getType(), position)};
}

void native::lowerTransfers(const Network &network, RuntimeCalls &calls) {
  for (const auto &[op, ports] : network.transfers) {
    TransferLowering lowering(network, calls, op);
    auto select = dyn_cast<spatial::SelectOp>(op);
    op->replaceAllUsesWith(
        select ? lowering.lowerSelect(select, ports)
               : lowering.lower(op, ports.front().getChannel()));
    op->erase();
  }
}
