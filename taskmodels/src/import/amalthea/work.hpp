// A process's activity graph as stages.
#pragma once

#include "import/amalthea/mapping.hpp"

namespace takt::importing {

struct Work {
  std::vector<Stage> stages{};
  bool busy_wait = false;
  std::set<Element> parts{};         // its runnables, and the processes whose work it waits for
  std::vector<Element> triggered{};  // the processes that it starts and does not wait for
};

// A process that is triggered and then waited for, as GPU work is, becomes stages of its caller.
Work work_of(Element process, const Model& model, Mapping& mapping, Omissions& omissions);

}  // namespace takt::importing
