// What would have to change for a task to meet its deadline.
#pragma once

#include <string>
#include <vector>

#include "takt/tuning.hpp"

namespace takt {

struct Remedy {
  std::string change{};  // such as "raise its priority above camera's"
  TaskSet changed{};
  Bounds bounds{};  // of the changed set, in which the task meets its deadline
};

// Single changes, each of which is enough and about as small as it can be. They are found by
// analysing changed sets, so they hold under any policy. Empty if the task meets its deadline.
// Of the options it uses `method` and `keep_going`.
std::vector<Remedy> remedies(const TaskSet& set, std::size_t task, const TuneOptions& options = {});

}  // namespace takt
