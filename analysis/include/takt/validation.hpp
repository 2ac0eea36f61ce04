// Holds a run against the bounds of its task set.
#pragma once

#include <vector>

#include "takt/analysis.hpp"
#include "takt/recording.hpp"

namespace takt {

struct Violation {
  Job job{};  // one that never ended has the run's end as its finish
  bool ended = true;
  // The assumptions that broke while the job could be affected. If there are none, the analysis or
  // the executor is at fault.
  std::vector<Breach> causes{};
};

struct TaskValidation {
  std::int64_t over_bound = 0;          // a lower limit if the run did not keep all its jobs
  std::vector<Violation> violations{};  // the worst of them, worst first
};

struct Validation {
  std::vector<TaskValidation> tasks{};
  std::vector<bool> chain_holds{};

  // No job or chain exceeded its bound.
  bool holds() const;
};

// `bounds` are for the run's tasks and chains, in order.
Validation validate(const Recording& run, const Bounds& bounds);

// Signs, each a sentence, that a measured run's platform is not its card or is too optimistic.
std::vector<std::string> platform_warnings(const Recording& run);

// Whether every job of the run completed, or was dropped on purpose, by its deadline, and every
// chain kept its latency.
bool met_deadlines(const Recording& run);

}  // namespace takt
