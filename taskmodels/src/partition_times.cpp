#include "takt/error.hpp"
#include "takt/stage_times.hpp"

namespace takt {

Slowdown partition_slowdown(const TaskSet& /*set*/, const Task& task, const Stage& /*stage*/) {
  if (task.partition) throw InputError("partitions are not supported");
  return {};
}

}  // namespace takt
