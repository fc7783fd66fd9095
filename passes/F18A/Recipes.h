//===- Recipes.h - Instruction sequences for arithmetic ---------*- C++ -*-===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_F18A_RECIPES_H
#define ESPALIER_PASSES_F18A_RECIPES_H

#include "Code.h"

#include "llvm/ADT/SmallVector.h"

#include <map>

namespace espalier::f18a::codegen {

/// An operation that takes its operands from the top of the data stack and
/// leaves its results there.
struct Primitive {
  enum Kind : uint8_t {
    /// ( x -- x ) Moves a loop's counter off the return stack.
    Copy,
    /// ( x -- )
    Discard,
    Not,
    Add,
    And,
    Xor,
    Or,
    /// ( x -- y ) By `amount` bits.
    ShiftLeft,
    ShiftRight,
    /// ( x n -- y )
    ShiftLeftBy,
    ShiftRightBy,
    ShiftRightUnsignedBy,
    /// ( x n -- y ) By n + 1 bits, which is what a micro-loop does.
    ShiftLeftByMore,
    ShiftRightByMore,
    /// ( low high -- y ) Shifts `amount` bits of high into the top of low,
    /// which
    /// has the bits below `factor`, a power of two.
    ShiftPair,
    /// ( low high n -- y ) Likewise, by n + 1 bits.
    ShiftPairByMore,
    /// ( x y -- low ) `amount` is the width of a word, as for the next.
    Multiply,
    /// ( x y -- high low ) x is signed and y unsigned.
    MultiplyWide,
    /// ( x y -- x*y>>amount ) y is less than 2^amount.
    MultiplyFraction,
    /// ( x -- x*factor>>amount ) Likewise, for an odd `factor`.
    Scale,
    /// ( x y -- x*y>>amount ) y has `amount` bits and a sign.
    MultiplySignedFraction,
    /// ( x y -- x*y>>amount ) y is not negative.
    MultiplyShiftPositive,
    /// ( x y -- x*y>>amount )
    MultiplyShift,
    /// ( n -d -- remainder quotient ) d is at most 2^17, and n has `amount`
    /// bits or is 2^17.
    Divide,
    /// ( n -d -- remainder ) Likewise.
    Remainder,
    /// ( n -- ) Runs `amount` nops in a micro-loop, n + 1 times.
    Delay,
    /// ( address -- before after ) Reads an analog counter twice, a microsecond
    /// apart.
    Sample,
  };

  Kind kind = Copy;
  uint8_t amount = 0;
  Word factor = 0;

  unsigned getNumOperands() const;
  unsigned getNumResults() const;
  bool isCommutative() const;

  friend auto operator<=>(Primitive, Primitive) = default;
};

/// One way to compute a primitive. Labels count from 0, data depths from below
/// the operands, and frequencies from one use.
struct Recipe {
  Steps steps;
  unsigned numLabels = 0;
  /// The first operand stays on the stack, under the results.
  bool keepsFirst = false;
  bool clobbersA = false;
  /// If not 0, its first two steps fill A with ones, of which it uses so many.
  unsigned numOnes = 0;
  unsigned dataPeak = 0;
  unsigned returnPeak = 0;
  Cost cost;
};

/// Writes the recipes of a primitive when they are first asked for.
class RecipeBook {
public:
  /// The smallest comes first. The list lives as long as the book.
  llvm::ArrayRef<Recipe> lookup(Primitive primitive);

private:
  std::map<Primitive, llvm::SmallVector<Recipe, 0>> recipes;
};

} // namespace espalier::f18a::codegen

#endif // ESPALIER_PASSES_F18A_RECIPES_H
