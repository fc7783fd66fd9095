//===- ExactPartitioner.cpp - Optimal partitions by Z3 --------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//
//
// One Boolean says that a node is in a partition. Sizes and cost are
// pseudo-Boolean sums, and the bound on the cost is lowered until the problem
// has no solution.
//
//===----------------------------------------------------------------------===//

#include "passes/Partition/PartitionProblem.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"

#include <climits>
#include <z3++.h>

using namespace espalier;

/// Beyond this many free nodes the budget is nearly always spent in vain.
constexpr unsigned maxFreeNodes = 14;
/// Z3's units of work for one problem: some tenths of a second.
constexpr unsigned workBudget = 1'500'000;

namespace {
/// A sum of weights, each of which counts if its term is true.
class WeightedSum {
public:
  explicit WeightedSum(z3::context &context) : terms(context) {}

  void add(const z3::expr &term, int64_t weight) {
    terms.push_back(term);
    weights.push_back(weight);
    total += weight;
  }
  void subtract(const z3::expr &term, int64_t weight) {
    add(!term, weight);
    excess += weight;
  }
  /// Z3 takes the weights as `int`.
  bool isRepresentable() const { return total <= INT_MAX; }
  z3::expr atMost(int64_t bound) const {
    bound += excess;
    if (bound < 0 || bound >= total)
      return terms.ctx().bool_val(bound >= 0);
    return z3::pble(terms, weights.data(), bound);
  }

private:
  z3::expr_vector terms;
  std::vector<int> weights;
  int64_t total = 0;
  /// What the terms count beyond the sum, since no weight is negative.
  int64_t excess = 0;
};

class Encoding {
public:
  Encoding(const PartitionProblem &problem, unsigned numPartitions);
  ExactOutcome improve(Assignment &best, std::optional<int64_t> bestCost);

private:
  z3::expr isIn(unsigned node, unsigned partition) {
    return context.constant(
        context.int_symbol(node * numPartitions + partition),
        context.bool_sort());
  }
  template <typename Nodes>
  z3::expr hasAny(Nodes &&nodes, unsigned partition) {
    z3::expr_vector options(context);
    for (unsigned node : nodes)
      options.push_back(isIn(node, partition));
    return z3::mk_or(options);
  }
  void encodeNodes();
  void encodeGroup(const PartitionProblem::Group &group);
  void encodeRefund(unsigned scope);
  Assignment decode(const z3::model &model);

  const PartitionProblem &problem;
  unsigned numPartitions;
  z3::context context;
  z3::solver solver{context, "QF_FD"};
  std::vector<WeightedSum> sizes;
  WeightedSum cost{context};
};
} // namespace

Encoding::Encoding(const PartitionProblem &problem, unsigned numPartitions)
    : problem(problem), numPartitions(numPartitions) {
  for (unsigned partition = 0; partition < numPartitions; ++partition)
    sizes.emplace_back(context);
  encodeNodes();
  for (const PartitionProblem::Group &group : problem.groups)
    encodeGroup(group);
  for (unsigned scope = 1; scope < problem.scopes.size(); ++scope)
    encodeRefund(scope);
}

void Encoding::encodeNodes() {
  for (auto [number, node] : llvm::enumerate(problem.nodes)) {
    z3::expr_vector choices(context);
    for (unsigned partition : llvm::seq(numPartitions)) {
      z3::expr choice = isIn(number, partition);
      choices.push_back(choice);
      sizes[partition].add(choice, node.size);
      if (!node.mayBeIn(partition))
        solver.add(!choice);
      // Free partitions are alike, so number them by their first nodes.
      if (partition > problem.numPinned)
        solver.add(z3::implies(
            choice, hasAny(llvm::seq<unsigned>(number), partition - 1)));
    }
    solver.add(z3::mk_or(choices) && z3::atmost(choices, 1));
  }
  WeightedSum numUsed(context);
  for (unsigned partition : llvm::seq(numPartitions)) {
    z3::expr isUsed =
        hasAny(llvm::seq<unsigned>(problem.nodes.size()), partition);
    cost.add(isUsed, problem.partitionCost);
    numUsed.add(isUsed, 1);
    WeightedSum numLinks(context);
    for (auto [number, node] : llvm::enumerate(problem.nodes))
      numLinks.add(isIn(number, partition), node.numLinks);
    solver.add(numLinks.atMost(problem.maxLinks));
  }
  solver.add(numUsed.atMost(problem.maxPartitions));
}

void Encoding::encodeGroup(const PartitionProblem::Group &group) {
  z3::expr_vector touches(context);
  for (unsigned partition : llvm::seq(numPartitions))
    touches.push_back(hasAny(group.nodes, partition));
  z3::expr isCut = !z3::atmost(touches, 1);
  for (unsigned partition : llvm::seq(numPartitions)) {
    sizes[partition].add(touches[partition], group.size);
    sizes[partition].add(touches[partition] && isCut, group.cutSize);
    // The partition of the group's first node is the one that is free.
    if (!group.nodes.empty())
      cost.add(touches[partition] && !isIn(group.nodes.front(), partition),
               group.weight);
  }
}

void Encoding::encodeRefund(unsigned scope) {
  std::vector<unsigned> inside, outside;
  for (auto [number, node] : llvm::enumerate(problem.nodes))
    (problem.scopes.holds(scope, node.scope) ? inside : outside)
        .push_back(number);
  const PartitionProblem::Refund
      &own = problem.refunds[scope],
      &around = problem.refunds[problem.scopes.parents[scope]];
  for (unsigned partition : llvm::seq(inside.empty() ? 0 : numPartitions)) {
    z3::expr isWithin =
        hasAny(inside, partition) && !hasAny(outside, partition);
    sizes[partition].subtract(isWithin, own.size - around.size);
    cost.subtract(isWithin, own.cost - around.cost);
  }
}

Assignment Encoding::decode(const z3::model &model) {
  Assignment assignment(problem.nodes.size());
  for (auto [node, chosen] : llvm::enumerate(assignment))
    for (unsigned partition : llvm::seq(numPartitions))
      if (model.eval(isIn(node, partition), true).is_true())
        chosen = partition;
  return assignment;
}

ExactOutcome Encoding::improve(Assignment &best,
                               std::optional<int64_t> bestCost) {
  if (!cost.isRepresentable() ||
      !llvm::all_of(sizes, std::mem_fn(&WeightedSum::isRepresentable)))
    return ExactOutcome::TooLarge;
  for (const WeightedSum &size : sizes)
    solver.add(size.atMost(problem.capacity));
  solver.set("rlimit", workBudget);
  while (true) {
    if (bestCost)
      solver.add(cost.atMost(*bestCost - 1));
    z3::check_result result = solver.check();
    if (result == z3::unknown)
      return ExactOutcome::OutOfBudget;
    if (result == z3::unsat)
      return bestCost ? ExactOutcome::Optimal : ExactOutcome::Infeasible;
    best = decode(solver.get_model());
    bestCost = llvm::cantFail(check(problem, best)).score.cost;
  }
}

ExactOutcome espalier::partitionExactly(const PartitionProblem &problem,
                                        Assignment &best) {
  std::optional<int64_t> bestCost;
  if (std::optional<PartitionReport> report =
          llvm::expectedToOptional(check(problem, best));
      report && report->score.overflow == 0)
    bestCost = report->score.cost;
  if (bestCost && *bestCost <= problem.partitionCost)
    return ExactOutcome::Optimal;

  unsigned numFree =
      llvm::count_if(problem.nodes, [](const PartitionProblem::Node &node) {
        return !node.pin;
      });
  if (numFree > maxFreeNodes)
    return ExactOutcome::TooLarge;
  try {
    return Encoding(problem, problem.numPinned +
                                 std::min(numFree, problem.maxPartitions))
        .improve(best, bestCost);
  } catch (const z3::exception &) {
    // Z3 throws when its limit strikes outside the search proper.
    return ExactOutcome::OutOfBudget;
  }
}
