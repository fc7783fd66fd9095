//===- SourceRun.h - A core of word code, run on terms --------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_PROVE_SOURCERUN_H
#define ESPALIER_PASSES_PROVE_SOURCERUN_H

#include "Terms.h"
#include "espalier/Dialect/Spatial/SpatialOps.h"
#include "passes/F18A/Analyses.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"

namespace espalier::prove {

/// One way through the source, as far as it has been followed.
struct SourcePath {
  /// Null at the end of the core.
  mlir::Operation *next = nullptr;
  llvm::SmallVector<mlir::Operation *> calls = {};
  llvm::DenseMap<mlir::Value, Term> values{0};
  llvm::MapVector<mlir::Value, std::vector<Term>> arrays = {};
  /// The branches taken, and what may be assumed along them.
  Claim premise;
  /// The n-th reads the variable that `SourceRun::getInput` gives for n.
  std::vector<Transfer> transfers = {};
  llvm::SetVector<mlir::Block *> blocks = {};
  /// The block at whose start it has stopped, if it has.
  mlir::Block *head = nullptr;
  /// Why it cannot be followed, if it cannot.
  llvm::StringRef obstacle = {};
};

/// What the source needs of its surroundings.
struct SourceContext {
  Solver &solver;
  const f18a::codegen::BitFactMap &facts;
  /// The address of the port of each send, receive, read and write.
  const llvm::DenseMap<mlir::Operation *, Word> &ports;
  /// The blocks of loops at whose start paths stop.
  llvm::DenseSet<mlir::Block *> heads = {};
};

class SourceRun {
public:
  /// `name` sets the variables of this run apart.
  SourceRun(const SourceContext &context, std::string name)
      : context(context), solver(context.solver), name(std::move(name)) {}

  SourcePath start(spatial::CoreOp core);

  /// The words that make up the state of `path` at its head, and some that the
  /// node is likely to have derived from them.
  std::vector<Term> getWords(SourcePath path);
  /// A path that begins at the same head with other such words.
  SourcePath resume(const SourcePath &like, llvm::ArrayRef<Term> words);

  /// Follows all ways from `path` to the next head or the end.
  std::vector<SourcePath> run(SourcePath path);

  Term getInput(size_t number) {
    return solver.getVariable(name + ".in" + std::to_string(number));
  }

private:
  using Terms = llvm::SmallVector<Term>;

  Term get(const SourcePath &path, mlir::Value value);
  Terms get(const SourcePath &path, mlir::ValueRange values);
  Claim test(const SourcePath &path, mlir::Value condition);
  void bind(SourcePath &path, mlir::ValueRange values,
            llvm::ArrayRef<Term> terms);
  void assumeFacts(SourcePath &path, mlir::Value value);
  Terms deriveWords(SourcePath &path);

  bool compute(SourcePath &path, mlir::Operation *op);
  bool runSimple(SourcePath &path, mlir::Operation *op);
  void runBothArms(SourcePath &path, mlir::Operation *branch);
  void enter(SourcePath &path, mlir::Block &block,
             llvm::ArrayRef<Term> arguments);
  void leave(SourcePath &path, mlir::Operation *op,
             llvm::ArrayRef<Term> results);
  void fork(SourcePath &path, const Claim &claim,
            llvm::function_ref<void(SourcePath &, bool)> goOn);
  void iterate(SourcePath &path, mlir::Operation *loop, const Term &counter,
               Terms carried);
  void finishBlock(SourcePath &path, mlir::Operation *terminator);
  void step(SourcePath &path);

  const SourceContext &context;
  Solver &solver;
  std::string name;
  std::vector<SourcePath> pending;
};

} // namespace espalier::prove

#endif // ESPALIER_PASSES_PROVE_SOURCERUN_H
