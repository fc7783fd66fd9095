//===- Synthesizer.cpp - The search for other expressions -----------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "Synthesizer.h"
#include "Expressions.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"

using namespace espalier;
using namespace espalier::superopt;

/// The most variables in an expression that is to be replaced.
constexpr unsigned maxVariables = 3;

static bool isComputed(const Plan &plan, ValueId value) {
  return plan.values[value].recipe.kind == Recipe::Kind::Computed;
}

void Synthesizer::use(ValueId value, Word bits) {
  ++uses[value];
  demanded[value] |= bits;
}

void Synthesizer::useEvents() {
  for (const Plan::Event &event : llvm::reverse(plan.events)) {
    use(event.s);
    use(event.t);
    bool isLowUsed = uses[event.low] > 0 ||
                     llvm::any_of(plan.values, [&](const Plan::Value &value) {
                       return value.recipe.first == event.low ||
                              value.recipe.second == event.low;
                     });
    if (event.kind != Plan::Event::Kind::Product || isLowUsed) {
      use(event.a);
      continue;
    }
    unsigned steps = llvm::count(unroll(plan.runs[event.steps].code),
                                 Instruction{Opcode::MultiplyStep});
    use(event.a,
        llvm::maskTrailingOnes<Word>(std::min(steps, ga144::wordBits)));
  }
}

Synthesizer::Synthesizer(const Plan &plan, const Window &window,
                         const CostModel &model, unsigned tableSize)
    : plan(plan), window(window), model(model), tableSize(tableSize) {
  for (auto [value, bits] : llvm::zip(plan.goal.registers, window.live.bits))
    use(value, bits);
  for (ValueId value : llvm::concat<const ValueId>(plan.goal.cells, plan.cells))
    use(value);
  useEvents();
  // Operands have lower numbers than their results.
  for (ValueId id = plan.values.size() - 1; id != junk; --id) {
    auto [kind, opcode, first, second, count] = plan.values[id].recipe;
    if (kind == Recipe::Kind::Incremented)
      use(first);
    if (kind != Recipe::Kind::Computed || uses[id] == 0)
      continue;
    Demand demand = {0, demanded[id]};
    while (count-- > 0)
      demand = getDemand(opcode, plan.values[second].samples.getKnownBits(),
                         plan.values[first].samples.getKnownBits(), demand.t);
    use(first, demand.t);
    use(second, demand.s);
  }
}

llvm::SmallVector<ValueId> Synthesizer::getRoots() const {
  llvm::SmallVector<ValueId> roots;
  for (auto [id, value] : llvm::enumerate(plan.values))
    if (uses[id] > 0 && !llvm::is_contained(plan.start.registers, id) &&
        (isComputed(plan, id) ||
         (value.literal && value.literal->isConstant())))
      roots.push_back(id);
  return roots;
}

/// `root`, and the operations and literals that only it needs.
ValueSet Synthesizer::getCone(ValueId root) const {
  std::array<uint8_t, maxValues> left = uses;
  ValueSet cone;
  left[root] = 0;
  for (ValueId id = root; id != junk; --id) {
    const Plan::Value &value = plan.values[id];
    if (uses[id] == 0 || left[id] > 0 ||
        llvm::is_contained(plan.start.registers, id))
      continue;
    cone[id] = isComputed(plan, id) || value.literal;
    if (isComputed(plan, id)) {
      --left[value.recipe.first];
      --left[value.recipe.second];
    }
  }
  return cone;
}

/// `root`, and the values that may not exist before it.
ValueSet Synthesizer::getLater(ValueId root) const {
  ValueSet later;
  later.set(root);
  for (unsigned id = root + 1; id < plan.values.size(); ++id) {
    Recipe recipe = plan.values[id].recipe;
    later[id] = recipe.kind == Recipe::Kind::Result ||
                recipe.kind == Recipe::Kind::LowHalf || later[recipe.first] ||
                later[recipe.second];
  }
  return later;
}

/// The largest part of `cone` that has few enough variables, and its operands.
static std::pair<ValueSet, ValueSet> cut(const Plan &plan, ValueId root,
                                         ValueSet cone) {
  ValueSet variables;
  for (auto [id, value] : llvm::enumerate(plan.values))
    variables[id] = !value.samples.isConstant();
  ValueSet inner;
  ValueSet used;
  used.set(root);
  std::pair<ValueSet, ValueSet> best = {inner, used};
  for (ValueId id = root; id != junk; --id) {
    if (!used[id] || !cone[id] || !isComputed(plan, id))
      continue;
    inner.set(id);
    used.set(plan.values[id].recipe.first).set(plan.values[id].recipe.second);
    if ((used & ~inner & variables).count() <= maxVariables)
      best = {inner, used & ~inner};
  }
  return best;
}

/// Appends the operations of `expression` to `plan`, and returns the last.
static ValueId adopt(Plan &plan, const Expression &expression,
                     const CostModel &model) {
  llvm::SmallVector<ValueId> ids;
  for (const Term &term : expression) {
    ids.push_back(term.value != junk ? term.value : plan.values.size());
    if (term.value != junk)
      continue;
    Recipe recipe = {Recipe::Kind::Literal};
    if (!term.isLeaf())
      recipe = {Recipe::Kind::Computed, term.opcode, ids[term.first],
                isBinary(term.opcode) ? ids[term.second] : junk, term.count};
    if (term.count > 1 && !plan.findRun(recipe))
      plan.addRun(Code(term.count, {term.opcode}), model);
    plan.values.push_back({term.samples, recipe});
  }
  return ids.back();
}

llvm::SmallVector<Plan, 0> Synthesizer::vary(ValueId root,
                                             uint64_t &work) const {
  ValueSet cone = getCone(root);
  auto [inner, leaves] = cut(plan, root, cone);
  ValueSet unusable = getLater(root);
  ExpressionProblem problem = {.demanded = demanded[root],
                               .extended = window.extended,
                               .tableSize = tableSize};
  std::array<unsigned, maxValues> indices = {};
  for (ValueId id : llvm::seq<unsigned>(junk + 1, plan.values.size())) {
    const auto &[samples, recipe, literal] = plan.values[id];
    Term term =
        inner[id]
            ? makeTerm(problem.original, recipe.opcode, indices[recipe.first],
                       indices[recipe.second], model, recipe.count)
            : Term{samples};
    if (!inner[id] && cone[id] && literal)
      term.cost = model.get(Opcode::FetchP);
    term.value = id;
    if (inner[id] || leaves[id]) {
      indices[id] = problem.original.size();
      problem.original.push_back(term);
    } else if (!unusable[id] && !cone[id]) {
      problem.others.push_back(term);
    }
  }

  llvm::SmallVector<Plan, 0> plans;
  for (const Expression &expression : findExpressions(problem, model, work)) {
    Plan draft = plan;
    ValueId replacement = adopt(draft, expression, model);
    work += plan.values.size();
    if (std::optional<Plan> varied = draft.rebuild(root, replacement))
      plans.push_back(std::move(*varied));
  }
  return plans;
}
