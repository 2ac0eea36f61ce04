// Plain prioritised CUDA streams: bounds, and the GPU in virtual time.
#pragma once

#include <algorithm>
#include <memory>

#include "takt/analysis.hpp"
#include "takt/plan.hpp"
#include "takt/scenario.hpp"
#include "takt/server.hpp"

namespace takt {

// For a plan with one resource, a GPU under `streams`, whose tasks are sequences of kernels and
// are not released by another.
// `from_grant`, if given, gets for each task a bound from when the host is due to launch a job,
// however much of its jitter is left then.
Bounds stream_bounds(const TaskSet& set, const Plan& plan,
                     std::vector<std::optional<Duration>>* from_grant = nullptr);
Explanation explain_streams(const TaskSet& set, const Plan& plan, std::size_t task);

// How much later than its latency says a launch can be: a host thread makes it, and can stall as
// one that signals the loop can.
inline Duration launch_stall(const Platform& platform) {
  return std::max(Duration{}, platform.signal_latency - platform.launch_latency);
}

std::unique_ptr<Server> virtual_streams(const TaskSet& set, const Plan& plan, std::size_t resource,
                                        const Scenario& scenario);

}  // namespace takt
