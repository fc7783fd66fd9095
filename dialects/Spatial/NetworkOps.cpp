//===- NetworkOps.cpp - Verifiers of process networks ---------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "espalier/Dialect/Spatial/SpatialOps.h"

using namespace mlir;
using namespace espalier::spatial;

CoreOp NetworkOp::getDoneCore() {
  for (CoreOp core : getOps<CoreOp>())
    if (core.getDone())
      return core;
  return {};
}

LogicalResult NetworkOp::verifyRegions() {
  DenseMap<CoordAttr, CoreOp> occupants;
  CoreOp done = getDoneCore();
  for (Operation &op : *getBody()) {
    if (isa<ChannelOp>(op))
      continue;
    auto core = dyn_cast<CoreOp>(op);
    if (!core)
      return op.emitOpError("is neither a core nor a channel of its network");
    auto conflict = [&](StringRef what, CoreOp first) -> LogicalResult {
      InFlightDiagnostic diag = core.emitOpError(what);
      diag.attachNote(first.getLoc()) << "the other is @" << first.getSymName();
      return diag;
    };
    if (core.getDone() && core != done)
      return conflict("is the second core marked done", done);
    if (!core.getCoordAttr())
      continue;
    auto [occupant, isFirst] = occupants.try_emplace(core.getCoordAttr(), core);
    if (!isFirst)
      return conflict("has the coordinates of another core", occupant->second);
  }
  return success();
}

LogicalResult ChannelOp::verifySymbolUses(SymbolTableCollection &symbols) {
  for (FlatSymbolRefAttr end : {getFromAttr(), getToAttr()})
    if (!symbols.lookupSymbolIn<CoreOp>((*this)->getParentOp(), end))
      return emitOpError() << "ends at " << end << ", which is not a core";
  if (getFrom() == getTo())
    return emitOpError() << "starts and ends at " << getToAttr();
  return success();
}

static LogicalResult verifyTransfer(Operation *op, FlatSymbolRefAttr name,
                                    Type type, SymbolTableCollection &symbols) {
  auto core = op->getParentOfType<CoreOp>();
  if (!core)
    return op->emitOpError("must be inside a spatial.core");
  auto channel = symbols.lookupSymbolIn<ChannelOp>(core->getParentOp(), name);
  if (!channel)
    return op->emitOpError() << "names " << name << ", which is not a channel";
  StringRef owner = isa<SendOp>(op) ? channel.getFrom() : channel.getTo();
  if (owner != core.getSymName())
    return op->emitOpError()
           << "is in @" << core.getSymName() << ", but that end of " << name
           << " is in @" << owner;
  if (type != channel.getType())
    return op->emitOpError() << "transfers " << type << ", but " << name
                             << " carries " << channel.getType();
  return success();
}

LogicalResult SendOp::verifySymbolUses(SymbolTableCollection &symbols) {
  return verifyTransfer(*this, getChannelAttr(), getValue().getType(), symbols);
}

LogicalResult ReceiveOp::verifySymbolUses(SymbolTableCollection &symbols) {
  return verifyTransfer(*this, getChannelAttr(), getType(), symbols);
}
