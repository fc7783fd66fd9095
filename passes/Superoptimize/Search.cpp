//===- Search.cpp - The search for a cheaper window -----------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//
//
// Each method proposes code that passes the tests. If the prover refutes it,
// the counterexample becomes a test and the method runs again.
//
//===----------------------------------------------------------------------===//

#include "Search.h"
#include "Enumerator.h"
#include "Estimate.h"
#include "Narrowing.h"
#include "Synthesizer.h"
#include "passes/Common/Random.h"

#include "llvm/ADT/STLExtras.h"

using namespace espalier;
using namespace espalier::superopt;

/// The searches of one window that may end in a counterexample.
constexpr unsigned maxAttempts = 4;
/// The work of tracing a window and of setting up a search.
constexpr unsigned setUpWork = 100;
/// The states for a plan that is only one of many.
constexpr unsigned briefBudget = 3000;

namespace {

class Searcher {
public:
  explicit Searcher(const Query &query)
      : query(query), window(query.window), model(query.goal),
        tests(query.seed) {}

  Answer run(Prover &prover);

private:
  void propose();
  void trySchedule(const Plan &plan, uint64_t budget);
  void scheduleVariations(const Plan &plan);
  void anneal(Plan plan);
  void enumerate();

  const Query &query;
  const Window &window;
  CostModel model;
  TestSuite tests;
  Proposal best;
  Answer answer;
};

} // namespace

void Searcher::trySchedule(const Plan &plan, uint64_t budget) {
  best.merge(schedule(plan, window, model, best.cost, budget));
  best.work += setUpWork;
}

void Searcher::scheduleVariations(const Plan &plan) {
  // More work goes into all three: states, plans and expressions.
  unsigned numPlans = 2 + query.budget / 10'000;
  Synthesizer synthesizer(plan, window, model, query.budget / 12);
  llvm::SmallVector<Plan, 0> plans;
  for (ValueId root : synthesizer.getRoots())
    plans.append(synthesizer.vary(root, best.work));

  llvm::SmallVector<std::pair<Cost, const Plan *>> ranking;
  auto rank = [&](const Plan &candidate) {
    if (auto all = estimate(candidate, candidate.start, model))
      ranking.emplace_back(all->cost, &candidate);
  };
  rank(plan);
  llvm::for_each(plans, rank);
  llvm::stable_sort(ranking, llvm::less_first());
  for (auto [place, entry] : llvm::enumerate(ranking))
    if (place < numPlans || entry.second == &plan)
      trySchedule(*entry.second, query.budget);
}

/// Several changes that gain nothing alone may do so together.
void Searcher::anneal(Plan plan) {
  constexpr unsigned tableSize = 300;
  Random random(query.seed);
  Cost unit = model.get(Opcode::Dup);
  // A brief search may not even match the code that is there.
  Cost cost = best.cost + 4 * unit;
  while (best.work < query.budget) {
    Synthesizer synthesizer(plan, window, model, tableSize);
    llvm::SmallVector<ValueId> roots = synthesizer.getRoots();
    llvm::SmallVector<Plan, 0> plans;
    while (plans.empty() && !roots.empty()) {
      ValueId *root = roots.begin() + random.below(roots.size());
      plans = synthesizer.vary(*root, best.work);
      roots.erase(root);
    }
    if (plans.empty())
      return;
    Plan &next = plans[random.below(plans.size())];
    // The Metropolis rule, with the lot drawn first so that it can prune.
    Cost slack = -std::log(1 - random.fraction()) * unit;
    Proposal step =
        schedule(next, window, model, cost + slack + 1, briefBudget);
    best.work += step.work + setUpWork;
    if (!step.code)
      continue;
    cost = step.cost;
    plan = std::move(next);
    if (cost < best.cost)
      best.merge({std::move(step.code), cost});
  }
}

/// Enumeration counts slots and knows no nops, so what it finds is scheduled.
void Searcher::enumerate() {
  constexpr unsigned maxScheduled = 8;
  Window flat = window;
  flat.code = unroll(window.code);
  Window found = window;
  unsigned numScheduled = 0;
  auto accept = [&](CodeRef code) {
    found.code.assign(code);
    if (Cost cost = model.get(window, code); cost < best.cost)
      best.merge({found.code, cost});
    if (numScheduled++ < maxScheduled)
      if (std::optional<Plan> plan = Plan::trace(found, tests, model))
        trySchedule(*plan, briefBudget);
    return true;
  };
  Enumeration enumeration =
      enumerateCode(flat, tests, Alphabet::forCode(flat.code),
                    getSlots(window.code), query.budget, accept);
  best.work += enumeration.work;
  best.outOfBudget = false;
  answer.lowerBound = enumeration.lowerBound;
}

void Searcher::propose() {
  best = {.cost = model.get(window, window.code), .work = setUpWork};
  if (query.method == Method::Enumerate)
    return enumerate();
  if (query.method == Method::Narrow)
    return best.merge(searchNarrow(window, tests, model, query.budget));
  std::optional<Plan> plan = Plan::trace(window, tests, model);
  if (!plan)
    best.outOfBudget = true;
  else if (query.method == Method::Anneal)
    anneal(std::move(*plan));
  else
    scheduleVariations(*plan);
}

Answer Searcher::run(Prover &prover) {
  while (answer.refuted < maxAttempts && answer.unknown == 0) {
    propose();
    answer.work += best.work;
    answer.outOfBudget = best.outOfBudget;
    if (!best.code)
      return answer;
    Proof proof = prover.prove(window, *best.code);
    answer.work += proof.work;
    if (proof.verdict == Proof::Verdict::Proved) {
      answer.code = std::move(best.code);
      return answer;
    }
    ++(proof.verdict == Proof::Verdict::Refuted ? answer.refuted
                                                : answer.unknown);
    tests.add(proof.counterexample);
  }
  answer.outOfBudget = true;
  return answer;
}

Answer superopt::search(const Query &query, Prover &prover) {
  return Searcher(query).run(prover);
}
