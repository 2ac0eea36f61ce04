#include "loop/sporadic.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace takt {
namespace {

// A piece that never fits also stops everything below it, and is then the cause to name.
std::optional<std::string> stuck_piece(const TaskSet& set, const Plan& plan, std::size_t task) {
  for (std::size_t other = 0; other < set.tasks.size(); ++other) {
    const Task& of = set.tasks[other];
    if (of.best_effort || of.priority < set.tasks[task].priority) continue;
    if (auto sentence = piece_that_never_fits(set, plan, other)) return sentence;
  }
  return std::nullopt;
}

}  // namespace

std::vector<Demand> demands_of(const TaskSet& set, const Plan& plan) {
  const Resource& gpu = plan.resources.front();
  std::vector<Demand> demands;
  demands.reserve(set.tasks.size());
  for (std::size_t i = 0; i < set.tasks.size(); ++i) {
    const Task& task = set.tasks[i];
    const bool posted = plan.tasks[i].route == Route::posted;
    demands.push_back({.separation = least_separation(task),
                       .jitter = posted ? task.jitter + crossing_time(set, gpu) : task.jitter,
                       .deadline = task.deadline,
                       .priority = task.priority,
                       .best_effort = task.best_effort,
                       .protect = task.protect,
                       .work = work_of(plan.cases_of(i), task.retries, gpu.handoff)});
  }
  return demands;
}

Bounds sporadic_bounds(const TaskSet& set, const Plan& plan) {
  const Supply supply = supply_of(set, plan.resources.front());
  const std::vector<Response> all = responses(demands_of(set, plan), supply);
  const bool any_protected = std::ranges::any_of(set.tasks, &Task::protect);
  Bounds bounds{.tasks = std::vector<TaskBound>(all.size())};
  std::size_t coarse = 0;
  for (std::size_t i = 0; i < all.size(); ++i) {
    TaskBound& bound = bounds.tasks[i];
    bound.worst = all[i].worst;
    for (const Case& piece : plan.cases_of(i)) bound.best += piece.bcet;
    if (bound.worst && all[i].coarse) ++coarse;
    if (bound.worst || set.tasks[i].best_effort) continue;
    const auto stuck = any_protected ? stuck_piece(set, plan, i) : std::nullopt;
    bound.reason = stuck ? *stuck : why_unbounded(all[i], supply, "the GPU");
  }
  if (coarse > 0) {
    bounds.assumptions.push_back(
        fmt::format("Busy windows are too long to examine in full, so {} of the bounds come from a "
                    "closed form: safe, but perhaps not tight.",
                    coarse));
  }
  return bounds;
}

}  // namespace takt
