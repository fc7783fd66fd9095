//===- Semantics.h - What the arithmetic unit computes ----------*- C++ -*-===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_TARGET_TOOLKIT_SEMANTICS_H
#define ESPALIER_TARGET_TOOLKIT_SEMANTICS_H

#include "espalier/Target/Toolkit/ISA.h"

#include "llvm/ADT/bit.h"

#include <cmath>

namespace espalier::toolkit {

/// `evaluate`, for the emulator to inline.
LLVM_ATTRIBUTE_ALWAYS_INLINE uint64_t compute(Opcode opcode, uint64_t a,
                                              uint64_t b, bool flag) {
  constexpr uint64_t sign = uint64_t(1) << 63;
  auto bits = [](double value) { return llvm::bit_cast<uint64_t>(value); };
  auto x = llvm::bit_cast<double>(a), y = llvm::bit_cast<double>(b);
  auto i = int64_t(a), j = int64_t(b);
  switch (opcode) {
  case Opcode::None:
  case Opcode::Move:
    return a;
  case Opcode::Select:
    return flag ? a : b;
  case Opcode::FAdd:
    return bits(x + y);
  case Opcode::FSub:
    return bits(x - y);
  case Opcode::FNeg:
    return a ^ sign;
  case Opcode::FAbs:
    return a & ~sign;
  case Opcode::FMin:
    return x < y ? a : y < x ? b : x == y ? a | b : bits(x + y);
  case Opcode::FMax:
    return x > y ? a : y > x ? b : x == y ? a & b : bits(x + y);
  case Opcode::FRound:
    return bits(std::nearbyint(x));
  case Opcode::FToI:
    if (std::fabs(x) < 0x1p63)
      return int64_t(x);
    return std::isnan(x) ? 0 : x < 0 ? sign : ~sign;
  case Opcode::IToF:
    return bits(double(i));
  case Opcode::IAdd:
    return a + b;
  case Opcode::ISub:
    return a - b;
  case Opcode::And:
    return a & b;
  case Opcode::Or:
    return a | b;
  case Opcode::Xor:
    return a ^ b;
  case Opcode::Shl:
    return a << b % 64;
  case Opcode::Shr:
    return a >> b % 64;
  case Opcode::Sar:
    return i >> b % 64;
  case Opcode::FEq:
    return x == y;
  case Opcode::FNe:
    return x != y;
  case Opcode::FLt:
    return x < y;
  case Opcode::FLe:
    return x <= y;
  case Opcode::IEq:
    return a == b;
  case Opcode::INe:
    return a != b;
  case Opcode::ILt:
    return i < j;
  case Opcode::ILe:
    return i <= j;
  case Opcode::ULt:
    return a < b;
  case Opcode::ULe:
    return a <= b;
  case Opcode::FMul:
    return bits(x * y);
  case Opcode::IMul:
    return a * b;
  case Opcode::FDiv:
    return bits(x / y);
  case Opcode::FRem:
    return bits(std::fmod(x, y));
  case Opcode::FSqrt:
    return bits(std::sqrt(x));
  case Opcode::IDiv:
    return j == 0 ? ~b : j == -1 ? -a : i / j;
  case Opcode::IRem:
    return j == 0 ? a : j == -1 ? 0 : i % j;
  case Opcode::UDiv:
    return b == 0 ? ~b : a / b;
  case Opcode::URem:
    return b == 0 ? a : a % b;
  }
  llvm_unreachable("unknown opcode");
}

} // namespace espalier::toolkit

#endif // ESPALIER_TARGET_TOOLKIT_SEMANTICS_H
