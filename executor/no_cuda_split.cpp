// Stands in for cuda/split_attempt.cpp in a build without a CUDA toolkit.
#include "split/bound_side.hpp"

namespace takt::splitting {

// Only the virtual device can be opened, and that calls the stand-in instead.
// NOLINTNEXTLINE(performance-unnecessary-value-param): the other definition keeps it
Attempt attempt_on_gpu(SplitFunction /*function*/) {
  return {};
}

}  // namespace takt::splitting
