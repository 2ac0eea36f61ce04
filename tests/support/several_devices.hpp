// Seeded random sets on several GPUs.
#pragma once

#include <cstdint>

#include "takt/task_set.hpp"

namespace takt::testing {

// The set, which has no partitions, on two or three cards that differ from its own in speed and
// overheads. Some tasks change device on the way, with transfers where their data needs them.
TaskSet on_several_devices(TaskSet set, std::uint64_t seed);

}  // namespace takt::testing
