// Plain prioritised CUDA streams: bounds, and the GPU in virtual time.
#pragma once

#include <memory>

#include "takt/analysis.hpp"
#include "takt/plan.hpp"
#include "takt/scenario.hpp"
#include "takt/server.hpp"

namespace takt {

// For a plan with one resource, a GPU under `streams`, whose tasks are sequences of kernels and
// are not released by another.
Bounds stream_bounds(const TaskSet& set, const Plan& plan);
Explanation explain_streams(const TaskSet& set, const Plan& plan, std::size_t task);

std::unique_ptr<Server> virtual_streams(const TaskSet& set, const Plan& plan, std::size_t resource,
                                        const Scenario& scenario);

}  // namespace takt
