//===- Transfers.h - The sends and receives of a network --------*- C++ -*-===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_COMMON_TRANSFERS_H
#define ESPALIER_PASSES_COMMON_TRANSFERS_H

#include "espalier/Dialect/Spatial/SpatialOps.h"

namespace espalier {

/// The channel of a send or a receive, or null for any other op.
inline spatial::ChannelOp getChannel(mlir::Operation *op,
                                     const mlir::SymbolTable &network) {
  if (auto send = llvm::dyn_cast<spatial::SendOp>(op))
    return network.lookup<spatial::ChannelOp>(send.getChannel());
  if (auto receive = llvm::dyn_cast<spatial::ReceiveOp>(op))
    return network.lookup<spatial::ChannelOp>(receive.getChannel());
  return nullptr;
}

/// Says who waits for whom in `transfer`.
inline std::string describeWait(mlir::Operation *transfer,
                                spatial::ChannelOp channel) {
  bool sends = llvm::isa<spatial::SendOp>(transfer);
  return ("@" + (sends ? channel.getFrom() : channel.getTo()) + " waits for @" +
          (sends ? channel.getTo() : channel.getFrom()) +
          (sends ? " to receive on @" : " to send on @") + channel.getName())
      .str();
}

} // namespace espalier

#endif // ESPALIER_PASSES_COMMON_TRANSFERS_H
