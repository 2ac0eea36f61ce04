#pragma once

#include <vector>

#include "import/trace/activity.hpp"

namespace takt::importing {

// Adds what was left out of the activities, and what they do that would break any bound.
void review(const Trace& trace, const std::vector<Activity>& activities, Remarks& remarks);

}  // namespace takt::importing
