//===- LinkBuilder.h - Code that moves words over links -------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_PROCESSES_LINKBUILDER_H
#define ESPALIER_PASSES_PROCESSES_LINKBUILDER_H

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/Builders.h"

namespace espalier {

/// Builds the word code of protocols, and cuts values into words.
class LinkBuilder : public mlir::ImplicitLocOpBuilder {
public:
  using Values = llvm::SmallVector<mlir::Value>;

  LinkBuilder(mlir::Location loc, mlir::IntegerType word)
      : ImplicitLocOpBuilder(loc, word.getContext()), word(word) {}
  /// Builds before `op`.
  LinkBuilder(mlir::Operation *op, mlir::IntegerType word)
      : ImplicitLocOpBuilder(op->getLoc(), op), word(word) {}

  mlir::IntegerType getWordType() const { return word; }
  mlir::Value constant(int64_t value);
  /// Compares a word with zero.
  mlir::Value test(mlir::arith::CmpIPredicate predicate, mlir::Value value);
  mlir::Value toIndex(mlir::Value value);

  Values branch(mlir::Value condition, llvm::function_ref<Values()> buildThen,
                llvm::function_ref<Values()> buildElse);
  void when(mlir::Value condition, llvm::function_ref<void()> buildThen);
  /// Repeats `buildBody`, which gives a condition and then the next values,
  /// until that condition fails.
  Values repeat(mlir::ValueRange first,
                llvm::function_ref<Values(mlir::ValueRange)> buildBody);

  void put(unsigned port, mlir::Value value);
  void put(unsigned port, int64_t value) { put(port, constant(value)); }
  mlir::Value get(unsigned port);
  void copyWords(unsigned from, unsigned to, int64_t count);

  /// The words of a number, or of an array of fixed size.
  int64_t countWords(mlir::Type type) const;
  void putValue(unsigned port, mlir::Value value);
  mlir::Value getNumber(unsigned port, mlir::Type type);
  void getArray(unsigned port, mlir::Value array);

private:
  unsigned getBits(mlir::Type number) const;
  void forEachElement(mlir::Value array,
                      llvm::function_ref<void(mlir::ValueRange)> buildBody);

  mlir::IntegerType word;
};

} // namespace espalier

#endif // ESPALIER_PASSES_PROCESSES_LINKBUILDER_H
