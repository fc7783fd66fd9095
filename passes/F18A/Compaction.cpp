//===- Compaction.cpp - Making finished code smaller ----------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "Compaction.h"

#include "llvm/ADT/BitVector.h"

using namespace llvm;
using namespace espalier;
using namespace espalier::f18a;
using namespace espalier::f18a::codegen;
using enum ga144::Opcode;

static bool fallsThrough(const Step &step) {
  return !step.is(Jump) && !step.is(Return);
}

std::vector<unsigned> codegen::findLabels(const Code &code) {
  std::vector<unsigned> positions(code.numLabels);
  for (auto [index, step] : enumerate(code.steps))
    if (step.isLabel())
      positions[step.item.operand.label] = index;
  return positions;
}

static void threadJumps(Code &code) {
  std::vector<const Step *> landing(code.numLabels);
  const Step *next = nullptr;
  for (const Step &step : reverse(code.steps)) {
    if (step.isLabel())
      landing[step.item.operand.label] = next;
    else
      next = &step;
  }

  // Backwards, so that a chain of forward jumps is followed to its end.
  next = nullptr;
  for (Step &step : reverse(code.steps)) {
    if (step.isLabel())
      continue;
    if (step.is(Call) && next->is(Return))
      step.item.opcode = Jump;
    next = &step;
    const Step *target =
        step.hasLabelTarget() ? landing[step.item.operand.label] : nullptr;
    if (!target || step.is(Next))
      continue;
    if (target->is(Jump) && (step.is(Jump) || target->hasLabelTarget()))
      step.item.operand = target->item.operand;
    else if (target->is(Return) && step.is(Jump))
      step.item = Item::instruction(Return, step.item.origin);
  }
}

/// Lays out what can be reached, in order, except that code which nothing falls
/// into follows the first jump to it and saves that jump. Numbers the remaining
/// labels afresh.
static void layOut(Code &code) {
  const Steps &steps = code.steps;
  std::vector<unsigned> positions = findLabels(code);
  BitVector reached(steps.size());
  for (SmallVector<unsigned> pending = {0}; !pending.empty();) {
    for (unsigned index = pending.pop_back_val(); !reached[index]; ++index) {
      reached.set(index);
      if (steps[index].hasLabelTarget())
        pending.push_back(positions[steps[index].item.operand.label]);
      if (!fallsThrough(steps[index]))
        break;
    }
  }

  Steps kept;
  kept.reserve(steps.size());
  for (int index = 0; index >= 0;) {
    const Step &step = steps[index];
    reached.reset(index);
    if (step.is(Jump) && step.hasLabelTarget()) {
      unsigned target = positions[step.item.operand.label];
      while (target > 0 && reached[target - 1] && steps[target - 1].isLabel())
        --target;
      if (reached[target] &&
          !(reached[target - 1] && fallsThrough(steps[target - 1]))) {
        index = target;
        continue;
      }
    }
    kept.push_back(step);
    index = fallsThrough(step) ? index + 1 : reached.find_first();
  }

  std::vector<LabelId> numbers(code.numLabels, ga144::noLabel);
  code.numLabels = 0;
  for (const Step &step : kept)
    if (step.hasLabelTarget() &&
        numbers[step.item.operand.label] == ga144::noLabel)
      numbers[step.item.operand.label] = code.addLabel();
  for (Step &step : kept)
    if (LabelId &label = step.item.operand.label; label != ga144::noLabel)
      label = numbers[label];
  erase_if(kept, [](const Step &step) {
    return step.isLabel() && step.item.operand.isConstant();
  });
  code.steps = std::move(kept);
}

Code codegen::shortenJumps(Code code) {
  threadJumps(code);
  layOut(code);
  return code;
}

std::optional<Code> codegen::copyTail(const Code &original, unsigned index) {
  constexpr unsigned maxLength = 16;
  const Step &jump = original.steps[index];
  if (!jump.is(Jump) || !jump.hasLabelTarget())
    return std::nullopt;

  Code code = original;
  Steps &steps = code.steps;
  auto last = find_if(steps, [&](const Step &step) {
    return step.isLabel() && step.item.operand == jump.item.operand;
  });
  Steps tail;
  // The part of the original's runs that the copy takes over.
  float share = 0;
  while (tail.empty() || tail.back().is(Call) ||
         !ga144::isControl(tail.back().item.opcode)) {
    ++last;
    if (last == steps.begin() + index || tail.size() == maxLength ||
        last->item.verbatim)
      return std::nullopt;
    if (last->isLabel())
      continue;
    share =
        last->frequency > jump.frequency ? jump.frequency / last->frequency : 1;
    tail.push_back(*last);
    tail.back().frequency *= share;
    last->frequency *= 1 - share;
  }

  if (fallsThrough(*last)) {
    // Where the branch is not taken, the copy rejoins the original.
    Step label = *++last, rejoin = label;
    label.item = Item::label(code.addLabel(), jump.item.origin);
    rejoin.item = Item::branch(Jump, label.item.operand, jump.item.origin);
    rejoin.frequency =
        share * std::find_if_not(last, steps.end(), std::mem_fn(&Step::isLabel))
                    ->frequency;
    tail.push_back(rejoin);
    index += last <= steps.begin() + index;
    steps.insert(last, label);
  }
  steps.insert(steps.erase(steps.begin() + index), tail.begin(), tail.end());
  return shortenJumps(std::move(code));
}
