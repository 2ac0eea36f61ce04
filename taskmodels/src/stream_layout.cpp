#include "takt/stream_layout.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "takt/devices.hpp"

namespace takt {
namespace {

void assign_levels(const TaskSet& set, int levels, std::size_t process, StreamLayout& layout) {
  std::set<int> distinct;
  bool best_effort = false;
  for (const StreamPlace& stream : layout.streams) {
    if (stream.process != process) continue;
    const Task& task = set.tasks[stream.task];
    best_effort |= task.best_effort;
    if (!task.best_effort) distinct.insert(task.priority);
  }
  const std::vector<int> priorities(distinct.begin(), distinct.end());
  const int lowest = best_effort && levels != 1 ? 1 : 0;
  const int wanted = lowest + static_cast<int>(priorities.size());
  const int excess = levels == 0 ? 0 : std::max(0, wanted - levels);
  layout.levels_shared |= excess > 0;
  for (StreamPlace& stream : layout.streams) {
    const Task& task = set.tasks[stream.task];
    if (stream.process != process || task.best_effort) continue;
    const auto rank = std::ranges::lower_bound(priorities, task.priority) - priorities.begin();
    stream.level = lowest + std::max(0, static_cast<int>(rank) - excess);
  }
}

void add_launch_delays(const Platform& platform, const Plan& plan, std::size_t resource,
                       StreamLayout& layout) {
  std::map<int, std::int64_t, std::greater<>> kernels;  // at or above each level
  for (const StreamPlace& stream : layout.streams) {
    kernels[stream.level] +=
        std::ranges::count(plan.cases_of(stream.task), resource, &Case::resource);
  }
  std::int64_t above = 0;
  for (auto& [level, count] : kernels) above = count += above;
  for (StreamPlace& stream : layout.streams) {
    // One less urgent launch may be under way; the latency covers the job's own first.
    const std::int64_t launches = std::min(above - 1, kernels[stream.level]);
    stream.launch_delay = platform.launch_latency + platform.launch_cost * launches;
  }
}

}  // namespace

Platform platform_seen_from(const TaskSet& set, const Plan& plan, std::size_t resource) {
  Platform platform = platform_of(set, plan.resources[resource].device);
  platform.epoch_gap = epoch_gap_of(set, plan.resources[resource].device);
  const auto launchers = std::ranges::count(plan.resources, Policy::streams, &Resource::policy);
  if (launchers > 1) {
    platform.launch_latency += platform.launch_cost * (launchers - 1);
    platform.launch_cost = platform.launch_cost * launchers;
  }
  return platform;
}

StreamLayout stream_layout(const TaskSet& set, const Plan& plan, std::size_t resource) {
  StreamLayout layout;
  for (std::size_t task = 0; task < set.tasks.size(); ++task) {
    if (std::ranges::count(plan.cases_of(task), resource, &Case::resource) == 0) continue;
    const std::string& name = set.tasks[task].process;
    const auto known = std::ranges::find(layout.processes, name);
    layout.streams.push_back({task, static_cast<std::size_t>(known - layout.processes.begin())});
    if (known == layout.processes.end()) layout.processes.push_back(name);
  }
  const Platform platform = platform_seen_from(set, plan, resource);
  for (std::size_t process = 0; process < layout.processes.size(); ++process) {
    assign_levels(set, platform.stream_levels, process, layout);
  }
  add_launch_delays(platform, plan, resource, layout);
  return layout;
}

Duration gap_on_streams(const Platform& platform) {
  return std::max(platform.stream_gap, platform.kernel_gap);
}

Duration longest_turn(const Platform& platform) {
  return std::max(platform.time_slice, platform.own_slice + 2 * platform.process_switch);
}

}  // namespace takt
