//===- CountedLoops.cpp - What is known of a loop's iterations ------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "CountedLoops.h"
#include "Cost.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace espalier;
using namespace espalier::select;
using arith::CmpIPredicate;

static bool isGreater(CmpIPredicate test) {
  using enum CmpIPredicate;
  return llvm::is_contained({sgt, sge, ugt, uge}, test);
}

static bool isUnsigned(CmpIPredicate test) {
  using enum CmpIPredicate;
  return llvm::is_contained({ult, ule, ugt, uge}, test);
}

/// The constant that `next` is more than `counter`.
static std::optional<APInt> getIncrement(Value next, Value counter) {
  Operation *op = next.getDefiningOp();
  APInt amount;
  if (!isa_and_present<arith::AddIOp, arith::SubIOp>(op) ||
      op->getOperand(0) != counter ||
      !matchPattern(op->getOperand(1), m_ConstantInt(&amount)) ||
      amount.isZero() || amount.isMinSignedValue())
    return std::nullopt;
  return isa<arith::AddIOp>(op) ? amount : -amount;
}

scf::ForOp select::peelSureIterations(scf::WhileOp loop) {
  auto test =
      loop.getConditionOp().getCondition().getDefiningOp<arith::CmpIOp>();
  if (!test || test != &loop.getBeforeBody()->front() ||
      test->getNextNode() != loop.getConditionOp() || !test->hasOneUse())
    return nullptr;
  ValueRange forwarded = loop.getConditionOp().getArgs();
  bool isSwapped =
      !llvm::is_contained(loop.getBeforeArguments(), test.getLhs());
  auto counter = dyn_cast<BlockArgument>(test->getOperand(isSwapped));
  Value bound = test->getOperand(!isSwapped);
  auto place = llvm::find(forwarded, counter);
  if (!counter || counter.getOwner() != loop.getBeforeBody() ||
      place == forwarded.end() || bound.getParentBlock() == counter.getOwner())
    return nullptr;
  std::optional<APInt> step =
      getIncrement(loop.getYieldOp().getOperand(counter.getArgNumber()),
                   loop.getAfterArguments()[place - forwarded.begin()]);
  CmpIPredicate predicate = test.getPredicate();
  if (!step || predicate == CmpIPredicate::eq ||
      (predicate != CmpIPredicate::ne &&
       (isGreater(predicate) != isSwapped) != step->isNegative()))
    return nullptr;

  ImplicitLocOpBuilder builder(loop.getLoc(), loop);
  Value start = loop.getInits()[counter.getArgNumber()];
  bool falls = step->isNegative();
  Value stride = arith::ConstantOp::create(
      builder, builder.getIntegerAttr(start.getType(), step->abs()));
  Value mirror = falls ? arith::AddIOp::create(builder, start, bound) : Value();
  auto iterate = [&](OpBuilder &body, Location loc, Value index,
                     ValueRange carried) {
    IRMapping mapping;
    mapping.map(loop.getBeforeArguments(), carried);
    mapping.map(counter, falls ? arith::SubIOp::create(body, loc, mirror, index)
                               : index);
    for (auto [argument, value] :
         llvm::zip(loop.getAfterArguments(), forwarded))
      mapping.map(argument, mapping.lookupOrDefault(value));
    for (Operation &op : *loop.getAfterBody())
      body.clone(op, mapping);
  };
  auto counted = scf::ForOp::create(
      builder, falls ? bound : start, falls ? start : bound, stride,
      loop.getInits(), iterate, isUnsigned(predicate));
  loop.getInitsMutable().assign(counted.getResults());
  return counted;
}

/// How much `value` grows with the counter of `loop`, if it does so evenly.
/// Adds the ops that compute it to `slice`.
static std::optional<int> getSlope(Value value, scf::ForOp loop,
                                   SetVector<Operation *> &slice,
                                   unsigned depthLeft = 6) {
  if (value == loop.getInductionVar() || loop.isDefinedOutsideOfLoop(value))
    return value == loop.getInductionVar();
  Operation *op = value.getDefiningOp();
  auto cast = dyn_cast_or_null<arith::IndexCastOp>(op);
  bool keepsBits = cast && cast.getIn().getType().isInteger(64);
  if (depthLeft == 0 ||
      (!keepsBits &&
       !isa_and_present<arith::AddIOp, arith::SubIOp, arith::ConstantOp>(op)))
    return std::nullopt;
  int slope = 0;
  for (auto [number, operand] : llvm::enumerate(op->getOperands())) {
    std::optional<int> part = getSlope(operand, loop, slice, depthLeft - 1);
    if (!part)
      return std::nullopt;
    slope += number == 1 && isa<arith::SubIOp>(op) ? -*part : *part;
  }
  slice.insert(op);
  return slope;
}

/// Whether `test` fails for some left operand, and so for one that wraps
/// around.
static bool failsAtTheEdge(arith::CmpIOp test) {
  using enum CmpIPredicate;
  CmpIPredicate predicate = test.getPredicate();
  if (llvm::is_contained({slt, sgt, ult, ugt}, predicate))
    return true;
  APInt bound;
  return llvm::is_contained({sle, sge}, predicate) &&
         matchPattern(test.getRhs(), m_ConstantInt(&bound)) &&
         !bound.isMaxSignedValue() && !bound.isMinSignedValue();
}

void select::hoistAssertions(scf::ForOp loop) {
  // An early error must not hold back output that would have come first.
  if (getConstantIntValue(loop.getStep()) != 1 || mayUseStreams(loop))
    return;
  for (auto check : llvm::make_early_inc_range(loop.getOps<cf::AssertOp>())) {
    auto test = check.getArg().getDefiningOp<arith::CmpIOp>();
    if (!test || !failsAtTheEdge(test))
      continue;
    SetVector<Operation *> slice;
    int slope = getSlope(test.getLhs(), loop, slice).value_or(0);
    if (std::abs(slope) != 1 || getSlope(test.getRhs(), loop, slice) != 0)
      continue;
    ImplicitLocOpBuilder builder(check.getLoc(), loop);
    auto testAt = [&](Value counter) {
      IRMapping mapping;
      mapping.map(loop.getInductionVar(), counter);
      for (Operation *op : slice)
        builder.clone(*op, mapping);
      return cast<arith::CmpIOp>(builder.clone(*test, mapping));
    };
    auto atMost = [&](Value a, Value b, bool isUnsigned) -> Value {
      return arith::CmpIOp::create(
          builder, isUnsigned ? CmpIPredicate::ule : CmpIPredicate::sle, a, b);
    };
    arith::CmpIOp low = testAt(loop.getLowerBound());
    arith::CmpIOp high = testAt(
        arith::SubIOp::create(builder, loop.getUpperBound(), loop.getStep()));
    if (slope < 0)
      std::swap(low, high);
    Value holds = arith::AndIOp::create(builder, low, high);
    holds = arith::AndIOp::create(
        builder, holds,
        atMost(low.getLhs(), high.getLhs(), isUnsigned(test.getPredicate())));
    Value isEmpty = atMost(loop.getUpperBound(), loop.getLowerBound(),
                           loop.getUnsignedCmp());
    check.getArgMutable().set(arith::OrIOp::create(builder, isEmpty, holds));
    check->moveBefore(loop);
    if (test.use_empty())
      test.erase();
  }
}

namespace {
/// A load or store whose index moves evenly.
struct EvenAccess {
  Operation *op;
  Value index;
  int slope;
};
} // namespace

/// All accesses of `loop` to `global`, or none unless each is unconditional and
/// moves evenly. Adds the ops that compute their indices to `slice`.
static SmallVector<EvenAccess> findEvenAccesses(scf::ForOp loop,
                                                memref::GetGlobalOp global,
                                                SetVector<Operation *> &slice) {
  SmallVector<EvenAccess> accesses;
  WalkResult result = loop.getBody()->walk([&](Operation *op) {
    for (Value array : op->getOperands()) {
      auto other = array.getDefiningOp<memref::GetGlobalOp>();
      if (!isa<BaseMemRefType>(array.getType()) ||
          isa_and_present<memref::AllocOp, memref::AllocaOp>(
              array.getDefiningOp()) ||
          (other && other.getName() != global.getName()))
        continue;
      if (!other || !isa<memref::LoadOp, memref::StoreOp>(op) ||
          op->getParentOp() != loop || global.getType().getRank() != 1)
        return WalkResult::interrupt();
      Value index = op->getOperands().back();
      std::optional<int> slope = getSlope(index, loop, slice);
      if (!slope)
        return WalkResult::interrupt();
      accesses.push_back({op, index, *slope});
    }
    return WalkResult::advance();
  });
  return result.wasInterrupted() ? SmallVector<EvenAccess>() : accesses;
}

LateStores select::findLateStores(scf::ForOp loop, unsigned factor) {
  constexpr size_t maxAccesses = 24;
  LateStores late;
  if (getConstantIntValue(loop.getStep()) != 1 || mayUseStreams(loop))
    return late;
  ImplicitLocOpBuilder builder(loop.getLoc(), loop);
  for (auto store : loop.getOps<memref::StoreOp>()) {
    auto global = store.getMemref().getDefiningOp<memref::GetGlobalOp>();
    if (!global || late.stores.contains(store))
      continue;
    SetVector<Operation *> slice;
    SmallVector<EvenAccess> accesses = findEvenAccesses(loop, global, slice);
    auto isStore = [](const EvenAccess &a) {
      return isa<memref::StoreOp>(a.op);
    };
    auto stores = llvm::make_filter_range(accesses, isStore);
    if (accesses.size() > maxAccesses || llvm::all_of(accesses, isStore) ||
        llvm::any_of(accesses, [&](const EvenAccess &a) {
          return a.slope != 1 && (a.slope != 0 || isStore(a));
        }))
      continue;

    IRMapping first;
    first.map(loop.getInductionVar(), loop.getLowerBound());
    for (Operation *op : slice)
      builder.clone(*op, first);
    auto requireApart = [&](Value from, Value to, Value distance) {
      Value isApart = arith::CmpIOp::create(
          builder, CmpIPredicate::uge, arith::SubIOp::create(builder, to, from),
          distance);
      late.areSafe = late.areSafe
                         ? arith::AndIOp::create(builder, late.areSafe, isApart)
                         : isApart;
    };
    auto index = [&](int64_t value) -> Value {
      return arith::ConstantIndexOp::create(builder, value);
    };
    Value trips = arith::SubIOp::create(builder, loop.getUpperBound(),
                                        loop.getLowerBound());
    if (!trips.getType().isIndex())
      trips =
          arith::IndexCastUIOp::create(builder, builder.getIndexType(), trips);
    for (const EvenAccess &written : stores) {
      late.stores.insert(written.op);
      Value target = first.lookupOrDefault(written.index);
      for (const EvenAccess &read : accesses) {
        if (isStore(read))
          continue;
        Value source = first.lookupOrDefault(read.index);
        bool isEarlier = read.op->isBeforeInBlock(written.op);
        if (read.slope == 0)
          requireApart(target, source, trips);
        else
          requireApart(arith::AddIOp::create(builder, source, index(isEarlier)),
                       target, index(factor - isEarlier));
      }
    }
  }
  return late;
}
