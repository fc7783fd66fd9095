//===- Ring.h - A channel between two threads -----------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//
//
// Each end counts its own transfers, and reads the other's count only when what
// it last saw would make it wait. The receiver counts a receive as it begins,
// so a channel without capacity has room just when its receiver waits.
//
// An end that is about to sleep sets an alarm at a count of the other's, and
// then looks once more. The other advances its count, and then looks at the
// alarm. All four accesses are sequentially consistent, so one of them sees the
// other.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_TARGET_HOST_RING_H
#define ESPALIER_TARGET_HOST_RING_H

#include "Calls.h"
#include "Window.h"

#include <atomic>

namespace espalier::host {

/// A bounded queue without locks, whose messages are written and read in place.
class Ring {
public:
  /// A crowd is as many messages as come in `crowdTime`. Without that, the ring
  /// is not elastic.
  Ring(const ChannelInfo &info, std::optional<Clock::duration> crowdTime);
  Ring(const Ring &) = delete;
  ~Ring();

  /// False if there was no memory for the slots.
  bool isAllocated() const { return slots; }

  /// How many messages are worth a wake-up.
  int64_t getCrowdSize() const {
    return crowdSize.load(std::memory_order_relaxed);
  }

  const ChannelInfo &info;

  //===--------------------------------------------------------------------===//
  // The sender's side
  //===--------------------------------------------------------------------===//

  bool hasRoom() {
    return sender.count - sender.seen < sender.window.getSize() || findRoom();
  }
  /// Whether the receiver has come for every message.
  bool isCollected() const { return begun.count >= sender.count; }

  /// Needs room, unless the ring has no capacity and is collected. Returns null
  /// if there is no memory.
  void *reserve(int64_t bytes) {
    char *slot = getSlot(sender.count);
    return getMessage(slot) = isInline ? slot : allocate(bytes);
  }
  void reserveMarker() { getMessage(getSlot(sender.count)) = nullptr; }

  /// Returns whether the receiver has to be woken.
  [[nodiscard]] bool publish() { return sent.advanceTo(++sender.count); }

  /// Returns whether the receiver sleeps on messages, and has to be woken.
  [[nodiscard]] bool hurryReceiver() {
    return sent.alarm != never && sender.count > asleepAt &&
           sent.alarm.exchange(never) != never;
  }

  /// Asks to be woken when half of the window is free.
  void awaitRoom() {
    begun.alarm = sender.count + 1 -
                  std::max(info.capacity, (sender.window.getSize() + 1) / 2);
  }
  void awaitCollection() { begun.alarm = sender.count; }
  void stopAwaitingReceiver() { begun.disarm(); }

  //===--------------------------------------------------------------------===//
  // The receiver's side
  //===--------------------------------------------------------------------===//

  bool hasMessage() {
    return receiver.count < receiver.seen ||
           receiver.count < (receiver.seen = sent.count);
  }

  /// Gives up the previous message. Returns whether the sender has to be woken.
  [[nodiscard]] bool beginReceive() {
    if (!isInline)
      std::free(std::exchange(receiver.held, nullptr));
    return begun.advanceTo(receiver.count + 1);
  }

  /// Needs a message. Returns null for an end marker.
  void *finishReceive() {
    return receiver.held = getMessage(getSlot(receiver.count++));
  }

  /// Asks to be woken by the next message or, if `isPatient`, by a crowd
  /// of them. Returns whether that is more than one.
  bool awaitMessages(bool isPatient) {
    int64_t crowd = isPatient ? getCrowdSize() : 1;
    asleepAt.store(receiver.count, std::memory_order_relaxed);
    sent.alarm = receiver.count + crowd;
    return crowd > 1;
  }
  void stopAwaitingSender() { sent.disarm(); }

private:
  static constexpr size_t cacheLine = 64;
  static constexpr int64_t never = INT64_MAX;

  /// The count of one end, which the other may read.
  struct alignas(cacheLine) Progress {
    bool advanceTo(int64_t value) {
      count = value;
      return value >= alarm && alarm.exchange(never) != never;
    }
    void disarm() { alarm.store(never, std::memory_order_relaxed); }

    std::atomic<int64_t> count = 0;
    std::atomic<int64_t> alarm = never;
  };

  /// What one end keeps to itself.
  struct alignas(cacheLine) Side {
    int64_t count = 0;
    /// The other's count when it was last read.
    int64_t seen = 0;
  };
  struct Sender : Side {
    Window window;
    /// The receiver's count when the window last adapted.
    int64_t adapted = 0;
    int64_t messageBytes = 0;
  };
  struct Receiver : Side {
    void *held = nullptr;
  };

  char *getSlot(int64_t count) const {
    return slots + (count & (numSlots - 1)) * slotBytes;
  }
  /// A slot ends with the address of its message.
  void *&getMessage(char *slot) const {
    return reinterpret_cast<void **>(slot + slotBytes)[-1];
  }
  void *allocate(int64_t bytes);
  bool findRoom();

  /// Otherwise each message is on the heap.
  const bool isInline;
  const bool isElastic;
  const int64_t slotBytes;
  const int64_t numSlots;
  char *const slots;
  const Clock::duration crowdTime;
  std::atomic<int64_t> crowdSize = 1;
  /// The receiver's count when it set its alarm.
  std::atomic<int64_t> asleepAt = 0;

  Progress sent;
  Progress begun;
  Sender sender;
  Receiver receiver;
};

} // namespace espalier::host

#endif // ESPALIER_TARGET_HOST_RING_H
