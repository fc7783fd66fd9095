//===- Network.h - Channels between threads ---------------------*- C++ -*-===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_TARGET_HOST_NETWORK_H
#define ESPALIER_TARGET_HOST_NETWORK_H

#include "llvm/ADT/ArrayRef.h"

#include <atomic>
#include <condition_variable>
#include <map>
#include <mutex>

namespace espalier::host {

/// Unbuffered channels between a fixed set of threads. It knows which of them
/// can go on, so it closes when none can, and no thread ever hangs on it.
class Network {
public:
  explicit Network(unsigned numThreads) : numRunning(numThreads) {}

  /// Waits for the other end of `channel`, and passes the sender's words to the
  /// receiver. Returns false if the network closes first.
  bool transfer(unsigned channel, bool sends,
                llvm::MutableArrayRef<uint64_t> words);
  /// Says that the calling thread will transfer no more.
  void leave();

  void close();
  bool isClosed() const { return closed; }

private:
  struct Waiter {
    llvm::MutableArrayRef<uint64_t> words;
    std::condition_variable wakeUp = {};
    bool isServed = false;
  };

  /// These two need the mutex.
  void stopRunning();
  void wakeAll();

  std::mutex mutex;
  std::map<unsigned, Waiter *> waiters;
  unsigned numRunning;
  std::atomic<bool> closed = false;
};

} // namespace espalier::host

#endif // ESPALIER_TARGET_HOST_NETWORK_H
