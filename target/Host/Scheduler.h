//===- Scheduler.h - Threads that sleep, and the end of their run ---------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_TARGET_HOST_SCHEDULER_H
#define ESPALIER_TARGET_HOST_SCHEDULER_H

#include "Window.h"

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <vector>

namespace espalier::host {

/// Lets a fixed set of threads sleep and wake each other. It counts those that
/// can go on, so it knows when none can, and no thread ever hangs on it.
class Scheduler {
public:
  explicit Scheduler(unsigned numThreads)
      : beds(numThreads), numRunning(numThreads) {}

  /// Ends the thread's sleep or nap, or else its next one.
  void wake(unsigned thread);
  /// Returns whether the thread was woken in time.
  bool nap(unsigned thread, Clock::duration time);
  /// Returns false if nothing can wake the thread any more.
  bool sleep(unsigned thread);
  /// Says that the thread has ended.
  void leave(unsigned thread, bool hasFailed);

  /// Waits until no thread can go on, and then ends all sleep. If some still
  /// run when `grace` has passed after a failure, returns the thread that
  /// failed.
  std::optional<unsigned> supervise(Clock::duration grace);

private:
  struct alignas(64) Bed {
    std::mutex mutex;
    std::condition_variable bell;
    bool isRung = false;
    /// Its thread does not count as running.
    bool isAsleep = false;
    bool isClosed = false;
  };

  void stopRunning();

  std::vector<Bed> beds;
  std::atomic<unsigned> numRunning;

  std::mutex mutex;
  std::condition_variable news;
  std::optional<unsigned> failed;
};

} // namespace espalier::host

#endif // ESPALIER_TARGET_HOST_SCHEDULER_H
