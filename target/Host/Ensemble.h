//===- Ensemble.h - Many instances, in groups, on threads -----------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_TARGET_HOST_ENSEMBLE_H
#define ESPALIER_TARGET_HOST_ENSEMBLE_H

#include "Program.h"

namespace espalier::host {

/// The first instance that has failed.
struct InstanceFault {
  size_t instance;
  std::vector<Message> messages;
};

/// Runs `size` instances from `first` on, side by side, and gives the fault
/// that stopped them, if one did.
using RunGroup =
    llvm::function_ref<std::vector<Message>(size_t first, unsigned size)>;

/// Runs `count` instances in groups of up to `lanes`. A group that fails is run
/// again one by one, so the fault does not depend on lanes or threads, and all
/// instances before it have finished. With 0 `threads`, each processor gets
/// one. Each has the stack of `getEnsembleStackBytes`.
std::optional<InstanceFault> runEnsemble(size_t count, unsigned lanes,
                                         unsigned threads, RunGroup run);

size_t getEnsembleStackBytes();

} // namespace espalier::host

#endif // ESPALIER_TARGET_HOST_ENSEMBLE_H
