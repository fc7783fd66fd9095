//===- Description.cpp - The function that compiled code exports ----------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "Messages.h"
#include "Network.h"

#include "dialects/Dataflow/WideStreams.h"
#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace mlir;
using namespace espalier;
using namespace espalier::native;

static Value getBodyAddress(ImplicitLocOpBuilder &builder,
                            func::FuncOp function) {
  Type pointer = builder.getType<LLVM::LLVMPointerType>();
  if (!function)
    return LLVM::ZeroOp::create(builder, pointer);
  Value symbol = func::ConstantOp::create(builder, function.getFunctionType(),
                                          function.getName());
  return UnrealizedConversionCastOp::create(builder, pointer, symbol)
      .getResult(0);
}

LogicalResult native::addDescription(ModuleOp module, const Network &network,
                                     RuntimeCalls &calls) {
  FailureOr<dataflow::WideStreams> streams = dataflow::WideStreams::get(module);
  if (failed(streams))
    return failure();
  auto builder =
      ImplicitLocOpBuilder::atBlockEnd(network.loc, module.getBody());
  auto function = func::FuncOp::create(
      builder, host::describeSymbol,
      builder.getFunctionType(builder.getType<LLVM::LLVMPointerType>(), {}));
  builder.setInsertionPointToStart(function.addEntryBlock());
  builder.setInsertionPoint(func::ReturnOp::create(builder));
  Value program = function.getArgument(0);

  calls.callFromSite(builder, "espalierDeclareProgram",
                     {program, getI32(builder, streams->inputBits),
                      getI32(builder, streams->outputBits),
                      getI32(builder, network.lanes)});
  for (const Network::Channel &channel : network.channels) {
    int64_t bytes = MessageLayout(channel.message)
                        .getFixedBytes()
                        .value_or(host::ChannelInfo::variableSize);
    calls.call(builder, "espalierDeclareChannel",
               {program, calls.getString(builder, channel.name),
                getI32(builder, channel.from), getI32(builder, channel.to),
                arith::ConstantIntOp::create(builder, channel.capacity, 64),
                getI32(builder, channel.isElastic),
                arith::ConstantIntOp::create(builder, bytes, 64)});
  }
  for (const Network::Core &core : network.cores) {
    builder.setLoc(core.loc);
    calls.callFromSite(builder, "espalierDeclareCore",
                       {program, calls.getString(builder, core.name),
                        getBodyAddress(builder, core.function),
                        getI32(builder, core.rank),
                        getI32(builder, core.traits)});
  }
  return success();
}
