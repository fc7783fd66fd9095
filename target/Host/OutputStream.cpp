//===- OutputStream.cpp - Numbers that read back exactly ------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "Limbs.h"
#include "espalier/Target/Host/Streams.h"

#include "llvm/ADT/SmallString.h"

#include <array>
#include <charconv>

using namespace llvm;
using namespace espalier::host;

void OutputStream::writeInteger(const APInt &value, StringRef end) {
  unsigned bits = wide.getBitWidth();
  if (bits) {
    wide.insertBits(value.zextOrTrunc(std::min(limbBits, bits - numWritten)),
                    numWritten);
    numWritten += limbBits;
    if (numWritten < bits)
      return;
    numWritten = 0;
  }
  const APInt &number = bits ? wide : value;
  number.print(os, /*isSigned=*/number.getBitWidth() > 1);
  os << end;
}

void OutputStream::writeFloat(const APFloat &value, StringRef end) {
  // The sign and payload of a NaN differ between machines.
  if (value.isNaN()) {
    os << "nan" << end;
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
    os << digits << end;
    return;
  }
  std::array<char, 32> digits;
  char *last =
      std::to_chars(digits.begin(), digits.end(), wide.convertToDouble()).ptr;
  os << StringRef(digits.data(), last - digits.data()) << end;
}
