//===- Style.h - The decisions that shape a core's graph ------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_F18A_STYLE_H
#define ESPALIER_PASSES_F18A_STYLE_H

#include "espalier/Target/Host/Errors.h"

#include "llvm/ADT/STLExtras.h"

#include <map>

namespace espalier::f18a::codegen {

/// The decisions that change a core's graph, rather than its schedule. Like a
/// plan, it notes what it is asked, and answer 0 is the usual one.
class Style {
public:
  enum Option : uint8_t {
    // These are usually on.
    /// Steps a pointer through an array instead of adding the loop's index.
    Pointers,
    /// Reads a loop's index from its counter instead of counting twice.
    IndexFromCounter,
    /// Divides by a constant by multiplying.
    Reciprocals,
    /// Updates a shift or a product by a loop's index from turn to turn.
    Recurrences,
    /// Computes what both arms of a branch compute before the branch.
    Hoisting,
    /// Lets an access step A on to the next element, if that is accessed too.
    Neighbours,
    /// Does less for a factor that is narrow, though then fewer products can
    /// share a subroutine.
    NarrowFactors,
    /// Likewise for one that is never negative.
    UnsignedFactors,
    /// Makes one scaled product of a product and the shift after it.
    FusedShifts,
    /// Tests a bit rather than shifting it all the way down.
    BranchingShifts,
    /// Adds a carry, or another number that a branch picks, in that branch.
    BranchingSums,
    /// Makes subroutines of the loads, and of the stores, of a bank.
    SharedBankLoads,
    SharedBankStores,
    lastUsual = SharedBankStores,

    /// Gives each multiplier just the steps it needs.
    ExactSteps,
    /// Treats a constant factor like a variable, to share its subroutine.
    GeneralProducts,
    /// Spells out the steps of a constant multiplier.
    UnrolledProducts,
    /// Uses shifts and adds even for a constant that takes many.
    LongShiftChains,
    /// Updates a linear function of a loop's index from turn to turn.
    LinearRecurrences,
    /// Copies the body of a subroutine to a call.
    Inlining,
    /// Lets a bank run a loop of its own beside the core's.
    BankLoops,

    // The rest are asked only about single ops.
    /// Whether to shift two words as one, against the guess.
    Funnel,
    /// Whether each user finishes a sum for itself, against the guess.
    Deferral,
    /// Whether a loop's variable, or a branch's result, is kept inverted.
    Polarity,
    /// Whether both arms of a branch compute for themselves what only they use.
    Sinking,
    /// How many turns of a loop are spelled out.
    Unrolling,
  };
  static constexpr unsigned numGeneralOptions = Funnel;

  struct Question {
    Option option;
    /// The op that it is about, if not all.
    Origin site = noOrigin;
    /// Tells several about one op apart.
    unsigned index = 0;

    friend auto operator<=>(Question, Question) = default;
  };

  unsigned ask(Question question, unsigned numAnswers = 2) {
    if (numAnswers > 1)
      questions[question] = numAnswers;
    auto found = answers.find(question);
    return found == answers.end() ? 0 : found->second % numAnswers;
  }
  bool has(Option option) { return ask({option}) != (option <= lastUsual); }
  /// An op goes with the others unless it is set apart.
  bool has(Option option, Origin site) {
    return has(option) != bool(ask({option, site}));
  }

  /// Whether `question` only repeats the one about all ops.
  bool isRedundant(Question question) const {
    return question.site != noOrigin && questions.contains({question.option}) &&
           llvm::count_if(questions, [&](const auto &other) {
             return other.first.option == question.option;
           }) == 2;
  }

  /// Those that made a difference to the last graph, and how many answers they
  /// have.
  std::map<Question, unsigned> questions;
  std::map<Question, unsigned> answers;
};

} // namespace espalier::f18a::codegen

#endif // ESPALIER_PASSES_F18A_STYLE_H
