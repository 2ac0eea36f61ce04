// Changes to a task set that keep it valid, and the search for the least of them that is enough.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>

#include "takt/analysis.hpp"

namespace takt {

// The bounds, unless the analysis refuses the set or its times overflow.
std::optional<Bounds> try_analyze(const TaskSet& set, const AnalysisOptions& options);

// The value nearest to `bad` that passes, between `good` and `bad`, which is taken to fail. It is
// found by bisection, so it passes even if the test is not monotonic. None if `good` fails.
std::optional<std::int64_t> furthest_passing(std::int64_t good, std::int64_t bad,
                                             const std::function<bool(std::int64_t)>& passes);

// The same for times, of which it tries only those with three significant digits.
std::optional<Duration> furthest_passing(Duration good, Duration bad,
                                         const std::function<bool(Duration)>& passes);

// Multiplies all that says how long the stage or the task's stages take.
void scale_times(Stage& stage, double factor);
void scale_times(Task& task, double factor);

// Tasks that it releases follow, as does a deadline that was the period.
void set_period(TaskSet& set, std::size_t task, Duration period);

// The longest that a kernel stage runs before something more urgent can start.
Duration stretch_of(const Stage& stage, Policy policy);

// Whether limit_stretch can do anything to this stage.
bool can_be_divided(const Stage& stage, Policy policy);

// Makes a stage give way within `limit`: by a checkpoint if it has one or is a single kernel, and
// otherwise by cutting it into as few equal pieces as will do, up to `max_pieces`.
void limit_stretch(Stage& stage, Policy policy, Duration limit);

inline constexpr std::int64_t max_pieces = 256;

}  // namespace takt
