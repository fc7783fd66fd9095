//===- Machine.h - The Toolkit's sizes and times ----------------*- C++ -*-===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//
//
// An operation issued in cycle t reads its operands in t. With latency L, its
// result replaces the destination for operations issued in t+L or later; until
// then the old value is read. docs/toolkit.md says which figures are assumed.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_TARGET_TOOLKIT_MACHINE_H
#define ESPALIER_TARGET_TOOLKIT_MACHINE_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

namespace espalier::toolkit {

constexpr unsigned maxProcessors = 12;
constexpr unsigned maxBuses = 8;
constexpr unsigned maxLatency = 30;
constexpr unsigned numRegisters = 32;
/// On each side.
constexpr unsigned numAddressRegisters = 16;
constexpr unsigned bankWords = 16384;
constexpr unsigned controlStoreWords = 16384;
constexpr unsigned returnStackDepth = 16;
/// The instructions that still run after a jump, branch, call or return.
constexpr unsigned delaySlots = 2;
/// The constants of an instruction are unsigned and have 14 bits.
constexpr unsigned maxConstant = 16383;
/// From a store to a load that sees it.
constexpr unsigned storeLatency = 1;
/// Of an operation of an address unit.
constexpr unsigned addressLatency = 1;

/// Each side has a bank, an address unit, a register port and its buses.
enum class Side : uint8_t { Left, Right };
constexpr unsigned numSides = 2;
constexpr Side bothSides[] = {Side::Left, Side::Right};

constexpr llvm::StringRef getName(Side side) {
  return side == Side::Left ? "left" : "right";
}

/// Buses are numbered from 0, and alternate between the sides.
constexpr Side getSideOfBus(unsigned bus) { return Side(bus % numSides); }

/// The parts that compute. The divider is the multiplier at slower work.
enum class Unit : uint8_t { Adder, Multiplier, Divider };

struct Machine {
  unsigned processors = 8;
  unsigned buses = 2;
  /// Also from a comparison to the processor's own view of its flag.
  unsigned addLatency = 3;
  unsigned multiplyLatency = 3;
  unsigned divideLatency = 7;
  /// After a divider operation in t, neither the multiplier nor the divider
  /// accepts anything in t+1..t+divideBlock.
  unsigned divideBlock = 4;
  /// Of a side transfer into a register or an address register.
  unsigned transferLatency = 2;
  /// A value sent in t can be received in t+busLatency only.
  unsigned busLatency = 1;
  /// After a send in t, the bus takes the next in t+busInterval.
  unsigned busInterval = 2;
  /// How much later than its owner the other processors see a flag.
  unsigned flagDelay = 3;

  unsigned getLatency(Unit unit) const {
    return unit == Unit::Adder        ? addLatency
           : unit == Unit::Multiplier ? multiplyLatency
                                      : divideLatency;
  }

  /// From a comparison to a branch on it. All processors branch together.
  unsigned getBranchLatency() const {
    return addLatency + (processors > 1 ? flagDelay : 0);
  }

  /// A field as options, assembly, images and attributes name it.
  struct Parameter {
    llvm::StringLiteral name;
    unsigned Machine::*field;
    unsigned min, max;
  };
  static llvm::ArrayRef<Parameter> getParameters();

  /// Sets the parameter `name`, unless there is none or `value` is outside its
  /// range.
  llvm::Error set(llvm::StringRef name, int64_t value);

  /// Sets the parameters in a list such as `buses=4,add_latency=2`.
  llvm::Error set(llvm::StringRef assignments);

  friend bool operator==(const Machine &, const Machine &) = default;
};

} // namespace espalier::toolkit

#endif // ESPALIER_TARGET_TOOLKIT_MACHINE_H
