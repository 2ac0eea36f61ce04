#include "loop/sporadic.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "takt/display.hpp"
#include "takt/server.hpp"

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

// The host posts only so many jobs of a task ahead. A longer backlog flows without a break only if
// the jobs on the GPU outlast the news of an end going to the host and the next grant coming back.
// Each break would let a less urgent piece in, and bunch up the jobs behind it.
void check_backlog(const TaskSet& set, const Plan& plan, std::size_t index, Bounds& bounds) {
  const Task& task = set.tasks[index];
  const TaskBound& bound = bounds.tasks[index];
  if (!bound.worst) return;
  const Resource& gpu = plan.resources.front();
  const Duration crossing = crossing_time(set, gpu);
  constexpr int queued = max_open_grants - 1;
  if (task.backlog == Backlog::latest || bound.best * queued >= 2 * crossing ||
      *bound.worst + crossing <= least_separation(task) * max_open_grants + task.jitter) {
    return;
  }
  if ((bound.best + gpu.handoff) * queued >= 2 * crossing) {
    bounds.assumptions.push_back(fmt::format(
        "{} jobs of {} in a row take at least {}, so the host keeps up with its backlog.", queued,
        task.name, display(2 * crossing)));
    return;
  }
  const std::string reason = fmt::format(
      "more than {} jobs of {} can wait, and they may end faster than the host can post them; "
      "give it a bcet or backlog: latest",
      max_open_grants, task.name);
  for (std::size_t i = 0; i < set.tasks.size(); ++i) {
    const bool above = gpu.order == Order::priority && set.tasks[i].priority > task.priority;
    if (!above && bounds.tasks[i].worst) bounds.tasks[i] = {{}, bounds.tasks[i].best, reason};
  }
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
  constexpr std::int64_t budget_per_task = 4'000'000;
  const std::int64_t budget =
      std::min(default_work_budget, budget_per_task * std::ssize(set.tasks));
  const std::vector<Response> all = responses(demands_of(set, plan), supply, budget);
  const bool any_protected = std::ranges::any_of(set.tasks, &Task::protect);
  Bounds bounds{.tasks = std::vector<TaskBound>(all.size())};
  std::size_t coarse = 0;
  for (std::size_t i = 0; i < all.size(); ++i) {
    TaskBound& bound = bounds.tasks[i];
    if (all[i].worst) bound.worst = *all[i].worst;
    for (const Case& piece : plan.cases_of(i)) bound.best += piece.bcet;
    if (bound.worst && all[i].coarse) ++coarse;
    if (bound.worst || set.tasks[i].best_effort) continue;
    const auto stuck = any_protected ? stuck_piece(set, plan, i) : std::nullopt;
    bound.reason = stuck ? *stuck : why_unbounded(all[i], supply, "the GPU");
  }
  for (std::size_t i = 0; i < all.size(); ++i) {
    if (plan.tasks[i].route == Route::posted) check_backlog(set, plan, i, bounds);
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
