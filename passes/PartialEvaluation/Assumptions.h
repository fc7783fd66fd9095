//===- Assumptions.h - What holds on entry to a construct -----------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_PARTIALEVALUATION_ASSUMPTIONS_H
#define ESPALIER_PASSES_PARTIALEVALUATION_ASSUMPTIONS_H

#include "espalier/Passes/PartialEvaluation/Evaluator.h"

namespace espalier::pe {

/// Numbers the pairs of values that become results of a branch or a loop.
using PairNumbering =
    llvm::DenseMap<std::pair<llvm::PointerUnion<mlir::Attribute, mlir::Value>,
                             llvm::PointerUnion<mlir::Attribute, mlir::Value>>,
                   unsigned>;

/// What must be given up before a residual branch or loop, so that one state is
/// right for all of its paths. The construct is run until nothing is added.
///
/// An enclosing construct runs it again in turn, so the result is remembered;
/// starting afresh would take time exponential in the depth of a nest. Any
/// assumptions are correct to start from, as they only lose knowledge.
class Assumptions {
public:
  /// Starts from what this construct needed last time.
  Assumptions(Evaluator &evaluator, Site site);
  void remember() const;

  /// Demotes and forgets, in the code before the construct.
  void apply() const;

  /// Each of these tells whether it added anything. The store must be as it was
  /// on entry to the construct.
  bool addDemotions(const Changes &changes);
  /// An array escapes when its memref is merged with another.
  bool addEscape(PartialValue value);
  bool addForgotten(ObjectId id) { return forgotten.insert(id); }
  bool addCarried(Cell cell) { return carried.insert(cell); }

  bool isCarried(Cell cell) const { return carried.contains(cell); }
  llvm::ArrayRef<Cell> getCarried() const { return carried.getArrayRef(); }

private:
  bool addDemotion(ObjectId id, Residence residence);

  Evaluator &evaluator;
  const Store &store;
  Evaluator::PathKey key;
  llvm::SetVector<Cell> carried;
  llvm::SetVector<ObjectId> forgotten;
  llvm::MapVector<ObjectId, Residence> demoted;
};

} // namespace espalier::pe

#endif // ESPALIER_PASSES_PARTIALEVALUATION_ASSUMPTIONS_H
