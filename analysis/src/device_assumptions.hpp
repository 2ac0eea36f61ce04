#pragma once

#include <string>
#include <vector>

#include "takt/plan.hpp"

namespace takt {

// What bounds on several GPUs rest on, beyond what they do on one.
std::vector<std::string> device_assumptions(const TaskSet& set, const Plan& plan);

}  // namespace takt
