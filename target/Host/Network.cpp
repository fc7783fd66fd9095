//===- Network.cpp - Channels between threads -----------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "espalier/Target/Host/Network.h"

using namespace espalier::host;

void Network::wakeAll() {
  closed = true;
  for (Waiter *waiter : llvm::make_second_range(waiters))
    waiter->wakeUp.notify_one();
  waiters.clear();
}

void Network::stopRunning() {
  if (--numRunning == 0)
    wakeAll();
}

bool Network::transfer(unsigned channel, bool sends,
                       llvm::MutableArrayRef<uint64_t> words) {
  std::unique_lock lock(mutex);
  if (closed)
    return false;
  if (auto entry = waiters.extract(channel)) {
    Waiter &other = *entry.mapped();
    llvm::copy(sends ? words : other.words,
               (sends ? other.words : words).begin());
    // It counts as running from now, however late it wakes.
    ++numRunning;
    other.isServed = true;
    other.wakeUp.notify_one();
    return true;
  }

  Waiter self{words};
  waiters[channel] = &self;
  stopRunning();
  self.wakeUp.wait(lock, [&] { return self.isServed || closed; });
  return self.isServed;
}

void Network::leave() {
  std::scoped_lock lock(mutex);
  if (!closed)
    stopRunning();
}

void Network::close() {
  std::scoped_lock lock(mutex);
  wakeAll();
}
