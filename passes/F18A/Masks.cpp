//===- Masks.cpp - Removes the masks that do not matter -------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//
//
// Code on narrow numbers masks after every step, and a mask takes a literal.
// Demand for bits flows backward, through loops, arrays and channels.
//
//===----------------------------------------------------------------------===//

#include "Analyses.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace espalier;
using namespace espalier::f18a;
using namespace espalier::f18a::codegen;
using ga144::Word;
using ga144::wordBits;
using ga144::wordMask;

//===----------------------------------------------------------------------===//
// Funnels
//===----------------------------------------------------------------------===//

/// Takes a mask of low bits off `value`, and returns how many it keeps.
static unsigned stripMask(Value &value) {
  auto masked = value.getDefiningOp<arith::AndIOp>();
  Word mask = masked ? getConstant(masked.getRhs()).value_or(0) : 0;
  if (!llvm::isMask_32(mask))
    return 0;
  value = masked.getLhs();
  return llvm::countr_one(mask);
}

/// Whether two amounts add up to `width`.
static bool areComplements(Value lhs, Value rhs, unsigned width) {
  if (getConstant(lhs) && getConstant(rhs))
    return *getConstant(lhs) + *getConstant(rhs) == width;
  auto isRest = [&](Value rest, Value part) {
    auto difference = rest.getDefiningOp<arith::SubIOp>();
    return difference && getConstant(difference.getLhs()) == width &&
           difference.getRhs() == part;
  };
  return isRest(lhs, rhs) || isRest(rhs, lhs);
}

bool Funnel::isQuick() const {
  constexpr unsigned maxAmount = 9;
  return width <= maxWidth && getConstant(amount).value_or(0) <= maxAmount;
}

/// Matches the op that joins the parts of a funnel, if all but `outerWidth`
/// bits are masked off later. If that is 0, the upper part must have its own
/// mask.
static std::optional<Funnel> matchJoin(Operation *op, unsigned outerWidth) {
  if (!isa_and_present<arith::OrIOp, arith::XOrIOp, arith::AddIOp>(op))
    return std::nullopt;
  for (unsigned side : {0, 1}) {
    Value upper = op->getOperand(side);
    unsigned width = outerWidth ? outerWidth : stripMask(upper);
    auto left = upper.getDefiningOp<arith::ShLIOp>();
    Operation *right = op->getOperand(1 - side).getDefiningOp();
    if (width && left &&
        isa_and_present<arith::ShRSIOp, arith::ShRUIOp>(right) &&
        areComplements(left.getRhs(), right->getOperand(1), width))
      return Funnel{left.getLhs(), right->getOperand(0), right->getOperand(1),
                    width};
  }
  return std::nullopt;
}

std::optional<Funnel> codegen::matchFunnel(Operation *op) {
  Value whole = op->getResult(0);
  unsigned width = stripMask(whole);
  return matchJoin(whole.getDefiningOp(), width);
}

/// Whether `op` is the mask of a funnel, which is cheaper with it than without.
static bool completesFunnel(arith::AndIOp op) {
  return matchFunnel(op) || llvm::any_of(op->getUsers(), [](Operation *user) {
           return isa<arith::OrIOp, arith::XOrIOp, arith::AddIOp>(user) &&
                  matchFunnel(user);
         });
}

//===----------------------------------------------------------------------===//
// Demand
//===----------------------------------------------------------------------===//

namespace {
/// The bits of each word, and of each array's words, that can reach an output,
/// an address or a branch.
class Demand {
public:
  Demand(spatial::NetworkOp network, const BitFactMap &facts);

  Word operator[](Value value) const { return bits.lookup(value); }

private:
  /// Notes that `op` passes the demand for `value` on to its operands.
  Word read(Value value, Operation *op) {
    readers[value].insert(op);
    return bits.lookup(value);
  }
  Word getForOperand(OpOperand &operand);
  Word getForArithmetic(Operation *op, unsigned number);

  const BitFactMap &facts;
  Deliveries deliveries;
  DenseMap<Value, Word> bits;
  DenseMap<Value, llvm::SmallSetVector<Operation *, 2>> readers;
};
} // namespace

Demand::Demand(spatial::NetworkOp network, const BitFactMap &facts)
    : facts(facts), deliveries(findDeliveries(network)) {
  llvm::SetVector<Operation *> worklist;
  network.walk([&](Operation *op) { worklist.insert(op); });
  while (!worklist.empty()) {
    for (OpOperand &operand : worklist.pop_back_val()->getOpOperands()) {
      Word more = getForOperand(operand);
      Word &known = bits[operand.get()];
      if (more & ~std::exchange(known, known | more))
        worklist.insert_range(readers[operand.get()]);
    }
  }
}

Word Demand::getForOperand(OpOperand &operand) {
  Operation *op = operand.getOwner(), *parent = op->getParentOp();
  unsigned number = operand.getOperandNumber();
  auto ofAll = [&](ValueRange values) {
    Word all = 0;
    for (Value value : values)
      all |= read(value, op);
    return all;
  };
  return TypeSwitch<Operation *, Word>(op)
      .Case([&](spatial::SendOp) {
        auto found = deliveries.find(&operand);
        return found == deliveries.end() ? wordMask : ofAll(found->second);
      })
      // An index is demanded by its cast.
      .Case([&](memref::LoadOp load) { return read(load, op); })
      .Case([&](memref::StoreOp store) {
        return number == 0 ? read(store.getMemRef(), op) : 0;
      })
      .Case([&](arith::SelectOp select) { return read(select, op); })
      .Case([&](scf::ForOp loop) {
        if (number < loop.getNumControlOperands())
          return wordMask;
        return ofAll({loop.getTiedLoopRegionIterArg(&operand),
                      loop.getTiedLoopResult(&operand)});
      })
      .Case([&](scf::WhileOp loop) {
        return read(loop.getBeforeArguments()[number], op);
      })
      .Case([&](scf::ConditionOp) {
        if (number == 0)
          return wordMask;
        return ofAll({parent->getRegion(1).getArgument(number - 1),
                      parent->getResult(number - 1)});
      })
      .Case([&](scf::YieldOp) {
        auto loop = dyn_cast<LoopLikeOpInterface>(parent);
        return (loop ? read(loop.getRegionIterArgs()[number], op) : 0) |
               (isa<scf::WhileOp>(parent)
                    ? 0
                    : read(parent->getResult(number), op));
      })
      .Default([&](Operation *) { return getForArithmetic(op, number); });
}

Word Demand::getForArithmetic(Operation *op, unsigned number) {
  if (!isa<arith::AddIOp, arith::SubIOp, arith::AndIOp, arith::OrIOp,
           arith::XOrIOp, arith::ShLIOp, arith::ShRSIOp, arith::ShRUIOp>(op))
    return wordMask;
  Word wanted = read(op->getResult(0), op);
  Word andBelow = llvm::maskTrailingOnes<Word>(llvm::bit_width(wanted));
  if (isa<arith::AddIOp, arith::SubIOp>(op))
    return andBelow;
  if (isa<arith::OrIOp, arith::XOrIOp>(op))
    return wanted;
  if (isa<arith::AndIOp>(op)) {
    // Where both are known to be zero, the second must stay so.
    Word first = facts.lookup(op->getOperand(0)).getPossibleBits();
    Word second = facts.lookup(op->getOperand(1)).getPossibleBits();
    return wanted & (number == 0 ? second : first | ~second);
  }
  // A right shift is quicker for a word whose upper bits are known.
  if (number == 1 || !isa<arith::ShLIOp>(op))
    return wordMask;
  std::optional<Word> amount = getConstant(op->getOperand(1));
  return amount ? wanted >> std::min(*amount, wordBits) : andBelow;
}

//===----------------------------------------------------------------------===//
// Rewrites
//===----------------------------------------------------------------------===//

static void replaceResult(Operation *op, Value value) {
  op->getResult(0).replaceAllUsesWith(value);
  op->erase();
}

/// Makes the rewrites that change no value, while the masks are all there.
static void useKnownBits(spatial::NetworkOp network, BitFactMap &facts) {
  network.walk([&](Operation *op) {
    if (!isa<arith::AndIOp, arith::OrIOp>(op))
      return;
    Value lhs = op->getOperand(0), rhs = op->getOperand(1);
    auto getBits = [&](Value value) {
      return narrow(facts.lookup(value), value, op->getBlock())
          .value_or(BitFacts())
          .getPossibleBits();
    };
    OpBuilder builder(op);
    Value same;
    if (isa<arith::OrIOp>(op) && !(getBits(lhs) & getBits(rhs))) {
      same = arith::XOrIOp::create(builder, op->getLoc(), lhs, rhs);
      facts[same] = BitFacts(facts.lookup(op->getResult(0)));
    } else if (std::optional<Word> mask = getConstant(rhs);
               mask && isa<arith::AndIOp>(op) && !(getBits(lhs) & ~*mask)) {
      same = lhs;
    } else {
      return;
    }
    facts.erase(op->getResult(0));
    replaceResult(op, same);
  });
}

/// The mask that ends each turn of a loop's variable, if only the code after
/// the loop needs it.
static arith::AndIOp findFinalMask(scf::ForOp loop, OpResult result,
                                   const Demand &demand) {
  unsigned index = result.getResultNumber();
  auto masked = loop.getYieldedValues()[index].getDefiningOp<arith::AndIOp>();
  std::optional<Word> mask =
      masked ? getConstant(masked.getRhs()) : std::nullopt;
  bool isFinal = mask && masked->hasOneUse() && !completesFunnel(masked) &&
                 getConstant(loop.getUpperBound()).value_or(0) > 1 &&
                 !(demand[loop.getRegionIterArg(index)] & ~*mask) &&
                 demand[result] & ~*mask;
  return isFinal ? masked : nullptr;
}

/// The mask that would make a short funnel of `op` and change no demanded bit.
static std::optional<Word> findFunnelMask(Operation *op, const Demand &demand,
                                          const BitFactMap &facts) {
  if (!isa<arith::OrIOp, arith::XOrIOp>(op) || matchFunnel(op) ||
      llvm::any_of(op->getUsers(), [](Operation *user) {
        return isa<arith::AndIOp>(user) && matchFunnel(user);
      }))
    return std::nullopt;
  unsigned width = llvm::bit_width(demand[op->getResult(0)]);
  std::optional<Funnel> funnel = matchJoin(op, width);
  if (!funnel || !funnel->isQuick() ||
      facts.lookup(funnel->low).getWidth() > width)
    return std::nullopt;
  return llvm::maskTrailingOnes<Word>(width);
}

void codegen::dropNeedlessMasks(spatial::NetworkOp network) {
  BitFactMap facts = findBitFacts(network);
  useKnownBits(network, facts);
  Demand demand(network, facts);

  SmallVector<Operation *> needless;
  SmallVector<arith::XOrIOp> inversions;
  SmallVector<std::pair<Value, Word>> newMasks;
  network.walk([&](Operation *op) {
    if (auto loop = dyn_cast<scf::ForOp>(op)) {
      for (OpResult result : loop.getResults()) {
        if (arith::AndIOp masked = findFinalMask(loop, result, demand)) {
          needless.push_back(masked);
          newMasks.emplace_back(result, *getConstant(masked.getRhs()));
        }
      }
    }
    if (std::optional<Word> mask = findFunnelMask(op, demand, facts))
      newMasks.emplace_back(op->getResult(0), *mask);
    if (!isa<arith::AndIOp, arith::XOrIOp>(op))
      return;
    std::optional<Word> mask = getConstant(op->getOperand(1));
    if (!mask || demand[op->getResult(0)] & ~*mask)
      return;
    if (auto flip = dyn_cast<arith::XOrIOp>(op))
      inversions.push_back(flip);
    else if (!completesFunnel(cast<arith::AndIOp>(op)))
      needless.push_back(op);
  });

  OpBuilder builder(network);
  auto getWord = [&](Location loc, Word word) {
    return arith::ConstantIntOp::create(builder, loc, ga144::toSigned(word),
                                        wordBits);
  };
  for (arith::XOrIOp op : inversions) {
    builder.setInsertionPoint(op);
    op.getRhsMutable().assign(getWord(op.getLoc(), wordMask));
  }
  for (auto [value, mask] : newMasks) {
    builder.setInsertionPointAfterValue(value);
    Location loc = value.getLoc();
    auto masked =
        arith::AndIOp::create(builder, loc, value, getWord(loc, mask));
    value.replaceAllUsesExcept(masked, masked);
  }
  for (Operation *op : needless)
    replaceResult(op, op->getOperand(0));
}
