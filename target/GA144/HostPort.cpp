//===- HostPort.cpp - Numbers as words of the host port -------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "Emulator.h"

using namespace espalier;
using namespace espalier::ga144;

WordReader ga144::makeReader(host::InputStream &input, unsigned bits) {
  input.splitIntoLimbs(bits > wordBits ? bits : 0);
  return [&input, width = std::min(bits, wordBits)]() -> std::optional<Word> {
    std::optional<llvm::APInt> number = input.readInteger(width);
    if (!number)
      return std::nullopt;
    return (width == 1 ? *number : number->sext(wordBits)).getZExtValue();
  };
}

WordWriter ga144::makeWriter(host::OutputStream &output, unsigned bits) {
  output.joinLimbs(bits > wordBits ? bits : 0);
  return [&output](Word word) {
    output.writeInteger(llvm::APInt(wordBits, word));
  };
}

void RunOptions::connect(const HostInterface &host, host::InputStream &input,
                         host::OutputStream &output, unsigned inputWidth) {
  unsigned wideBits = host.input ? host.input->bits : 0;
  read = makeReader(input, wideBits ? wideBits : inputWidth);
  write = makeWriter(output, host.output ? host.output->bits : 0);
}
