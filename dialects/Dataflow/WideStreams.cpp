//===- WideStreams.cpp - Numbers that cross as limbs ----------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "WideStreams.h"
#include "mlir/IR/Builders.h"
#include "target/Host/Limbs.h"

using namespace mlir;
using namespace espalier;
using dataflow::WideStreams;

static constexpr std::pair<StringLiteral, unsigned WideStreams::*> widths[] = {
    {"dataflow.input_bits", &WideStreams::inputBits},
    {"dataflow.output_bits", &WideStreams::outputBits}};

FailureOr<WideStreams> WideStreams::get(ModuleOp module) {
  WideStreams streams;
  for (auto [name, bits] : widths) {
    if (!module->hasAttr(name))
      continue;
    auto number = module->getAttrOfType<IntegerAttr>(name);
    if (!number || !host::isWideWidth(number.getValue().getLimitedValue()))
      return emitError(module.getLoc())
             << "'" << name << "' must be an integer from " << host::minWideBits
             << " to " << host::maxWideBits;
    streams.*bits = number.getValue().getZExtValue();
  }
  return streams;
}

void WideStreams::attachTo(ModuleOp module) const {
  for (auto [name, bits] : widths)
    if (this->*bits)
      module->setAttr(name, Builder(module).getI64IntegerAttr(this->*bits));
}
