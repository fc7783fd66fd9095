//===- Memory.h - Memrefs in partial evaluation ---------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_PARTIALEVALUATION_MEMORY_H
#define ESPALIER_PASSES_PARTIALEVALUATION_MEMORY_H

#include "espalier/Passes/PartialEvaluation/Evaluator.h"

namespace espalier::pe {

/// Loads and stores on any memref. An array that was added here lives in cells
/// until it gets a run-time index or escapes. After that, and in all other
/// memory, a value that was stored or loaded is reused until a write may have
/// changed it.
class Memory {
public:
  explicit Memory(Evaluator &evaluator);

  /// Larger arrays are never worked on element by element.
  static constexpr int64_t maxDenseElements = 1 << 16;

  /// Whether arrays of `type` can be added.
  static bool isTrackable(mlir::MemRefType type);

  /// Adds an array that nothing else refers to yet. `source` is the node that
  /// creates it; its sites are taken.
  void addArray(const void *source, mlir::Value memref,
                mlir::DenseElementsAttr initial = {},
                Residence residence = Residence::Promoted);

  /// These fail, with an error, on a bad static index that every run reaches.
  mlir::FailureOr<PartialValue> load(mlir::Location loc, mlir::Value memref,
                                     llvm::ArrayRef<PartialValue> indices);
  mlir::LogicalResult store(mlir::Location loc, PartialValue value,
                            mlir::Value memref,
                            llvm::ArrayRef<PartialValue> indices);

  /// Whether `value` is an array that was added and has not escaped.
  bool isTracked(PartialValue value) const {
    return findTracked(value).has_value();
  }

  /// Lets any code reach `value`, if it is an array.
  void escape(PartialValue value, const llvm::Twine &reason);

  /// Accounts for code that may write any memory that it can reach.
  void clobber() { cells.forget(exposed); }

private:
  /// Where the contents at some indices are recorded.
  struct Access {
    Cell cell;
    std::optional<ObjectId> array;
  };

  std::optional<ObjectId> findTracked(PartialValue value) const;
  mlir::FailureOr<Access> resolve(mlir::Location loc, mlir::Value memref,
                                  llvm::ArrayRef<PartialValue> indices);
  void demote(ObjectId array, Residence residence, const llvm::Twine &reason);

  Evaluator &evaluator;
  ResidualBuilder &builder;
  Store &cells;
  /// Has a cell for each access to memory that is not tracked.
  ObjectId exposed;
  /// Numbers the accesses that have no static position.
  std::map<llvm::SmallVector<const void *, 3>, int64_t> accessNumbers;
};

} // namespace espalier::pe

#endif // ESPALIER_PASSES_PARTIALEVALUATION_MEMORY_H
