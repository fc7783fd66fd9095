//===- Repetition.cpp - Factoring repeated code ---------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "Compaction.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/Sequence.h"

using namespace llvm;
using namespace espalier;
using namespace espalier::f18a;
using namespace espalier::f18a::codegen;
using enum ga144::Opcode;

namespace {
/// What a step means for a run that contains it.
struct Shape {
  /// Equal for steps that do the same wherever they stand.
  unsigned key = 0;
  bool isMovable = true;
  /// The first and last steps that must go with it: a branch needs its label,
  /// and a label its branches.
  unsigned first = 0, last = 0;
  /// The growth of the return stack up to here.
  int level = 0;
  /// Estimated, with the padding that it causes on average.
  int slots = 1;
};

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
  RepetitionFinder(const Steps &steps, ArrayRef<Shape> shapes)
      : steps(steps), shapes(shapes) {
    SmallVector<unsigned> starts = to_vector(llvm::seq<unsigned>(steps.size()));
    extend(starts, {});
  }

  /// The most promising, best first.
  SmallVector<Repetition> found;

private:
  struct Run {
    unsigned length = 0;
    /// The length at which its branches and labels are complete.
    unsigned closure = 0;
    int slots = 0;
  };

  void extend(MutableArrayRef<unsigned> starts, Run run);
  void consider(ArrayRef<unsigned> starts, Run run);
  void offer(ArrayRef<unsigned> starts, Run run, bool isLoop, int saving);

  const Steps &steps;
  ArrayRef<Shape> shapes;
};
} // namespace

static constexpr unsigned maxRunLength = 128;
static constexpr unsigned numTried = 8;

static int estimateSlots(const Step &step) {
  if (step.item.opcode == FetchP)
    return 5;
  if (step.hasLabelTarget())
    return 3;
  return step.is(Add) ? 2 : 1;
}

/// Has one element more than there are steps, which nothing can grow into.
static std::vector<Shape> findShapes(const Code &code) {
  const Steps &steps = code.steps;
  std::vector<unsigned> positions = findLabels(code);
  std::vector<Shape> shapes(steps.size() + 1);
  shapes.back().isMovable = false;
  for (auto [index, step] : enumerate(steps)) {
    shapes[index].first = shapes[index].last = index;
    shapes[index].isMovable = !step.item.verbatim;
    shapes[index].slots = estimateSlots(step);
    shapes[index + 1].level =
        shapes[index].level + getReturnEffect(step.item.opcode);
  }

  auto tie = [&](unsigned index, unsigned other) {
    shapes[index].first = std::min(shapes[index].first, other);
    shapes[index].last = std::max(shapes[index].last, other);
  };
  for (auto [index, step] : enumerate(steps)) {
    if (!step.hasLabelTarget()) {
      shapes[index].isMovable &= !ga144::isControl(step.item.opcode);
      continue;
    }
    unsigned target = positions[step.item.operand.label];
    if (step.is(Call)) {
      shapes[target].isMovable = false;
      continue;
    }
    tie(index, target);
    tie(target, index);
    // Paths that leave different junk would bury a return address.
    shapes[index].isMovable &= shapes[index].level == shapes[target].level;
  }

  DenseMap<std::tuple<unsigned, unsigned, unsigned, Word>, unsigned> keys;
  for (auto [index, step, shape] : enumerate(steps, drop_end(shapes))) {
    const Item &item = step.item;
    shape.key =
        keys.try_emplace(
                {unsigned(item.opcode), index - shape.first, shape.last - index,
                 step.is(Call) ? item.operand.label : item.operand.offset},
                keys.size() + 1)
            .first->second;
    shape.key *= shape.isMovable;
  }
  return shapes;
}

void RepetitionFinder::extend(MutableArrayRef<unsigned> starts, Run run) {
  unsigned length = run.length;
  if (length > 1 && length >= run.closure &&
      shapes[starts.front() + length].level == shapes[starts.front()].level)
    consider(starts, run);
  if (length == maxRunLength)
    return;

  auto getKey = [&](unsigned start) { return shapes[start + length].key; };
  if (!std::ranges::is_sorted(starts, {}, getKey))
    std::ranges::stable_sort(starts, {}, getKey);
  while (!starts.empty()) {
    unsigned start = starts.front();
    MutableArrayRef<unsigned> group = starts.take_front(
        std::ranges::upper_bound(starts, getKey(start), {}, getKey) -
        starts.begin());
    starts = starts.drop_front(group.size());
    const Shape &next = shapes[start + length];
    if (next.isMovable && group.back() > start + length &&
        next.first >= start &&
        shapes[start + length + 1].level >= shapes[start].level)
      extend(group, {length + 1, std::max(run.closure, next.last + 1 - start),
                     run.slots + next.slots});
  }
}

void RepetitionFinder::offer(ArrayRef<unsigned> starts, Run run, bool isLoop,
                             int saving) {
  Repetition *place = partition_point(
      found, [&](const Repetition &other) { return other.saving >= saving; });
  if (saving <= 0 || place == found.begin() + numTried)
    return;
  found.insert(place, {to_vector(starts), run.length, isLoop, saving});
  found.truncate(std::min<size_t>(found.size(), numTried));
}

void RepetitionFinder::consider(ArrayRef<unsigned> starts, Run run) {
  // In slots, with the padding that they cause on average.
  constexpr int callSize = 3, returnSize = 2, loopSize = 8;
  SmallVector<unsigned, 32> disjoint;
  for (unsigned start : starts)
    if (disjoint.empty() || start >= disjoint.back() + run.length)
      disjoint.push_back(start);

  for (ArrayRef<unsigned> rest = disjoint; !rest.empty();) {
    unsigned count = 1;
    while (count < rest.size() &&
           rest[count] == rest.front() + count * run.length)
      ++count;
    // A loop's count passes over the data stack.
    if (steps[rest.front()].dataDepth < ga144::dataStackDepth)
      offer(rest.take_front(count), run, true,
            int(count - 1) * run.slots - loopSize);
    rest = rest.drop_front(count);
  }
  offer(disjoint, run, false,
        int(disjoint.size()) * (run.slots - callSize) - run.slots - returnSize);
}

/// One copy of the repeated steps, which runs for all of them on top of `base`
/// cells of the return stack.
static Steps mergeCopies(const Steps &steps, ArrayRef<Shape> shapes,
                         const Repetition &repetition, unsigned base) {
  auto getCopy = [&](unsigned start) {
    return ArrayRef(steps).slice(start, repetition.length);
  };
  unsigned first = repetition.starts.front();
  Steps merged = getCopy(first);
  for (unsigned start : drop_begin(repetition.starts)) {
    for (auto [step, copy] : zip(merged, getCopy(start))) {
      step.frequency += copy.frequency;
      step.dataDepth = std::max(step.dataDepth, copy.dataDepth);
    }
  }
  for (auto [step, shape] : zip(merged, shapes.drop_front(first)))
    step.returnDepth = base + shape.level - shapes[first].level;
  return merged;
}

/// `step` with another item.
static Step replaceItem(Step step, Item item) {
  item.origin = step.item.origin;
  step.item = item;
  return step;
}

static Code fold(Code code, ArrayRef<Shape> shapes,
                 const Repetition &repetition) {
  Steps &steps = code.steps;
  unsigned start = repetition.starts.front();
  Step first = steps[start];
  Steps body = mergeCopies(steps, shapes, repetition,
                           1 + (repetition.isLoop ? first.returnDepth : 0));
  LabelId label = code.addLabel();
  Step head = replaceItem(body.front(), Item::label(label));
  body.insert(body.begin(), head);
  auto replace = [&](unsigned start, unsigned length, ArrayRef<Step> others) {
    steps.insert(
        steps.erase(steps.begin() + start, steps.begin() + start + length),
        others.begin(), others.end());
  };

  if (repetition.isLoop) {
    unsigned count = repetition.starts.size();
    Step push = replaceItem(first, Item::instruction(Push));
    ++push.dataDepth;
    body.insert(
        body.begin(),
        {replaceItem(first, Item::literal(Operand::constant(count - 1))),
         push});
    body.push_back(
        replaceItem(head, Item::branch(Next, Operand::address(label))));
    replace(start, count * repetition.length, body);
    return code;
  }

  for (unsigned start : reverse(repetition.starts))
    replace(
        start, repetition.length,
        replaceItem(steps[start], Item::branch(Call, Operand::address(label))));
  body.push_back(replaceItem(head, Item::instruction(Return)));
  append_range(steps, body);
  return code;
}

static bool fitsReturnStack(const Code &code) {
  std::vector<unsigned> positions = findLabels(code);
  // By label: the peak of a subroutine, or 0 while that is not known.
  std::vector<unsigned> peaks(code.numLabels);
  unsigned endOfMain = code.steps.size();
  for (const Step &step : code.steps)
    if (step.is(Call) && step.hasLabelTarget())
      endOfMain = std::min(endOfMain, positions[step.item.operand.label]);

  auto getPeak = [&](auto &self, ArrayRef<Step> steps) -> unsigned {
    unsigned peak = 1;
    for (const Step &step : steps) {
      if (step.is(Return))
        break;
      unsigned more = step.is(Push);
      if (step.is(Call) && step.hasLabelTarget()) {
        LabelId callee = step.item.operand.label;
        if (!peaks[callee])
          peaks[callee] =
              self(self, ArrayRef(code.steps).drop_front(positions[callee]));
        more = peaks[callee];
      }
      if (!step.isLabel())
        peak = std::max(peak, step.returnDepth + more);
    }
    return peak;
  };
  return getPeak(getPeak, ArrayRef(code.steps).take_front(endOfMain)) <=
         ga144::returnStackDepth;
}

bool codegen::foldRepetition(Code &code) {
  std::vector<Shape> shapes = findShapes(code);
  RepetitionFinder finder(code.steps, shapes);
  if (finder.found.empty())
    return false;

  ga144::NodeProgram scratch;
  unsigned words = measure(shortenJumps(code), scratch).words;
  std::optional<Code> best;
  for (const Repetition &repetition : finder.found) {
    Code folded = fold(code, shapes, repetition);
    if (!fitsReturnStack(folded))
      continue;
    if (unsigned size = measure(shortenJumps(folded), scratch).words;
        size < words) {
      words = size;
      best = std::move(folded);
    }
  }
  if (best)
    code = std::move(*best);
  return best.has_value();
}
