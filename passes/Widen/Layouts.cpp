//===- Layouts.cpp - How many words each integer needs --------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//
//
// The ranges of ops are upstream's. Its solver is not used, because it follows
// nothing through arrays and gives up on any loop variable that changes.
//
//===----------------------------------------------------------------------===//

#include "passes/Widen/Layouts.h"
#include "espalier/Dialect/Dataflow/DataflowOps.h"
#include "espalier/Dialect/Spatial/SpatialOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/Iterators.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace espalier;
using namespace espalier::widen;

static constexpr unsigned allBits = ~0U;

unsigned widen::getBits(Value value) {
  Type type = value.getType();
  if (auto array = dyn_cast<MemRefType>(type))
    type = array.getElementType();
  return type.isSignlessIntOrIndex()
             ? ConstantIntRanges::getStorageBitwidth(type)
             : 0;
}

unsigned Layout::getNumWords() const {
  if (usedBits <= wordBits || fitsWord())
    return 1;
  return std::min(1 + countLimbs(getSignedBits() - wordBits), countLimbs(bits));
}

/// Visits the values that `op` merely passes on, each with where it arrives.
/// Returns false if the op is not of that kind.
static bool forEachCopy(Operation *op, function_ref<void(Value, Value)> visit) {
  auto copy = [&](ValueRange sources, ValueRange targets) {
    for (auto [source, target] : llvm::zip(sources, targets))
      if (getBits(target))
        visit(source, target);
    return true;
  };
  return TypeSwitch<Operation *, bool>(op)
      .Case([&](scf::IfOp op) {
        return op.getNumResults() == 0 ||
               (copy(op.thenYield().getOperands(), op.getResults()) &&
                copy(op.elseYield().getOperands(), op.getResults()));
      })
      .Case([&](scf::ForOp op) {
        copy(op.getInitArgs(), op.getRegionIterArgs());
        copy(op.getYieldedValues(), op.getRegionIterArgs());
        return copy(op.getRegionIterArgs(), op.getResults());
      })
      .Case([&](scf::WhileOp op) {
        copy(op.getInits(), op.getBeforeArguments());
        copy(op.getYieldOp().getOperands(), op.getBeforeArguments());
        copy(op.getConditionOp().getArgs(), op.getAfterArguments());
        return copy(op.getAfterArguments(), op.getResults());
      })
      .Case([&](dataflow::GrainOp op) {
        return copy(op.getBody()->back().getOperands(), op.getResults());
      })
      .Case([&](spatial::CallOp op) {
        copy(op.getArguments(), op.getSubroutine().getBody()->getArguments());
        return copy(op.getSubroutine().getYielded(), op.getResults());
      })
      .Case([&](memref::LoadOp op) {
        return copy(op.getMemRef(), op.getResult());
      })
      .Case([&](memref::StoreOp op) {
        return copy(op.getValue(), op.getMemRef());
      })
      .Case<scf::YieldOp, scf::ConditionOp, dataflow::YieldOp,
            spatial::YieldOp>([](Operation *) { return true; })
      .Default(false);
}

//===----------------------------------------------------------------------===//
// Ranges
//===----------------------------------------------------------------------===//

ConstantIntRanges Layouts::getRange(Value value) const {
  auto known = ranges.find(value);
  return known == ranges.end() ? ConstantIntRanges::maxRange(getBits(value))
                               : known->second;
}

/// Rounds a bound away from zero, to where the number of words may change.
static APInt roundBound(const APInt &bound) {
  unsigned bits = bound.getBitWidth(), needed = bound.getSignificantBits();
  unsigned rounded = bits;
  for (unsigned step : {66, 65, 50, 49, 34, 33, 32, 18, 17, 16, 9})
    if (step >= needed)
      rounded = std::min(step, bits);
  return (bound.isNegative() ? APInt::getSignedMinValue(rounded)
                             : APInt::getSignedMaxValue(rounded))
      .sext(bits);
}

void Layouts::reach(Value value, const ConstantIntRanges &range) {
  auto [entry, isNew] = ranges.try_emplace(value, range);
  ConstantIntRanges &known = entry->second;
  ConstantIntRanges joined = known.rangeUnion(range);
  changed |= isNew;
  if (joined == known)
    return;
  // Every cycle passes through an argument or an array.
  if (isa<BlockArgument>(value) || isa<MemRefType>(value.getType())) {
    APInt zero = APInt::getZero(getBits(value));
    joined = ConstantIntRanges::fromSigned(
        joined.smin().isNegative() ? roundBound(joined.smin()) : zero,
        roundBound(llvm::APIntOps::smax(joined.smax(), zero)));
  }
  changed |= !(std::exchange(known, joined) == joined);
}

void Layouts::inferRanges(Operation *op) {
  auto isReached = [&](Value value) {
    return !getBits(value) || ranges.contains(value);
  };
  if (auto loop = dyn_cast<scf::ForOp>(op); loop &&
                                            isReached(loop.getLowerBound()) &&
                                            isReached(loop.getUpperBound())) {
    ConstantIntRanges lower = getRange(loop.getLowerBound());
    ConstantIntRanges upper = getRange(loop.getUpperBound());
    bool isSigned = !loop.getUnsignedCmp();
    APInt first = isSigned ? lower.smin() : lower.umin();
    APInt end = isSigned ? upper.smax() : upper.umax();
    bool runs = isSigned ? first.slt(end) : first.ult(end);
    // The index only follows its bounds, so it needs no rounding.
    auto range =
        ConstantIntRanges::range(first, runs ? end - 1 : first, isSigned);
    if (isReached(loop.getInductionVar()))
      range = range.rangeUnion(getRange(loop.getInductionVar()));
    changed |= !isReached(loop.getInductionVar()) ||
               !(getRange(loop.getInductionVar()) == range);
    ranges.insert_or_assign(loop.getInductionVar(), range);
  }
  if (forEachCopy(op, [&](Value source, Value target) {
        if (isReached(source))
          reach(target, getRange(source));
      }))
    return;

  if (auto array = dyn_cast<spatial::StorageOp>(op); array && getBits(array)) {
    if (ranges.contains(array))
      return;
    auto range = ConstantIntRanges::constant(APInt::getZero(getBits(array)));
    if (auto contents =
            dyn_cast_if_present<DenseElementsAttr>(array.getContentsAttr()))
      for (const APInt &element : contents.getValues<APInt>())
        range = range.rangeUnion(ConstantIntRanges::constant(element));
    return reach(array, range);
  }

  auto inferrable = dyn_cast<InferIntRangeInterface>(op);
  auto isInteger = [](Value value) { return getBits(value) != 0; };
  if (inferrable && llvm::all_of(op->getOperands(), isInteger) &&
      llvm::all_of(op->getResults(), isInteger)) {
    if (!llvm::all_of(op->getOperands(), isReached))
      return;
    inferrable.inferResultRanges(
        llvm::map_to_vector(op->getOperands(),
                            [&](Value value) { return getRange(value); }),
        [&](Value value, const ConstantIntRanges &range) {
          reach(value, range);
        });
  }
  for (Value result : op->getResults())
    if (!isReached(result))
      reach(result, getRange(result));
}

//===----------------------------------------------------------------------===//
// Used bits
//===----------------------------------------------------------------------===//

/// Whether the low word of the result depends only on those of the operands.
bool Layouts::isModular(Operation *op) const {
  if (isa<arith::ShLIOp>(op))
    return getRange(op->getOperand(1)).umax().ult(wordBits);
  return isa<arith::AddIOp, arith::SubIOp, arith::MulIOp, arith::AndIOp,
             arith::OrIOp, arith::XOrIOp, arith::SelectOp, arith::ExtSIOp,
             arith::ExtUIOp, arith::TruncIOp, arith::IndexCastOp,
             arith::IndexCastUIOp, arith::BitcastOp, dataflow::AssumeOp,
             spatial::AtOp, spatial::OnOp>(op);
}

void Layouts::use(Value value, unsigned bits) {
  if (bits > limbBits)
    bits = std::max(bits, wordBits);
  if (bits > usedBits.lookup_or(value, limbBits)) {
    usedBits[value] = bits;
    changed = true;
  }
}

/// The bits of its sources that a copy, or a modular op's result, depends on.
unsigned Layouts::getSourceBits(Value value) const {
  Layout layout = get(value);
  return layout.fitsWord() ? std::min(layout.usedBits, wordBits)
                           : layout.usedBits;
}

void Layouts::inferUses(Operation *op) {
  auto useAll = [&](ValueRange values, unsigned bits) {
    for (Value value : values)
      use(value, bits);
  };
  if (auto loop = dyn_cast<scf::ForOp>(op)) {
    bool isShort = countsUnsigned(loop).has_value();
    useAll(op->getOperands().take_front(3), isShort ? wordBits : allBits);
  } else if (isa<memref::LoadOp, memref::StoreOp>(op)) {
    use(op->getOperands().back(), wordBits);
  }
  if (forEachCopy(op, [&](Value source, Value target) {
        use(source, getSourceBits(target));
      }))
    return;

  if (!isModular(op) || !getBits(op->getResult(0)))
    useAll(op->getOperands(), allBits);
  else if (isa<arith::AndIOp>(op) &&
           op->getOperand(1).getDefiningOp<arith::ConstantOp>() &&
           getRange(op->getOperand(1)).umax().isIntN(limbBits))
    use(op->getOperand(1), wordBits);
  else
    useAll(op->getOperands(), getSourceBits(op->getResult(0)));
  if (isa<arith::ShLIOp>(op))
    use(op->getOperand(1), wordBits);
}

//===----------------------------------------------------------------------===//
// Layouts
//===----------------------------------------------------------------------===//

Layouts::Layouts(Operation *root) {
  do {
    changed = false;
    root->walk<WalkOrder::PreOrder>([&](Operation *op) { inferRanges(op); });
  } while (changed);
  do {
    changed = false;
    root->walk<WalkOrder::PreOrder, ReverseIterator>(
        [&](Operation *op) { inferUses(op); });
  } while (changed);
}

Layout Layouts::get(Value value) const {
  // Ops on narrow integers stay as they are, so all their bits must be right.
  unsigned bits = getBits(value);
  unsigned used = bits <= wordBits ? bits : usedBits.lookup_or(value, limbBits);
  // Likewise the word of an index.
  if (getElementTypeOrSelf(value).isIndex())
    used = std::max(used, wordBits);
  return {bits, getRange(value), used};
}

bool Layouts::isWide(Value value) const {
  return getBits(value) > wordBits && (!getElementTypeOrSelf(value).isIndex() ||
                                       get(value).getNumWords() > 1);
}

bool Layouts::runsOnWords(Operation *op) const {
  auto all = [&](auto predicate) {
    return llvm::all_of(op->getOperands(),
                        [&](Value value) { return predicate(get(value)); });
  };
  if (isModular(op))
    return get(op->getResult(0)).getNumWords() == 1 &&
           all([](const Layout &layout) { return layout.getNumWords() == 1; });
  if (!all(std::mem_fn(&Layout::fitsWord)))
    return false;
  if (isa<arith::ShRSIOp, arith::ShRUIOp>(op) &&
      getRange(op->getOperand(1)).umax().uge(wordBits))
    return false;
  if (isa<arith::ShRUIOp, arith::DivUIOp, arith::RemUIOp>(op))
    return all(std::mem_fn(&Layout::isNonNegative));
  if (isa<arith::DivSIOp, arith::RemSIOp>(op))
    return getRange(op->getOperand(0)).smin().sgt(llvm::minIntN(wordBits)) ||
           get(op->getOperand(1)).isNonNegative();
  return isa<arith::ShRSIOp, arith::CmpIOp, arith::MinSIOp, arith::MinUIOp,
             arith::MaxSIOp, arith::MaxUIOp>(op);
}

std::optional<bool> Layouts::countsUnsigned(scf::ForOp loop) const {
  if (getBits(loop.getStep()) <= wordBits)
    return loop.getUnsignedCmp();
  ValueRange bounds = loop->getOperands().take_front(3);
  if (!loop.getUnsignedCmp() &&
      llvm::all_of(bounds, [&](Value bound) { return get(bound).fitsWord(); }))
    return false;
  if (llvm::all_of(bounds, [&](Value bound) {
        return getRange(bound).umax().isIntN(wordBits);
      }))
    return true;
  return std::nullopt;
}
