#pragma once

#include "pipeline/solver.hpp"

namespace takt::pipeline {

// Such as "the GPU", "the upload engine" or "core 2".
std::string place_name(const Resource& resource);

// Why each task has no bound, and what to change; "" for a task that has one or is best-effort.
std::vector<std::string> reasons(const Model& model, Solver& solver);

}  // namespace takt::pipeline
