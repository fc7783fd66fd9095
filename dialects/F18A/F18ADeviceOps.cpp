//===- F18ADeviceOps.cpp - Verifiers of the device ops --------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "espalier/Dialect/F18A/F18AOps.h"
#include "target/GA144/Pins.h"

using namespace mlir;
using namespace espalier;
using namespace espalier::f18a;

LogicalResult ReadPinOp::verify() {
  if (getPin() == 0 ? ga144::getWakePin(getId()).has_value()
                    : getPin() < ga144::getNumDigitalPins(getId()))
    return success();
  return emitOpError() << "reads pin " << getPin() << ", which node "
                       << getId().str() << " does not have";
}

LogicalResult AwaitPinOp::verify() {
  if (ga144::getWakePin(getId()))
    return success();
  return emitOpError() << "is on node " << getId().str()
                       << ", which has no pin to wait for";
}

LogicalResult ReadAnalogOp::verify() {
  if (ga144::isAnalog(getId()))
    return success();
  return emitOpError() << "is on node " << getId().str()
                       << ", which is not analog";
}

LogicalResult InvokeOp::verify() {
  if (getNumOperands() <= maxValues && getNumResults() <= maxValues)
    return success();
  return emitOpError() << "can have at most " << maxValues
                       << " arguments and as many results";
}
