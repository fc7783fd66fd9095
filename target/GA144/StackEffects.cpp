//===- StackEffects.cpp - What a word does to the stacks ------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "StackEffects.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/STLExtras.h"

using namespace espalier;
using namespace espalier::ga144;
using llvm::Error;
using llvm::Expected;

std::vector<size_t> ga144::findLabelItems(const NodeProgram &code) {
  std::vector<size_t> starts(code.labels.size());
  for (auto [index, item] : llvm::enumerate(code.items))
    if (item.kind == Item::Kind::Label)
      starts[item.operand.label] = index;
  return starts;
}

/// The cells of the data stack that an opcode pops or changes, and those that
/// it leaves in their place.
static std::pair<int, int> getDataCells(Opcode opcode) {
  using enum Opcode;
  if (isFetch(opcode) || llvm::is_contained({Dup, Over, GetA, Pop}, opcode))
    return {0, 1};
  if (isStore(opcode) || llvm::is_contained({Drop, Push, SetA, SetB}, opcode))
    return {1, 0};
  if (llvm::is_contained({Add, And, Xor}, opcode))
    return {2, 1};
  int changed =
      llvm::is_contained({MultiplyStep, ShiftLeft, ShiftRight, Not}, opcode);
  return {changed, changed};
}

namespace {
class StackAnalysis {
public:
  explicit StackAnalysis(const NodeProgram &code)
      : code(code), starts(findLabelItems(code)) {}

  Expected<StackEffect> analyze(LabelId word);

private:
  /// The moment before an item.
  struct Point {
    size_t index;
    int data = 0;
    int returns = 0;
  };

  /// One word on its way through the analysis.
  struct Walk {
    StackEffect effect;
    std::optional<int> exitDepth;
    llvm::SmallVector<Point> pending;
  };

  Error step(Point point, Walk &walk);
  Error branch(const Item &item, Point &point, Walk &walk);

  const NodeProgram &code;
  std::vector<size_t> starts;
  llvm::DenseMap<LabelId, StackEffect> known;
  unsigned nesting = 0;
};
} // namespace

static Error refuseItem(const Item &item, const llvm::Twine &what) {
  return llvm::make_error<ProgramError>(
      item.origin, "a word that compiled code calls cannot " + what);
}

/// Follows the taken side of a branch, or the whole of a call.
Error StackAnalysis::branch(const Item &item, Point &point, Walk &walk) {
  if (item.operand.isConstant() || item.operand.offset != 0)
    return refuseItem(item, "branch to ROM, a port or a numbered address");
  if (!item.is(Opcode::Call)) {
    walk.pending.push_back(
        {starts[item.operand.label], point.data, point.returns});
    return Error::success();
  }
  if (nesting > returnStackDepth)
    return refuseItem(item,
                      "recurse, or nest calls deeper than the return stack");
  Expected<StackEffect> callee = analyze(item.operand.label);
  if (!callee)
    return callee.takeError();
  StackEffect &effect = walk.effect;
  effect.isExact &= callee->isExact;
  effect.lowest = std::min(effect.lowest, point.data + callee->lowest);
  effect.dataPeak = std::max(effect.dataPeak, point.data + callee->dataPeak);
  effect.returnPeak =
      std::max(effect.returnPeak, point.returns + 1 + callee->returnPeak);
  point.data += callee->growth;
  return Error::success();
}

Error StackAnalysis::step(Point point, Walk &walk) {
  const Item &item = code.items[point.index];
  StackEffect &effect = walk.effect;
  bool endsLoop = item.is(Opcode::Next) || item.is(Opcode::MicroNext);
  bool popsReturn = endsLoop || item.is(Opcode::Pop);
  if (item.is(Opcode::Exchange) || (popsReturn && point.returns == 0))
    return refuseItem(item, "take its return address");
  if (item.is(Opcode::Return)) {
    if (point.returns != 0)
      return refuseItem(item,
                        "return with cells of its own on the return stack");
    effect.isExact &= walk.exitDepth.value_or(point.data) == point.data;
    walk.exitDepth = point.data;
    return Error::success();
  }

  // A bare `unext` repeats whatever shares its word.
  if (item.is(Opcode::MicroNext) && item.operand.isConstant())
    effect.isExact = false;
  else if (endsLoop || isBranch(item.opcode))
    if (Error error = branch(item, point, walk))
      return error;
  if (item.is(Opcode::Jump))
    return Error::success();

  auto [taken, left] = getDataCells(item.opcode);
  if (taken)
    effect.lowest = std::min(effect.lowest, point.data - taken);
  point.data += left - taken;
  point.returns += item.is(Opcode::Push) - popsReturn;
  effect.dataPeak = std::max(effect.dataPeak, point.data);
  effect.returnPeak = std::max(effect.returnPeak, point.returns);
  if (++point.index == code.items.size())
    return refuseItem(item, "run off the end of its file; is a ';' missing?");
  walk.pending.push_back(point);
  return Error::success();
}

Expected<StackEffect> StackAnalysis::analyze(LabelId word) {
  if (auto found = known.find(word); found != known.end())
    return found->second;
  ++nesting;
  Walk walk{{.origin = code.items[starts[word]].origin}, {}, {{starts[word]}}};
  llvm::DenseMap<size_t, Point> visited;
  while (!walk.pending.empty()) {
    Point point = walk.pending.pop_back_val();
    auto [entry, isNew] = visited.try_emplace(point.index, point);
    if (entry->second.returns != point.returns)
      return refuseItem(code.items[point.index],
                        "get here with different depths of the return stack");
    walk.effect.isExact &= entry->second.data == point.data;
    if (isNew)
      if (Error error = step(point, walk))
        return error;
  }
  --nesting;
  walk.effect.isExact &= walk.exitDepth.has_value();
  walk.effect.growth = walk.exitDepth.value_or(0);
  return known[word] = walk.effect;
}

Expected<StackEffect> ga144::findStackEffect(const NodeProgram &code,
                                             LabelId word) {
  return StackAnalysis(code).analyze(word);
}
