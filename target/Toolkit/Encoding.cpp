//===- Encoding.cpp - Instructions as bits --------------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "Encoding.h"

using namespace llvm;
using namespace espalier;
using namespace espalier::toolkit;

/// Calls `visit(value, width, limit)` for each part, from bit 0 up. `limit` is
/// the last value that means something. A register that is absent has all bits
/// set, which is why each has a bit to spare.
template <typename Visit>
static void visitParts(Instruction &instruction, Control &control,
                       Visit visit) {
  auto visitRegister = [&](uint8_t &number) {
    visit(number, 6, numRegisters - 1);
  };
  auto visitAddressRegister = [&](uint8_t &number) {
    visit(number, 5, numAddressRegisters - 1);
  };
  auto visitConstant = [&](Constant &constant) {
    visit(constant.offset, 14, maxConstant);
  };

  Arithmetic &arithmetic = instruction.arithmetic;
  visit(arithmetic.opcode, 6, unsigned(Opcode::URem));
  for (uint8_t *number : {&arithmetic.result, &arithmetic.lhs, &arithmetic.rhs})
    visitRegister(*number);
  for (Transfer &transfer : instruction.transfers) {
    visit(transfer.kind, 4, unsigned(Transfer::Kind::Put));
    visitRegister(transfer.reg);
    visitAddressRegister(transfer.addressRegister);
    visitConstant(transfer.constant);
  }
  for (AddressOperation &operation : instruction.addressOperations) {
    visit(operation.kind, 2, unsigned(AddressOperation::Kind::Subtract));
    for (uint8_t *number : {&operation.result, &operation.lhs, &operation.rhs})
      visitAddressRegister(*number);
    visitConstant(operation.constant);
  }
  visit(control.kind, 3, unsigned(Control::Kind::Halt));
  visit(control.processor, 4, maxProcessors - 1);
  visitConstant(control.target);
}

APInt toolkit::encode(Instruction instruction, Control control) {
  APInt word(instructionBits, 0);
  unsigned position = 0;
  visitParts(instruction, control, [&](auto value, unsigned width, unsigned) {
    word.insertBits(unsigned(value) & maskTrailingOnes<unsigned>(width),
                    position, width);
    position += width;
  });
  return word;
}

bool toolkit::decode(const APInt &word, Instruction &instruction,
                     Control &control) {
  unsigned position = 0;
  bool isValid = true;
  visitParts(instruction, control,
             [&]<typename Part>(Part &part, unsigned width, unsigned limit) {
               uint64_t value = word.extractBitsAsZExtValue(width, position);
               position += width;
               bool isAbsent = std::is_same_v<Part, uint8_t> &&
                               value == maskTrailingOnes<unsigned>(width);
               isValid &= isAbsent || value <= limit;
               part = Part(isAbsent ? noRegister : value);
             });
  return isValid && word.getActiveBits() <= position;
}
