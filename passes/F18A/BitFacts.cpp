//===- BitFacts.cpp - What is known of each word --------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//
//
// An optimistic fixed point: a value has no facts until something reaches it,
// and from then on only loses them. An array or a channel has the facts common
// to all that is put into it.
//
//===----------------------------------------------------------------------===//

#include "BitFacts.h"

#include "espalier/Dialect/Dataflow/DataflowOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Matchers.h"

#include "llvm/ADT/TypeSwitch.h"
#include "llvm/IR/ConstantRange.h"

#include <deque>

using namespace mlir;
using namespace espalier;
using namespace espalier::f18a::codegen;
using ga144::wordBits;
using llvm::KnownBits;

BitFacts::BitFacts(const KnownBits &bits, unsigned minSignBits) {
  // Bits conflict only in a result that is undefined.
  if (!bits.hasConflict())
    known = bits;
  signBits = std::clamp(minSignBits, known.countMinSignBits(), wordBits);
}

BitFacts BitFacts::exactly(ga144::Word word) {
  return KnownBits::makeConstant(APInt(wordBits, word));
}

static BitFacts join(const BitFacts &lhs, const BitFacts &rhs) {
  return {lhs.known.intersectWith(rhs.known),
          std::min(lhs.signBits, rhs.signBits)};
}

/// The facts of the signed product, shifted right.
static BitFacts multiply(const BitFacts &lhs, const BitFacts &rhs,
                         unsigned shift) {
  KnownBits product = KnownBits::mul(lhs.known.sext(2 * wordBits),
                                     rhs.known.sext(2 * wordBits));
  int signBits = int(lhs.signBits + rhs.signBits + shift) - int(wordBits + 1);
  return {product.extractBits(wordBits, shift),
          unsigned(std::max(signBits, 1))};
}

/// The facts of the only result of `op`, from those of its two operands.
static BitFacts transfer(Operation *op, const BitFacts &lhs,
                         const BitFacts &rhs) {
  const KnownBits &x = lhs.known, &y = rhs.known;
  unsigned signBits = std::min(lhs.signBits, rhs.signBits);
  unsigned least = y.getMinValue().getZExtValue();
  unsigned most =
      std::min<unsigned>(y.getMaxValue().getZExtValue(), lhs.signBits);
  return TypeSwitch<Operation *, BitFacts>(op)
      .Case([&](arith::AddIOp) {
        return BitFacts(KnownBits::add(x, y), signBits - 1);
      })
      .Case([&](arith::SubIOp) {
        return BitFacts(KnownBits::sub(x, y), signBits - 1);
      })
      .Case([&](arith::AndIOp) { return BitFacts(x & y, signBits); })
      .Case([&](arith::OrIOp) { return BitFacts(x | y, signBits); })
      .Case([&](arith::XOrIOp) { return BitFacts(x ^ y, signBits); })
      .Case([&](arith::ShLIOp) {
        return BitFacts(KnownBits::shl(x, y), lhs.signBits - most);
      })
      .Case([&](arith::ShRSIOp) {
        return BitFacts(KnownBits::ashr(x, y), lhs.signBits + least);
      })
      .Case([&](arith::ShRUIOp) { return KnownBits::lshr(x, y); })
      .Case([&](arith::MulIOp) { return multiply(lhs, rhs, 0); })
      .Case([&](dataflow::MulShiftOp op) {
        return multiply(lhs, rhs, op.getShift());
      })
      .Case([&](arith::DivSIOp) { return KnownBits::sdiv(x, y); })
      .Case([&](arith::DivUIOp) { return KnownBits::udiv(x, y); })
      .Case([&](arith::RemSIOp) { return KnownBits::srem(x, y); })
      .Case([&](arith::RemUIOp) { return KnownBits::urem(x, y); })
      .Default(BitFacts());
}

namespace {
class Solver {
public:
  BitFactMap solve(spatial::NetworkOp network) {
    network.walk<WalkOrder::PreOrder>([&](Operation *op) {
      enqueue(op);
      if (auto receive = dyn_cast<spatial::ReceiveOp>(op))
        channels[receive.getChannelAttr()].received.push_back(op->getResult(0));
    });
    while (!worklist.empty()) {
      Operation *op = worklist.front();
      worklist.pop_front();
      queued.erase(op);
      visit(op);
    }
    return std::move(facts);
  }

private:
  struct Channel {
    std::optional<BitFacts> facts;
    SmallVector<Value> received;
  };

  void enqueue(Operation *op) {
    if (queued.insert(op).second)
      worklist.push_back(op);
  }

  void reach(Value value, const BitFacts &incoming) {
    auto [entry, isNew] = facts.try_emplace(value, incoming);
    BitFacts joined = join(entry->second, incoming);
    if (!isNew && joined == entry->second)
      return;
    entry->second = joined;
    for (Operation *user : value.getUsers())
      enqueue(user);
  }

  void flow(ValueRange sources, ValueRange targets) {
    for (auto [source, target] : llvm::zip(sources, targets))
      if (facts.contains(source))
        reach(target, facts.lookup(source));
  }

  void visit(Operation *op);
  void visitStorage(spatial::StorageOp op);
  void visitSend(spatial::SendOp op);
  void visitFor(scf::ForOp op);
  void visitYield(scf::YieldOp op);
  void visitAssume(dataflow::AssumeOp op);
  void visitArithmetic(Operation *op);

  BitFactMap facts;
  DenseMap<Attribute, Channel> channels;
  std::deque<Operation *> worklist;
  DenseSet<Operation *> queued;
};
} // namespace

void Solver::visit(Operation *op) {
  TypeSwitch<Operation *>(op)
      .Case([&](spatial::StorageOp op) { visitStorage(op); })
      .Case([&](spatial::SendOp op) { visitSend(op); })
      .Case([&](scf::ForOp op) { visitFor(op); })
      .Case([&](scf::YieldOp op) { visitYield(op); })
      .Case([&](scf::WhileOp op) {
        flow(op.getInits(), op.getBeforeArguments());
      })
      .Case([&](scf::ConditionOp op) {
        auto loop = cast<scf::WhileOp>(op->getParentOp());
        flow(op.getArgs(), loop.getAfterArguments());
        flow(op.getArgs(), loop.getResults());
      })
      .Case([&](spatial::CallOp op) {
        flow(op.getArguments(), op.getSubroutine().getBody()->getArguments());
      })
      .Case([&](spatial::YieldOp op) {
        for (Operation *call : op->getParentOp()->getUsers())
          flow(op.getValues(), call->getResults());
      })
      .Case([&](arith::SelectOp op) {
        flow(op.getTrueValue(), op.getResult());
        flow(op.getFalseValue(), op.getResult());
      })
      .Case([&](dataflow::AssumeOp op) { visitAssume(op); })
      .Case([&](memref::LoadOp op) { flow(op.getMemRef(), op.getResult()); })
      .Case([&](memref::StoreOp op) { flow(op.getValue(), op.getMemRef()); })
      .Case<spatial::ReceiveOp, scf::IfOp>([](Operation *) {})
      .Default([&](Operation *op) { visitArithmetic(op); });
}

void Solver::visitStorage(spatial::StorageOp op) {
  if (!op.getContents())
    return reach(op, BitFacts::exactly(0));
  for (const APInt &word : op.getContents()->getValues<APInt>())
    reach(op, KnownBits::makeConstant(word));
}

void Solver::visitSend(spatial::SendOp op) {
  if (!facts.contains(op.getOperand(0)))
    return;
  Channel &channel = channels[op.getChannelAttr()];
  BitFacts sent = facts.lookup(op.getOperand(0));
  BitFacts joined = join(channel.facts.value_or(sent), sent);
  if (std::exchange(channel.facts, joined) != joined)
    for (Value value : channel.received)
      reach(value, joined);
}

void Solver::visitFor(scf::ForOp op) {
  flow(op.getInitArgs(), op.getRegionIterArgs());
  flow(op.getInitArgs(), op.getResults());
  if (!facts.contains(op.getUpperBound()))
    return;
  APInt last = facts.lookup(op.getUpperBound()).known.getMaxValue();
  KnownBits index(wordBits);
  index.Zero.setHighBits(last.usub_sat(APInt(wordBits, 1)).countl_zero());
  reach(op.getInductionVar(), index);
}

void Solver::visitYield(scf::YieldOp op) {
  Operation *parent = op->getParentOp();
  if (auto loop = dyn_cast<LoopLikeOpInterface>(parent))
    flow(op.getOperands(), ValueRange(loop.getRegionIterArgs()));
  if (!isa<scf::WhileOp>(parent))
    flow(op.getOperands(), parent->getResults());
}

void Solver::visitAssume(dataflow::AssumeOp op) {
  if (!facts.contains(op.getValue()))
    return;
  BitFacts given = facts.lookup(op.getValue());
  APInt low = op.getRange().smin(), high = op.getRange().smax();
  KnownBits promised =
      llvm::ConstantRange::getNonEmpty(low, high + 1).toKnownBits();
  unsigned signBits = std::min(low.getNumSignBits(), high.getNumSignBits());
  reach(op,
        {given.known.unionWith(promised), std::max(given.signBits, signBits)});
}

void Solver::visitArithmetic(Operation *op) {
  if (op->getNumResults() == 0 ||
      !op->getResult(0).getType().isInteger(wordBits))
    return;
  APInt word;
  if (matchPattern(op, m_ConstantInt(&word)))
    return reach(op->getResult(0), KnownBits::makeConstant(word));

  if (op->getNumResults() != 1 || op->getNumOperands() != 2) {
    for (Value result : op->getResults())
      reach(result, {});
    return;
  }
  auto lhs = facts.find(op->getOperand(0)), rhs = facts.find(op->getOperand(1));
  if (lhs != facts.end() && rhs != facts.end())
    reach(op->getResult(0), transfer(op, lhs->second, rhs->second));
}

BitFactMap f18a::codegen::findBitFacts(spatial::NetworkOp network) {
  return Solver().solve(network);
}
