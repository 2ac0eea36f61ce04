#pragma once

#include <span>
#include <vector>

#include "loop/sources.hpp"

namespace takt {

// The most work that some sources release in [0, t). It remembers each source's count, so that a
// query a little later than the one before touches only the sources that released in between.
class ReleasedWork {
 public:
  explicit ReleasedWork(std::size_t capacity) {
    sources_.reserve(capacity);
    counts_.reserve(capacity);
  }

  std::span<const Source> sources() const { return sources_; }

  void add(const Source& source) {
    sources_.push_back(source);
    counts_.push_back({.jobs = 0, .until = -source.jitter.ns});
  }

  void replace(std::size_t index, const Source& source) {
    total_ -= counts_[index].jobs * sources_[index].cost.ns;
    sources_[index] = source;
    counts_[index] = {.jobs = 0, .until = -source.jitter.ns};
  }

  // The load must not exceed 1, nor `time` the longest window: then nothing overflows.
  Duration before(Duration time) {
    if (time < latest_) {
      for (std::size_t i = 0; i < sources_.size(); ++i) replace(i, sources_[i]);
    }
    latest_ = time;
    for (std::size_t i = 0; i < sources_.size(); ++i) {
      Count& count = counts_[i];
      if (time.ns <= count.until) continue;
      const std::int64_t more = (time.ns - count.until - 1) / sources_[i].period.ns + 1;
      count.jobs += more;
      count.until += more * sources_[i].period.ns;
      total_ += more * sources_[i].cost.ns;
    }
    return {total_};
  }

 private:
  struct Count {
    std::int64_t jobs;
    std::int64_t until;  // the latest time for which `jobs` holds
  };

  std::vector<Source> sources_;
  std::vector<Count> counts_;
  std::int64_t total_ = 0;
  Duration latest_{};
};

// The least t >= start with base + released(t) <= t, where `start` is positive and not above it.
// None if the budget or the longest window ends first.
inline std::optional<Duration> settle(ReleasedWork& released, Duration base, Duration start,
                                      Budget& budget) {
  for (Duration time = start; time < longest_window && budget.spend(released.sources().size());) {
    const Duration needed = base + released.before(time);
    if (needed <= time) return time;
    time = needed;
  }
  return std::nullopt;
}

}  // namespace takt
