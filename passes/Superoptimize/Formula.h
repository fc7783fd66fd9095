//===- Formula.h - Code without accesses, as a function -------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_SUPEROPTIMIZE_FORMULA_H
#define ESPALIER_PASSES_SUPEROPTIMIZE_FORMULA_H

#include "Stacks.h"
#include "TestSuite.h"

namespace espalier::superopt {

/// What code makes of the registers. It has no loops and no `+*`, and does not
/// use memory, ports, labels or the carry.
class Formula {
public:
  /// Junk, then each register at the start, then each operation.
  using Id = uint8_t;
  static constexpr Id getLeaf(Register reg) { return junk + 1 + reg; }
  static constexpr Id firstOperation = junk + 1 + numRegisters;
  static constexpr unsigned maxLength = 255 - firstOperation;

  /// A sample of each Id.
  using Table = std::vector<Samples>;

  /// Whether a formula can say what the instruction does.
  static bool covers(Instruction instruction, bool extended);

  explicit Formula(CodeRef code);

  Id getResult(Register reg) const { return results[reg]; }
  /// Whether an operation reads `id`.
  bool computesWith(Id id) const;

  /// Fills in the operations of a table that has the leaves. Results keep only
  /// the bits of `width`.
  void evaluate(Table &table, Word width) const;

private:
  struct Operation {
    Instruction instruction;
    Id s = junk;
    Id t = junk;
  };

  llvm::SmallVector<Operation, 4> operations;
  Stacks<Id> results;
};

} // namespace espalier::superopt

#endif // ESPALIER_PASSES_SUPEROPTIMIZE_FORMULA_H
