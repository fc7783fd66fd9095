//===- Ports.cpp - The ports of a process, in its network -----------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "Ports.h"
#include "dialects/Spatial/PortOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace espalier;

static void replacePoll(spatial::PollOp poll) {
  ImplicitLocOpBuilder b(poll.getLoc(), poll);
  auto channels =
      llvm::map_to_vector(poll.getPorts(), [&](int port) -> Attribute {
        return b.getAttr<FlatSymbolRefAttr>(
            getPortChannelName(port, /*isOutward=*/false));
      });
  auto guards = llvm::map_to_vector(poll.getGuards(), [&](Value word) {
    return b.createOrFold<arith::CmpIOp>(
        arith::CmpIPredicate::ne, word,
        arith::ConstantIntOp::create(b, word.getType(), 0));
  });
  Value position =
      spatial::SelectOp::create(b, b.getArrayAttr(channels), guards);
  poll.replaceAllUsesWith(
      b.createOrFold<arith::IndexCastOp>(poll.getType(), position));
}

static void replacePortOp(Operation *op) {
  ImplicitLocOpBuilder b(op->getLoc(), op);
  TypeSwitch<Operation *>(op)
      .Case([&](spatial::PutOp put) {
        spatial::SendOp::create(
            b, put.getWord(),
            getPortChannelName(put.getPort(), /*isOutward=*/true));
      })
      .Case([&](spatial::GetOp get) {
        op->replaceAllUsesWith(spatial::ReceiveOp::create(
            b, get.getType(),
            getPortChannelName(get.getPort(), /*isOutward=*/false)));
      })
      .Case(replacePoll)
      // A core keeps the order of its transfers anyway.
      .Case([](spatial::SyncOp sync) {
        sync.replaceAllUsesWith(sync.getWord());
      });
  op->erase();
}

void espalier::connectPorts(spatial::NetworkOp network) {
  std::map<unsigned, std::pair<spatial::CoreOp, Type>> users;
  network.walk([&](Operation *op) {
    SmallVector<unsigned> ports = spatial::getPorts(op);
    for (unsigned port : ports)
      users[port] = {op->getParentOfType<spatial::CoreOp>(),
                     op->getNumResults() ? op->getResult(0).getType()
                                         : op->getOperand(0).getType()};
    if (!ports.empty())
      replacePortOp(op);
  });
  DenseMap<unsigned, spatial::CoordAttr> coords;
  for (auto port : llvm::make_early_inc_range(
           network->getBlock()->getOps<spatial::PortOp>())) {
    coords[port.getPort()] = port.getCoord();
    port.erase();
  }
  auto b =
      ImplicitLocOpBuilder::atBlockEnd(network.getLoc(), network.getBody());
  for (auto [port, user] : users) {
    std::string own = user.first.getName().str(), beyond = getPortName(port);
    for (bool isOutward : {false, true})
      spatial::ChannelOp::create(b, getPortChannelName(port, isOutward),
                                 user.second, isOutward ? own : beyond,
                                 isOutward ? beyond : own)
          .setLink(port);
    spatial::CoreOp::create(b, beyond, coords.lookup(port), /*done=*/false)
        .getRegion()
        .emplaceBlock();
  }
}
