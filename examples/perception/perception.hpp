// The application: it puts its models under takt's executor and feeds them from sensor threads.
#pragma once

#include <takt/executor.hpp>

namespace perception {

struct Result {
  takt::Statistics statistics;
  takt::Bounds bounds;
  int frames_checked = 0;  // against a run with no scheduler; none on the virtual device
  int frames_wrong = 0;
};

// On a GPU it first profiles the stages, so the set's own times do not matter.
Result run(const takt::TaskSet& set, const takt::ExecutorOptions& options, takt::Duration time);

}  // namespace perception
