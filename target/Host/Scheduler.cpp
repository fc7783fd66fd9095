//===- Scheduler.cpp - Threads that sleep, and the end of their run -------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "Scheduler.h"

using namespace espalier::host;

void Scheduler::wake(unsigned thread) {
  Bed &bed = beds[thread];
  {
    std::scoped_lock lock(bed.mutex);
    bed.isRung = true;
    // It counts as running from now, however late it wakes.
    if (std::exchange(bed.isAsleep, false))
      ++numRunning;
  }
  bed.bell.notify_one();
}

bool Scheduler::nap(unsigned thread, Clock::duration time) {
  Bed &bed = beds[thread];
  std::unique_lock lock(bed.mutex);
  bed.bell.wait_for(lock, time, [&] { return bed.isRung; });
  return std::exchange(bed.isRung, false);
}

bool Scheduler::sleep(unsigned thread) {
  Bed &bed = beds[thread];
  std::unique_lock lock(bed.mutex);
  if (!bed.isRung) {
    bed.isAsleep = true;
    stopRunning();
  }
  bed.bell.wait(lock, [&] { return bed.isRung || bed.isClosed; });
  return std::exchange(bed.isRung, false);
}

void Scheduler::stopRunning() {
  if (--numRunning != 0)
    return;
  std::scoped_lock lock(mutex);
  news.notify_one();
}

void Scheduler::leave(unsigned thread, bool hasFailed) {
  if (hasFailed) {
    std::scoped_lock lock(mutex);
    failed = failed.value_or(thread);
    news.notify_one();
  }
  stopRunning();
}

std::optional<unsigned> Scheduler::supervise(Clock::duration grace) {
  {
    std::unique_lock lock(mutex);
    news.wait(lock, [&] { return numRunning == 0 || failed; });
    if (!news.wait_for(lock, grace, [&] { return numRunning == 0; }))
      return failed;
  }
  for (Bed &bed : beds) {
    std::scoped_lock lock(bed.mutex);
    bed.isClosed = true;
    bed.bell.notify_one();
  }
  return std::nullopt;
}
