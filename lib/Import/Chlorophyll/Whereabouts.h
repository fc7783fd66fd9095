//===- Whereabouts.h - Where the source ended up ----------------*- C++ -*-===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//
//
// The compiled network knows the source only by its locations. This reads them
// back, for operators, arrays and, through what is assigned to them, scalars.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_LIB_IMPORT_CHLOROPHYLL_WHEREABOUTS_H
#define ESPALIER_LIB_IMPORT_CHLOROPHYLL_WHEREABOUTS_H

#include "Program.h"

#include "espalier/Dialect/Spatial/SpatialOps.h"

namespace espalier::chlorophyll {

class Whereabouts {
public:
  /// Indices into `cores`.
  using Cores = std::set<unsigned>;

  /// A part of an array, or a scalar that is in memory.
  struct Storage {
    Interval elements;
    unsigned core;
    /// The neighbour of `core` that holds it, if it is in a bank.
    std::optional<ga144::NodeId> bank;
  };

  Whereabouts(const Program &program, spatial::NetworkOp network);

  /// Where an operator runs, for each word of its result.
  llvm::SmallVector<Cores, 1> findOperator(llvm::StringRef instance,
                                           mlir::Location loc) const;
  /// Where the values of a scalar are computed, or else where they are used.
  Cores findScalar(const Variable &variable, unsigned element) const;
  llvm::ArrayRef<Storage> findStorage(const Variable &variable,
                                      unsigned element) const;
  /// Whether the pieces of `array` can change a result.
  bool isReduced(const Variable &array) const {
    return reduced.contains(&array);
  }

  std::vector<ga144::NodeId> cores;

private:
  /// What the wrappers of a location say.
  struct Marks {
    llvm::StringRef instance, name;
    unsigned element = 0;
    std::optional<Interval> elements;
  };
  /// A name or an instance, and a place in the file.
  using Key = std::pair<llvm::StringRef, mlir::Attribute>;
  using Word = std::pair<const Variable *, unsigned>;

  void read(mlir::Operation *op, mlir::Location loc, Marks marks);
  void visit(const Body &body, const Function &function);
  void visit(const Expr &expr, llvm::StringRef instance,
             bool isInReduce = false);
  /// Adds the cores that compute `value` to `element` of `variable`, or to
  /// each.
  void note(llvm::DenseMap<Word, Cores> &table, const Variable &variable,
            std::optional<unsigned> element, const Expr &value,
            llvm::StringRef instance) const;

  llvm::DenseMap<Key, llvm::SmallVector<Cores, 1>> operators;
  llvm::DenseMap<Key, llvm::SmallVector<Storage>> storage;
  llvm::DenseMap<Word, Cores> writers, readers;
  llvm::DenseSet<const Variable *> reduced;
};

} // namespace espalier::chlorophyll

#endif // ESPALIER_LIB_IMPORT_CHLOROPHYLL_WHEREABOUTS_H
