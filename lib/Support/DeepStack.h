//===- DeepStack.h - Room for deep recursion ------------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_LIB_SUPPORT_DEEPSTACK_H
#define ESPALIER_LIB_SUPPORT_DEEPSTACK_H

#include "llvm/Support/thread.h"

#include <future>

namespace espalier {

/// Gives the result of `work`, which runs on the stack that the limits on depth
/// are made for. The front ends, MLIR and LLVM all recurse along a program.
template <typename Work>
auto runOnDeepStack(Work work) {
  constexpr unsigned stackBytes = 1U << 30;
  std::packaged_task<decltype(work())()> task(std::move(work));
  llvm::thread(std::optional(stackBytes), std::ref(task)).join();
  return task.get_future().get();
}

} // namespace espalier

#endif // ESPALIER_LIB_SUPPORT_DEEPSTACK_H
