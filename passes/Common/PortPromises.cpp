//===- PortPromises.cpp - What comes in at a node's ports -----------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "passes/Common/PortPromises.h"

using namespace mlir;
using namespace espalier;

static std::string getPromiseName(ga144::Port port) {
  return ("f18a.assume_" + ga144::getName(port)).str();
}

FailureOr<PortPromise> espalier::getPortPromise(f18a::NodeOp node,
                                                ga144::Port port) {
  PortPromise any;
  Attribute attr = node->getDiscardableAttr(getPromiseName(port));
  if (!attr)
    return any;
  auto ends = dyn_cast<DenseI32ArrayAttr>(attr);
  if (!ends || ends.size() != 2 ||
      !llvm::is_sorted(std::array{any.min, ends[0], ends[1], any.max}))
    return emitError(node.getLoc())
           << "'" << getPromiseName(port)
           << "' must be an array<i32> of a least and a greatest signed word";
  return PortPromise{ends[0], ends[1]};
}

void espalier::setPortPromise(f18a::NodeOp node, ga144::Port port,
                              PortPromise promise) {
  if (promise != PortPromise())
    node->setDiscardableAttr(
        getPromiseName(port),
        DenseI32ArrayAttr::get(node.getContext(), {promise.min, promise.max}));
}
