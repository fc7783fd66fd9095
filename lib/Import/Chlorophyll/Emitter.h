//===- Emitter.h - Checked program to MLIR ----------------------*- C++ -*-===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//
//
// Each tuple element of each variable is a memref, which partial evaluation
// turns into values where it can.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_LIB_IMPORT_CHLOROPHYLL_EMITTER_H
#define ESPALIER_LIB_IMPORT_CHLOROPHYLL_EMITTER_H

#include "Program.h"
#include "WordBuilder.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/SymbolTable.h"

namespace espalier::chlorophyll {

class Emitter {
public:
  explicit Emitter(const Program &program);

  mlir::OwningOpRef<mlir::ModuleOp> emit();

private:
  /// The words of a tuple, or one word that stands for each of them.
  struct Words : llvm::SmallVector<mlir::Value, 2> {
    using SmallVector::SmallVector;

    mlir::Value get(size_t element) const {
      return (*this)[size() == 1 ? 0 : element];
    }
  };

  /// One word of a variable.
  struct Address {
    mlir::Value memref;
    /// Empty for a scalar.
    llvm::SmallVector<mlir::Value, 1> indices;
    int64_t partition;
  };

  /// Sets the location of the ops that are built while it lives.
  class LocationGuard {
  public:
    LocationGuard(WordBuilder &builder, mlir::Location loc)
        : builder(builder), outer(builder.getLoc()) {
      builder.setLoc(loc);
    }
    ~LocationGuard() { builder.setLoc(outer); }

  private:
    WordBuilder &builder;
    mlir::Location outer;
  };

  // Functions and storage: Emitter.cpp.
  void declareFunction(const Function &source);
  void emitFunction(const Function &source);
  mlir::MemRefType getMemRefType(const Variable &variable, unsigned element);
  mlir::Location getLocation(const Variable &variable, unsigned element);
  void emitGlobal(const Variable &variable);
  mlir::Value allocate(mlir::Location loc, mlir::MemRefType type);
  void declareLocal(const Variable &variable);
  void initialise(const Variable &variable);
  void initialiseArray(const Variable &array, unsigned element);
  mlir::Value getMemRef(const Variable &variable, unsigned element);
  llvm::SmallVector<Address, 2> getAddresses(const Variable &scalar);
  Words load(llvm::ArrayRef<Address> addresses);
  Words store(llvm::ArrayRef<Address> addresses, const Words &words);

  // Statements: EmitStatements.cpp.

  /// Builds an `scf.if` on `condition` that gives what its arms return.
  Words createIf(mlir::Value condition, llvm::function_ref<Words()> thenArm,
                 llvm::function_ref<Words()> elseArm);
  mlir::Value emitIsRunning();
  void emitStatements(llvm::ArrayRef<Stmt> statements,
                      bool mayHaveReturned = false);
  /// Stops after a statement that may return, and gives those that are left.
  llvm::ArrayRef<Stmt> emitUntilReturn(llvm::ArrayRef<Stmt> statements);
  void emitStatement(const Stmt &statement);
  /// Emits `rest` in the arm that falls through.
  void emitIf(const Stmt &branch, llvm::ArrayRef<Stmt> rest);
  void emitWhile(const Stmt &loop);
  void emitFor(const Stmt &loop);
  /// These build a loop, move into its body and return its counter.
  mlir::Value enterLoop(mlir::Value from, mlir::Value to, bool isUnsigned);
  mlir::Value enterCountedLoop(int64_t first, int64_t count);
  void emitReturn(const Stmt &exit);

  // Expressions: EmitExpressions.cpp.
  Words emitExpr(const Expr &expr);
  /// Returns exactly `width` words.
  Words emitRepeated(const Expr &expr, unsigned width);
  mlir::Value emitCondition(const Expr &expr);
  mlir::Value emitLogical(const Expr &expr);
  Words emitBinary(const Expr &expr);
  Words emitConditional(const Expr &expr);
  Words emitTuple(const Expr &expr);
  Words emitSend(const Expr &expr);
  llvm::SmallVector<Address, 2> emitAddresses(const Expr &access);
  Words emitAssignment(const Expr &expr);
  Words emitCall(const Expr &expr);
  Words emitReduce(const Expr &expr);

  const Program &program;
  WordBuilder builder;
  mlir::OwningOpRef<mlir::ModuleOp> module;
  mlir::SymbolTable symbols;
  llvm::DenseMap<const Function *, mlir::func::FuncOp> functions;
  llvm::DenseMap<const Variable *, llvm::SmallVector<mlir::memref::GlobalOp, 1>>
      globals;
  /// The memrefs of each local variable, and the words of each bound one.
  llvm::DenseMap<const Variable *, Words> values;

  // The function being emitted.
  const Function *function = nullptr;
  /// The last of the allocations that open it, if there is one.
  mlir::Operation *lastAllocation = nullptr;
  /// Holds zero after an early `return`. Null if the function has none.
  mlir::Value runningFlag;
  /// How many branches have taken in the statements after them.
  unsigned tailDepth = 0;
};

} // namespace espalier::chlorophyll

#endif // ESPALIER_LIB_IMPORT_CHLOROPHYLL_EMITTER_H
