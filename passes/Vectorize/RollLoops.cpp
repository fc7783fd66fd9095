//===- RollLoops.cpp - Long repetitions become loops ----------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "espalier/Passes/Vectorize/Passes.h"
#include "passes/Vectorize/Repetitions.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/Matchers.h"

namespace espalier {
#define GEN_PASS_DEF_ROLLLOOPS
#include "espalier/Passes/Vectorize/Passes.h.inc"
} // namespace espalier

using namespace mlir;
using namespace espalier;

namespace {
class Roller {
public:
  Roller(const OpSequence &sequence, OpSequence::Repetition repetition,
         SymbolTable &symbols)
      : sequence(sequence), begin(repetition.begin), period(repetition.period),
        count(repetition.count), symbols(symbols),
        builder(sequence[begin]->getLoc(), sequence[begin]) {}

  /// Decides what the loop carries. False if that would be too much.
  bool plan();
  /// Builds the loop, and leaves the old ops without users outside them.
  void roll();

private:
  /// A result of the op at an offset in the period.
  using Source = std::pair<size_t, unsigned>;
  /// A source, so many repeats ago.
  struct Past {
    Source source;
    size_t age;
  };
  /// The latest values of a source, newest first.
  struct History {
    SmallVector<Value> initial;
    /// The number of the first among the loop's results.
    size_t first = 0;
  };

  size_t getEnd() const { return begin + period * count; }
  /// `value` as seen from the repeat that starts at `start`.
  Past locate(Value value, size_t start) const;
  bool remember(Past past);
  bool isUsedLater(Value result) const;
  Value lookUp(size_t position, unsigned operand, Value index);
  void buildBody(Value index, ValueRange state);

  const OpSequence &sequence;
  size_t begin, period, count;
  SymbolTable &symbols;
  ImplicitLocOpBuilder builder;
  llvm::MapVector<Source, History> histories;
};

struct RollLoopsPass : espalier::impl::RollLoopsBase<RollLoopsPass> {
  using Base::Base;

  void rollBlock(Block &block, SymbolTable &symbols) const;
  void runOnOperation() final {
    SymbolTable symbols(getOperation());
    for (auto function : getOperation().getOps<func::FuncOp>())
      function.walk([&](Block *block) { rollBlock(*block, symbols); });
  }
};
} // namespace

Roller::Past Roller::locate(Value value, size_t start) const {
  size_t position = *sequence.getPosition(value.getDefiningOp());
  size_t age =
      position < start ? llvm::divideCeil(start - position, period) : 0;
  return {{position + age * period - start,
           cast<OpResult>(value).getResultNumber()},
          age};
}

bool Roller::remember(Past past) {
  constexpr size_t longestHistory = 64;
  if (past.age == 0)
    return true;
  if (past.age > std::min(longestHistory, count))
    return false;
  SmallVector<Value> &initial = histories[past.source].initial;
  initial.resize(std::max(initial.size(), past.age));
  return true;
}

bool Roller::isUsedLater(Value result) const {
  return llvm::any_of(result.getUsers(), [&](Operation *user) {
    return sequence.getPosition(user).value_or(getEnd()) >= getEnd();
  });
}

bool Roller::plan() {
  for (size_t position : llvm::seq(begin, begin + period)) {
    for (OpOperand &use : sequence[position]->getOpOperands()) {
      unsigned number = use.getOperandNumber();
      if (sequence.getChange(position, period, number) !=
          OpSequence::Change::Shift)
        continue;
      Past past = locate(use.get(), begin);
      if (!remember(past))
        return false;
      // The first repeats take this operand from before the loop.
      for (size_t repeat : llvm::seq(past.age))
        histories[past.source].initial[past.age - repeat - 1] =
            sequence[position + repeat * period]->getOperand(number);
    }
  }
  for (size_t position : llvm::seq(begin, getEnd()))
    for (Value result : sequence[position]->getResults())
      if (isUsedLater(result) && !remember(locate(result, getEnd())))
        return false;
  return true;
}

/// The constant that an operand is in the repeat with the number `index`.
Value Roller::lookUp(size_t position, unsigned operand, Value index) {
  SmallVector<Attribute> numbers(count);
  for (auto [repeat, number] : llvm::enumerate(numbers))
    matchPattern(sequence[position + repeat * period]->getOperand(operand),
                 m_Constant(&number));
  if (llvm::all_equal(numbers))
    return arith::ConstantOp::create(builder, cast<TypedAttr>(numbers.front()));
  Type element = cast<TypedAttr>(numbers.front()).getType();
  auto type = MemRefType::get(count, element);
  OpBuilder detached(builder.getContext());
  auto table = memref::GlobalOp::create(
      detached, builder.getLoc(), "table", builder.getStringAttr("private"),
      type,
      DenseElementsAttr::get(RankedTensorType::get(count, element), numbers),
      /*constant=*/true, /*alignment=*/nullptr);
  return memref::LoadOp::create(
      builder,
      memref::GetGlobalOp::create(builder, type, symbols.insert(table)), index);
}

void Roller::buildBody(Value index, ValueRange state) {
  SmallVector<Operation *> body;
  auto recall = [&](Past past) -> Value {
    if (past.age == 0)
      return body[past.source.first]->getResult(past.source.second);
    return state[histories[past.source].first + past.age - 1];
  };
  for (size_t position : llvm::seq(begin, begin + period)) {
    Operation *op = body.emplace_back(sequence[position]->clone());
    for (OpOperand &use : op->getOpOperands()) {
      unsigned number = use.getOperandNumber();
      OpSequence::Change change = sequence.getChange(position, period, number);
      if (change == OpSequence::Change::Shift)
        use.set(recall(locate(use.get(), begin)));
      else if (change == OpSequence::Change::Constant)
        use.set(lookUp(position, number, index));
    }
    builder.insert(op);
  }
  SmallVector<Value> next;
  for (auto &[source, history] : histories)
    for (size_t age : llvm::seq(history.initial.size()))
      next.push_back(recall({source, age}));
  scf::YieldOp::create(builder, next);
}

void Roller::roll() {
  SmallVector<Value> inits;
  for (auto &[source, history] : histories) {
    history.first = inits.size();
    Type type = sequence[begin + source.first]->getResultTypes()[source.second];
    for (Value initial : history.initial)
      inits.push_back(initial ? initial
                              : arith::ConstantOp::create(
                                    builder, builder.getZeroAttr(type)));
  }
  auto getIndex = [&](size_t value) -> Value {
    return arith::ConstantIndexOp::create(builder, value);
  };
  std::array bounds = {getIndex(0), getIndex(count), getIndex(1)};
  auto loop =
      scf::ForOp::create(builder, bounds[0], bounds[1], bounds[2], inits,
                         [&](OpBuilder &, Location, Value index,
                             ValueRange state) { buildBody(index, state); });
  for (size_t position : llvm::seq(begin, getEnd())) {
    for (Value result : sequence[position]->getResults()) {
      if (!isUsedLater(result))
        continue;
      Past past = locate(result, getEnd());
      result.replaceAllUsesWith(
          loop.getResult(histories[past.source].first + past.age - 1));
    }
  }
}

void RollLoopsPass::rollBlock(Block &block, SymbolTable &symbols) const {
  if (!llvm::hasNItemsOrMore(block, leastOps))
    return;
  OpSequence sequence(block);
  // From the end, so that what a repetition takes from before it is unchanged.
  SmallVector<OpSequence::Repetition> repetitions =
      sequence.findRepetitions(leastOps);
  SmallVector<Operation *> rolled;
  for (OpSequence::Repetition repetition : llvm::reverse(repetitions)) {
    Roller roller(sequence, repetition, symbols);
    if (!roller.plan())
      continue;
    roller.roll();
    for (size_t position : llvm::seq(repetition.begin, repetition.getEnd()))
      rolled.emplace_back(sequence[position])->dropAllReferences();
  }
  for (Operation *op : rolled)
    op->erase();
}
