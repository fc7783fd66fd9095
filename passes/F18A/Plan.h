//===- Plan.h - The free choices of a schedule ------------------*- C++ -*-===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_F18A_PLAN_H
#define ESPALIER_PASSES_F18A_PLAN_H

#include "Graph.h"

namespace espalier::f18a::codegen {

/// Answers the questions that the scheduler meets, and notes them so that a
/// search knows which answers are worth changing. Every answer leads to correct
/// code or to none, and answer 0 is the scheduler's own guess.
class Plan {
public:
  enum Topic : uint8_t {
    // About a variable.
    HomeOf,
    /// Its height among the variables that a loop or a branch puts on the
    /// stack.
    Rank,
    // About a family.
    FamilyRecipe,
    FamilySharing,
    // About a node.
    NodeRecipe,
    NodeSharing,
    ReversesInputs,
    EffectsFirst,
    /// Whether it runs as soon as one of its inputs has.
    Early,
    OperandShuffle,
    ResultShuffle,
    AddressRegister,
    ReversesYields,
    EntryShuffle,
    ExitShuffle,
    InvertsTest,
    LeadingArm,
    DropsJunk,
    /// Whether arms that end alike each keep that code.
    KeepsTails,
    LoopA,
    LoopB,
    /// Whether a subroutine may leave junk on the data stack, so that its
    /// callers can keep nothing there.
    LeavesJunk,
    /// The home in a loop of its first capture. The others' topics follow.
    CaptureHome,
  };
  static constexpr unsigned maxCaptures = 4;

  struct Question {
    Topic topic;
    uint32_t subject;
    uint8_t numAnswers;
    /// How often the code that it is about runs.
    float frequency;
  };

  explicit Plan(const Graph &graph)
      : answers(std::max(graph.nodes.size(), graph.variables.size())) {}

  /// Takes over what `other` says about the same parts of a graph that may be
  /// much like this plan's.
  void inherit(const Graph &graph, const Plan &other, const Graph &otherGraph);

  uint8_t &at(Topic topic, uint32_t subject) { return answers[subject][topic]; }

  unsigned ask(Topic topic, uint32_t subject, unsigned numAnswers = 2) {
    note(topic, subject, numAnswers);
    return at(topic, subject) % numAnswers;
  }
  void note(Topic topic, uint32_t subject, unsigned numAnswers) {
    if (numAnswers > 1)
      questions.push_back({topic, subject, uint8_t(numAnswers), frequency});
  }

  std::vector<Question> questions;
  /// That of the questions to come.
  float frequency = 1;
  /// Keeps the busiest port in A, and sets B afresh for each receive. That
  /// takes more code, but makes equal messages equal code, which can be folded.
  bool isRegular = false;

private:
  std::vector<std::array<uint8_t, CaptureHome + maxCaptures>> answers;
};

/// The nodes of a block in the order that `plan` asks for. Each runs when it is
/// first needed, so that its result is usually on top when it is used.
llvm::SmallVector<NodeId, 32> orderBlock(const Graph &graph, BlockId block,
                                         bool reversesYields, Plan &plan);

} // namespace espalier::f18a::codegen

#endif // ESPALIER_PASSES_F18A_PLAN_H
