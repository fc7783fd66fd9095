//===- GraphBuilder.h - Arithmetic in terms of primitives -------*- C++ -*-===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_F18A_GRAPHBUILDER_H
#define ESPALIER_PASSES_F18A_GRAPHBUILDER_H

#include "BitFacts.h"
#include "Graph.h"

#include <bitset>

namespace espalier::f18a::codegen {

/// The decisions that change a core's graph, rather than its schedule.
class Style {
public:
  enum Option : uint8_t {
    /// Steps a pointer through an array instead of adding the loop's index.
    Pointers,
    /// Reads a loop's index from its counter instead of counting twice.
    IndexFromCounter,
    /// Gives each constant multiplier just the steps it needs, though then
    /// fewer products can share a subroutine.
    ExactSteps,
    /// Uses shifts and adds even for a constant that takes many.
    LongShiftChains,
    /// Divides by a constant by multiplying.
    Reciprocals,
    /// Updates a shift or a product by a loop's index from turn to turn.
    Recurrences,
    /// Likewise for a linear function of the index.
    LinearRecurrences,
    /// Computes what both arms of a branch compute before the branch.
    Hoisting,
    /// Lets an access step A on to the next element, if that is accessed too.
    Neighbours,
    /// Does less for a signed factor that is narrow, though then fewer products
    /// can share a subroutine.
    NarrowFactors,
    /// Tests a bit rather than shifting it all the way down.
    BranchingShifts,
    /// Makes subroutines of the loads, and of the stores, of a bank.
    SharedBankLoads,
    SharedBankStores,
    /// Copies the bodies of the shortest subroutines to their calls.
    Inlining,
    /// Spells out the steps of the first constant multiplier. The options for
    /// the others follow, so that as many are unrolled as there is room for.
    UnrolledProduct,
  };
  static constexpr unsigned maxUnrolledProducts = 10;
  static constexpr unsigned numOptions = UnrolledProduct + maxUnrolledProducts;

  Style(std::initializer_list<Option> options) {
    for (Option option : options)
      flip(option);
  }

  bool has(Option option) {
    asked.set(option);
    return enabled[option];
  }
  /// Whether the option made any difference to the graph.
  bool matters(Option option) const { return asked[option]; }
  void flip(Option option) { enabled.flip(option); }

private:
  std::bitset<numOptions> enabled;
  std::bitset<numOptions> asked;
};

/// The word `(inverted ? ~value : value) + offset`. The machine cannot
/// subtract, so sums stay in this form while inversions and constants may yet
/// cancel.
struct Term {
  ValueId value = none;
  bool inverted = false;
  Word offset = 0;

  Term() = default;
  Term(ValueId value);

  bool isConstant() const { return value == none; }
  Term operator+(int64_t addend) const;
  Term operator~() const;
  Term operator-() const { return ~*this + 1; }

  friend bool operator==(Term, Term) = default;
};

/// Asks whether a word is zero, or whether it is negative.
struct Test {
  ValueId value = none;
  /// `if` or `-if`.
  Opcode opcode = Opcode::If;
  /// Whether the answer is yes when the opcode branches.
  bool holdsIfTaken = false;
};

/// Appends arithmetic to a graph, choosing for each operation the cheapest
/// primitives that the facts about its operands allow.
class GraphBuilder {
public:
  using Arm = llvm::function_ref<Values()>;

  GraphBuilder(Graph &graph, Style &style) : graph(graph), style(style) {}

  /// Where nodes go, and what they are said to come from.
  BlockId block = Graph::entry;
  Origin origin = noOrigin;

  Values append(Node node, unsigned numResults);
  /// Fills `inner` with what `body` builds, and yields what it returns.
  void fill(BlockId inner, Arm body);
  /// Applies a primitive, unless the block has done the same already.
  Values apply(Primitive primitive, Values operands);
  ValueId compute(Term term);

  void setFacts(ValueId value, const BitFacts &known);
  BitFacts getFacts(ValueId value) const;

  Test isNegative(Term term);
  Test isZero(Term term);
  Values branch(Test test, Arm yes, Arm no);

  Term add(Term lhs, Term rhs);
  ValueId bitAnd(ValueId lhs, ValueId rhs);
  ValueId bitOr(ValueId lhs, ValueId rhs);
  Term bitXor(Term lhs, Term rhs);
  ValueId shiftLeft(ValueId value, ValueId amount);
  ValueId shiftRight(ValueId value, ValueId amount, bool isSigned);

  /// The low word of the product, of which `unusedBits` low bits may be wrong.
  Term multiply(ValueId lhs, ValueId rhs, unsigned unusedBits = 0);
  Term multiplyShift(ValueId lhs, ValueId rhs, unsigned shift);
  /// The low word, then the high one.
  std::pair<Term, Term> multiplyWide(ValueId lhs, ValueId rhs, bool isSigned);

  struct Division {
    ValueId remainder = none;
    ValueId quotient = none;
  };
  /// Divides, rounding towards zero. What is not used is removed later, but a
  /// division without a quotient is a smaller one.
  Division divide(ValueId dividend, ValueId divisor, bool isSigned,
                  bool needsQuotient);

private:
  ValueId applyOne(Primitive::Kind kind, Values operands, unsigned amount = 0);
  /// `change` of `value` if `sign` is negative, otherwise `value`.
  ValueId changeIfNegative(ValueId sign, ValueId value,
                           llvm::function_ref<Term(Term)> change);
  /// Whether to unroll the next product by a constant.
  bool unrollsProduct();
  std::optional<Term> multiplyByShifts(ValueId value, int32_t factor);
  ValueId multiplyFraction(ValueId value, ValueId fraction, unsigned shift);
  ValueId multiplyShiftSigned(ValueId lhs, ValueId rhs, unsigned shift);
  Term multiplyShiftByConstant(ValueId value, int32_t factor, unsigned shift);
  std::optional<Term> findQuotientByConstant(ValueId dividend, Word divisor,
                                             bool isSigned);
  Division divideSigned(ValueId dividend, ValueId divisor, bool needsQuotient);
  Division divideUnsigned(ValueId dividend, ValueId divisor,
                          bool needsQuotient);
  Division divideMagnitudes(ValueId dividend, Term negatedDivisor,
                            bool isNarrow, bool needsQuotient);

  Graph &graph;
  Style &style;
  unsigned numProducts = 0;
  llvm::DenseMap<ValueId, BitFacts> facts;
  std::map<std::tuple<BlockId, Primitive, Values>, Values> applied;
  std::map<std::tuple<BlockId, ValueId, ValueId, bool, bool>, Division> divided;
};

} // namespace espalier::f18a::codegen

#endif // ESPALIER_PASSES_F18A_GRAPHBUILDER_H
