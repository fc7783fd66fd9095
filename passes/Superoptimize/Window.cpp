//===- Window.cpp - The problem of improving straight code ----------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "Window.h"

#include "llvm/ADT/STLExtras.h"

using namespace espalier;
using namespace espalier::superopt;

Range PortRanges::lookup(Word address) const {
  for (ga144::Port port : ga144::allPorts)
    if ((address & ga144::addressMask) == ga144::getAddress(port))
      return (*this)[unsigned(port)];
  return {};
}

LiveSet &LiveSet::operator|=(const LiveSet &other) {
  for (Register reg = 0; reg < numRegisters; ++reg)
    bits[reg] |= other.bits[reg];
  ram |= other.ram;
  return *this;
}

llvm::SmallVector<Piece, 16> superopt::splitIntoPieces(CodeRef code) {
  // The number, the `push` and the end.
  constexpr unsigned loopOverhead = 3;
  llvm::SmallVector<Piece, 16> pieces;
  while (!code.empty()) {
    unsigned length =
        code.back().isLoopEnd() ? code.back().literal.offset + loopOverhead : 1;
    pieces.push_back({code.take_back(length)});
    code = code.drop_back(length);
  }
  std::reverse(pieces.begin(), pieces.end());
  return pieces;
}

Code superopt::unroll(CodeRef code) {
  Code flat;
  for (Piece piece : splitIntoPieces(code))
    for (unsigned pass = 0; pass < piece.getPasses(); ++pass)
      llvm::append_range(flat, piece.getBody());
  llvm::erase(flat, Instruction{Opcode::Nop});
  return flat;
}

bool superopt::contains(CodeRef code, Opcode opcode) {
  return llvm::any_of(code, [&](Instruction instruction) {
    return instruction.opcode == opcode;
  });
}
