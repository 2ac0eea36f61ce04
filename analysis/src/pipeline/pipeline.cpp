#include "pipeline/pipeline.hpp"

#include <fmt/core.h>

#include "pipeline/reasons.hpp"
#include "takt/devices.hpp"
#include "takt/display.hpp"
#include "takt/error.hpp"

namespace takt {
namespace {

using pipeline::endless;
using pipeline::Model;

bool uses(const Plan& plan, ResourceKind kind) {
  return std::ranges::count(plan.resources, kind, &Resource::kind) > 0;
}

bool copies_take_no_time(const TaskSet& set) {
  return std::ranges::any_of(set.tasks, [&](const Task& task) {
    return std::ranges::any_of(task.stages, [&](const Stage& stage) {
      return is_copy(stage.kind) && stage.wcet == Duration{} &&
             bandwidth_of(set, task, stage) == Bandwidth{};
    });
  });
}

void add_assumptions(const TaskSet& set, const Plan& plan, std::vector<std::string>& sentences) {
  if (uses(plan, ResourceKind::core)) {
    const Duration wake_up = set.platform.cpu_wake_up;
    sentences.push_back(fmt::format(
        "CPU stages run under SCHED_FIFO on cores that nothing more urgent uses, and their threads "
        "wake {}.",
        wake_up == Duration{} ? "at once" : "within " + display(wake_up)));
  }
  if (copies_take_no_time(set)) {
    sentences.emplace_back(
        "The platform gives no bandwidth, so a copy without a wcet takes no time.");
  }
  const auto shares_memory = [&](const Resource& resource) {
    return resource.kind == ResourceKind::gpu && platform_of(set, resource.device).unified_memory;
  };
  if (plan.resources.size() > 1 && std::ranges::any_of(plan.resources, shares_memory)) {
    sentences.emplace_back(
        "Memory is shared: the times of CPU stages hold beside a busy GPU, and a core or an "
        "accelerator moves data no faster than an upload does.");
  }
}

void refuse_exact(const Model& model) {
  for (std::size_t resource = 0; resource < model.supplies.size(); ++resource) {
    if (model.stands_alone(resource)) continue;
    throw InputError(fmt::format(
        "'{}': the exact method covers only sequences of kernels with arrivals of their own, and "
        "{} has other work; use --method sporadic",
        model.set.name, pipeline::place_name(model.plan.resources[resource])));
  }
}

}  // namespace

Bounds pipeline_bounds(const TaskSet& set, const Plan& plan, const AnalysisOptions& options) {
  const Model model(set, plan);
  if (options.method == Method::exact) refuse_exact(model);
  pipeline::Solver solver(model, options);
  std::vector<std::string> reasons = pipeline::reasons(model, solver);
  Bounds bounds{.method = solver.method(), .assumptions = solver.assumptions()};
  for (std::size_t task = 0; task < set.tasks.size(); ++task) {
    TaskBound bound{.best = model.graphs[task].best, .reason = std::move(reasons[task])};
    if (solver.response(task) < endless) bound.worst = solver.response(task);
    bounds.tasks.push_back(solver.alone(task).value_or(bound));
  }
  add_assumptions(set, plan, bounds.assumptions);
  return bounds;
}

}  // namespace takt
