//===- OrderSums.cpp - Adding terms as they arrive ------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//
//
// Words wrap, so a sum may take its terms in any order. If it follows the delay
// line that they come from, both pass down a pipeline together. And if the
// terms that feed back come last, the others are no part of the recurrence.
//
//===----------------------------------------------------------------------===//

#include "passes/Common/Residual.h"
#include "passes/Parallelize/FlowOrder.h"
#include "passes/Parallelize/Forms.h"

using namespace mlir;
using namespace espalier;

namespace {
struct Summand {
  Value value;
  bool isNegated;
};
} // namespace

static bool isSumStep(Operation *op) {
  return isa_and_present<arith::AddIOp, arith::SubIOp>(op);
}

/// Whether `op` gives a part of a longer sum.
static bool isPartialSum(Operation *op) {
  return isSumStep(op) && op->hasOneUse() && isSumStep(*op->user_begin()) &&
         op->user_begin()->getBlock() == op->getBlock();
}

static void collectSummands(Operation *step, bool isNegated,
                            SmallVectorImpl<Summand> &terms) {
  for (OpOperand &operand : step->getOpOperands()) {
    bool subtracts =
        isa<arith::SubIOp>(step) && operand.getOperandNumber() == 1;
    if (Operation *op = operand.get().getDefiningOp(); isPartialSum(op))
      collectSummands(op, isNegated != subtracts, terms);
    else
      terms.push_back({operand.get(), isNegated != subtracts});
  }
}

/// Builds each step as soon as it has its operands.
static Value buildSum(Operation *root, ArrayRef<Summand> terms) {
  Block *block = root->getBlock();
  auto b = ImplicitLocOpBuilder::atBlockBegin(root->getLoc(), block);
  auto waitFor = [&](Value value) {
    Operation *op = value.getDefiningOp();
    if (op && op->getBlock() == block &&
        !op->isBeforeInBlock(&*b.getInsertionPoint()))
      b.setInsertionPointAfter(op);
  };
  auto [sum, isNegated] = terms.front();
  waitFor(sum);
  for (Summand term : terms.drop_front()) {
    waitFor(term.value);
    if (term.isNegated == isNegated)
      sum = arith::AddIOp::create(b, sum, term.value);
    else if (term.isNegated)
      sum = arith::SubIOp::create(b, sum, term.value);
    else
      sum = arith::SubIOp::create(b, term.value, sum);
    isNegated &= term.isNegated;
  }
  return sum;
}

void espalier::orderSums(ModuleOp module) {
  FailureOr<ProgramGraph> graph = ProgramGraph::build(module, 0, true);
  if (failed(graph))
    return;
  FlowOrder order(*graph);
  SmallVector<std::pair<Operation *, SmallVector<Summand>>> sums;
  module.walk([&](Operation *op) {
    if (!isSumStep(op) || isPartialSum(op) || !graph->nodeOfOp.contains(op))
      return;
    SmallVector<Summand> terms;
    collectSummands(op, false, terms);
    auto getRank = [&](const Summand &term) {
      auto node = graph->nodeOfValue.find(term.value);
      return node == graph->nodeOfValue.end() ? 0 : order.ranks[node->second];
    };
    if (terms.size() > 2 && !std::ranges::is_sorted(terms, {}, getRank)) {
      std::ranges::stable_sort(terms, {}, getRank);
      sums.emplace_back(op, terms);
    }
  });
  // A sum may be a term of a later one.
  for (auto &[root, terms] : llvm::reverse(sums))
    root->getResult(0).replaceAllUsesWith(buildSum(root, terms));
  eraseDeadOps(module);
}
