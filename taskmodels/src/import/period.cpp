#include "import/period.hpp"

#include <cmath>

namespace takt::importing {

std::vector<Duration> intervals_of(std::span<const Instant> releases) {
  std::vector<Duration> intervals;
  for (std::size_t i = 1; i < releases.size(); ++i) {
    intervals.push_back(releases[i] - releases[i - 1]);
  }
  return intervals;
}

// The least-squares slope within each unbroken run of releases. As a weighted mean of a run's n
// intervals, it gives the i-th the weight i × (n + 1 - i).
std::optional<Duration> fitted_period(std::span<const Instant> releases) {
  if (releases.size() < 2) return std::nullopt;
  const std::vector<Duration> intervals = intervals_of(releases);
  const Duration pause = scaled_up(median(intervals), 1.75);
  double sum = 0;
  double weights = 0;
  for (auto run = intervals.begin(); run != intervals.end();) {
    const auto end = std::find_if(run, intervals.end(), [&](Duration d) { return d > pause; });
    for (auto at = run; at != end; ++at) {
      const double weight = static_cast<double>(at - run + 1) * static_cast<double>(end - at);
      sum += weight * static_cast<double>(at->ns);
      weights += weight;
    }
    run = end == intervals.end() ? end : end + 1;
  }
  const double period = sum / weights;
  if (period < 1) return std::nullopt;
  const double step = period < 1e6 ? 1 : 1e3;  // no trace fixes a long period to the nanosecond
  return Duration{std::llround(std::round(period / step) * step)};
}

// Releases i < j must be at least (j - i) × period - jitter apart.
Duration needed_jitter(std::span<const Instant> releases, Duration period) {
  Duration ahead;
  Duration most;
  for (const Duration interval : intervals_of(releases)) {
    ahead = std::max(Duration{}, ahead + period - interval);
    most = std::max(most, ahead);
  }
  return most;
}

}  // namespace takt::importing
