#pragma once

#include <vector>

#include "takt/breach.hpp"
#include "takt/job.hpp"

namespace takt {

// Holds turns and jobs against what the set and its platform promise. After construction it does
// not allocate.
class Watch {
 public:
  // The breaches that one turn or job shows, valid until the next call.
  using Breaches = std::span<const Breach>;

  Watch(const TaskSet& set, const Plan& plan);

  Breaches check(const Turn& turn);
  Breaches check(const Job& job);

  // The time that the case's turns took in all, just after the last of them was checked.
  Duration execution_time(std::size_t case_index) const { return cases_[case_index].used; }

 private:
  struct CaseState {
    Duration used{};
    Duration lost{};  // the work that its preemptions may have cost
    bool resumes = false;
  };

  void hold(BreachKind kind, std::size_t case_index, Instant at, Duration seen, Duration allowed);
  void check_start(const Turn& turn);
  Duration beside_neighbours(const Resource& resource, Duration time) const;

  const TaskSet& set_;
  const Plan& plan_;
  std::vector<CaseState> cases_;
  std::vector<Breach> found_;
};

}  // namespace takt
