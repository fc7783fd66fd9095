//===- Kernel.h - Calls of compiled functions -----------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_TARGET_HOST_KERNEL_H
#define ESPALIER_TARGET_HOST_KERNEL_H

#include "Ensemble.h"
#include "Execution.h"

namespace espalier::host {

/// Takes a pointer to each parameter's elements, each followed by pointers to
/// the sizes that its type leaves open.
using KernelBody = void (*)(void *const *arguments);
constexpr llvm::StringLiteral kernelSymbol = "espalierKernel";

/// Runs on this thread, and gives the fault, if there is one.
std::vector<Message> callKernel(KernelBody body, void *const *arguments,
                                const StopFlag *stopFlag);

/// One argument of all instances of a batch.
struct BatchArgument {
  char *data;
  /// From one instance to the next.
  size_t stride;
  /// These matter only if the code has several lanes.
  size_t numElements = 0, elementBytes = 0;
  bool isRead = false, isWritten = false;
};

std::optional<InstanceFault>
callKernelBatch(KernelBody body, unsigned lanes, size_t count,
                llvm::ArrayRef<BatchArgument> arguments, unsigned threads,
                const StopFlag *stopFlag);

/// For the function of a library. Gives null, or a message that lasts until the
/// thread's next call.
extern "C" const char *espalierCallKernel(KernelBody body,
                                          void *const *arguments);

} // namespace espalier::host

#endif // ESPALIER_TARGET_HOST_KERNEL_H
