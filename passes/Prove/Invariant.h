//===- Invariant.h - What holds each time a loop's head is reached --------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_PROVE_INVARIANT_H
#define ESPALIER_PASSES_PROVE_INVARIANT_H

#include "Terms.h"

namespace espalier::prove {

/// All facts `x = c`, `x = c + y` and `x = c - y` about a list of words that
/// hold in every sample. A further sample can only take facts away.
class Invariant {
public:
  bool isUnreached() const { return histories.empty(); }
  void addSample(llvm::ArrayRef<Word> values);

  /// The most general words of which the facts hold. Their variables' names
  /// begin with `prefix`.
  std::vector<Term> generalize(Solver &solver, const std::string &prefix) const;

  /// For each fact that is not plain to see, the claim that `words` break it.
  std::vector<Claim> getBreaches(llvm::ArrayRef<Term> words) const;

private:
  struct Fact {
    /// The first word that moves in step with this one; none for a constant.
    std::optional<size_t> leader;
    bool isOpposite = false;
    Word offset = 0;

    Term apply(llvm::ArrayRef<Term> words, const Term &any) const;
  };

  /// The values of each word.
  std::vector<std::vector<Word>> histories;
  std::vector<Fact> facts;
};

} // namespace espalier::prove

#endif // ESPALIER_PASSES_PROVE_INVARIANT_H
