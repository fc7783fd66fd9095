//===- Transfers.h - The sends and receives of a network --------*- C++ -*-===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_COMMON_TRANSFERS_H
#define ESPALIER_PASSES_COMMON_TRANSFERS_H

#include "espalier/Dialect/Spatial/SpatialOps.h"
#include "llvm/ADT/TypeSwitch.h"

namespace espalier {

/// The channel of an op that sends or receives, or null for any other op.
inline spatial::ChannelOp getChannel(mlir::Operation *op,
                                     const mlir::SymbolTable &network) {
  return llvm::TypeSwitch<mlir::Operation *, spatial::ChannelOp>(op)
      .Case<spatial::SendOp, spatial::EndOp, spatial::ReceiveOp,
            spatial::ReceiveOrEndOp>([&](auto transfer) {
        return network.lookup<spatial::ChannelOp>(transfer.getChannel());
      })
      .Default(nullptr);
}

} // namespace espalier

#endif // ESPALIER_PASSES_COMMON_TRANSFERS_H
