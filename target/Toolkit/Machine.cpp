//===- Machine.cpp - The Toolkit's sizes and times ------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "espalier/Target/Toolkit/Machine.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace espalier::toolkit;

ArrayRef<Machine::Parameter> Machine::getParameters() {
  static constexpr Parameter parameters[] = {
      {"processors", &Machine::processors, 1, maxProcessors},
      {"buses", &Machine::buses, 1, maxBuses},
      {"add_latency", &Machine::addLatency, 1, maxLatency},
      {"multiply_latency", &Machine::multiplyLatency, 1, maxLatency},
      {"divide_latency", &Machine::divideLatency, 1, maxLatency},
      {"divide_block", &Machine::divideBlock, 0, maxLatency},
      {"transfer_latency", &Machine::transferLatency, 1, maxLatency},
      {"bus_latency", &Machine::busLatency, 1, maxLatency},
      {"bus_interval", &Machine::busInterval, 1, maxLatency},
      {"flag_delay", &Machine::flagDelay, 0, maxLatency}};
  return parameters;
}

Error Machine::set(StringRef name, int64_t value) {
  for (const Parameter &parameter : getParameters()) {
    if (parameter.name != name)
      continue;
    if (value < parameter.min || value > parameter.max)
      return createStringError(formatv("{0} must be {1} to {2}, not {3}", name,
                                       parameter.min, parameter.max, value));
    this->*parameter.field = value;
    return Error::success();
  }
  auto names = map_range(getParameters(),
                         [](const Parameter &known) { return known.name; });
  return createStringError("the machine has no parameter '" + name +
                           "'; it has " + join(names, ", "));
}

Error Machine::set(StringRef assignments) {
  SmallVector<StringRef> parts;
  assignments.split(parts, ',', -1, /*KeepEmpty=*/false);
  for (StringRef part : parts) {
    auto [name, text] = part.split('=');
    int64_t value = 0;
    if (text.trim().getAsInteger(10, value))
      return createStringError("expected NAME=NUMBER, not '" + part + "'");
    if (Error error = set(name.trim(), value))
      return error;
  }
  return Error::success();
}
