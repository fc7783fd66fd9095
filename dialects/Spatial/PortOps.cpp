//===- PortOps.cpp - Processes as programs of their own -------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "PortOps.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/OpImplementation.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace espalier;
using namespace espalier::spatial;

SmallVector<unsigned> spatial::getPorts(Operation *op) {
  using Ports = SmallVector<unsigned>;
  return TypeSwitch<Operation *, Ports>(op)
      .Case<GetOp, PutOp, SyncOp>([](auto op) { return Ports{op.getPort()}; })
      .Case([](PollOp op) { return Ports(op.getPorts()); })
      .Default(Ports());
}

LogicalResult ProcessOp::verifyRegions() {
  if (!llvm::hasSingleElement(*getBody()) || !isa<ModuleOp>(getBody()->front()))
    return emitOpError("must hold one module and nothing else");
  return success();
}

LogicalResult LinkOp::verifySymbolUses(SymbolTableCollection &symbols) {
  for (FlatSymbolRefAttr end : {getFromAttr(), getToAttr()})
    if (!symbols.lookupNearestSymbolFrom<ProcessOp>(*this, end))
      return emitOpError() << "ends at " << end << ", which is not a process";
  if (getFrom() == getTo())
    return emitOpError() << "starts and ends at " << getToAttr();
  return success();
}

LogicalResult PollOp::verify() {
  if (getPorts().empty())
    return emitOpError("needs a port");
  if (!getGuards().empty() && getGuards().size() != getPorts().size())
    return emitOpError() << "has " << getGuards().size() << " guards for "
                         << getPorts().size() << " ports";
  return success();
}

#define GET_OP_CLASSES
#include "espalier/Dialect/Spatial/PortOps.cpp.inc"
