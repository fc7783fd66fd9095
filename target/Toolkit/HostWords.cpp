//===- HostWords.cpp - The host's side of input and output ----------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "HostWords.h"

using namespace llvm;
using namespace espalier;
using namespace espalier::toolkit;

static APFloat roundTo(APFloat number, const fltSemantics &semantics) {
  bool losesInfo = false;
  number.convert(semantics, APFloat::rmNearestTiesToEven, &losesInfo);
  return number;
}

std::optional<uint64_t> toolkit::readWord(const Format &format,
                                          host::InputStream &input) {
  if (format.kind == Format::Kind::Integer) {
    std::optional<APInt> number = input.readInteger(format.width);
    if (!number)
      return std::nullopt;
    return format.width == 1 ? number->getZExtValue() : number->getSExtValue();
  }
  std::optional<APFloat> number =
      input.readFloat(APFloat::EnumToSemantics(format.semantics));
  if (!number)
    return std::nullopt;
  return roundTo(*number, APFloat::IEEEdouble())
      .bitcastToAPInt()
      .getZExtValue();
}

void toolkit::writeWord(const Format &format, uint64_t word,
                        host::OutputStream &output) {
  output.writeText(format.before);
  if (format.kind == Format::Kind::Integer)
    output.writeInteger(APInt(64, word).trunc(format.width), "");
  else if (format.kind == Format::Kind::Float)
    output.writeFloat(roundTo(APFloat(bit_cast<double>(word)),
                              APFloat::EnumToSemantics(format.semantics)),
                      "");
  output.writeText(format.after);
}
