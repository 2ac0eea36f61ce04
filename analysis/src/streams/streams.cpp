#include "streams/streams.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "streams/solution.hpp"
#include "takt/display.hpp"
#include "takt/stream_layout.hpp"

namespace takt {
namespace {

using streams::Kernel;
using streams::Process;
using streams::Stream;

// Accounts are made for each pair of tasks, so time and memory grow with the square.
constexpr std::size_t most_tasks = 1'000;

// The segments of one task may come as several tasks of one name, and have one stream.
std::size_t streams_in(const TaskSet& set, const Process& process) {
  std::set<std::string_view> names;
  for (const Stream& stream : process.streams) names.insert(set.tasks[stream.task].name);
  return names.size();
}

bool has_opaque(const Stream& stream) {
  return std::ranges::any_of(stream.kernels, &Kernel::opaque);
}

bool lacks_shapes(const Process& process) {
  return process.streams.size() > 1 && std::ranges::any_of(process.streams, has_opaque);
}

std::string beyond_channels(const TaskSet& set, const Process& process) {
  const std::size_t streams = streams_in(set, process);
  const int channels = set.platform.stream_channels;
  if (channels == 0 || streams <= static_cast<std::size_t>(channels)) return {};
  constexpr std::size_t most_channels = 32;
  return fmt::format(
      "{} streams share {} channels, so a kernel can wait behind another stream's whatever its "
      "priority; {}",
      streams, channels,
      streams <= most_channels && static_cast<std::size_t>(channels) < most_channels
          ? "set CUDA_DEVICE_MAX_CONNECTIONS=32 before CUDA starts, as takt run does, and give the "
            "platform 'stream_channels: 32'"
          : "merge tasks, or use the executor's policies, which need no stream for each task");
}

std::string why_unbounded(const TaskSet& set, const Plan& plan, const Process& process,
                          const Stream& own) {
  double load = 0;
  bool best_effort = false;
  for (const Case& of : plan.cases) {
    const Task& task = set.tasks[of.task];
    best_effort |= task.best_effort;
    if (!task.best_effort) load += ratio(of.wcet, least_separation(task));
  }
  if (best_effort && has_opaque(own) && process.streams.size() > 1) {
    return "a stage without 'blocks' may be many kernels, and best-effort blocks get in after "
           "each; give each kernel's shape, or use the executor's policies";
  }
  const bool shapes_help = lacks_shapes(process) && process.sms > 0;
  return fmt::format(
      "its backlog can grow without end: the kernels alone take {:.0f}% of the GPU, and sharing it "
      "on plain streams can cost the rest; {}",
      100 * load,
      shapes_help ? "give each kernel's shape, or use the executor's policies"
                  : "shorten the longest blocks or the load, or use the executor's policies");
}

std::vector<std::string> assumptions_of(const TaskSet& set, const Plan& plan,
                                        const std::vector<Process>& processes) {
  const Platform& platform = set.platform;
  std::vector<std::string> sentences;
  if (std::ranges::any_of(processes, lacks_shapes) && platform.basis != Basis::ideal) {
    sentences.push_back(fmt::format(
        "A stage without 'blocks' is taken to cost the GPU at most {:g} times its wcet when it "
        "shares it. A small grid or very long blocks can cost more; a shape replaces this "
        "assumption.",
        std::max(1.0, platform.unshaped_slowdown)));
  }
  if (stream_layout(set, plan, 0).levels_shared) {
    sentences.push_back(
        fmt::format("The card has {} stream priorities, so the least urgent tasks share one.",
                    platform.stream_levels));
  }
  if ((processes.size() > 1 || platform.neighbours > 0) && platform.own_slice > Duration{}) {
    sentences.push_back(fmt::format(
        "Processes take turns on the GPU, without MPS: each for at most {}, and for at least {} "
        "while it has work.",
        display(platform.time_slice), display_down(platform.own_slice)));
  }
  return sentences;
}

Duration time_from_grant(const TaskSet& set, const streams::Best& best) {
  const Duration response = best.window.response;
  if (!best.account.holds_one_job()) return response;
  return response - best.account.own->jitter + launch_stall(set.platform);
}

}  // namespace

Bounds stream_bounds(const TaskSet& set, const Plan& plan,
                     std::vector<std::optional<Duration>>* from_grant) {
  if (from_grant != nullptr) from_grant->assign(set.tasks.size(), std::nullopt);
  Bounds bounds{.tasks = std::vector<TaskBound>(set.tasks.size())};
  for (const Case& of : plan.cases) bounds.tasks[of.task].best += of.bcet;
  if (set.tasks.size() > most_tasks) {
    for (TaskBound& bound : bounds.tasks) {
      bound.reason = fmt::format("plain streams are analysed for at most {} tasks", most_tasks);
    }
    return bounds;
  }

  const std::vector<Process> processes = streams::model_of(set, plan);
  std::vector<std::string> obstacles;
  obstacles.reserve(processes.size());
  for (const Process& process : processes) obstacles.push_back(beyond_channels(set, process));
  streams::Solution solution;
  if (std::ranges::any_of(obstacles, &std::string::empty)) {
    solution = streams::solve(set.platform, processes, set.tasks.size());
  }
  for (std::size_t p = 0; p < processes.size(); ++p) {
    for (const Stream& stream : processes[p].streams) {
      TaskBound& bound = bounds.tasks[stream.task];
      if (!stream.period) continue;
      if (!obstacles[p].empty()) {
        bound.reason = obstacles[p];
      } else if (const auto& best = solution.best[stream.task]) {
        bound.worst = best->window.response;
        if (from_grant != nullptr) (*from_grant)[stream.task] = time_from_grant(set, *best);
      } else {
        bound.reason = why_unbounded(set, plan, processes[p], stream);
      }
    }
  }
  bounds.assumptions = assumptions_of(set, plan, processes);
  return bounds;
}

}  // namespace takt
