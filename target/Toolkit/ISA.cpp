//===- ISA.cpp - The fields of a long instruction -------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "espalier/Target/Toolkit/ISA.h"

#include "Semantics.h"

using namespace llvm;
using namespace espalier;

StringRef toolkit::getName(Opcode opcode) {
  static constexpr StringLiteral names[] = {
      "nop",  "move",   "select", "fadd", "fsub", "fneg", "fabs", "fmin",
      "fmax", "fround", "ftoi",   "itof", "iadd", "isub", "and",  "or",
      "xor",  "shl",    "shr",    "sar",  "feq",  "fne",  "flt",  "fle",
      "ieq",  "ine",    "ilt",    "ile",  "ult",  "ule",  "fmul", "imul",
      "fdiv", "frem",   "fsqrt",  "idiv", "irem", "udiv", "urem"};
  static_assert(std::size(names) == unsigned(Opcode::URem) + 1);
  return names[unsigned(opcode)];
}

uint64_t toolkit::evaluate(Opcode opcode, uint64_t lhs, uint64_t rhs,
                           bool flag) {
  return compute(opcode, lhs, rhs, flag);
}
