//===- Search.cpp - The search for a cheaper window -----------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//
//
// The search has two levels. The synthesizer varies what is computed, and the
// scheduler finds instructions for the variations that look cheapest.
//
//===----------------------------------------------------------------------===//

#include "Search.h"
#include "Estimate.h"

#include "llvm/ADT/STLExtras.h"

using namespace espalier;
using namespace espalier::superopt;

static std::vector<uint64_t> getKey(const Window &window, Goal goal) {
  std::vector<uint64_t> key = {
      uint64_t(goal), window.start.slot, window.start.settled,
      window.live.registers.to_ullong(), window.live.ram.to_ullong()};
  for (KnownBits bits : window.known)
    key.push_back(llvm::Make_64(bits.zeros, bits.ones));
  for (auto [opcode, literal] : window.code) {
    key.push_back(uint64_t(opcode));
    key.push_back(llvm::Make_64(literal.label, literal.offset));
  }
  return key;
}

SearchResult Search::search(const Window &window, const CostModel &model) {
  SearchResult result;
  std::optional<Plan> original = Plan::trace(window, tests);
  if (!original) {
    result.outOfBudget = true;
    return result;
  }
  llvm::SmallVector<Plan, 0> plans =
      synthesizer.vary(*original, model, result.work);
  plans.insert(plans.begin(), std::move(*original));

  llvm::SmallVector<std::pair<Cost, unsigned>> ranking;
  for (auto [index, plan] : llvm::enumerate(plans))
    if (std::optional<Estimate> all = estimate(plan, plan.start, model))
      ranking.emplace_back(all->cost, index);
  llvm::sort(ranking);

  Cost bound = model.get(window.code, window.start);
  for (auto [rank, entry] : llvm::enumerate(ranking)) {
    if (rank >= limits.plans && entry.second != 0)
      continue;
    SearchResult part = schedule(plans[entry.second], window.start, model,
                                 bound, limits.states);
    result.work += part.work;
    result.outOfBudget |= part.outOfBudget;
    result.candidates.merge(part.candidates);
    if (!result.candidates.empty())
      bound = std::min(bound, result.candidates.begin()->first +
                                  model.get(Opcode::Nop));
  }
  return result;
}

SearchResult Search::improve(const Window &window, Goal goal) {
  auto [it, isNew] = answers.try_emplace(getKey(window, goal));
  if (isNew)
    it->second = search(window, CostModel(goal));
  else
    it->second.work = 0;
  return it->second;
}

void Search::learn(const Example &example) {
  tests.add(example);
  std::erase_if(answers, [](const auto &entry) {
    return !entry.second.candidates.empty();
  });
}
