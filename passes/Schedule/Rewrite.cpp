//===- Rewrite.cpp - Changes to a graph that save bus words ---------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "passes/Schedule/Rewrite.h"

#include <map>

namespace espalier::schedule {

namespace {

/// Builds a plan from the ops of another.
struct PlanCopier {
  explicit PlanCopier(const Plan &old) : old(old), renamed(old.ops.size()) {}

  OpId add(Op op, uint8_t processor, int start) {
    plan.ops.push_back(std::move(op));
    plan.placement.processor.push_back(processor);
    plan.placement.start.push_back(start);
    return plan.ops.size() - 1;
  }
  /// The old op, with its operands renamed.
  Op translate(OpId id) const {
    Op op = old.ops[id];
    for (OpId &earlier : llvm::concat<OpId>(op.operands, op.after))
      earlier = renamed[earlier];
    return op;
  }
  void keep(OpId id, Op op) {
    renamed[id] = add(std::move(op), old.placement.processor[id],
                      old.placement.start[id]);
  }

  const Plan &old;
  std::vector<OpId> renamed;
  Plan plan;
};

/// A term or a partial sum, by the time at which it is ready.
using Terms = std::multimap<int, OpId>;

} // namespace

/// Adds the two earliest terms on `processor` until one is left.
static void addUp(Terms &terms, Op addition, uint8_t processor, int latency,
                  PlanCopier &copier) {
  while (terms.size() > 1) {
    auto first = terms.extract(terms.begin());
    auto second = terms.extract(terms.begin());
    addition.operands = {first.mapped(), second.mapped()};
    terms.emplace(second.key() + latency,
                  copier.add(addition, processor, second.key()));
  }
}

std::optional<Plan> regroupSums(const Plan &plan, const Flow &flow) {
  const Graph &ops = plan.ops;
  auto isSum = [&](OpId id) {
    return ops[id].opcode == toolkit::Opcode::FAdd && ops[id].mayReassociate;
  };
  std::vector<unsigned> uses(ops.size());
  for (const Op &op : ops)
    for (OpId operand : op.operands)
      ++uses[operand];
  std::vector<bool> isInner(ops.size());
  for (OpId id = 0; id < ops.size(); ++id)
    isInner[id] = isSum(id) && uses[id] == 1 && isSum(flow.getUsers(id)[0].op);
  if (!llvm::is_contained(isInner, true))
    return std::nullopt;

  const Placement &placement = plan.placement;
  int latency = flow.machine.addLatency;
  int flight = flow.machine.busLatency + flow.machine.transferLatency;
  PlanCopier copier(plan);
  for (OpId id = 0; id < ops.size(); ++id) {
    if (isInner[id])
      continue;
    if (!isSum(id)) {
      copier.keep(id, copier.translate(id));
      continue;
    }
    uint8_t home = placement.processor[id];
    std::map<uint8_t, Terms> byProcessor;
    auto pending = ops[id].operands;
    while (!pending.empty()) {
      OpId term = pending.pop_back_val();
      if (isInner[term]) {
        llvm::append_range(pending, ops[term].operands);
        continue;
      }
      const Flow::Step &step = flow.steps[term];
      OpId copy = copier.renamed[term];
      byProcessor[step.homes >> home & 1 ? home : placement.processor[term]]
          .emplace(copier.plan.placement.start[copy] + step.latency, copy);
    }
    Terms &total = byProcessor[home];
    for (auto &[processor, terms] : byProcessor) {
      if (processor == home)
        continue;
      addUp(terms, ops[id], processor, latency, copier);
      total.emplace(terms.begin()->first + flight, terms.begin()->second);
    }
    addUp(total, ops[id], home, latency, copier);
    copier.renamed[id] = total.begin()->second;
  }
  return std::move(copier.plan);
}

std::optional<Plan> recomputeOne(const Plan &plan, const Flow &flow,
                                 Random &random) {
  const Placement &placement = plan.placement;
  auto isAtHand = [&](const Flow::Edge &edge, unsigned processor) {
    return placement.sent[edge.op] >= 0 ||
           placement.processor[edge.op] == processor ||
           flow.steps[edge.op].homes >> processor & 1;
  };
  std::vector<OpId> candidates;
  for (auto [id, op] : llvm::enumerate(plan.ops))
    if (op.kind == Node::Kind::Compute && placement.sent[id] >= 0 &&
        llvm::all_of(flow.getUsers(id), [&](const Flow::Edge &user) {
          return llvm::all_of(flow.getInputs(id), [&](const Flow::Edge &input) {
            return isAtHand(input, placement.processor[user.op]) ||
                   placement.processor[user.op] == placement.processor[id];
          });
        }))
      candidates.push_back(id);
  if (candidates.empty())
    return std::nullopt;

  OpId chosen = random.pick(llvm::ArrayRef(candidates));
  std::map<uint8_t, OpId> copies;
  PlanCopier copier(plan);
  for (OpId id = 0; id < plan.ops.size(); ++id) {
    if (id == chosen) {
      for (const Flow::Edge &user : flow.getUsers(id))
        if (uint8_t processor = placement.processor[user.op];
            !copies.contains(processor))
          copies[processor] =
              copier.add(copier.translate(id), processor, placement.start[id]);
      continue;
    }
    if (llvm::is_contained(plan.ops[id].operands, chosen))
      copier.renamed[chosen] = copies[placement.processor[id]];
    copier.keep(id, copier.translate(id));
  }
  return std::move(copier.plan);
}

} // namespace espalier::schedule
