//===- Splitter.h - Rewrites code to use no wide integers -------*- C++ -*-===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_WIDEN_SPLITTER_H
#define ESPALIER_PASSES_WIDEN_SPLITTER_H

#include "dialects/Dataflow/WideStreams.h"
#include "mlir/IR/IRMapping.h"
#include "passes/Widen/LimbBuilder.h"

namespace espalier::widen {

/// Rebuilds a function or a core op by op, copying what is narrow already.
class Splitter {
public:
  Splitter(mlir::Operation *root, const Layouts &layouts,
           dataflow::WideStreams streams)
      : root(root), layouts(layouts), streams(streams), b(root->getLoc()) {}

  mlir::LogicalResult run();

private:
  // Values, in Splitter.cpp.
  Words getWords(mlir::Value value);
  /// The words of `value` in another layout of its type.
  Words getWords(mlir::Value value, const Layout &layout);
  /// A narrow integer is extended as `isSigned` says.
  Number getNumber(mlir::Value value, bool isSigned = true);
  /// A narrow integer as a word.
  mlir::Value getExtended(mlir::Value value, bool isSigned);
  mlir::Value getLowWord(mlir::Value value);
  /// The value in its own type, which for an index is its low word.
  mlir::Value getNarrow(mlir::Value value);
  void define(mlir::Value value, const Words &words);
  void define(mlir::Value value, const Number &number);
  void define(mlir::Value value, const Words &words, const Layout &layout);

  // What passes between regions or through memory, likewise. It takes the
  // layouts of `places`.
  Words give(mlir::ValueRange values, mlir::ValueRange places);
  void take(mlir::ValueRange values, mlir::ValueRange places,
            mlir::ValueRange given);
  llvm::SmallVector<mlir::Type> getTypes(mlir::ValueRange places);
  void markWords(const Words &words, const Layout &layout);

  // Control, memory and streams, likewise.
  bool needsSplitting(mlir::Operation *op) const;
  void splitBlock(mlir::Block &block);
  mlir::Block *createBlockFor(mlir::Region &region, mlir::ValueRange arguments);
  void splitOp(mlir::Operation *op);
  void split(mlir::scf::IfOp op);
  void split(mlir::scf::WhileOp op);
  void split(mlir::scf::ForOp op);
  void splitLongLoop(mlir::scf::ForOp op);
  void split(spatial::SubroutineOp op);
  void split(spatial::StorageOp op);
  void splitAccess(mlir::Operation *op);
  void splitInput(mlir::Operation *op, unsigned bits);
  void splitOutput(mlir::Operation *op, unsigned bits);

  // In SplitArithmetic.cpp.
  void splitArithmetic(mlir::Operation *op);
  void runOnWords(mlir::Operation *op);
  void splitCast(mlir::Operation *op);
  /// `value` in the fewest bits that its range allows.
  Number getShortest(mlir::Value value, bool isSigned);
  WordCondition compare(mlir::arith::CmpIPredicate predicate, mlir::Value lhs,
                        mlir::Value rhs);
  Number multiply(mlir::Operation *op, unsigned bits, bool isSigned);
  Number shift(mlir::Operation *op);
  Number compute(mlir::Operation *op);

  mlir::Operation *root;
  const Layouts &layouts;
  dataflow::WideStreams streams;
  LimbBuilder b;
  mlir::IRMapping narrow;
  llvm::DenseMap<mlir::Value, Words> wide;
};

} // namespace espalier::widen

#endif // ESPALIER_PASSES_WIDEN_SPLITTER_H
