//===- Compaction.cpp - Making finished code smaller ----------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "Compaction.h"

#include "llvm/ADT/BitVector.h"

#include <map>

using namespace llvm;
using namespace espalier;
using namespace espalier::f18a;
using namespace espalier::f18a::codegen;
using enum ga144::Opcode;

//===----------------------------------------------------------------------===//
// Jumps
//===----------------------------------------------------------------------===//

static bool hasLabelTarget(const Step &step) {
  return !step.isLabel() && !step.item.operand.isConstant();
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
  for (Step &step : reverse(code.steps)) {
    const Step *target =
        hasLabelTarget(step) ? landing[step.item.operand.label] : nullptr;
    if (!target || step.is(Call) || step.is(Next))
      continue;
    if (target->is(Jump) && (step.is(Jump) || hasLabelTarget(*target)))
      step.item.operand = target->item.operand;
    else if (target->is(Return) && step.is(Jump))
      step.item = Item::instruction(Return, step.item.origin);
  }
}

/// Also numbers the remaining labels afresh.
static void removeUnreachable(Code &code) {
  std::vector<LabelId> numbers(code.numLabels, ga144::noLabel);
  code.numLabels = 0;
  for (const Step &step : code.steps)
    if (hasLabelTarget(step) &&
        numbers[step.item.operand.label] == ga144::noLabel)
      numbers[step.item.operand.label] = code.addLabel();

  Steps kept;
  for (Step step : code.steps) {
    LabelId &label = step.item.operand.label;
    if (label != ga144::noLabel)
      label = numbers[label];
    if (step.isLabel()
            ? label == ga144::noLabel
            : !kept.empty() && (kept.back().is(Jump) || kept.back().is(Return)))
      continue;
    if (step.is(Return) && kept.back().is(Call))
      kept.back().item.opcode = Jump;
    else
      kept.push_back(step);
  }
  code.steps = std::move(kept);
}

void codegen::shortenJumps(Code &code) {
  threadJumps(code);
  removeUnreachable(code);
}

std::optional<Code> codegen::copyTail(const Code &original, unsigned index) {
  constexpr unsigned maxLength = 16;
  const Step &jump = original.steps[index];
  if (!jump.is(Jump) || !hasLabelTarget(jump))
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
    if (++last == steps.begin() + index || tail.size() == maxLength)
      return std::nullopt;
    if (last->isLabel())
      continue;
    share =
        last->frequency > jump.frequency ? jump.frequency / last->frequency : 1;
    tail.push_back(*last);
    tail.back().frequency *= share;
    last->frequency *= 1 - share;
  }

  if (!last->is(Jump) && !last->is(Return)) {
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
  shortenJumps(code);
  return code;
}

//===----------------------------------------------------------------------===//
// Repetition
//===----------------------------------------------------------------------===//

namespace {
/// Places, none overlapping, that hold the same instructions.
struct Repetition {
  SmallVector<unsigned> starts = {};
  unsigned length = 0;
  bool isLoop = false;
  /// Estimated, in slots.
  int saving = 0;
};

/// Finds repetitions by growing all runs one step at a time, and splitting the
/// sets of equal runs where they begin to differ.
class RepetitionFinder {
public:
  explicit RepetitionFinder(const Steps &steps) : steps(steps) {
    extend(to_vector(seq<unsigned>(steps.size())), 0, 0, 0);
    stable_sort(found, [](const Repetition &lhs, const Repetition &rhs) {
      return lhs.saving > rhs.saving;
    });
  }

  /// Most promising first.
  std::vector<Repetition> found;

private:
  void extend(ArrayRef<unsigned> starts, unsigned length, int slots,
              int pushed);
  void consider(ArrayRef<unsigned> starts, unsigned length, int slots);

  const Steps &steps;
};
} // namespace

static constexpr unsigned maxRunLength = 48;

/// Whether the step can run one level deeper on the return stack, elsewhere.
static bool isMovable(const Step &step) {
  bool isControl = step.isLabel() || ga144::isControl(step.item.opcode);
  return (!isControl || step.is(Call)) &&
         step.returnDepth + step.is(Push) < ga144::returnStackDepth;
}

/// `pushed` is the growth of the return stack along the runs.
void RepetitionFinder::extend(ArrayRef<unsigned> starts, unsigned length,
                              int slots, int pushed) {
  if (length > 1 && pushed == 0)
    consider(starts, length, slots);
  if (length == maxRunLength)
    return;

  std::map<std::tuple<Opcode, LabelId, Word>, SmallVector<unsigned>> byNextStep;
  for (unsigned start : starts) {
    if (start + length == steps.size() || !isMovable(steps[start + length]))
      continue;
    const Item &item = steps[start + length].item;
    byNextStep[{item.opcode, item.operand.label, item.operand.offset}]
        .push_back(start);
  }
  for (const auto &[key, group] : byNextStep) {
    Opcode opcode = std::get<Opcode>(key);
    int depth = pushed + getReturnEffect(opcode);
    int size = opcode == FetchP ? 5
               : opcode == Call ? 3
               : opcode == Add  ? 2
                                : 1;
    if (group.size() > 1 && depth >= 0)
      extend(group, length + 1, slots + size, depth);
  }
}

void RepetitionFinder::consider(ArrayRef<unsigned> starts, unsigned length,
                                int slots) {
  // In slots, with the padding that they cause on average.
  constexpr int callSize = 3, returnSize = 2, loopSize = 8;
  Repetition calls{.length = length};
  for (unsigned start : starts)
    if (calls.starts.empty() || start >= calls.starts.back() + length)
      calls.starts.push_back(start);
  calls.saving =
      int(calls.starts.size()) * (slots - callSize) - slots - returnSize;

  for (ArrayRef<unsigned> rest = calls.starts; !rest.empty();) {
    unsigned count = 1;
    while (count < rest.size() && rest[count] == rest.front() + count * length)
      ++count;
    int saving = int(count - 1) * slots - loopSize;
    // A loop's count passes over the data stack.
    if (saving > 0 && steps[rest.front()].dataDepth < ga144::dataStackDepth)
      found.push_back(
          {to_vector(rest.take_front(count)), length, true, saving});
    rest = rest.drop_front(count);
  }
  if (calls.saving > 0)
    found.push_back(std::move(calls));
}

/// One copy of the repeated steps, which runs for all of them.
static Steps mergeCopies(const Steps &steps, const Repetition &repetition) {
  auto getCopy = [&](unsigned start) {
    return ArrayRef(steps).slice(start, repetition.length);
  };
  Steps merged = getCopy(repetition.starts.front());
  for (unsigned start : drop_begin(repetition.starts)) {
    for (auto [step, copy] : zip(merged, getCopy(start))) {
      step.frequency += copy.frequency;
      step.dataDepth = std::max(step.dataDepth, copy.dataDepth);
      step.returnDepth = std::max(step.returnDepth, copy.returnDepth);
    }
  }
  for (Step &step : merged)
    ++step.returnDepth;
  return merged;
}

/// `step` with another item.
static Step replaceItem(Step step, Item item) {
  item.origin = step.item.origin;
  step.item = item;
  return step;
}

static Code fold(Code code, const Repetition &repetition) {
  Steps &steps = code.steps;
  Steps body = mergeCopies(steps, repetition);
  LabelId label = code.addLabel();
  body.insert(body.begin(), replaceItem(body.front(), Item::label(label)));
  auto replace = [&](unsigned start, unsigned length, ArrayRef<Step> others) {
    steps.insert(
        steps.erase(steps.begin() + start, steps.begin() + start + length),
        others.begin(), others.end());
  };

  if (repetition.isLoop) {
    unsigned start = repetition.starts.front(),
             count = repetition.starts.size();
    Step first = steps[start];
    Step push = replaceItem(first, Item::instruction(Push));
    ++push.dataDepth;
    body.insert(
        body.begin(),
        {replaceItem(first, Item::literal(Operand::constant(count - 1))),
         push});
    body.push_back(
        replaceItem(body.back(), Item::branch(Next, Operand::address(label))));
    replace(start, count * repetition.length, body);
    return code;
  }

  unsigned deepest = 0;
  for (Step &step : body) {
    deepest = std::max<unsigned>(deepest, step.returnDepth + step.is(Push));
    // Its callers allow for it as it is now, and no deeper.
    step.dataDepth = ga144::dataStackDepth;
    step.returnDepth = ga144::returnStackDepth;
  }
  for (unsigned start : reverse(repetition.starts)) {
    Step call =
        replaceItem(steps[start], Item::branch(Call, Operand::address(label)));
    call.returnDepth = deepest;
    replace(start, repetition.length, call);
  }
  body.push_back(replaceItem(body.back(), Item::instruction(Return)));
  append_range(steps, body);
  removeUnreachable(code);
  return code;
}

bool codegen::foldRepetition(Code &code) {
  constexpr unsigned numTried = 6;
  ga144::NodeProgram scratch;
  unsigned words = measure(code, scratch).words;
  std::optional<Code> best;
  RepetitionFinder finder(code.steps);
  for (const Repetition &repetition :
       ArrayRef(finder.found).take_front(numTried)) {
    Code folded = fold(code, repetition);
    if (unsigned size = measure(folded, scratch).words; size < words) {
      words = size;
      best = std::move(folded);
    }
  }
  if (best)
    code = std::move(*best);
  return best.has_value();
}
