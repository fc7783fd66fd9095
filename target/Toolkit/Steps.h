//===- Steps.h - Fields decoded for the emulator ----------------*- C++ -*-===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//
//
// All registers, address registers and flags of the machine are cells of one
// array, so that one mechanism times and checks every write.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_TARGET_TOOLKIT_STEPS_H
#define ESPALIER_TARGET_TOOLKIT_STEPS_H

#include "Image.h"

namespace espalier::toolkit {

using CellId = uint16_t;
constexpr CellId noCell = 0xFFFF;

/// A processor's cells are its registers, its address registers by side, its
/// flag, and that flag as the others see it.
constexpr unsigned ownFlagCell = numRegisters + numSides * numAddressRegisters;
constexpr unsigned sharedFlagCell = ownFlagCell + 1;
constexpr unsigned cellsPerProcessor = sharedFlagCell + 1;

constexpr CellId getCell(unsigned processor, unsigned index) {
  return processor * cellsPerProcessor + index;
}

/// As in "r3 of processor 1".
std::string describeCell(CellId cell);

constexpr unsigned getBankIndex(Bank bank) {
  return bank.processor * numSides + unsigned(bank.side);
}

/// As in "word 3 of the left bank of processor 1".
std::string describeWord(unsigned bankIndex, int32_t address);

/// One field of an instruction.
struct Step {
  enum class Kind : uint8_t {
    // In the order of Transfer::Kind.
    Arithmetic,
    Load,
    Store,
    Send,
    Receive,
    ToAddress,
    FromAddress,
    Get,
    Put,
    // In the order of AddressOperation::Kind.
    SetAddress,
    AddAddress,
    SubtractAddress,
  };

  Kind kind = Kind::Arithmetic;
  Opcode opcode = Opcode::None;
  uint8_t processor = 0;
  uint8_t latency = 0;
  /// A transfer has its register in `result` and its address register in `lhs`.
  CellId result = noCell, lhs = noCell, rhs = noCell;
  uint16_t constant = 0;
  uint8_t bank = 0;
  Origin origin = noOrigin;
};

/// The steps at one address.
struct Cycle {
  std::vector<Step> steps;
  Control control;
  unsigned flops = 0;
};

std::vector<Cycle> decodeCycles(const Image &image);

} // namespace espalier::toolkit

#endif // ESPALIER_TARGET_TOOLKIT_STEPS_H
