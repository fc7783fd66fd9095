//===- PortPromises.h - What comes in at a node's ports -------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//
//
// The code generator knows ranges that the instructions do not show, from
// `assume` and from other cores. It passes them on as attributes of a node:
//
//   f18a.node 701 attributes {f18a.assume_up = array<i32: 0, 255>} { ... }
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_COMMON_PORTPROMISES_H
#define ESPALIER_PASSES_COMMON_PORTPROMISES_H

#include "espalier/Dialect/F18A/F18AOps.h"

namespace espalier {

/// Signed bounds, both included, of every word that a node reads from a port.
struct PortPromise {
  int32_t min = ga144::toSigned(ga144::signBit);
  int32_t max = ga144::signBit - 1;

  friend bool operator==(PortPromise, PortPromise) = default;
};

/// Fails, with an error, if the attribute is not a range.
mlir::FailureOr<PortPromise> getPortPromise(f18a::NodeOp node,
                                            ga144::Port port);

void setPortPromise(f18a::NodeOp node, ga144::Port port, PortPromise promise);

} // namespace espalier

#endif // ESPALIER_PASSES_COMMON_PORTPROMISES_H
