#pragma once

#include <algorithm>

#include "takt/platform.hpp"

namespace takt {

// The most time from the grant of a CPU segment until it competes for its core. A thread that
// busy-waits needs no waking, and only has to see the news.
inline Duration core_latency(const Platform& platform, bool spinning) {
  return spinning ? std::min(platform.cpu_wake_up, platform.signal_latency) : platform.cpu_wake_up;
}

}  // namespace takt
