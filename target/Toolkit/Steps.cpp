//===- Steps.cpp - Fields decoded for the emulator ------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "Steps.h"

#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace espalier;
using namespace espalier::toolkit;

std::string toolkit::describeCell(CellId cell) {
  unsigned processor = cell / cellsPerProcessor,
           index = cell % cellsPerProcessor;
  if (index < numRegisters)
    return formatv("r{0} of processor {1}", index, processor);
  if (index >= ownFlagCell)
    return formatv("the flag of processor {0}{1}", processor,
                   index == ownFlagCell ? "" : " as the others see it");
  index -= numRegisters;
  return formatv("{0} a{1} of processor {2}",
                 getName(Side(index / numAddressRegisters)),
                 index % numAddressRegisters, processor);
}

std::string toolkit::describeWord(unsigned bankIndex, int32_t address) {
  return formatv("word {0} of the {1} bank of processor {2}", address,
                 getName(Side(bankIndex % numSides)), bankIndex / numSides);
}

static void decodeInstruction(const Machine &machine,
                              const Instruction &instruction, uint8_t processor,
                              Cycle &cycle) {
  auto getRegister = [&](uint8_t number, unsigned first = 0) {
    return number == noRegister ? noCell : getCell(processor, first + number);
  };
  if (const Arithmetic &op = instruction.arithmetic;
      op.opcode != Opcode::None) {
    cycle.steps.push_back(
        {.opcode = op.opcode,
         .processor = processor,
         .latency = uint8_t(machine.getLatency(getUnit(op.opcode))),
         .result = getRegister(op.result),
         .lhs = getRegister(op.lhs),
         .rhs = getRegister(getNumOperands(op.opcode) == 2 ? op.rhs : op.lhs),
         .origin = op.origin});
    cycle.flops += is_contained({Opcode::FAdd, Opcode::FSub, Opcode::FMul,
                                 Opcode::FDiv, Opcode::FRem, Opcode::FSqrt},
                                op.opcode);
  }
  for (Side side : bothSides) {
    unsigned first = numRegisters + unsigned(side) * numAddressRegisters;
    if (const Transfer &op = instruction.getTransfer(side);
        op.kind != Transfer::Kind::None)
      cycle.steps.push_back({.kind = Step::Kind(op.kind),
                             .processor = processor,
                             .latency = uint8_t(machine.transferLatency),
                             .result = getRegister(op.reg),
                             .lhs = getRegister(op.addressRegister, first),
                             .constant = uint16_t(op.constant.offset),
                             .bank = uint8_t(getBankIndex({processor, side})),
                             .origin = op.origin});
    if (const AddressOperation &op = instruction.getAddressOperation(side);
        op.kind != AddressOperation::Kind::None)
      cycle.steps.push_back(
          {.kind = Step::Kind(unsigned(Step::Kind::Put) + unsigned(op.kind)),
           .processor = processor,
           .latency = addressLatency,
           .result = getRegister(op.result, first),
           .lhs = getRegister(op.lhs, first),
           .rhs = getRegister(op.rhs, first),
           .constant = uint16_t(op.constant.offset),
           .origin = op.origin});
  }
}

std::vector<Cycle> toolkit::decodeCycles(const Image &image) {
  std::vector<Cycle> cycles(image.code.size());
  for (auto [bundle, cycle] : zip_equal(image.code, cycles)) {
    cycle.control = bundle.control;
    for (auto [processor, instruction] : enumerate(bundle.instructions))
      decodeInstruction(image.machine, instruction, processor, cycle);
  }
  return cycles;
}
