//===- CountedLoops.cpp - While loops whose length is known on entry ------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "passes/Legalize/CountedLoops.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Matchers.h"
#include "passes/Legalize/WordBuilder.h"

using namespace mlir;
using namespace espalier;
using arith::CmpIPredicate;

namespace {
/// The word that a loop tests: `sign * variable` plus what the loop leaves
/// alone.
struct Distance {
  BlockArgument variable;
  int64_t sign = 0;
  SmallVector<std::pair<Value, int64_t>> invariants;

  /// Adds `factor * value`, if that keeps the form.
  bool add(Value value, int64_t factor, scf::WhileOp loop, unsigned depth = 0) {
    constexpr unsigned maxDepth = 3;
    if (matchPattern(value, m_Constant()) ||
        loop.isDefinedOutsideOfLoop(value)) {
      invariants.emplace_back(value, factor);
      return true;
    }
    if (auto argument = dyn_cast<BlockArgument>(value)) {
      sign = factor;
      return !std::exchange(variable, argument);
    }
    Operation *op = value.getDefiningOp();
    return isa<arith::AddIOp, arith::SubIOp>(op) && depth < maxDepth &&
           add(op->getOperand(0), factor, loop, depth + 1) &&
           add(op->getOperand(1), isa<arith::AddIOp>(op) ? factor : -factor,
               loop, depth + 1);
  }
};
} // namespace

/// Whether the first block of `loop` does nothing but test.
static bool onlyTests(scf::WhileOp loop) {
  return llvm::all_of(loop.getBeforeBody()->without_terminator(),
                      [](Operation &op) { return isPure(&op); }) &&
         llvm::all_of(loop.getConditionOp().getArgs(), [&](Value value) {
           return llvm::is_contained(loop.getBeforeArguments(), value);
         });
}

static std::optional<Distance> findDistance(scf::WhileOp loop,
                                            arith::CmpIOp test) {
  Distance distance;
  // Two words differ just when their difference is not zero.
  auto differ = test.getLhs().getDefiningOp<arith::XOrIOp>();
  bool isLinear = differ && test.getPredicate() == CmpIPredicate::ne
                      ? distance.add(differ.getLhs(), 1, loop) &&
                            distance.add(differ.getRhs(), -1, loop)
                      : distance.add(test.getLhs(), 1, loop);
  return isLinear && distance.variable ? std::optional(distance) : std::nullopt;
}

/// The constant that each turn adds to `variable`, or else 0.
static int64_t findStep(scf::WhileOp loop, BlockArgument variable) {
  Operation *next =
      loop.getYieldOp().getOperand(variable.getArgNumber()).getDefiningOp();
  APInt step;
  if (!isa_and_present<arith::AddIOp, arith::SubIOp>(next) ||
      !matchPattern(next->getOperand(1), m_ConstantInt(&step)))
    return 0;
  auto previous = dyn_cast<BlockArgument>(next->getOperand(0));
  if (!previous || previous.getOwner() != loop.getAfterBody() ||
      loop.getConditionOp().getArgs()[previous.getArgNumber()] != variable)
    return 0;
  return isa<arith::AddIOp>(next) ? step.getSExtValue() : -step.getSExtValue();
}

/// The turns while `test` holds of a word that starts as `first` and grows by
/// `growth`, or null if they are not cheap to count.
static Value countTurns(WordBuilder &b, CmpIPredicate test, Value first,
                        int64_t growth) {
  if (test == CmpIPredicate::ne && std::abs(growth) == 1)
    return growth < 0 ? first : b.make<arith::SubIOp>(b.constant(0), first);
  if (test != (growth > 0 ? CmpIPredicate::slt : CmpIPredicate::sge))
    return {};
  // How far the word can go without failing the test.
  Value room =
      growth > 0 ? b.make<arith::XOrIOp>(first, b.constant(-1)) : first;
  uint64_t stride = std::abs(growth);
  Value strides;
  if (matchPattern(room, m_Constant()))
    strides = b.make<arith::DivUIOp>(room, b.constant(stride));
  else if (llvm::isPowerOf2_64(stride))
    strides = b.make<arith::ShRSIOp>(room, b.constant(llvm::Log2_64(stride)));
  else
    return {};
  Value turns = b.make<arith::AddIOp>(strides, b.constant(1));
  return b.select({room, CmpIPredicate::slt}, b.constant(0), turns);
}

static void countLoop(scf::WhileOp loop, IntegerType word) {
  auto test =
      loop.getConditionOp().getCondition().getDefiningOp<arith::CmpIOp>();
  if (!test || !onlyTests(loop))
    return;
  std::optional<Distance> distance = findDistance(loop, test);
  int64_t step = distance ? findStep(loop, distance->variable) : 0;
  if (step == 0)
    return;

  WordBuilder b(loop.getLoc(), word);
  b.setInsertionPoint(loop);
  unsigned counted = distance->variable.getArgNumber();
  Value start = loop.getInits()[counted], first = b.constant(0);
  distance->invariants.emplace_back(start, distance->sign);
  for (auto [value, factor] : distance->invariants) {
    if (!loop.isDefinedOutsideOfLoop(value))
      value = b.clone(*value.getDefiningOp())->getResult(0);
    first = factor > 0 ? b.make<arith::AddIOp>(first, value)
                       : b.make<arith::SubIOp>(first, value);
  }
  Value turns =
      countTurns(b, test.getPredicate(), first, step * distance->sign);
  if (!turns)
    return;

  auto without = [&](SmallVector<Value> values) {
    values.erase(values.begin() + counted);
    return values;
  };
  // What the first block would pass on after so many turns.
  auto forward = [&](SmallVector<Value> others, Value turn) {
    Value moved = b.make<arith::MulIOp>(turn, b.constant(step));
    others.insert(others.begin() + counted,
                  b.make<arith::AddIOp>(moved, start));
    return llvm::map_to_vector(
        loop.getConditionOp().getArgs(), [&](Value value) {
          return others[cast<BlockArgument>(value).getArgNumber()];
        });
  };
  Value zero = b.constant(0), one = b.constant(1);
  auto counting = scf::ForOp::create(
      b, zero, turns, one, without(loop.getInits()),
      [](OpBuilder &, Location, Value, ValueRange) {}, /*unsignedCmp=*/true);
  SmallVector<Value> results = forward(counting.getResults(), turns);
  b.setInsertionPointToStart(counting.getBody());
  SmallVector<Value> arguments = forward(
      ValueRange(counting.getRegionIterArgs()), counting.getInductionVar());

  loop.getYieldOp()->eraseOperand(counted);
  IRRewriter rewriter(b);
  rewriter.mergeBlocks(loop.getAfterBody(), counting.getBody(), arguments);
  rewriter.replaceOp(loop, results);
}

void espalier::countWhileLoops(Operation *root, IntegerType word) {
  root->walk([&](scf::WhileOp loop) { countLoop(loop, word); });
}
