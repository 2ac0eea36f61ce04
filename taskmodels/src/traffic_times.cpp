// How much longer a kernel runs when copies, or cores on unified memory, use the GPU's DRAM.
//
// A kernel that may be memory-bound is taken to need all of the DRAM's bandwidth, and every other
// user to be busy for as long as it runs. The kernel keeps what they leave, and under fair
// arbitration never less than an equal share.
#include <algorithm>
#include <set>
#include <tuple>

#include "takt/stage_times.hpp"

namespace takt {
namespace {

// A copy engine, an accelerator or a core: its kind, then its name or number.
using User = std::tuple<StageKind, std::string, std::optional<int>>;

std::set<User> users_of_dram(const TaskSet& set) {
  std::set<User> users;
  for (const Task& task : set.tasks) {
    for (const Stage& stage : task.stages) {
      if (stage.kind == StageKind::upload || stage.kind == StageKind::download) {
        users.emplace(stage.kind, "", std::nullopt);
      } else if (set.platform.unified_memory && stage.kind != StageKind::kernel) {
        const bool own_core = stage.kind == StageKind::cpu && !stage.core;
        users.emplace(stage.kind, own_core ? task.name : stage.engine, stage.core);
      }
    }
  }
  return users;
}

// In bytes a second. On unified memory a copy both reads and writes the one DRAM, and a core or an
// accelerator is taken to move as much as a copy does.
double traffic_of(const Platform& platform, StageKind kind) {
  const Bandwidth rate =
      kind == StageKind::download ? platform.download_bandwidth : platform.upload_bandwidth;
  return static_cast<double>(rate.bytes_per_second) * (platform.unified_memory ? 2 : 1);
}

double memory_bound_slowdown(const TaskSet& set) {
  const auto dram = static_cast<double>(set.platform.memory_bandwidth.bytes_per_second);
  if (dram == 0) return 1;
  const std::set<User> users = users_of_dram(set);
  double left = dram;
  for (const User& user : users) left -= traffic_of(set.platform, std::get<StageKind>(user));
  return dram / std::max(left, dram / static_cast<double>(users.size() + 1));
}

}  // namespace

std::vector<std::vector<double>> traffic_slowdowns(const TaskSet& set) {
  const double slowdown = memory_bound_slowdown(set);
  std::vector<std::vector<double>> factors;
  factors.reserve(set.tasks.size());
  for (const Task& task : set.tasks) {
    std::vector<double>& of_task = factors.emplace_back();
    of_task.reserve(task.stages.size());
    for (const Stage& stage : task.stages) {
      const bool exposed = stage.kind == StageKind::kernel &&
                           (stage.load == Load::memory || stage.load == Load::unknown);
      of_task.push_back(exposed ? slowdown : 1);
    }
  }
  return factors;
}

}  // namespace takt
