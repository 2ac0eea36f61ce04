// One task set under each policy, side by side.
#pragma once

#include <string>
#include <vector>

#include "takt/analysis.hpp"

namespace takt::cli {

struct PolicyColumn {
  Policy policy = Policy::preemptive;
  const TaskSet* set = nullptr;  // the set under that policy, unless it cannot run under it
  Bounds bounds{};
  std::string refusal{};  // why it cannot
};

void print_comparison(const TaskSet& set, const std::vector<PolicyColumn>& columns);

}  // namespace takt::cli
