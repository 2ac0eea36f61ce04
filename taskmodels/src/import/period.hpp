// The period and jitter that describe a series of releases.
#pragma once

#include <algorithm>
#include <optional>
#include <span>
#include <vector>

#include "takt/time.hpp"

namespace takt::importing {

// The lower of two middle values. There must be at least one.
template <class T>
T median(std::vector<T> values) {
  const auto middle = values.begin() + (std::ssize(values) - 1) / 2;
  std::nth_element(values.begin(), middle, values.end());
  return *middle;
}

std::vector<Duration> intervals_of(std::span<const Instant> releases);

// nullopt for fewer than two distinct releases. Pauses and skipped frames do not lengthen it.
std::optional<Duration> fitted_period(std::span<const Instant> releases);

// The least jitter with which a sporadic task of this period could have made these releases.
Duration needed_jitter(std::span<const Instant> releases, Duration period);

}  // namespace takt::importing
