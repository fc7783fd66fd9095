//===- FindFacts.cpp - What is known of each word of a network ------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//
//
// An optimistic fixed point: a value has no facts until something reaches it,
// and from then on only loses them. An array has the facts common to all that
// is put into it.
//
//===----------------------------------------------------------------------===//

#include "Analyses.h"

#include "espalier/Dialect/Dataflow/DataflowOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

#include "llvm/ADT/TypeSwitch.h"

#include <deque>

using namespace mlir;
using namespace espalier;
using namespace espalier::f18a;
using namespace espalier::f18a::codegen;
using ga144::wordBits;
using llvm::ConstantRange;
using llvm::KnownBits;

namespace {
class FactSolver {
public:
  explicit FactSolver(spatial::NetworkOp network)
      : deliveries(findDeliveries(network)) {
    network.walk<WalkOrder::PreOrder>([&](Operation *op) { enqueue(op); });
    for (ArrayRef<Value> received : llvm::make_second_range(deliveries))
      delivered.insert_range(received);
  }

  BitFactMap solve() && {
    while (!worklist.empty()) {
      Operation *op = worklist.front();
      worklist.pop_front();
      queued.erase(op);
      visit(op);
    }
    return std::move(facts);
  }

private:
  void enqueue(Operation *op) {
    if (queued.insert(op).second)
      worklist.push_back(op);
  }

  /// What is known of `value` where `user` stands, if it gets there at all.
  std::optional<BitFacts> get(Value value, Operation *user) const {
    auto found = facts.find(value);
    if (found == facts.end())
      return std::nullopt;
    return narrow(found->second, value, user->getBlock());
  }

  void reach(Value value, const BitFacts &incoming);
  /// Passes operands of `user` on, if need be only if `condition` is `outcome`.
  void flow(Operation *user, ValueRange sources, ValueRange targets,
            Value condition = {}, bool outcome = true);

  void visit(Operation *op);
  void visitStorage(spatial::StorageOp op);
  void visitSend(spatial::SendOp op);
  void visitFor(scf::ForOp op);
  void visitYield(scf::YieldOp op);
  void visitAssume(dataflow::AssumeOp op);
  void visitArithmetic(Operation *op);

  Deliveries deliveries;
  DenseSet<Value> delivered;
  BitFactMap facts;
  DenseMap<Value, unsigned> numChanges;
  DenseMap<Operation *, BitFacts> tabulated;
  std::deque<Operation *> worklist;
  DenseSet<Operation *> queued;
};
} // namespace

/// Whether `value` may depend on itself without any other such value between.
static bool closesCycle(Value value) {
  Operation *op = value.getDefiningOp();
  return !op || isa<spatial::StorageOp, spatial::ReceiveOp>(op);
}

void FactSolver::reach(Value value, const BitFacts &incoming) {
  auto [entry, isNew] = facts.try_emplace(value, incoming);
  if (!isNew) {
    BitFacts joined = entry->second.join(incoming);
    if (joined == entry->second)
      return;
    // A range that keeps growing grows by powers of two, and at last gives up.
    constexpr unsigned maxExact = 5, maxRounded = 4 * wordBits;
    unsigned changes = closesCycle(value) ? ++numChanges[value] : 0;
    if (changes > maxExact)
      joined = {joined.known,
                ConstantRange::getFull(joined.range.getMinSignedBits())
                    .sextOrTrunc(wordBits)};
    if (changes > maxRounded)
      joined = {};
    entry->second = joined;
  }
  for (Operation *user : value.getUsers())
    enqueue(user);
}

void FactSolver::flow(Operation *user, ValueRange sources, ValueRange targets,
                      Value condition, bool outcome) {
  for (auto [source, target] : llvm::zip(sources, targets)) {
    std::optional<BitFacts> known = get(source, user);
    if (known && condition)
      known = narrow(*known, source, condition, outcome);
    if (known)
      reach(target, *known);
  }
}

void FactSolver::visit(Operation *op) {
  TypeSwitch<Operation *>(op)
      .Case([&](spatial::StorageOp op) { visitStorage(op); })
      .Case([&](spatial::SendOp op) { visitSend(op); })
      .Case([&](spatial::ReceiveOp op) {
        for (Value value : op->getResults())
          if (!delivered.contains(value))
            reach(value, {});
      })
      .Case([&](scf::ForOp op) { visitFor(op); })
      .Case([&](scf::YieldOp op) { visitYield(op); })
      .Case([&](scf::WhileOp op) {
        flow(op, op.getInits(), op.getBeforeArguments());
      })
      .Case([&](scf::ConditionOp op) {
        auto loop = cast<scf::WhileOp>(op->getParentOp());
        Value goesOn = op.getCondition();
        flow(op, op.getArgs(), loop.getAfterArguments(), goesOn, true);
        flow(op, op.getArgs(), loop.getResults(), goesOn, false);
      })
      .Case([&](spatial::CallOp op) {
        flow(op, op.getArguments(),
             op.getSubroutine().getBody()->getArguments());
      })
      .Case([&](spatial::YieldOp op) {
        for (Operation *call : op->getParentOp()->getUsers())
          flow(op, op.getValues(), call->getResults());
      })
      .Case([&](arith::SelectOp op) {
        flow(op, op.getTrueValue(), op.getResult(), op.getCondition(), true);
        flow(op, op.getFalseValue(), op.getResult(), op.getCondition(), false);
      })
      .Case([&](dataflow::AssumeOp op) { visitAssume(op); })
      .Case(
          [&](memref::LoadOp op) { flow(op, op.getMemRef(), op.getResult()); })
      .Case(
          [&](memref::StoreOp op) { flow(op, op.getValue(), op.getMemRef()); })
      .Case([](scf::IfOp) {})
      .Default([&](Operation *op) { visitArithmetic(op); });
}

void FactSolver::visitStorage(spatial::StorageOp op) {
  std::optional<BitFacts> all;
  if (std::optional<ElementsAttr> contents = op.getContents()) {
    for (const APInt &word : contents->getValues<APInt>()) {
      BitFacts one = BitFacts::exactly(word.getZExtValue());
      all = one.join(all.value_or(one));
    }
  }
  reach(op, all.value_or(BitFacts::exactly(0)));
}

void FactSolver::visitSend(spatial::SendOp op) {
  for (OpOperand &sent : op->getOpOperands())
    for (Value received : deliveries.lookup(&sent))
      flow(op, sent.get(), received);
}

void FactSolver::visitFor(scf::ForOp op) {
  flow(op, op.getInitArgs(), op.getRegionIterArgs());
  if (getConstant(op.getUpperBound()).value_or(0) == 0)
    flow(op, op.getInitArgs(), op.getResults());
  if (std::optional<BitFacts> bound = get(op.getUpperBound(), op))
    reach(op.getInductionVar(),
          {KnownBits(wordBits),
           ConstantRange::getNonEmpty(
               APInt::getZero(wordBits),
               llvm::APIntOps::umax(bound->range.getUnsignedMax(),
                                    APInt(wordBits, 1)))});
}

void FactSolver::visitYield(scf::YieldOp op) {
  Operation *parent = op->getParentOp();
  if (auto loop = dyn_cast<LoopLikeOpInterface>(parent))
    flow(op, op.getOperands(), ValueRange(loop.getRegionIterArgs()));
  if (!isa<scf::WhileOp>(parent))
    flow(op, op.getOperands(), parent->getResults());
}

void FactSolver::visitAssume(dataflow::AssumeOp op) {
  APInt low = op.getRange().smin(), high = op.getRange().smax();
  if (std::optional<BitFacts> given = get(op.getValue(), op))
    reach(op, given->meet({KnownBits(wordBits),
                           ConstantRange::getNonEmpty(low, high + 1)}));
}

void FactSolver::visitArithmetic(Operation *op) {
  if (op->getNumResults() == 0 ||
      !op->getResult(0).getType().isInteger(wordBits))
    return;
  if (std::optional<ga144::Word> word = getConstant(op->getResult(0)))
    return reach(op->getResult(0), BitFacts::exactly(*word));

  if (op->getNumResults() != 1 || op->getNumOperands() != 2) {
    for (Value result : op->getResults())
      reach(result, {});
    return;
  }
  std::optional<BitFacts> lhs = get(op->getOperand(0), op),
                          rhs = get(op->getOperand(1), op);
  if (!lhs || !rhs)
    return;
  auto [entry, isNew] = tabulated.try_emplace(op);
  if (isNew)
    entry->second = tabulate(op);
  reach(op->getResult(0), transfer(op, *lhs, *rhs).meet(entry->second));
}

BitFactMap codegen::findBitFacts(spatial::NetworkOp network) {
  return FactSolver(network).solve();
}
