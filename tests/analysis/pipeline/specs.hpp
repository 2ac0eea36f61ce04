#pragma once

#include <string>

#include "takt/spec.hpp"

namespace takt::testing {

// A set from the lines under `tasks:`, which other keys may follow.
inline TaskSet pipeline_set(const std::string& tasks,
                            const std::string& head = "platform: ideal\npolicy: non-preemptive") {
  return parse_specs("name: test\n" + head + "\ntasks:" + tasks, "test.yaml").front();
}

}  // namespace takt::testing
