//===- Selection.cpp - From word code to a graph --------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "Selector.h"

#include "espalier/Dialect/F18A/F18AOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/Matchers.h"

#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace espalier;
using namespace espalier::f18a;
using namespace espalier::f18a::codegen;

std::optional<Word> codegen::getConstant(Value value) {
  APInt number;
  if (!matchPattern(value, m_ConstantInt(&number)))
    return std::nullopt;
  return ga144::toWord(number.getZExtValue());
}

std::pair<Value, Value> codegen::getElement(Operation *op) {
  if (!isa<memref::LoadOp, memref::StoreOp>(op))
    return {};
  ValueRange operands = op->getOperands().take_back(2);
  Value index = operands[1];
  if (!getConstant(index))
    index = index.getDefiningOp()->getOperand(0);
  return {operands[0], index};
}

//===----------------------------------------------------------------------===//
// Values
//===----------------------------------------------------------------------===//

Term Selector::getTerm(Value value) {
  if (std::optional<Word> word = getConstant(value))
    return constant(*word);
  return terms.at(value);
}

ValueId Selector::get(Value value) {
  ValueId id = builder.compute(getTerm(value));
  builder.setFacts(id, network.facts.lookup(value));
  return id;
}

Values Selector::get(ValueRange values) {
  return llvm::map_to_vector<4>(values,
                                [&](Value value) { return get(value); });
}

void Selector::define(Value value, Term term) {
  // Putting off the last steps must not repeat them, or move them into a loop.
  bool mayWait = value.hasOneUse() || isa<BlockArgument>(value);
  if (!mayWait || value.isUsedOutsideOfBlock(value.getParentBlock()))
    term = builder.compute(term);
  terms[value] = term;
}

void Selector::define(ValueRange values, ArrayRef<ValueId> ids) {
  for (auto [value, id] : llvm::zip(values, ids))
    terms[value] = id;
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
    if (mask >= lowestShifted && llvm::isPowerOf2_32(mask)) {
      ValueId distance = constant(llvm::Log2_32(ga144::signBit / mask));
      return builder.isNegative(
          ~Term(builder.shiftLeft(get(masked.getLhs()), distance)));
    }
  }
  return builder.isZero(getTerm(value));
}

Test Selector::getTest(Value condition) {
  if (std::optional<Word> word = getConstant(condition))
    return {constant(*word), Opcode::If, false};
  using enum arith::CmpIPredicate;
  auto comparison = condition.getDefiningOp<arith::CmpIOp>();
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

std::vector<Item> codegen::getData(spatial::StorageOp array, Origin origin) {
  std::vector<Item> data(array.getType().getNumElements(),
                         Item::data(Operand(), origin));
  if (std::optional<ElementsAttr> contents = array.getContents())
    for (auto [item, word] : llvm::zip(data, contents->getValues<APInt>()))
      item.operand = Operand::constant(word.getZExtValue());
  return data;
}

void Selector::layOutArrays(spatial::CoreOp core) {
  SmallVector<spatial::StorageOp> arrays;
  core.walk([&](spatial::StorageOp op) {
    if (op.getBank())
      terms[op] = constant(0);
    else
      arrays.push_back(op);
  });
  // At address 0 an index is an address, which saves an add for each access.
  auto countIndexed = [](spatial::StorageOp array) {
    return llvm::count_if(array->getUsers(), [](Operation *user) {
      Value index = getElement(user).second;
      return index && !getConstant(index);
    });
  };
  llvm::stable_sort(arrays, [&](auto lhs, auto rhs) {
    return countIndexed(lhs) > countIndexed(rhs);
  });

  for (spatial::StorageOp array : arrays) {
    terms[array] = constant(graph.data.size());
    llvm::append_range(graph.data, getData(array, network.origins.at(array)));
  }
}

Values Selector::select(mlir::Block &block) {
  for (Operation &op : block) {
    builder.origin = network.origins.at(&op);
    if (auto condition = dyn_cast<scf::ConditionOp>(op))
      return get(condition.getArgs());
    if (isa<scf::YieldOp, spatial::YieldOp>(op))
      return get(op.getOperands());
    select(&op);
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
      .Case([&](dataflow::AssumeOp op) {
        // A variable of its own, since the promise holds only here.
        define(op, builder.apply({Primitive::Copy}, {get(op.getValue())})[0]);
      })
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
        if (!terms.contains(op->getResult(0)))
          define(op->getResult(0), selectBinary(op));
      });
}

/// The low bits of the result of `op` that its only user shifts away.
static unsigned countUnusedBits(Operation *op) {
  if (!op->hasOneUse() ||
      !isa<arith::ShRSIOp, arith::ShRUIOp>(*op->user_begin()))
    return 0;
  return getConstant(op->user_begin()->getOperand(1)).value_or(0);
}

Term Selector::selectBinary(Operation *op) {
  Term left = getTerm(op->getOperand(0)), right = getTerm(op->getOperand(1));
  if (isa<arith::AddIOp, arith::SubIOp>(op))
    return builder.add(left, isa<arith::AddIOp>(op) ? right : -right);
  if (isa<arith::XOrIOp>(op))
    return builder.bitXor(left, right);

  ValueId lhs = get(op->getOperand(0)), rhs = get(op->getOperand(1));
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
  if (terms.contains(first))
    return;
  auto isReady = [&](Value value) {
    return getConstant(value) || terms.contains(value);
  };
  SmallVector<Value> results, ifTrue, ifFalse;
  unsigned lookahead = 16;
  for (Operation *op = first; op && lookahead--; op = op->getNextNode()) {
    auto other = dyn_cast<arith::SelectOp>(op);
    if (op != first &&
        !(other && isSameTest(first.getCondition(), other.getCondition()) &&
          !terms.contains(other) && isReady(other.getTrueValue()) &&
          isReady(other.getFalseValue())))
      continue;
    results.push_back(other);
    ifTrue.push_back(other.getTrueValue());
    ifFalse.push_back(other.getFalseValue());
  }
  define(results,
         builder.branch(
             getTest(first.getCondition()), [&] { return get(ifTrue); },
             [&] { return get(ifFalse); }));
}

void Selector::selectTransfer(Operation *op) {
  Node node{.kind = op->getNumResults() ? Node::Load : Node::Store,
            .operands = get(op->getOperands()),
            .writes = portResource};
  node.operands.push_back(portAddress(network.ports.at(op)));
  define(op->getResults(),
         builder.append(std::move(node), op->getNumResults()));
}

/// An index as a value and a constant that is added to it.
static std::pair<Value, Word> splitOffset(Value index) {
  if (auto sum = index.getDefiningOp<arith::AddIOp>())
    if (std::optional<Word> offset = getConstant(sum.getRhs()))
      return {sum.getLhs(), *offset};
  return {index, 0};
}

/// An access soon after `op` to the element after that of `op`, or null.
static Operation *findNeighbour(Operation *op) {
  auto [array, index] = getElement(op);
  auto [base, offset] = splitOffset(index);
  unsigned lookahead = getConstant(index) ? 0 : 32;
  while ((op = op->getNextNode()) && lookahead--)
    if (auto [otherArray, otherIndex] = getElement(op);
        otherArray == array &&
        splitOffset(otherIndex) == std::pair(base, ga144::toWord(offset + 1)))
      return op;
  return nullptr;
}

void Selector::selectAccess(Operation *op) {
  auto [array, index] = getElement(op);
  if (isBank(array))
    return selectBankAccess(op);
  Word base = getTerm(array).offset;
  Node node{.kind = Node::Load, .reads = getArrayResource(base)};
  if (auto store = dyn_cast<memref::StoreOp>(op))
    node = {.kind = Node::Store,
            .operands = {get(store.getValue())},
            .writes = node.reads};

  Pointer *pointer = pointerOfAccess.lookup(op);
  if (auto known = addressOfAccess.find(op); known != addressOfAccess.end())
    node.operands.push_back(known->second);
  else
    node.operands.push_back(pointer ? pointer->current
                                    : builder.compute(getTerm(index) + base));

  Operation *neighbour = findNeighbour(op);
  bool leads = neighbour && style.has(Style::Neighbours);
  bool steps = pointer && pointer->stride == 1 && pointer->lastAccess == op;
  node.advances = leads || steps;
  Values results =
      builder.append(std::move(node), op->getNumResults() + (leads || steps));
  define(op->getResults(), results);
  if (leads)
    addressOfAccess[neighbour] = results.back();
  if (steps)
    pointer->next = results.back();
}

Graph codegen::selectInstructions(spatial::CoreOp core,
                                  const NetworkInfo &network, Style &style,
                                  RecipeBook &book) {
  Graph graph;
  graph.origin = network.origins.at(core);
  Selector selector(core, network, style, graph);
  graph.data = network.linkedCode.lookup(core);
  selector.layOutArrays(core);
  selector.select(*core.getBody());
  graph.finish(book);
  return graph;
}
