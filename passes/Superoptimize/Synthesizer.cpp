//===- Synthesizer.cpp - The search for cheaper expressions ---------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//
//
// Expressions over a value's operands are enumerated from the bottom up, and
// one is kept of each class that agrees on all tests. The last operation is
// found from the other end: given the value and one operand, the other operand
// follows and is looked up, or turns out to be a constant.
//
//===----------------------------------------------------------------------===//

#include "Synthesizer.h"
#include "Estimate.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/xxhash.h"

using namespace espalier;
using namespace espalier::superopt;
using Term = Synthesizer::Term;
using Expression = Synthesizer::Expression;

/// The most variables in an expression that is to be replaced.
constexpr unsigned maxVariables = 3;
/// The most expressions that are offered in its place.
constexpr unsigned maxAnswers = 3;

/// DenseMap reserves the greatest keys.
static uint64_t hash(const Samples &samples) {
  return llvm::xxh3_64bits({reinterpret_cast<const uint8_t *>(samples.data()),
                            sizeof(samples)}) >>
         1;
}

static bool isComputed(const Plan &plan, ValueId value) {
  return plan.values[value].recipe.kind == Recipe::Kind::Computed;
}

static Term makeLeaf(const Samples &samples, const CostModel &model) {
  return {samples, Opcode::Nop, 0, 0,
          samples.isConstant() ? model.get(Opcode::FetchP) : 0};
}

static Term makeTerm(llvm::ArrayRef<Term> terms, Opcode opcode, unsigned first,
                     unsigned second, const CostModel &model) {
  // An add nearly always needs a nop.
  Cost cost = model.get(opcode) + terms[first].cost +
              (isBinary(opcode) ? terms[second].cost : 0) +
              (opcode == Opcode::Add ? model.get(Opcode::Nop) / 2 : 0);
  return {compute(opcode, terms[second].samples, terms[first].samples), opcode,
          first, second, cost};
}

/// The largest expression for `root` in `plan` that has few enough variables.
static Expression cut(const Plan &plan, ValueId root, const CostModel &model) {
  ValueSet used;
  used.set(root);
  ValueSet inner;
  ValueSet bestUsed;
  ValueSet bestInner;
  ValueSet variables;
  for (auto [id, value] : llvm::enumerate(plan.values))
    variables[id] = id != junk && !value.samples.isConstant();
  // Operands have lower numbers than their results.
  for (ValueId id = root; id != junk; --id) {
    if (!used[id] || !isComputed(plan, id))
      continue;
    inner.set(id);
    used.set(plan.values[id].recipe.first).set(plan.values[id].recipe.second);
    if ((used & ~inner & variables).count() <= maxVariables)
      std::tie(bestUsed, bestInner) = std::tie(used, inner);
  }

  Expression expression;
  std::array<unsigned, maxValues> indices = {};
  for (ValueId id = junk + 1; id <= root; ++id) {
    if (!bestUsed[id])
      continue;
    const auto &[samples, recipe, literal] = plan.values[id];
    indices[id] = expression.size();
    expression.push_back(bestInner[id] ? makeTerm(expression, recipe.opcode,
                                                  indices[recipe.first],
                                                  indices[recipe.second], model)
                                       : makeLeaf(samples, model));
  }
  return expression;
}

namespace {

/// Searches for expressions that equal one given expression.
class Enumerator {
public:
  Enumerator(const Expression &original, const CostModel &model,
             unsigned tableSize)
      : original(original), model(model), tableSize(tableSize) {}

  llvm::SmallVector<Expression, 0> run();

  uint64_t work = 0;

private:
  void insert(const Term &term);
  void fillTable();
  void solve(const Samples &target, bool inverted);
  void solveAnd(const Samples &target, bool inverted);
  void tryOperand(Opcode opcode, unsigned first, const Samples &second,
                  bool inverted);
  void offer(Term root, bool inverted);
  unsigned extract(const Term &term, Expression &expression) const;

  const Expression &original;
  const CostModel &model;
  unsigned tableSize;
  std::vector<Term> table;
  llvm::DenseMap<uint64_t, unsigned> classes;
  llvm::SmallVector<Expression, 0> found;
};

} // namespace

void Enumerator::insert(const Term &term) {
  ++work;
  if (term.cost >= original.back().cost ||
      (term.opcode != Opcode::Nop && term.samples.isConstant()) ||
      term.samples == original.back().samples)
    return;
  auto [it, isNew] = classes.try_emplace(hash(term.samples), table.size());
  if (!isNew && table[it->second].cost <= term.cost)
    return;
  it->second = table.size();
  table.push_back(term);
}

/// Each round applies one more operation, with a leaf as its second operand.
void Enumerator::fillTable() {
  table.assign(original.begin(), original.end() - 1);
  for (auto [index, term] : llvm::enumerate(table))
    classes.try_emplace(hash(term.samples), index);
  insert(makeLeaf(Samples::constant(ga144::wordMask), model));
  llvm::SmallVector<unsigned> leaves;
  for (auto [index, term] : llvm::enumerate(table))
    if (term.opcode == Opcode::Nop)
      leaves.push_back(index);

  for (unsigned next = 0; next < table.size() && table.size() < tableSize;
       ++next) {
    for (Opcode opcode : unaryOpcodes)
      insert(makeTerm(table, opcode, next, next, model));
    for (unsigned leaf : leaves)
      for (Opcode opcode : binaryOpcodes)
        insert(makeTerm(table, opcode, next, leaf, model));
  }
}

unsigned Enumerator::extract(const Term &term, Expression &expression) const {
  Term copy = term;
  if (term.opcode != Opcode::Nop)
    copy.first = copy.second = extract(table[term.first], expression);
  if (isBinary(term.opcode))
    copy.second = extract(table[term.second], expression);
  expression.push_back(copy);
  return expression.size() - 1;
}

/// Keeps `root`, or its inverse, if it is among the best so far.
void Enumerator::offer(Term root, bool inverted) {
  Cost cost = root.cost + (inverted ? model.get(Opcode::Not) : 0);
  if (cost > original.back().cost ||
      (found.size() == maxAnswers && cost >= found.back().back().cost))
    return;
  Expression expression;
  unsigned index = extract(root, expression);
  if (inverted)
    expression.push_back(
        makeTerm(expression, Opcode::Not, index, index, model));

  auto isWithin = [&](const Expression &other) {
    return llvm::all_of(expression, [&](const Term &term) {
      return llvm::any_of(other, [&](const Term &otherTerm) {
        return term.samples == otherTerm.samples;
      });
    });
  };
  if (expression.back().samples != original.back().samples ||
      (cost == original.back().cost && isWithin(original)) ||
      llvm::any_of(found, [&](const Expression &other) {
        return other.back().cost <= cost && isWithin(other);
      }))
    return;
  found.insert(llvm::partition_point(found,
                                     [&](const Expression &other) {
                                       return other.back().cost <= cost;
                                     }),
               expression);
  found.truncate(std::min<size_t>(found.size(), maxAnswers));
}

void Enumerator::tryOperand(Opcode opcode, unsigned first,
                            const Samples &second, bool inverted) {
  ++work;
  if (auto it = classes.find(hash(second)); it != classes.end()) {
    offer(makeTerm(table, opcode, first, it->second, model), inverted);
  } else if (second.isConstant()) {
    table.push_back(makeLeaf(second, model));
    offer(makeTerm(table, opcode, first, table.size() - 1, model), inverted);
    table.pop_back();
  }
}

/// `and` has no inverse, but only terms that cover the target can take part.
void Enumerator::solveAnd(const Samples &target, bool inverted) {
  constexpr unsigned maxCovers = 24;
  Word everSet = 0;
  for (Word word : target)
    everSet |= word;
  llvm::SmallVector<unsigned> covers;
  for (unsigned index = 0; index < table.size() && covers.size() < maxCovers;
       ++index) {
    if (compute(Opcode::And, table[index].samples, target) != target)
      continue;
    tryOperand(Opcode::And, index, Samples::constant(everSet), inverted);
    for (unsigned other : covers)
      if (Term term = makeTerm(table, Opcode::And, index, other, model);
          term.samples == target)
        offer(term, inverted);
    covers.push_back(index);
  }
}

void Enumerator::solve(const Samples &target, bool inverted) {
  Samples inverse = compute(Opcode::Not, target, target);
  for (unsigned index = 0; index < table.size(); ++index) {
    tryOperand(Opcode::Xor, index,
               compute(Opcode::Xor, table[index].samples, target), inverted);
    // target - x = ~(~target + x)
    Samples sum = compute(Opcode::Add, table[index].samples, inverse);
    tryOperand(Opcode::Add, index, compute(Opcode::Not, sum, sum), inverted);
    for (Opcode opcode : {Opcode::ShiftLeft, Opcode::ShiftRight})
      if (Term term = makeTerm(table, opcode, index, index, model);
          term.samples == target)
        offer(term, inverted);
  }
  solveAnd(target, inverted);
}

llvm::SmallVector<Expression, 0> Enumerator::run() {
  const Samples &target = original.back().samples;
  if (target.isConstant())
    return {{makeLeaf(target, model)}};
  fillTable();
  Samples inverse = compute(Opcode::Not, target, target);
  if (auto it = classes.find(hash(inverse)); it != classes.end())
    offer(table[it->second], /*inverted=*/true);
  solve(target, /*inverted=*/false);
  solve(inverse, /*inverted=*/true);
  return std::move(found);
}

/// Gives the values in `expression` its operations as their recipes.
static void adopt(Plan &plan, const Expression &expression) {
  llvm::SmallVector<ValueId> ids;
  for (const Term &term : expression) {
    ids.push_back(plan.intern(term.samples, {}));
    Recipe &recipe = plan.values[ids.back()].recipe;
    if (term.opcode != Opcode::Nop)
      recipe = {Recipe::Kind::Computed, term.opcode, ids[term.first],
                isBinary(term.opcode) ? ids[term.second] : junk};
    else if (term.samples.isConstant())
      recipe = {Recipe::Kind::Literal};
  }
}

llvm::SmallVector<Plan, 0>
Synthesizer::vary(const Plan &plan, const CostModel &model, uint64_t &work) {
  llvm::SmallVector<Plan, 0> plans;
  std::optional<Estimate> all = estimate(plan, plan.start, model);
  for (ValueId root = junk + 1; all && root < plan.values.size(); ++root) {
    if (!all->needed[root] || !isComputed(plan, root))
      continue;
    Expression original = cut(plan, root, model);
    if (original.back().cost < 2 * model.get(Opcode::Not))
      continue;

    uint64_t key = 0;
    for (const Term &term : original)
      key = (key * 31 + hash(term.samples) + term.cost) >> 1;
    auto [it, isNew] = answers.try_emplace(key);
    if (isNew) {
      Enumerator enumerator(original, model, tableSize);
      it->second = enumerator.run();
      work += enumerator.work;
    }
    for (const Expression &expression : it->second)
      if (plan.values.size() + expression.size() <= maxValues)
        adopt(plans.emplace_back(plan), expression);
  }
  return plans;
}
