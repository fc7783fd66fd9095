//===- Selection.cpp - From word code to a graph --------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "Selector.h"

#include "espalier/Dialect/F18A/F18AOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

#include "llvm/ADT/TypeSwitch.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace espalier;
using namespace espalier::f18a;
using namespace espalier::f18a::codegen;

//===----------------------------------------------------------------------===//
// Values
//===----------------------------------------------------------------------===//

bool Selector::isDefined(Value value) const {
  return getConstant(value) || terms.count(value);
}

Term Selector::getTerm(Value value) {
  if (std::optional<Word> word = getConstant(value))
    return constant(*word);
  assert(isDefined(value) && "used before it is selected");
  return terms.lookup(value);
}

Terms Selector::getTerms(ValueRange values) {
  return llvm::map_to_vector<4>(values,
                                [&](Value value) { return getTerm(value); });
}

BitFacts Selector::getFacts(Value value) const {
  // What is hoisted out of a branch leaves its facts behind.
  if (!value.getParentRegion()->isAncestor(place->getParent()))
    return {};
  BitFacts facts = network.facts.lookup(value);
  if (sharperFacts.count(value))
    facts = facts.meet(sharperFacts.lookup(value));
  return narrow(facts, value, place).value_or(facts);
}

ValueId Selector::get(Value value) {
  ValueId id = builder.compute(getTerm(value));
  if (isVariable(id))
    builder.addFacts(id, getFacts(value));
  return id;
}

Values Selector::get(ValueRange values) {
  return llvm::map_to_vector<4>(values,
                                [&](Value value) { return get(value); });
}

/// Whether a loop that does not define `value` uses it.
static bool isUsedInLoop(Value value) {
  return llvm::any_of(value.getUsers(), [&](Operation *user) {
    auto loop = user->getParentOfType<LoopLikeOpInterface>();
    return loop && loop.isDefinedOutsideOfLoop(value);
  });
}

void Selector::define(Value value, Term term) {
  // Putting off the last steps may repeat them, or move them into a loop.
  bool isUnfinished = !term.isConstant() && (term.inverted || term.offset);
  bool isShared = !value.hasOneUse() && !isa<BlockArgument>(value);
  if (isUnfinished &&
      (isShared || value.isUsedOutsideOfBlock(value.getParentBlock()))) {
    // An inversion may yet cancel, so it usually waits, and a constant does
    // not.
    bool isUsual =
        !isUsedInLoop(value) && !style.ask({Style::Deferral, builder.origin});
    if (isUsual && term.inverted)
      term = ~Term(builder.compute(~term));
    else if (isUsual || term.inverted || isUsedInLoop(value))
      term = builder.compute(term);
  }
  terms.insert(value, term);
  if (term.isConstant())
    sharperFacts.insert(value, BitFacts::exactly(term.offset));
}

void Selector::define(ValueRange values, ArrayRef<Term> list) {
  for (auto [value, term] : llvm::zip(values, list))
    define(value, term);
}

void Selector::define(ValueRange values, ArrayRef<ValueId> ids) {
  define(values, toTerms(ids));
}

Test Selector::getZeroTest(Value value) {
  Operation *op = value.hasOneUse() ? value.getDefiningOp() : nullptr;
  if (isa_and_present<arith::SubIOp>(op))
    return builder.isZero(
        builder.bitXor(get(op->getOperand(0)), get(op->getOperand(1))));

  // One of the top bits is quicker to shift into the sign than to mask.
  constexpr Word lowestShifted = ga144::signBit >> 3;
  if (auto masked = dyn_cast_if_present<arith::AndIOp>(op)) {
    Word mask = getConstant(masked.getRhs()).value_or(0);
    // Bits are tested where they are, rather than shifted down first.
    Value word = masked.getLhs();
    if (Operation *shift = word.hasOneUse() ? word.getDefiningOp() : nullptr;
        isa_and_present<arith::ShRSIOp, arith::ShRUIOp>(shift)) {
      Word bits = getConstant(shift->getOperand(1)).value_or(ga144::wordBits);
      if (bits < ga144::wordBits && mask && mask <= ga144::wordMask >> bits) {
        word = shift->getOperand(0);
        mask <<= bits;
      }
    }
    if (mask >= lowestShifted && llvm::isPowerOf2_32(mask)) {
      ValueId distance = constant(llvm::Log2_32(ga144::signBit / mask));
      return builder.isNegative(~Term(builder.shiftLeft(get(word), distance)));
    }
    if (word != masked.getLhs())
      return builder.isZero(builder.bitAnd(get(word), constant(mask)));
  }
  return builder.isZero(getTerm(value));
}

Test Selector::getTest(Value condition) {
  if (std::optional<Word> word = getConstant(condition))
    return {constant(*word), Opcode::If, false};
  using enum arith::CmpIPredicate;
  auto comparison = condition.getDefiningOp<arith::CmpIOp>();
  for (bool outcome : {false, true})
    if (!narrow(getFacts(comparison.getLhs()), comparison.getLhs(), condition,
                !outcome))
      return {constant(outcome), Opcode::If, false};
  arith::CmpIPredicate predicate = comparison.getPredicate();
  Test test = predicate == eq || predicate == ne
                  ? getZeroTest(comparison.getLhs())
                  : builder.isNegative(getTerm(comparison.getLhs()));
  test.holdsIfTaken ^= predicate == ne || predicate == sge;
  return test;
}

//===----------------------------------------------------------------------===//
// Straight code
//===----------------------------------------------------------------------===//

/// Whether a neighbour would notice if it had to wait for `op`.
static bool takesLong(Operation *op) {
  return isa<arith::DivSIOp, arith::DivUIOp, arith::RemSIOp, arith::RemUIOp,
             arith::MulSIExtendedOp, arith::MulUIExtendedOp,
             dataflow::MulShiftOp, scf::ForOp, scf::WhileOp>(op) ||
         (isa<arith::MulIOp>(op) &&
          !matchPattern(op->getOperand(1), m_Constant()));
}

Terms Selector::select(mlir::Block &block) {
  llvm::SaveAndRestore inBlock(place, &block);
  for (Operation &op : block) {
    builder.origin = network.origins.at(&op);
    if (auto condition = dyn_cast<scf::ConditionOp>(op))
      return getTerms(condition.getArgs());
    if (isa<scf::YieldOp, spatial::YieldOp>(op))
      return getTerms(op.getOperands());
    size_t numEarlier = graph.nodes.size();
    select(&op);
    // Reading the ports is what keeps a node between two transfers.
    if (network.isOrdered && takesLong(&op))
      for (NodeId id : graph.blocks[builder.block].nodes)
        if (id >= numEarlier)
          graph.nodes[id].reads |= portResource;
  }
  return {};
}

void Selector::select(Operation *op) {
  TypeSwitch<Operation *>(op)
      .Case<arith::ConstantOp, arith::CmpIOp, arith::IndexCastOp,
            arith::IndexCastUIOp, spatial::StorageOp, spatial::SubroutineOp>(
          [](Operation *) {
            // Their users look through them.
          })
      .Case<dataflow::ReadOp, dataflow::WriteOp, spatial::SendOp,
            spatial::ReceiveOp>([&](Operation *op) { selectTransfer(op); })
      .Case<memref::LoadOp, memref::StoreOp>(
          [&](Operation *op) { selectAccess(op); })
      .Case([&](arith::SelectOp op) { selectSelects(op); })
      .Case([&](spatial::BoundOpInterface op) { selectBound(op); })
      .Case([&](InvokeOp op) { selectInvoke(op); })
      .Case([&](dataflow::AssumeOp op) { define(op, get(op.getValue())); })
      .Case([&](spatial::CallOp op) { selectCall(op); })
      .Case([&](scf::IfOp op) { selectIf(op); })
      .Case([&](scf::WhileOp op) { selectWhile(op); })
      .Case([&](scf::ForOp op) { selectFor(op); })
      .Case([&](dataflow::KeepOp op) {
        if (ValueId value = get(op.getValue()); isVariable(value))
          builder.append({.primitive = {Primitive::Discard},
                          .operands = {value},
                          .writes = portResource},
                         0);
      })
      .Case<arith::MulSIExtendedOp, arith::MulUIExtendedOp>([&](auto op) {
        ValueId lhs = get(op.getLhs()), rhs = get(op.getRhs());
        auto [low, high] = builder.multiplyWide(
            lhs, rhs, isa<arith::MulSIExtendedOp>(op.getOperation()));
        define(op.getLow(), low);
        define(op.getHigh(), high);
      })
      .Default([&](Operation *op) {
        // The loop or branch around it may have computed it already.
        if (!isDefined(op->getResult(0)) && !sinkIntoArms(op))
          selectArithmetic(op);
      });
}

void Selector::selectArithmetic(Operation *op) {
  Value lhs = op->getOperand(0), rhs = op->getOperand(1);
  if (sharperFacts.count(lhs) || sharperFacts.count(rhs))
    sharperFacts.insert(op->getResult(0),
                        transfer(op, getFacts(lhs), getFacts(rhs)));
  define(op->getResult(0), selectBinary(op));
}

/// The low bits of the result of `op` that its only user shifts away.
static unsigned countUnusedBits(Operation *op) {
  if (!op->hasOneUse() ||
      !isa<arith::ShRSIOp, arith::ShRUIOp>(*op->user_begin()))
    return 0;
  return getConstant(op->user_begin()->getOperand(1)).value_or(0);
}

/// Shifts two words as one, where that is likely to be quicker.
std::optional<Term> Selector::selectFunnel(Operation *op) {
  std::optional<Funnel> funnel = matchFunnel(op);
  if (!funnel || funnel->width > Funnel::maxWidth || !isDefined(funnel->high) ||
      !isDefined(funnel->amount) ||
      getFacts(funnel->low).getWidth() > funnel->width)
    return std::nullopt;
  if (funnel->isQuick() == bool(style.ask({Style::Funnel, builder.origin})))
    return std::nullopt;
  Values operands = get({funnel->high, funnel->low, funnel->amount});
  return builder.shiftPair(operands[0], operands[1], operands[2],
                           funnel->width);
}

Term Selector::selectBinary(Operation *op) {
  if (std::optional<Term> rotated = selectFunnel(op))
    return *rotated;
  Term left = getTerm(op->getOperand(0)), right = getTerm(op->getOperand(1));
  if (isa<arith::AddIOp, arith::SubIOp>(op))
    return builder.add(left, isa<arith::AddIOp>(op) ? right : -right);
  if (isa<arith::XOrIOp>(op))
    return builder.bitXor(left, right);

  ValueId lhs = get(op->getOperand(0)), rhs = get(op->getOperand(1));
  // The steps of a product that cannot overflow do the shift that follows.
  if (auto product = op->getOperand(0).getDefiningOp<arith::MulIOp>();
      isa<arith::ShRSIOp>(op) && product && product->hasOneUse() &&
      product->getBlock() == place && isConstant(rhs) && getWord(rhs) > 0 &&
      getWord(rhs) < ga144::wordBits &&
      isProductExact(getFacts(product.getLhs()), getFacts(product.getRhs())) &&
      style.has(Style::FusedShifts, builder.origin)) {
    Values factors = get(product->getOperands());
    return builder.multiplyShift(factors[0], factors[1], getWord(rhs));
  }
  return TypeSwitch<Operation *, Term>(op)
      .Case([&](arith::AndIOp) { return builder.bitAnd(lhs, rhs); })
      .Case([&](arith::OrIOp) { return builder.bitOr(lhs, rhs); })
      .Case([&](arith::ShLIOp) { return builder.shiftLeft(lhs, rhs); })
      .Case([&](arith::ShRSIOp) { return builder.shiftRight(lhs, rhs, true); })
      .Case([&](arith::ShRUIOp) { return builder.shiftRight(lhs, rhs, false); })
      .Case([&](arith::MulIOp) {
        return builder.multiply(lhs, rhs, countUnusedBits(op));
      })
      .Case([&](dataflow::MulShiftOp op) {
        return builder.multiplyShift(lhs, rhs, op.getShift());
      })
      .Default([&](Operation *op) { return selectDivision(op); });
}

Term Selector::selectDivision(Operation *op) {
  // If any division has a quotient they all do, and can share a subroutine.
  bool needsQuotient = op->getParentOfType<spatial::CoreOp>()
                           .walk([](Operation *op) {
                             return isa<arith::DivSIOp, arith::DivUIOp>(op)
                                        ? WalkResult::interrupt()
                                        : WalkResult::advance();
                           })
                           .wasInterrupted();
  Values operands = get(op->getOperands());
  auto [remainder, quotient] =
      builder.divide(operands[0], operands[1],
                     isa<arith::DivSIOp, arith::RemSIOp>(op), needsQuotient);
  return isa<arith::DivSIOp, arith::DivUIOp>(op) ? quotient : remainder;
}

/// Whether two conditions are the same question.
static bool isSameTest(Value lhs, Value rhs) {
  auto x = lhs.getDefiningOp<arith::CmpIOp>(),
       y = rhs.getDefiningOp<arith::CmpIOp>();
  return x && y && x.getLhs() == y.getLhs() &&
         x.getPredicate() == y.getPredicate();
}

/// Makes one branch of `first` and the selects soon after that test the same.
void Selector::selectSelects(arith::SelectOp first) {
  if (isDefined(first))
    return;
  SmallVector<Value> results, ifTrue, ifFalse;
  unsigned lookahead = 16;
  for (Operation *op = first; op && lookahead--; op = op->getNextNode()) {
    auto other = dyn_cast<arith::SelectOp>(op);
    if (op != first &&
        !(other && isSameTest(first.getCondition(), other.getCondition()) &&
          !isDefined(other) && isDefined(other.getTrueValue()) &&
          isDefined(other.getFalseValue())))
      continue;
    results.push_back(other);
    ifTrue.push_back(other.getTrueValue());
    ifFalse.push_back(other.getFalseValue());
  }
  define(results,
         builder.branch(
             getTest(first.getCondition()), [&] { return getTerms(ifTrue); },
             [&] { return getTerms(ifFalse); }));
}

void Selector::selectTransfer(Operation *op) {
  Node node{.kind = op->getNumResults() ? Node::Load : Node::Store,
            .operands = get(op->getOperands()),
            .writes = portResource};
  node.operands.push_back(portAddress(network.ports.at(op)));
  define(op->getResults(),
         builder.append(std::move(node), op->getNumResults()));
}

Graph codegen::selectInstructions(spatial::CoreOp core,
                                  const NetworkInfo &network, Style &style,
                                  RecipeBook &book) {
  // Tables that turn out to be folded away are left out the second time.
  for (Selector::Arrays omitted;;) {
    Graph graph;
    graph.origin = network.origins.at(core);
    graph.data = network.linkedCode.lookup(core);
    if (network.serialReader == core)
      graph.idleAddress = ga144::getAddress(ga144::Port::Up);
    style.questions.clear();
    Selector selector(core, network, style, graph);
    selector.layOutArrays(core, omitted);
    selector.select(*core.getBody());
    Selector::Arrays folded = selector.getFoldedTables();
    if (folded.size() == omitted.size()) {
      graph.finish(book);
      return graph;
    }
    omitted = std::move(folded);
  }
}
