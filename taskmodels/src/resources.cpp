#include "resources.hpp"

#include <algorithm>

namespace takt {
namespace {

Resource gpu_of(const TaskSet& set, const Task& task) {
  Resource gpu{
      .name = "gpu", .policy = set.policy, .order = set.order, .partition = task.partition};
  if (task.partition) {
    const Partition& partition = set.partitions[*task.partition];
    gpu.name = partition.name;
    gpu.policy = partition.policy;
    gpu.order = partition.order;
  }
  if (gpu.policy != Policy::streams) gpu.handoff = set.platform.handoff;
  return gpu;
}

// Copies on plain streams ignore priority.
Resource copy_engine(const TaskSet& set, ResourceKind kind, const char* name) {
  return {.kind = kind,
          .name = name,
          .order = set.policy == Policy::streams ? Order::fifo : set.order,
          .handoff = set.platform.copy_latency};
}

Resource resource_of(const TaskSet& set, const Task& task, const Stage& stage) {
  switch (stage.kind) {
    case StageKind::kernel:
      break;
    case StageKind::upload:
      return copy_engine(set, ResourceKind::upload, "upload");
    case StageKind::download:
      return copy_engine(set, ResourceKind::download, "download");
    case StageKind::cpu:
      return {.kind = ResourceKind::core,
              .name = stage.core ? "core " + std::to_string(*stage.core) : "core of " + task.name,
              .policy = Policy::preemptive,
              .handoff = set.platform.cpu_wake_up,
              .core = stage.core};
    case StageKind::engine:
      return {.kind = ResourceKind::engine,
              .name = stage.engine,
              .order = set.order,
              .handoff = set.platform.cpu_wake_up};
  }
  return gpu_of(set, task);
}

}  // namespace

ResourceMap map_resources(const TaskSet& set) {
  ResourceMap map;
  map.first_stage.reserve(set.tasks.size() + 1);
  map.of_stage.reserve(set.tasks.size());
  for (const Task& task : set.tasks) {
    map.first_stage.push_back(map.of_stage.size());
    for (const Stage& stage : task.stages) {
      // Most stages are kernels, on the GPU of the stage before.
      if (stage.kind == StageKind::kernel && !map.of_stage.empty()) {
        const std::size_t last = map.of_stage.back();
        const Resource& known = map.resources[last];
        if (known.kind == ResourceKind::gpu && known.partition == task.partition) {
          map.of_stage.push_back(last);
          continue;
        }
      }
      Resource wanted = resource_of(set, task, stage);
      const auto found = std::ranges::find_if(map.resources, [&](const Resource& known) {
        return known.kind == wanted.kind && known.name == wanted.name;
      });
      map.of_stage.push_back(static_cast<std::size_t>(found - map.resources.begin()));
      if (found == map.resources.end()) map.resources.push_back(std::move(wanted));
    }
  }
  map.first_stage.push_back(map.of_stage.size());
  return map;
}

}  // namespace takt
