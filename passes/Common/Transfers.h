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

/// Marks a core that sends each message of its elastic channels on, once and
/// unchanged, and whose network cannot deadlock if it holds none meanwhile.
constexpr llvm::StringLiteral forwardsAttrName = "espalier.forwards";

/// Marks a partitioned `@main`, and then its network, whose long ops have been
/// given their places among the messages. A back end should keep them there.
constexpr llvm::StringLiteral orderedAttrName = "espalier.ordered";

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

/// Fails unless each message of `network` is one number, as the code of a core
/// needs it.
inline mlir::LogicalResult checkPlainChannels(spatial::NetworkOp network) {
  mlir::WalkResult result = network.walk([](mlir::Operation *op) {
    auto channel = llvm::dyn_cast<spatial::ChannelOp>(op);
    if (channel
            ? channel.getCapacity() == 0 && channel.getTypes().size() == 1 &&
                  !llvm::isa<mlir::MemRefType>(channel.getMessage()[0])
            : !llvm::isa<spatial::EndOp, spatial::ReceiveOrEndOp>(op))
      return mlir::WalkResult::advance();
    mlir::emitError(op->getLoc())
        << "cores that have coordinates pass single numbers, with no marker or "
           "capacity; leave the coordinates out to have messages cut into "
           "words";
    return mlir::WalkResult::interrupt();
  });
  return mlir::failure(result.wasInterrupted());
}

} // namespace espalier

#endif // ESPALIER_PASSES_COMMON_TRANSFERS_H
