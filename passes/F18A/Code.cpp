//===- Code.cpp - Instructions with their profile -------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "Code.h"

#include "target/GA144/Packer.h"

using namespace espalier;
using namespace espalier::f18a;
using namespace espalier::f18a::codegen;

static std::optional<Operand> toOperand(std::optional<Word> word) {
  return word ? std::optional(Operand::constant(*word)) : std::nullopt;
}

void Code::bindPorts(llvm::ArrayRef<Word> addresses) {
  auto bind = [&](Word &word) {
    if (word & portTag)
      word = addresses[word - portTag];
  };
  for (Step &step : steps)
    bind(step.item.operand.offset);
  for (std::optional<Word> *initial : {&initialA, &initialB})
    if (*initial)
      bind(**initial);
}

void Code::writeTo(ga144::NodeProgram &node) const {
  LabelId entry = numLabels;
  node.labels.resize(numLabels + 1);
  node.entry = Operand::address(entry);
  node.a = toOperand(initialA);
  node.b = toOperand(initialB);
  node.items.assign(data.begin(), data.end());
  node.items.push_back(Item::label(entry, node.origin));
  for (const Step &step : steps)
    node.items.push_back(step.item);
}

Cost codegen::measure(const Code &code, ga144::NodeProgram &scratch) {
  code.writeTo(scratch);
  // A last item that starts a word has the size for its address.
  scratch.items.push_back(Item::data(Operand()));
  std::vector<ga144::Placement> placements = ga144::getPlacements(scratch);

  Cost cost{placements.back().address};
  auto placement = placements.begin() + code.data.size() + 1;
  float previous = 1;
  for (const Step &step : code.steps) {
    // Padding before a loop runs as seldom as the code that precedes it.
    cost.ticks += std::min(previous, step.frequency) * placement->nopsBefore *
                  double(ga144::getTicks(Opcode::Nop));
    if (!step.isLabel()) {
      cost.ticks += step.frequency * double(ga144::getTicks(placement->opcode));
      previous = step.frequency;
    }
    ++placement;
  }
  return cost;
}

int codegen::getDataEffect(Opcode opcode) {
  using enum Opcode;
  if (ga144::isFetch(opcode) ||
      llvm::is_contained({Dup, Pop, Over, GetA}, opcode))
    return 1;
  if (ga144::isStore(opcode) ||
      llvm::is_contained({Add, And, Xor, Drop, Push, SetA, SetB}, opcode))
    return -1;
  return 0;
}

int codegen::getReturnEffect(Opcode opcode) {
  using enum Opcode;
  if (opcode == Push)
    return 1;
  return llvm::is_contained({Pop, Next, MicroNext}, opcode) ? -1 : 0;
}
