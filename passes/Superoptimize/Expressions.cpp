//===- Expressions.cpp - Enumeration of expressions -----------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//
//
// Expressions are enumerated from the bottom up, and one is kept of each class
// that agrees on all tests. The last operation is found from the other end:
// given the result and one operand, the other operand follows and is looked up,
// or turns out to be a constant.
//
//===----------------------------------------------------------------------===//

#include "Expressions.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/STLExtras.h"

using namespace espalier;
using namespace espalier::superopt;

/// The most expressions that are offered in the place of one.
constexpr unsigned maxAnswers = 3;

static Cost getCost(Opcode opcode, const CostModel &model) {
  // An add nearly always needs a nop.
  return model.get(opcode) +
         (opcode == Opcode::Add ? model.get(Opcode::Nop) / 2 : 0);
}

Term superopt::makeTerm(llvm::ArrayRef<Term> terms, Opcode opcode,
                        unsigned first, unsigned second, const CostModel &model,
                        unsigned count) {
  return {compute(opcode, terms[second].samples, terms[first].samples, count),
          opcode,
          uint8_t(count),
          junk,
          first,
          second,
          count * getCost(opcode, model) + terms[first].cost +
              (isBinary(opcode) ? terms[second].cost : 0)};
}

namespace {

class ExpressionSearch {
public:
  ExpressionSearch(const ExpressionProblem &problem, const CostModel &model)
      : problem(problem), model(model), root(problem.original.back()),
        carried(fillDown(problem.demanded)), bound(root.cost) {}

  llvm::SmallVector<Expression, 0> run();

  uint64_t work = 0;

private:
  Term makeConstant(Word word) const;
  bool affords(Cost cost) const { return cost + surcharge <= bound; }
  void insert(const Term &term);
  void fillTable();
  void solve(const Samples &target);
  void solveShift(const Samples &target, unsigned index, Opcode opcode);
  void solveAnd(const Samples &target);
  void tryOperand(Opcode opcode, unsigned first, const Samples &second);
  void offer(const Term &term);
  unsigned extract(const Term &term, Expression &expression) const;

  const ExpressionProblem &problem;
  const CostModel &model;
  const Term &root;
  /// The bits that matter, and those that can carry into them.
  Word carried;
  /// The most that another answer may cost.
  Cost bound;
  /// The cost of the final `-`, while the inverse of the root is sought.
  Cost surcharge = 0;
  std::vector<Term> table;
  llvm::DenseMap<uint64_t, unsigned> classes;
  llvm::SmallVector<Expression, 0> found;
};

} // namespace

Term ExpressionSearch::makeConstant(Word word) const {
  // `dup or` makes 0.
  return {.samples = Samples::constant(word),
          .cost = word == 0 ? 2 * model.get(Opcode::Dup)
                            : model.get(Opcode::FetchP)};
}

void ExpressionSearch::insert(const Term &term) {
  ++work;
  if (term.cost > bound)
    return;
  if (term.samples.agrees(root.samples, problem.demanded))
    return offer(term);
  if (!term.isLeaf() && term.samples.isConstant() && !root.isLeaf())
    return;
  auto [it, isNew] =
      classes.try_emplace((term.samples & carried).hash(), table.size());
  if (!isNew && table[it->second].cost <= term.cost)
    return;
  it->second = table.size();
  table.push_back(term);
}

/// Each round applies one more operation, with a leaf as its second operand.
void ExpressionSearch::fillTable() {
  table.assign(problem.original.begin(), problem.original.end() - 1);
  for (auto [index, term] : llvm::enumerate(table)) {
    classes.try_emplace((term.samples & carried).hash(), index);
    if (term.samples.agrees(root.samples, problem.demanded))
      offer(term);
  }
  insert(makeConstant(root.isLeaf() ? 0 : ga144::wordMask));
  llvm::SmallVector<unsigned> leaves;
  for (auto [index, term] : llvm::enumerate(table))
    if (term.isLeaf())
      leaves.push_back(index);

  for (unsigned next = 0;
       next < table.size() && table.size() < problem.tableSize; ++next) {
    // A term that leaves no room for two more operations is found by solve().
    if (table[next].cost + 2 * model.get(Opcode::Not) > bound)
      continue;
    for (Opcode opcode : unaryOpcodes)
      insert(makeTerm(table, opcode, next, next, model));
    for (unsigned leaf : leaves)
      for (Opcode opcode : getBinaryOpcodes(problem.extended))
        insert(makeTerm(table, opcode, next, leaf, model));
  }
  for (const Term &term : problem.others)
    insert(term);
}

unsigned ExpressionSearch::extract(const Term &term,
                                   Expression &expression) const {
  Term copy = term;
  if (!term.isLeaf())
    copy.first = copy.second = extract(table[term.first], expression);
  if (isBinary(term.opcode))
    copy.second = extract(table[term.second], expression);
  expression.push_back(copy);
  return expression.size() - 1;
}

/// Whether `whole` has all the values of `part`.
static bool hasValuesOf(const Expression &whole, const Expression &part) {
  return llvm::all_of(part, [&](const Term &term) {
    return llvm::any_of(whole, [&](const Term &other) {
      return term.samples == other.samples;
    });
  });
}

/// Keeps `term`, or its inverse, if it is among the best so far.
void ExpressionSearch::offer(const Term &term) {
  if (!affords(term.cost))
    return;
  ++work;
  Expression expression;
  unsigned index = extract(term, expression);
  if (surcharge > 0)
    expression.push_back(
        makeTerm(expression, Opcode::Not, index, index, model));
  Cost cost = expression.back().cost;
  if (!expression.back().samples.agrees(root.samples, problem.demanded) ||
      (cost == root.cost && hasValuesOf(problem.original, expression)) ||
      llvm::any_of(found, [&](const Expression &other) {
        return other.back().cost <= cost && hasValuesOf(expression, other);
      }))
    return;
  found.insert(llvm::partition_point(found,
                                     [&](const Expression &other) {
                                       return other.back().cost <= cost;
                                     }),
               expression);
  found.truncate(std::min<size_t>(found.size(), maxAnswers));
  if (found.size() == maxAnswers)
    bound = std::max(found.back().back().cost, 1U) - 1;
}

void ExpressionSearch::tryOperand(Opcode opcode, unsigned first,
                                  const Samples &second) {
  ++work;
  if (auto it = classes.find((second & carried).hash()); it != classes.end())
    return offer(makeTerm(table, opcode, first, it->second, model));
  Word bits = opcode == Opcode::Add ? carried : problem.demanded;
  if (!second.agrees(Samples::constant(second.front()), bits))
    return;
  table.push_back(makeConstant(second.front() & bits));
  offer(makeTerm(table, opcode, first, table.size() - 1, model));
  table.pop_back();
}

void ExpressionSearch::solveShift(const Samples &target, unsigned index,
                                  Opcode opcode) {
  Samples samples = table[index].samples;
  unsigned most = table[index].value != junk ? ga144::wordBits - 1 : 1;
  for (unsigned count = 1;
       count <= most && affords(table[index].cost + count * model.get(opcode));
       ++count) {
    samples = compute(opcode, samples, samples);
    if (samples.agrees(target, problem.demanded))
      return offer(makeTerm(table, opcode, index, index, model, count));
  }
}

/// `and` has no inverse, but only terms that cover the target can take part.
void ExpressionSearch::solveAnd(const Samples &target) {
  constexpr unsigned maxCovers = 24;
  Samples mask = Samples::constant(~target.getKnownBits().zeros);
  llvm::SmallVector<unsigned> covers;
  for (unsigned index = 0; index < table.size() && covers.size() < maxCovers;
       ++index) {
    const Samples &samples = table[index].samples;
    if ((~samples.front() & target.front() & problem.demanded) ||
        !compute(Opcode::And, samples, target).agrees(target, problem.demanded))
      continue;
    tryOperand(Opcode::And, index, mask);
    for (unsigned other : covers)
      if (Term term = makeTerm(table, Opcode::And, index, other, model);
          term.samples.agrees(target, problem.demanded))
        offer(term);
    covers.push_back(index);
  }
}

void ExpressionSearch::solve(const Samples &target) {
  Samples inverse = compute(Opcode::Not, target, target);
  for (unsigned index = 0; index < table.size(); ++index) {
    if (table[index].samples.agrees(target, problem.demanded))
      offer(table[index]);
    if (!affords(table[index].cost + model.get(Opcode::Xor)))
      continue;
    tryOperand(Opcode::Xor, index,
               compute(Opcode::Xor, table[index].samples, target));
    // target - x = ~(~target + x)
    Samples sum = compute(Opcode::Add, table[index].samples, inverse);
    if (!problem.extended)
      tryOperand(Opcode::Add, index, compute(Opcode::Not, sum, sum));
    solveShift(target, index, Opcode::ShiftLeft);
    solveShift(target, index, Opcode::ShiftRight);
  }
  solveAnd(target);
}

llvm::SmallVector<Expression, 0> ExpressionSearch::run() {
  if (root.isLeaf() && root.samples.front() == 0)
    return {};
  if (Word word = root.samples.front() & problem.demanded;
      root.samples.agrees(Samples::constant(word), problem.demanded) &&
      (!root.isLeaf() || word == 0))
    return {{makeConstant(word)}};
  fillTable();
  solve(root.samples);
  surcharge = model.get(Opcode::Not);
  solve(compute(Opcode::Not, root.samples, root.samples));
  return std::move(found);
}

llvm::SmallVector<Expression, 0>
superopt::findExpressions(const ExpressionProblem &problem,
                          const CostModel &model, uint64_t &work) {
  ExpressionSearch search(problem, model);
  llvm::SmallVector<Expression, 0> found = search.run();
  work += search.work / 2;
  return found;
}
