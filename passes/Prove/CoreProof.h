//===- CoreProof.h - The proof that a node does what its core says --------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_PROVE_COREPROOF_H
#define ESPALIER_PASSES_PROVE_COREPROOF_H

#include "SourceRun.h"
#include "target/GA144/Image.h"

namespace espalier::prove {

struct CoreProblem {
  spatial::CoreOp core;
  /// Its node, and then those of its banks.
  std::vector<ga144::NodeImage> nodes = {};
  llvm::SmallVector<Word> bankPorts = {};
  /// As in SourceContext.
  llvm::DenseMap<mlir::Operation *, Word> ports{0};
  /// The words of the node at which a block of a loop seems to begin; none
  /// stands for the next transfer. A wrong guess can only make the proof fail.
  llvm::MapVector<mlir::Block *, llvm::SmallVector<Word>> heads = {};
};

/// Why each block that has not been proved has not.
using Doubts = llvm::MapVector<mlir::Block *, llvm::StringRef>;

Doubts proveCore(const CoreProblem &problem,
                 const f18a::codegen::BitFactMap &facts, unsigned limit);

} // namespace espalier::prove

#endif // ESPALIER_PASSES_PROVE_COREPROOF_H
