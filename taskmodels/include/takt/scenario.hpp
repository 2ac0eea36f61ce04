// Everything that a task set leaves open in one run: when jobs come and how long things take.
#pragma once

#include <cstdint>

#include "takt/plan.hpp"
#include "takt/random.hpp"
#include "takt/turn.hpp"

namespace takt {

// What a time within a range is asked for.
enum class Delay { handoff, choice, checkpoint, lost_work, crossing, pause, launch, block };

// Answers depend on the arguments alone, so a question may be asked twice or out of order.
// This base is the default run: jobs at offset + k·period, no jitter, everything at its longest.
class Scenario {
 public:
  virtual ~Scenario() = default;

  // `previous` is the arrival of the job before, if `job` is not 0.
  virtual JobTimes job_times(const TaskSet& set, std::size_t task, std::int64_t job,
                             Instant previous) const;

  // In [bcet, wcet] of the case.
  virtual Duration execution_time(const Plan& plan, std::size_t case_index, std::int64_t job) const;

  // In [0, most], for a delay that begins at `at`. `who` tells apart those that begin together.
  virtual Duration delay(Delay what, Duration most, Instant at, std::size_t who) const;

  // Whether the stage that ends with this case reports a fault.
  virtual bool faults(std::size_t case_index, std::int64_t job, int retries_left) const;
};

// Varies all that the set allows: phasing, gaps between sporadic arrivals, jitter and times.
class RandomScenario : public Scenario {
 public:
  explicit RandomScenario(std::uint64_t seed) : seed_(seed) {}

  JobTimes job_times(const TaskSet& set, std::size_t task, std::int64_t job,
                     Instant previous) const override;
  Duration execution_time(const Plan& plan, std::size_t case_index,
                          std::int64_t job) const override;
  Duration delay(Delay what, Duration most, Instant at, std::size_t who) const override;

 private:
  std::uint64_t seed_;
};

// `Base`, in which each execution of a stage of a task with `retries` faults with a given chance.
template <class Base>
class WithFaults : public Base {
 public:
  template <class... Arguments>
  WithFaults(double chance, std::uint64_t seed, Arguments... arguments)
      : Base(arguments...), chance_(chance), seed_(seed) {}

  bool faults(std::size_t case_index, std::int64_t job, int retries_left) const override {
    return strikes(chance_, seed_, case_index, job, retries_left);
  }

 private:
  double chance_;
  std::uint64_t seed_;
};

}  // namespace takt
