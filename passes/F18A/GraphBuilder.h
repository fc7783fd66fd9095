//===- GraphBuilder.h - Arithmetic in terms of primitives -------*- C++ -*-===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_F18A_GRAPHBUILDER_H
#define ESPALIER_PASSES_F18A_GRAPHBUILDER_H

#include "BitFacts.h"
#include "Graph.h"
#include "Style.h"

#include "llvm/ADT/ScopedHashTable.h"

namespace espalier::f18a::codegen {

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
using Terms = llvm::SmallVector<Term, 4>;

inline Terms toTerms(llvm::ArrayRef<ValueId> values) {
  return {values.begin(), values.end()};
}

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
  using Arm = llvm::function_ref<Terms()>;

  GraphBuilder(Graph &graph, Style &style) : graph(graph), style(style) {}

  /// Where nodes go, and what they are said to come from.
  BlockId block = Graph::entry;
  Origin origin = noOrigin;

  Values append(Node node, unsigned numResults);
  /// Fills `inner` with what `body` builds, and yields what it returns.
  void fill(BlockId inner, llvm::function_ref<Values()> body);
  /// Applies a primitive, unless the block has done the same already.
  Values apply(Primitive primitive, const Values &operands);
  ValueId compute(Term term);
  Values computeAll(llvm::ArrayRef<Term> terms);

  /// Notes what holds of `value` for the rest of the block.
  void addFacts(ValueId value, const BitFacts &known);
  BitFacts getFacts(ValueId value) const;

  Test isNegative(Term term);
  Test isZero(Term term);
  Terms branch(Test test, Arm yes, Arm no);

  Term add(Term lhs, Term rhs);
  ValueId bitAnd(ValueId lhs, ValueId rhs);
  ValueId bitOr(ValueId lhs, ValueId rhs);
  Term bitXor(Term lhs, Term rhs);
  ValueId shiftLeft(ValueId value, ValueId amount);
  ValueId shiftRight(ValueId value, ValueId amount, bool isSigned);
  /// The bits from `amount` on of two numbers of `width` bits side by side.
  ValueId shiftPair(ValueId high, ValueId low, ValueId amount, unsigned width);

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
  ValueId applyOne(Primitive::Kind kind, const Values &operands,
                   unsigned amount = 0);
  /// `change` of `value` if `sign` is negative, otherwise `value`.
  ValueId changeIfNegative(ValueId sign, ValueId value,
                           llvm::function_ref<Term(Term)> change);
  /// The node that applies `kind` to give `value`, or null.
  const Node *getProducer(ValueId value, Primitive::Kind kind) const;
  std::optional<Term> addInBranch(Term choice, Term other);
  /// One less than a positive `amount`.
  ValueId getLoopCount(ValueId amount);
  ValueId applySteps(Primitive::Kind kind, ValueId value, ValueId multiplier,
                     unsigned steps);
  std::optional<Term> multiplyByShifts(ValueId value, int32_t factor);
  ValueId multiplyFraction(ValueId value, ValueId fraction, unsigned shift);
  ValueId scale(ValueId value, Word fraction, unsigned shift);
  ValueId multiplyShiftSigned(ValueId lhs, ValueId rhs, unsigned shift);
  Term multiplyShiftByConstant(ValueId value, int32_t factor, unsigned shift);
  std::optional<Term> findQuotientByConstant(ValueId dividend, Word divisor,
                                             bool isSigned);
  std::optional<Division> divideBySubtracting(ValueId dividend,
                                              ValueId divisor);
  Division divideSigned(ValueId dividend, ValueId divisor, bool needsQuotient);
  Division divideUnsigned(ValueId dividend, ValueId divisor,
                          bool needsQuotient);
  Division divideMagnitudes(ValueId dividend, Term negatedDivisor,
                            bool isNarrow, bool needsQuotient);

  Graph &graph;
  Style &style;
  using FactTable = llvm::ScopedHashTable<ValueId, BitFacts>;
  FactTable facts;
  FactTable::ScopeTy outermost{facts};
  std::map<std::tuple<BlockId, Primitive, Values>, Values> applied;
  std::map<std::tuple<BlockId, ValueId, ValueId, bool, bool>, Division> divided;
};

} // namespace espalier::f18a::codegen

#endif // ESPALIER_PASSES_F18A_GRAPHBUILDER_H
