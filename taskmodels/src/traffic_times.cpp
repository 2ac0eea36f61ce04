#include "takt/stage_times.hpp"

namespace takt {

std::vector<std::vector<double>> traffic_slowdowns(const TaskSet& set) {
  std::vector<std::vector<double>> factors;
  for (const Task& task : set.tasks) factors.emplace_back(task.stages.size(), 1.0);
  return factors;
}

}  // namespace takt
