//===- ResidualBuilder.h - Builds the residual program --------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_PARTIALEVALUATION_RESIDUALBUILDER_H
#define ESPALIER_PASSES_PARTIALEVALUATION_RESIDUALBUILDER_H

#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/IR/Builders.h"
#include "llvm/ADT/DenseSet.h"

namespace espalier::pe {

/// A static value, which is a typed attribute that `arith.constant` can hold,
/// or a value of the residual program.
using PartialValue = mlir::OpFoldResult;
using PartialValues = llvm::SmallVector<PartialValue, 4>;

/// The partial value for a residual one, which is static if that is a constant.
PartialValue toPartialValue(mlir::Value value);

/// The value of a static integer.
std::optional<llvm::APInt> getStaticInteger(PartialValue value);

/// Appends ops to a function's body. Ops without effects are folded, and reuse
/// an equal op that dominates them. Unused ops are left for a later clean-up.
class ResidualBuilder {
public:
  explicit ResidualBuilder(mlir::Block &body, mlir::MLIRContext *context);
  ~ResidualBuilder();

  /// Gives the result of an op like `prototype`, which has neither effects nor
  /// regions, on `operands`.
  PartialValues emit(mlir::Operation *prototype,
                     llvm::ArrayRef<PartialValue> operands);

  /// Gives the result of a new op that has no effects.
  template <typename Op, typename... Args>
  PartialValue emit(mlir::Location loc, Args &&...args) {
    return simplify(append<Op>(loc, std::forward<Args>(args)...)).front();
  }

  /// Appends an op as it is.
  template <typename Op, typename... Args>
  Op append(mlir::Location loc, Args &&...args) {
    ++size;
    return Op::create(builder, loc, std::forward<Args>(args)...);
  }
  mlir::Operation *append(mlir::Operation *op);
  /// Appends the ops of a block that was built in a `Scope`.
  void splice(mlir::Block &block);

  /// The residual value for `value`. Equal constants are one op.
  mlir::Value materialize(PartialValue value, mlir::Location loc);
  llvm::SmallVector<mlir::Value>
  materialize(llvm::ArrayRef<PartialValue> values, mlir::Location loc);

  /// How many ops there are, constants aside: what unrolling is judged by.
  int64_t getSize() const { return size; }
  /// Accounts for code that is not one op for each op appended.
  void adjustSize(int64_t ops) { size += ops; }

  /// Has `op` reported as residual, for `reason`, if it outlives the clean-up.
  void explain(mlir::Operation *op, const llvm::Twine &reason);
  void enableExplanations() { explains = true; }
  static constexpr llvm::StringLiteral explanationName = "espalier.remark";

  struct Mark {
    mlir::Operation *last;
    size_t numbered;
    int64_t size;
  };
  Mark getMark() const;
  /// Erases what was appended since `mark`, which is in the current block.
  void rollback(const Mark &mark);

  /// Appends to a block that is going to be nested in the current one.
  class Scope {
  public:
    Scope(ResidualBuilder &builder, mlir::Block &block);
    Scope(const Scope &) = delete;
    ~Scope();

  private:
    ResidualBuilder &residual;
    mlir::Block *outer;
    size_t numbered;
  };

private:
  struct Equivalence : llvm::DenseMapInfo<mlir::Operation *> {
    static unsigned getHashValue(mlir::Operation *op);
    static bool isEqual(mlir::Operation *lhs, mlir::Operation *rhs);
  };

  mlir::Operation *appendLike(mlir::Operation *prototype,
                              mlir::ValueRange operands);
  void erase(mlir::Operation *op);
  bool foldStatic(mlir::Operation *prototype,
                  llvm::ArrayRef<PartialValue> operands,
                  PartialValues &results);
  bool fold(mlir::Operation *op, PartialValues &results);
  PartialValue adoptConstant(mlir::Attribute value, mlir::OpResult result);
  PartialValues simplify(mlir::Operation *op);
  PartialValues number(mlir::Operation *op);
  void dropNumbers(size_t count);

  mlir::Block &body;
  mlir::OpBuilder builder;
  int64_t size = 0;
  bool explains = false;

  /// Constants survive rollbacks here, and move to the body in the end.
  mlir::Block constantBlock;
  llvm::DenseMap<mlir::Attribute, mlir::Value> constants;

  /// Stand-ins for static operands, so that folding builds no constant ops.
  mlir::Block placeholderBlock;
  llvm::DenseMap<std::pair<mlir::Type, unsigned>, mlir::Value> placeholders;

  llvm::DenseSet<mlir::Operation *, Equivalence> available;
  std::vector<mlir::Operation *> numbered;
};

} // namespace espalier::pe

#endif // ESPALIER_PASSES_PARTIALEVALUATION_RESIDUALBUILDER_H
