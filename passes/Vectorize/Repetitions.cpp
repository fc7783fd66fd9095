//===- Repetitions.cpp - Runs of ops that repeat --------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "passes/Vectorize/Repetitions.h"

#include "mlir/IR/Matchers.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

using namespace mlir;
using namespace espalier;

OpSequence::OpSequence(Block &block) {
  for (Operation &op : block.without_terminator()) {
    if (op.hasTrait<OpTrait::ConstantLike>())
      continue;
    positions[&op] = ops.size();
    ops.push_back(&op);
  }
}

std::optional<size_t> OpSequence::getPosition(Operation *op) const {
  auto found = positions.find(op);
  return found == positions.end() ? std::nullopt : std::optional(found->second);
}

static bool isConstantNumber(Value value) {
  Attribute number;
  return matchPattern(value, m_Constant(&number)) &&
         isa<IntegerAttr, FloatAttr>(number);
}

OpSequence::Change OpSequence::getChange(size_t position, size_t period,
                                         unsigned operand) const {
  Value first = ops[position]->getOperand(operand);
  Value second = ops[position + period]->getOperand(operand);
  if (first.getType() != second.getType())
    return Change::Irregular;
  if (isConstantNumber(first) && isConstantNumber(second))
    return Change::Constant;
  std::optional<size_t> from = getPosition(first.getDefiningOp());
  if (first == second)
    return Change::None;
  return from && getPosition(second.getDefiningOp()) == *from + period &&
                 cast<OpResult>(first).getResultNumber() ==
                     cast<OpResult>(second).getResultNumber()
             ? Change::Shift
             : Change::Irregular;
}

/// An op that can fail must also keep its location.
static bool areAlike(Operation *first, Operation *second) {
  return first->getName() == second->getName() && first->getNumRegions() == 0 &&
         first->getNumOperands() == second->getNumOperands() &&
         first->getResultTypes() == second->getResultTypes() &&
         first->getRawDictionaryAttrs() == second->getRawDictionaryAttrs() &&
         first->getName().compareOpProperties(first->getPropertiesStorage(),
                                              second->getPropertiesStorage()) &&
         llvm::all_of(first->getResultTypes(),
                      [](Type type) { return type.isIntOrIndexOrFloat(); }) &&
         (first->getLoc() == second->getLoc() || isPure(first));
}

/// Whether the op comes twice more, and its operands change alike both times.
bool OpSequence::repeats(size_t position, size_t period) const {
  if (position + 2 * period >= ops.size() ||
      !areAlike(ops[position], ops[position + period]) ||
      !areAlike(ops[position], ops[position + 2 * period]))
    return false;
  return llvm::all_of(
      llvm::seq(ops[position]->getNumOperands()), [&](unsigned operand) {
        Change change = getChange(position, period, operand);
        return change != Change::Irregular &&
               change == getChange(position + period, period, operand);
      });
}

SmallVector<OpSequence::Repetition>
OpSequence::findRepetitions(size_t leastOps) const {
  // A wrong period nearly always fails at its first op, so all can be tried.
  constexpr size_t longestPeriod = 50'000;
  size_t stride = std::max<size_t>(leastOps / 4, 1);
  // Near misses could still make that quadratic.
  int64_t budget = 20 * ops.size();
  SmallVector<Repetition> found;
  size_t taken = 0;
  for (size_t anchor = 0; anchor < ops.size() && budget > 0;
       anchor = std::max(anchor + stride, taken)) {
    for (size_t period = 1; period <= longestPeriod && budget > 0 &&
                            anchor + 2 * period < ops.size();
         ++period) {
      // A long repetition has several anchors in each period.
      if (anchor / stride % std::max<size_t>(period / stride / 2, 1) != 0)
        continue;
      size_t begin = anchor, end = anchor;
      while (repeats(end, period))
        ++end;
      while (end > anchor && begin > taken && repeats(begin - 1, period))
        --begin;
      budget -= std::max<int64_t>(end - begin - 4, 0);
      Repetition repetition = {begin, period, (end - begin) / period + 2};
      if (end - begin >= period && repetition.getEnd() - begin >= leastOps) {
        taken = found.emplace_back(repetition).getEnd();
        break;
      }
    }
  }
  return found;
}
