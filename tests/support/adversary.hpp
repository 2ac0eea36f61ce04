// A scenario that can be changed a little at a time, so that a search can climb towards a bound.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "takt/dice.hpp"
#include "takt/scenario.hpp"

namespace takt::testing {

// It keeps to what the set allows, and prefers the ends of each range, executions of 0 ns too.
class Adversary : public Scenario {
 public:
  Adversary(const TaskSet& set, Dice& dice);

  // `events` are instants of the last run, near which a release is likely to matter.
  void mutate(const TaskSet& set, std::span<const Instant> events, Dice& dice);

  JobTimes job_times(const TaskSet& set, std::size_t task, std::int64_t job,
                     Instant previous) const override;
  Duration execution_time(const Plan& plan, std::size_t case_index,
                          std::int64_t job) const override;
  Duration delay(Delay what, Duration most, Instant at, std::size_t who) const override;
  bool faults(std::size_t case_index, std::int64_t job, int retries_left) const override;

 private:
  // The kinds of `Delay` come after these.
  enum Question : std::uint8_t { gap, jitter, execution, fault, first_delay };
  enum class Habit : std::uint8_t { most, least, most_at_first, any };

  static constexpr std::size_t questions = 16;
  static constexpr std::size_t askers = 8;

  Duration answer(std::size_t question, std::size_t who, std::int64_t which, Duration least,
                  Duration most) const;

  std::uint64_t seed_;
  std::vector<bool> best_effort_;                   // by task
  std::vector<Duration> phases_;                    // by task
  std::array<Habit, questions * askers> habits_{};  // by question, and by who asks
  // An answer hashes to one of these. If that is not 0, it is the seed of a draw in the habit's
  // place.
  std::array<std::uint8_t, 64> whims_{};
};

}  // namespace takt::testing
