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
      builder.setLoc(builder.locate(loc));
    }
    ~LocationGuard() { builder.setLoc(outer); }

  private:
    WordBuilder &builder;
    mlir::Location outer;
  };

  /// One set of the program's functions. Each piece of a `map` or a `reduce`
  /// has its own, so that the pieces can run at once.
  struct Copy {
    llvm::DenseMap<const Function *, mlir::func::FuncOp> functions;
    /// Whether it has partitions of its own for those that the source names.
    bool isApart = false;
    llvm::DenseMap<int64_t, int64_t> partitions;
    /// Where results without a place go.
    int64_t home = unplaced;
  };

  // Functions and storage: Emitter.cpp.
  void emitDirectives();
  /// Declares `source` among the `callees`, if it is new, to be emitted later.
  mlir::func::FuncOp getFunction(const Function &source);
  void emitFunction(const Function &source);
  /// The partition that `place` means here, at `index` if that is known.
  int64_t resolve(const Distribution &place,
                  std::optional<int64_t> index = std::nullopt);
  int64_t getPlace(const Expr &expr, unsigned element);
  mlir::MemRefType getMemRefType(const Variable &variable, unsigned element);
  mlir::Location getLocation(const Variable &variable, unsigned element);
  mlir::memref::GlobalOp createGlobal(const Variable &variable,
                                      unsigned element, mlir::MemRefType type,
                                      int64_t first);
  void emitGlobal(const Variable &variable);
  mlir::Value allocate(mlir::Location loc, mlir::MemRefType type);
  void declareLocal(const Variable &variable);
  void initialise(const Variable &variable);
  void initialiseArray(const Variable &array, unsigned element);
  mlir::Value getMemRef(const Variable &variable, unsigned element,
                        size_t piece = 0);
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
  void emitReturn(const Stmt &exit);
  void emitAssumption(const Stmt &promise);

  // Counted loops: EmitLoops.cpp.
  void emitFor(const Stmt &loop);
  /// These build a loop, move into its body and return its counter.
  mlir::Value enterLoop(mlir::Value from, mlir::Value to, bool isUnsigned);
  mlir::Value enterCountedLoop(int64_t first, int64_t count);
  /// Calls `emitPart` for each part of the range of `counter`.
  void forEachPart(const Variable &counter,
                   llvm::function_ref<void(Interval)> emitPart);
  void emitPart(const Variable &counter, Interval part,
                llvm::function_ref<void()> emitBody);
  /// The functions for the part of a `map` or `reduce` that is being emitted.
  Copy *createCopy(const Variable &counter, size_t piece);
  void emitMap(const Stmt &loop);
  Words emitReduce(const Expr &expr);

  // Pins, delays and assembly: EmitPins.cpp.
  Words emitPinCall(const Expr &expr);
  void emitInvocation(const Function &source);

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
  Words createCall(const Function &callee, mlir::ValueRange arguments);

  const Program &program;
  WordBuilder builder;
  mlir::OwningOpRef<mlir::ModuleOp> module;
  mlir::SymbolTable symbols;
  /// The first is the program as it is written.
  std::deque<Copy> copies{1};
  /// Functions that are declared and have no body yet.
  std::deque<std::pair<const Function *, Copy *>> pending;
  /// The partitions that all copies share: those of globals and directives.
  llvm::DenseSet<int64_t> sharedPartitions;
  /// The `home` for each piece, by its number.
  llvm::SmallVector<int64_t> homes;
  int64_t nextPartition;
  /// By tuple element, and then by the piece of a ghost array.
  llvm::DenseMap<const Variable *,
                 std::vector<llvm::SmallVector<mlir::memref::GlobalOp, 1>>>
      globals;
  /// The memrefs of each local variable, and the words of each bound one.
  llvm::DenseMap<const Variable *, Words> values;

  // The function being emitted.
  const Function *function = nullptr;
  mlir::func::FuncOp functionOp;
  Copy *copy = &copies.front();
  /// The copy that its calls go to.
  Copy *callees = copy;
  /// The first value of each counter in the present part of its loop.
  llvm::DenseMap<const Variable *, int64_t> partBegins;
  /// The last of the allocations that open it, if there is one.
  mlir::Operation *lastAllocation = nullptr;
  /// Holds zero after an early `return`. Null if the function has none.
  mlir::Value runningFlag;
  /// How many branches have taken in the statements after them.
  unsigned tailDepth = 0;
};

} // namespace espalier::chlorophyll

#endif // ESPALIER_LIB_IMPORT_CHLOROPHYLL_EMITTER_H
