//===- SelectControl.cpp - Selecting branches and while loops -------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "Selector.h"

#include "espalier/Dialect/Dataflow/DataflowOps.h"
#include "mlir/IR/Matchers.h"

#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace espalier;
using namespace espalier::f18a::codegen;

Values Selector::addArguments(BlockId block, unsigned count) {
  while (count--)
    graph.blocks[block].arguments.push_back(graph.addVariable(block));
  return graph.blocks[block].arguments;
}

/// Selects the arithmetic that both arms of `op` begin with.
void Selector::hoistFromArms(scf::IfOp op) {
  // Twins are looked for this far into the other arm.
  constexpr unsigned maxCandidates = 64;
  // Not `muli`, whose code depends on its user.
  auto isCandidate = [&](Operation &op) {
    return isa<arith::AddIOp, arith::SubIOp, arith::AndIOp, arith::OrIOp,
               arith::XOrIOp, arith::ShLIOp, arith::ShRSIOp, arith::ShRUIOp,
               dataflow::MulShiftOp>(op) &&
           !isDefined(op.getResult(0)) &&
           llvm::all_of(op.getOperands(),
                        [&](Value value) { return isDefined(value); });
  };
  auto isSame = [&](Value lhs, Value rhs) {
    return getTerm(lhs) == getTerm(rhs);
  };

  for (Operation &first : *op.thenBlock()) {
    if (!isCandidate(first))
      continue;
    for (auto [position, twin] :
         llvm::zip(llvm::seq(maxCandidates), *op.elseBlock())) {
      if (twin.getName() != first.getName() || !isCandidate(twin) ||
          twin.getAttrDictionary() != first.getAttrDictionary() ||
          !llvm::equal(first.getOperands(), twin.getOperands(), isSame) ||
          !style.has(Style::Hoisting, builder.origin))
        continue;
      llvm::SaveAndRestore origin(builder.origin, network.origins.at(&first));
      ValueId value = builder.compute(selectBinary(&first));
      terms.insert(first.getResult(0), value);
      terms.insert(twin.getResult(0), value);
      break;
    }
  }
}

/// Returns whether `op` is left to the arms of a branch, which then need not
/// keep its result as well as its operand.
bool Selector::sinkIntoArms(Operation *op) {
  if (op->use_empty() || !getConstant(op->getOperand(1)))
    return false;
  auto branch = dyn_cast<scf::IfOp>(op->user_begin()->getParentOp());
  if (!branch || branch->getBlock() != op->getBlock() ||
      !llvm::all_of(op->getUsers(), [&](Operation *user) {
        return user->getParentOp() == branch;
      }))
    return false;
  for (Region &arm : branch->getRegions())
    if (llvm::none_of(op->getUsers(), [&](Operation *user) {
          return user->getParentRegion() == &arm;
        }))
      return false;
  if (!style.ask({Style::Sinking, builder.origin}))
    return false;
  sunk[branch].push_back(op);
  return true;
}

void Selector::selectIf(scf::IfOp op) {
  Test test = getTest(op.getCondition());
  if (op.elseBlock())
    hoistFromArms(op);
  SmallVector<Operation *, 2> first = std::exchange(sunk[op], {});
  auto selectArm = [&](mlir::Block *arm) {
    Scope scope(*this);
    for (Operation *shared : first) {
      builder.origin = network.origins.at(shared);
      selectArithmetic(shared);
    }
    return arm ? select(*arm) : Terms();
  };
  Terms results = builder.branch(
      test, [&] { return selectArm(op.thenBlock()); },
      [&] { return selectArm(op.elseBlock()); });
  define(op.getResults(), results);
}

/// A loop's variable that is subtracted, or subtracted from, may be better kept
/// inverted.
bool Selector::keepsInverted(Value variable) {
  auto isInDifference = [](Value value) {
    return llvm::any_of(value.getUsers(), llvm::IsaPred<arith::SubIOp>);
  };
  bool matters = isInDifference(variable);
  for (OpOperand &use : variable.getUses())
    if (auto exit = dyn_cast<scf::ConditionOp>(use.getOwner()))
      matters |= isInDifference(
          exit.getParentOp().getAfterArguments()[use.getOperandNumber() - 1]);
  return matters && style.ask({Style::Polarity, builder.origin,
                               cast<BlockArgument>(variable).getArgNumber()});
}

/// What a loop's `variables` are in terms of `ids`, of which there may be more.
Terms Selector::choosePolarities(ValueRange variables, ArrayRef<ValueId> ids) {
  Terms result = toTerms(ids);
  for (auto [term, variable] : llvm::zip(result, variables))
    term.inverted = keepsInverted(variable);
  return result;
}

/// Computes the words that make a loop's `variables` equal to `values`.
Values Selector::pass(ArrayRef<Term> values, ArrayRef<Term> variables) {
  Values words;
  for (auto [value, variable] : llvm::zip_equal(values, variables))
    words.push_back(builder.compute(variable.inverted ? ~value : value));
  return words;
}

void Selector::selectWhile(scf::WhileOp op) {
  constexpr float endlessTrips = 64;
  Value condition = op.getConditionOp().getCondition();
  bool isEndless = matchPattern(condition, m_One());
  float trips = isEndless ? endlessTrips : typicalTrips;
  // It may never end, so it must not pass a transfer.
  Node node{.kind = Node::While,
            .repeatsIfTaken = true,
            .blocks = {graph.addBlock(trips), graph.addBlock(trips)},
            .writes = portResource};
  Terms variables =
      choosePolarities(op.getBeforeArguments(),
                       addArguments(node.blocks[0], op.getNumOperands()));
  node.operands = pass(getTerms(op.getInits()), variables);

  // A value is passed out of the loop once, and only if it is made in it.
  Terms forwarded;
  Values escaping;
  builder.fill(node.blocks[0], [&] {
    define(op.getBeforeArguments(), variables);
    forwarded = select(*op.getBeforeBody());
    for (Term term : forwarded)
      if (!term.isConstant() &&
          graph.variables[term.value].block == node.blocks[0] &&
          !llvm::is_contained(escaping, term.value))
        escaping.push_back(term.value);
    Values yields = escaping;
    if (!isEndless) {
      llvm::SaveAndRestore inLoop(place, op.getBeforeBody());
      Test test = getTest(condition);
      node.test = test.opcode;
      node.repeatsIfTaken = test.holdsIfTaken;
      yields.push_back(test.value);
    }
    return yields;
  });
  builder.fill(node.blocks[1], [&] {
    define(op.getAfterArguments(), forwarded);
    return pass(select(*op.getAfterBody()), variables);
  });

  Values results = builder.append(std::move(node), escaping.size());
  for (Term &term : forwarded)
    if (const ValueId *inside = llvm::find(escaping, term.value);
        inside != escaping.end())
      term.value = results[inside - escaping.begin()];
  define(op.getResults(), forwarded);
}
