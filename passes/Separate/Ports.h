//===- Ports.h - The ports of a process, in its network -------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//
//
// What lies beyond a port is a core without code, on the place that was kept
// for it, with one channel from the process and one to it.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_SEPARATE_PORTS_H
#define ESPALIER_PASSES_SEPARATE_PORTS_H

#include "espalier/Dialect/Spatial/SpatialOps.h"

namespace espalier {

inline std::string getPortName(unsigned port) {
  return "port" + std::to_string(port);
}
inline std::string getPortChannelName(unsigned port, bool isOutward) {
  return getPortName(port) + (isOutward ? "_out" : "_in");
}

/// Turns the port ops in the cores of `network` into transfers, and erases the
/// `spatial.port`s of its module.
void connectPorts(spatial::NetworkOp network);

} // namespace espalier

#endif // ESPALIER_PASSES_SEPARATE_PORTS_H
