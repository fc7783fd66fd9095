//===- Terms.cpp - Symbolic words, and questions about them ---------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "Terms.h"

#include "llvm/ADT/STLExtras.h"

using namespace espalier;
using namespace espalier::prove;

std::optional<Word> Term::getNumber() const {
  return is_numeral() ? std::optional(get_numeral_uint()) : std::nullopt;
}

/// For an `operation` on numbers and terms alike, which leaves its left operand
/// as it is if the right one is `neutral`.
static Term fold(const Term &x, const Term &y, Word neutral, auto operation) {
  std::optional<Word> left = x.getNumber(), right = y.getNumber();
  if (left && right)
    return x.makeNumber(operation(*left, *right));
  if (right == neutral)
    return x;
  return operation(z3::expr(x), z3::expr(y));
}

Term prove::operator+(const Term &x, const Term &y) {
  return fold(x, y, 0, std::plus());
}
Term prove::operator-(const Term &x, const Term &y) {
  return fold(x, y, 0, std::minus());
}
Term prove::operator&(const Term &x, const Term &y) {
  return fold(x, y, ga144::wordMask, std::bit_and());
}
Term prove::operator|(const Term &x, const Term &y) {
  return fold(x, y, 0, std::bit_or());
}
Term prove::operator^(const Term &x, const Term &y) {
  // As a sum, an inversion cancels against the subtraction that it is part of.
  if (y.getNumber() == ga144::wordMask)
    return y - x;
  return z3::eq(x, y) ? x.makeNumber(0) : fold(x, y, 0, std::bit_xor());
}

Term prove::scale(const Term &x, unsigned shift) {
  return fold(x, x.makeNumber(int64_t(1) << shift), 1, std::multiplies());
}

static Claim foldClaim(const z3::expr &claim) {
  return claim.arg(0).is_numeral() && claim.arg(1).is_numeral()
             ? claim.simplify()
             : claim;
}

Claim prove::isZero(const Term &x) { return foldClaim(x == 0); }
Claim prove::isNegative(const Term &x) { return foldClaim(x < 0); }
Claim prove::isBelow(const Term &x, const Term &y) {
  return foldClaim(z3::ult(x, y));
}

Claim prove::negate(const Claim &claim) {
  if (claim.is_true() || claim.is_false())
    return claim.ctx().bool_val(claim.is_false());
  return !claim;
}

Claim prove::conjoin(const Claim &x, const Claim &y) {
  if (x.is_true() || y.is_false())
    return y;
  return y.is_true() || x.is_false() ? x : Claim(x && y);
}

Term prove::choose(const Claim &claim, const Term &ifTrue,
                   const Term &ifFalse) {
  if (claim.is_true() || z3::eq(ifTrue, ifFalse))
    return ifTrue;
  return claim.is_false() ? ifFalse : Term(z3::ite(claim, ifTrue, ifFalse));
}

static Claim isAt(const Term &index, size_t position) {
  return foldClaim(index == index.makeNumber(int64_t(position)));
}

Term prove::selectCell(llvm::ArrayRef<Term> cells, const Term &index) {
  if (std::optional<Word> known = index.getNumber())
    return *known < cells.size() ? cells[*known] : index;
  Term value = index.makeNumber(0);
  for (auto [position, cell] : llvm::enumerate(cells))
    value = choose(isAt(index, position), cell, value);
  return value;
}

void prove::storeCell(llvm::MutableArrayRef<Term> cells, const Term &index,
                      const Term &value) {
  std::optional<Word> known = index.getNumber();
  for (auto [position, cell] : llvm::enumerate(cells))
    if (!known)
      cell = choose(isAt(index, position), value, cell);
    else if (position == *known)
      cell = value;
}

Term Solver::getVariable(const std::string &name) {
  return variables
      .try_emplace(name, context.bv_const(name.c_str(), ga144::wordBits))
      .first->second;
}

Solver::Answer Solver::solve(const Claim &claim, unsigned units) {
  Answer answer = {claim, units, z3::unknown, {}};
  if (isSpent())
    return answer;
  // Multiplied out, sums of shifts and products by constants look the same.
  z3::params sums(context);
  sums.set("som", true);
  z3::solver solver = (z3::with(z3::tactic(context, "simplify"), sums) &
                       z3::tactic(context, "qfbv"))
                          .mk_solver();
  solver.set("rlimit", units);
  solver.add(claim);
  answer.result = solver.check();
  if (answer.result == z3::sat)
    answer.model = solver.get_model();
  // The count is of all that the context has done.
  z3::stats counts = solver.statistics();
  for (unsigned index = 0; index < counts.size(); ++index)
    if (counts.key(index) == "rlimit count")
      spent = counts.uint_value(index);
  ++numQuestions;
  return answer;
}

bool Solver::isSpent() const {
  constexpr uint64_t hardQuestions = 6, unitsToAsk = 10'000;
  return spent + numQuestions * unitsToAsk > hardQuestions * limit;
}

const Solver::Answer &Solver::ask(const Claim &claim, unsigned units) {
  auto known = answers.find(claim.id());
  if (known == answers.end() ||
      (known->second.result == z3::unknown && known->second.units < units))
    known = answers.insert_or_assign(claim.id(), solve(claim, units)).first;
  return known->second;
}

z3::check_result Solver::glance(const Claim &claim) {
  constexpr unsigned share = 8;
  return claim.is_false() ? z3::unsat : ask(claim, limit / share + 1).result;
}

std::vector<Word> Solver::sample(const Claim &claim,
                                 llvm::ArrayRef<Term> terms) {
  z3::model model = *answers.at(claim.id()).model;
  for (const Term &variable : llvm::make_second_range(variables)) {
    z3::func_decl name = variable.decl();
    z3::expr value = getNumber(int64_t(random.below(ga144::wordMask)));
    if (!model.has_interp(name))
      model.add_const_interp(name, value);
  }
  std::vector<Word> values;
  values.reserve(terms.size());
  for (const Term &term : terms)
    values.push_back(
        model.eval(term, /*model_completion=*/true).get_numeral_uint());
  return values;
}
