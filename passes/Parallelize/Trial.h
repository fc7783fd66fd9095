//===- Trial.h - Measuring a chip on made-up input ------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_PARALLELIZE_TRIAL_H
#define ESPALIER_PASSES_PARALLELIZE_TRIAL_H

#include "espalier/Target/GA144/ISA.h"
#include "mlir/IR/BuiltinOps.h"
#include "llvm/Support/Error.h"

namespace espalier {

/// Runs chips that were compiled from one program, all on the same input.
class Trial {
public:
  struct Result {
    double nanoseconds;
    double nanojoules;
    unsigned words;
  };

  /// Makes up input that `source` accepts, and runs its `compiled` form on it.
  /// Nothing if that gives no output soon enough.
  static std::optional<Trial> create(mlir::ModuleOp source,
                                     mlir::ModuleOp compiled);

  /// The figures for as much output as the first chip gave. Fails if the output
  /// differs.
  llvm::Expected<Result> run(mlir::ModuleOp compiled) const;

private:
  std::string input, expected;
  ga144::Ticks timeLimit = 0;
};

} // namespace espalier

#endif // ESPALIER_PASSES_PARALLELIZE_TRIAL_H
