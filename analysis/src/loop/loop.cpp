#include "loop/loop.hpp"

#include "loop/sporadic.hpp"

namespace takt {

Bounds loop_bounds(const TaskSet& set, const Plan& plan, const AnalysisOptions&) {
  return sporadic_bounds(set, plan);
}

Explanation explain_loop(const TaskSet& set, const Plan& plan, std::size_t task,
                         const AnalysisOptions&) {
  return explain_sporadic(set, plan, task);
}

}  // namespace takt
