//===- Progressions.cpp - Choices among evenly spaced numbers -------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//
//
// A run-time index into a small vector leaves a select for each element. The
// addresses of a matrix's rows are evenly spaced, which LLVM does not notice.
//
//===----------------------------------------------------------------------===//

#include "RuntimeCalls.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"

using namespace mlir;
using namespace espalier;

/// What `chain` gives for each `index` from 0 to the one that it tests first,
/// if it tests them all downwards and gives constants. The first is its
/// default.
static SmallVector<int64_t> findChoices(arith::SelectOp chain, Value index) {
  SmallVector<int64_t> choices;
  std::optional<int64_t> position;
  Value rest = chain;
  while (auto select = rest.getDefiningOp<arith::SelectOp>()) {
    auto test = select.getCondition().getDefiningOp<arith::CmpIOp>();
    if (!test || test.getPredicate() != arith::CmpIPredicate::eq ||
        test.getLhs() != index)
      return {};
    std::optional<int64_t> tested = getConstantIntValue(test.getRhs());
    std::optional<int64_t> choice = getConstantIntValue(select.getTrueValue());
    if (!tested || !choice || (position && *tested != *position - 1))
      return {};
    position = tested;
    choices.push_back(*choice);
    rest = select.getFalseValue();
  }
  std::optional<int64_t> first = getConstantIntValue(rest);
  if (position != 1 || !first)
    return {};
  choices.push_back(*first);
  std::ranges::reverse(choices);
  return choices;
}

void native::computeProgression(arith::SelectOp chain) {
  auto test = chain.getCondition().getDefiningOp<arith::CmpIOp>();
  if (!test || !chain.getType().isInteger(64) ||
      test.getLhs().getType() != chain.getType())
    return;
  Value index = test.getLhs();
  SmallVector<int64_t> choices = findChoices(chain, index);
  if (choices.size() < 3)
    return;
  uint64_t first = choices[0], step = choices[1] - first;
  for (auto [position, choice] : llvm::enumerate(choices))
    if (uint64_t(choice) != first + position * step)
      return;

  ImplicitLocOpBuilder builder(chain.getLoc(), chain);
  auto getWord = [&](uint64_t value) -> Value {
    return arith::ConstantIntOp::create(builder, int64_t(value), 64);
  };
  Value offset = arith::MulIOp::create(builder, index, getWord(step));
  Value start = getWord(first);
  Value computed = arith::AddIOp::create(builder, start, offset);
  Value isInRange = arith::CmpIOp::create(builder, arith::CmpIPredicate::ult,
                                          index, getWord(choices.size()));
  chain->setOperands({isInRange, computed, start});
}
