// A shared object with a copy of takt of its own, as a ROS 2 component would be.
#include <takt/executor.hpp>

#ifndef TASK
#define TASK "control"
#endif

extern "C" bool bind_stages(int* runs) {
  takt::Executor* executor = takt::Executor::find();
  if (executor == nullptr) return false;
  executor->bind(TASK, "work", [](const takt::Call&) {});
  executor->bind_stand_in(TASK, "work", [runs](const takt::Call&) { ++*runs; });
  return true;
}
