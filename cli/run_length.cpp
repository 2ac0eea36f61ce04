#include "run_length.hpp"

#include <algorithm>

namespace takt::cli {

Duration default_duration(const TaskSet& set, Duration least) {
  for (const Task& task : set.tasks) least = std::max(least, task.offset + task.period * 10);
  return least;
}

double cases_in(const TaskSet& set, const Plan& plan, Duration duration) {
  double cases = 0;
  for (std::size_t i = 0; i < set.tasks.size(); ++i) {
    const Duration each =
        set.tasks[i].best_effort ? plan.cases_of(i).front().wcet : set.tasks[i].period;
    cases += ratio(duration, each) * static_cast<double>(plan.tasks[i].case_count);
  }
  return cases;
}

}  // namespace takt::cli
