//===- Ring.cpp - A channel between two threads ---------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "Ring.h"

#include "llvm/Support/MathExtras.h"

using namespace llvm;
using namespace espalier::host;

/// What elasticity may add to the memory of a channel.
static constexpr int64_t elasticBytes = 1 << 18;

static int64_t getSlotBytes(const ChannelInfo &info) {
  return alignTo(std::max<int64_t>(info.bytes, 0) + sizeof(void *),
                 messageAlignment);
}

/// The receiver holds on to one slot more than the window.
static int64_t getNumSlots(const ChannelInfo &info, bool isElastic) {
  uint64_t needed = PowerOf2Ceil(std::max<uint64_t>(info.capacity, 1) + 1);
  uint64_t afforded = isElastic ? elasticBytes / getSlotBytes(info) : 0;
  return std::max(needed, bit_floor(afforded));
}

Ring::Ring(const ChannelInfo &info, std::optional<Clock::duration> crowdTime)
    : info(info), isInline(info.bytes != ChannelInfo::variableSize),
      isElastic(crowdTime && info.isElastic), slotBytes(getSlotBytes(info)),
      numSlots(getNumSlots(info, isElastic)),
      slots(static_cast<char *>(std::calloc(numSlots, slotBytes))),
      crowdTime(crowdTime.value_or(Clock::duration())),
      sender{{}, Window(info.capacity)} {}

Ring::~Ring() {
  if (!isInline) {
    std::free(receiver.held);
    while (hasMessage())
      std::free(finishReceive());
  }
  std::free(slots);
}

void *Ring::allocate(int64_t bytes) {
  sender.messageBytes = bytes;
  return std::malloc(bytes);
}

bool Ring::findRoom() {
  sender.seen = begun.count;
  Window &window = sender.window;
  int64_t received = sender.seen - sender.adapted;
  if (isElastic && received >= window.getSize()) {
    int64_t afforded = elasticBytes / std::max(sender.messageBytes, slotBytes);
    window.adapt(received, std::min(afforded, numSlots - 1));
    sender.adapted = sender.seen;
    crowdSize.store(std::clamp<int64_t>(window.countIn(crowdTime), 1,
                                        (window.getSize() + 1) / 2),
                    std::memory_order_relaxed);
  }
  return sender.count - sender.seen < window.getSize();
}
