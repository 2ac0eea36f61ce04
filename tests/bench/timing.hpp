// Timing on a machine that has other work to do.
#pragma once

#include <algorithm>
#include <ctime>

#include "takt/time.hpp"

namespace takt::testing {

inline Duration thread_time() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return 1_s * time.tv_sec + Duration{time.tv_nsec};
}

// The least CPU time of at least three runs, repeated for at least 300 ms.
template <class Work>
Duration best_time(Work work) {
  Duration best{INT64_MAX};
  const Duration begun = thread_time();
  for (int runs = 0; runs < 3 || thread_time() - begun < 300_ms; ++runs) {
    const Duration start = thread_time();
    work();
    best = std::min(best, thread_time() - start);
  }
  return best;
}

}  // namespace takt::testing
