//===- OutputStream.cpp - Numbers that read back exactly ------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "espalier/Target/Host/Streams.h"

#include "llvm/ADT/SmallString.h"

#include <array>
#include <charconv>

using namespace llvm;
using namespace espalier::host;

void OutputStream::writeInteger(const APInt &value) {
  value.print(os, /*isSigned=*/value.getBitWidth() > 1);
  os << '\n';
}

void OutputStream::writeFloat(const APFloat &value) {
  // The sign and payload of a NaN differ between machines.
  if (value.isNaN()) {
    os << "nan\n";
    return;
  }
  // A narrower float prints as the double it equals, which is exact for a
  // reader of either type.
  APFloat wide = value;
  bool losesInfo = false;
  wide.convert(APFloat::IEEEdouble(), APFloat::rmNearestTiesToEven, &losesInfo);
  if (losesInfo) {
    SmallString<64> digits;
    value.toString(digits);
    os << digits << '\n';
    return;
  }
  std::array<char, 32> digits;
  char *end =
      std::to_chars(digits.begin(), digits.end(), wide.convertToDouble()).ptr;
  os << StringRef(digits.data(), end - digits.data()) << '\n';
}
