//===- Ensemble.cpp - Many instances, in groups, on threads ---------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "Ensemble.h"

#include "Execution.h"
#include "llvm/Support/Threading.h"
#include "llvm/Support/thread.h"

#include <mutex>

using namespace llvm;
using namespace espalier;
using namespace espalier::host;

size_t host::getEnsembleStackBytes() {
  return getStackBytes(hardware_concurrency().compute_thread_count());
}

static std::optional<InstanceFault> runOrBlame(size_t first, unsigned size,
                                               RunGroup run) {
  if (size > 1 && run(first, size).empty())
    return std::nullopt;
  for (size_t instance = first; instance < first + size; ++instance)
    if (std::vector<Message> fault = run(instance, 1); !fault.empty())
      return {{instance, std::move(fault)}};
  return std::nullopt;
}

std::optional<InstanceFault> host::runEnsemble(size_t count, unsigned lanes,
                                               unsigned threads, RunGroup run) {
  size_t numGroups = divideCeil(count, lanes);
  size_t numThreads = std::min<size_t>(
      hardware_concurrency(threads).compute_thread_count(), numGroups);
  if (numThreads == 0)
    return std::nullopt;
  // Threads take so many instances at a time, or tiny ones would contend.
  size_t share = lanes * std::max<size_t>(numGroups / (256 * numThreads), 1);
  std::atomic<size_t> next = 0, end = count;
  std::mutex mutex;
  std::optional<InstanceFault> earliest;
  auto work = [&] {
    for (size_t begin; (begin = next.fetch_add(share)) < end;) {
      for (size_t first = begin; first < std::min(begin + share, end.load());
           first += lanes) {
        std::optional<InstanceFault> fault =
            runOrBlame(first, std::min<size_t>(lanes, count - first), run);
        if (!fault)
          continue;
        std::scoped_lock lock(mutex);
        if (fault->instance < end) {
          end = fault->instance;
          earliest = std::move(fault);
        }
      }
    }
  };
  std::vector<llvm::thread> workers;
  while (workers.size() < numThreads)
    workers.emplace_back(std::optional<unsigned>(getEnsembleStackBytes()),
                         work);
  for (llvm::thread &worker : workers)
    worker.join();
  return earliest;
}
