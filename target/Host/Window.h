//===- Window.h - Buffering that is sized by time -------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_TARGET_HOST_WINDOW_H
#define ESPALIER_TARGET_HOST_WINDOW_H

#include <algorithm>
#include <chrono>
#include <optional>
#include <utility>

namespace espalier::host {

using Clock = std::chrono::steady_clock;

/// A number of messages that follows how many a receiver takes in a given time.
/// Fast items then cause few wake-ups and round trips, and slow ones do not
/// queue up before one worker while another is idle.
class Window {
public:
  /// Longer than a busy system takes to give a process its turn. Otherwise a
  /// small window would make the receiver seem slow, and so stay small.
  static constexpr std::chrono::milliseconds horizon{16};

  explicit Window(int64_t least) : size(least), least(least) {}

  int64_t getSize() const { return size; }

  /// How many messages the receiver has lately taken in `time`.
  int64_t countIn(Clock::duration time) const { return time / itemTime; }

  /// Takes note that `count` messages have been received since the last call.
  void adapt(int64_t count, int64_t most) {
    Clock::time_point now = Clock::now();
    if (std::optional<Clock::time_point> before = std::exchange(last, now))
      itemTime = (now - *before) / count + Clock::duration(1);
    // One quick item says little, so growth is gradual.
    size = std::max(least, std::min({countIn(horizon), 2 * size, most}));
  }

private:
  int64_t size;
  int64_t least;
  std::optional<Clock::time_point> last;
  Clock::duration itemTime = Clock::duration::max();
};

} // namespace espalier::host

#endif // ESPALIER_TARGET_HOST_WINDOW_H
