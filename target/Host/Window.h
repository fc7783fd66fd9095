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
/// Fast items then travel in crowds, which saves wake-ups and round trips, and
/// slow ones do not queue up before one worker while another is idle.
class Window {
public:
  Window(int64_t least, Clock::duration horizon)
      : size(least), least(least), horizon(horizon) {}

  int64_t getSize() const { return size; }

  /// Takes note that `count` messages have been received since the last call.
  void adapt(int64_t count, int64_t most) {
    Clock::time_point now = Clock::now();
    if (std::optional<Clock::time_point> before = std::exchange(last, now)) {
      int64_t fitting = count * horizon / (now - *before + Clock::duration(1));
      // One quick item says little, so growth is gradual.
      size = std::max(least, std::min({fitting, 2 * size, most}));
    }
  }

private:
  int64_t size;
  int64_t least;
  Clock::duration horizon;
  std::optional<Clock::time_point> last;
};

} // namespace espalier::host

#endif // ESPALIER_TARGET_HOST_WINDOW_H
