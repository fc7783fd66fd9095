//===- Terms.h - Symbolic words, and questions about them -----------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_PROVE_TERMS_H
#define ESPALIER_PASSES_PROVE_TERMS_H

#include "espalier/Target/GA144/ISA.h"
#include "passes/Common/Random.h"
#include "passes/Common/Symbol.h"
#include "llvm/ADT/ArrayRef.h"

#include <map>

namespace espalier::prove {

using ga144::Word;

/// A word. Its operators fold constants, so that addresses and counts that are
/// known stay known.
struct Term : Symbol {
  using Symbol::Symbol;

  std::optional<Word> getNumber() const;
  Term makeNumber(int64_t number) const {
    return ctx().bv_val(ga144::toWord(number), ga144::wordBits);
  }
};

Term operator+(const Term &x, const Term &y);
Term operator-(const Term &x, const Term &y);
Term operator&(const Term &x, const Term &y);
Term operator|(const Term &x, const Term &y);
Term operator^(const Term &x, const Term &y);
/// `x` shifted left, as a product.
Term scale(const Term &x, unsigned shift);

/// A truth value.
using Claim = Symbol;

Claim isZero(const Term &x);
Claim isNegative(const Term &x);
Claim isBelow(const Term &x, const Term &y);
Claim negate(const Claim &claim);
Claim conjoin(const Claim &x, const Claim &y);
Term choose(const Claim &claim, const Term &ifTrue, const Term &ifFalse);

/// Reads and writes the cell of `cells` at `index`, which is among them.
Term selectCell(llvm::ArrayRef<Term> cells, const Term &index);
void storeCell(llvm::MutableArrayRef<Term> cells, const Term &index,
               const Term &value);

/// One word through one port.
struct Transfer {
  Word port;
  /// None for a read.
  std::optional<Term> written;
};

/// Owns the terms of one proof, and answers each question once.
class Solver {
public:
  explicit Solver(unsigned limit) : limit(limit) {}

  Term getNumber(int64_t number) {
    return context.bv_val(ga144::toWord(number), ga144::wordBits);
  }
  Claim getTruth(bool value) { return context.bool_val(value); }
  /// Equal names give one variable.
  Term getVariable(const std::string &name);

  z3::check_result check(const Claim &claim) {
    return ask(claim, limit).result;
  }
  /// The same with little work.
  z3::check_result glance(const Claim &claim);
  bool mayHold(const Claim &claim) { return glance(claim) != z3::unsat; }
  /// The values of `terms` in one case of `claim`, which has been found
  /// satisfiable. Variables that it leaves free are random.
  std::vector<Word> sample(const Claim &claim, llvm::ArrayRef<Term> terms);

  /// Whether so much work has gone into questions that it is time to stop.
  bool isSpent() const;

private:
  struct Answer {
    /// Keeps its number from being used again.
    Claim claim;
    unsigned units;
    z3::check_result result;
    std::optional<z3::model> model;
  };
  Answer solve(const Claim &claim, unsigned units);
  const Answer &ask(const Claim &claim, unsigned units);

  z3::context context;
  unsigned limit;
  uint64_t spent = 0;
  uint64_t numQuestions = 0;
  std::map<std::string, Term> variables;
  std::map<unsigned, Answer> answers;
  Random random{1};
};

} // namespace espalier::prove

#endif // ESPALIER_PASSES_PROVE_TERMS_H
