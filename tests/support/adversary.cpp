#include "support/adversary.hpp"

#include <algorithm>
#include <bit>

#include "takt/chain_meter.hpp"

namespace takt::testing {
namespace {

template <class Range>
auto& any_of(Range& range, Dice& dice) {
  return range[dice.from(0, std::ssize(range) - 1)];
}

// As likely to be below 10 as between 100 and 1,000.
Duration any_scale(Duration most, Dice& dice) {
  const auto bits = std::bit_width(static_cast<std::uint64_t>(most.ns));
  return {dice.from(0, most.ns >> dice.from(0, static_cast<std::int64_t>(bits)))};
}

}  // namespace

// It starts near the textbook's worst case: all at their longest, and released nearly together.
Adversary::Adversary(const TaskSet& set, Dice& dice)
    : seed_(static_cast<std::uint64_t>(dice.from(0, INT32_MAX))) {
  const Duration together = std::ranges::max(set.tasks, {}, &Task::jitter).jitter;
  for (const Task& task : set.tasks) {
    best_effort_.push_back(task.best_effort);
    phases_.push_back(together - task.jitter + any_scale(task.period, dice));
  }
  const std::int64_t calm = dice.from(2, 12);
  for (std::size_t i = 0; i < habits_.size(); ++i) {
    const std::size_t question = i / askers;
    if (question == gap) habits_.at(i) = Habit::least;
    if (question == jitter) habits_.at(i) = Habit::most_at_first;
    if (question != gap && dice.one_in(calm)) habits_.at(i) = static_cast<Habit>(dice.from(0, 3));
  }
}

void Adversary::mutate(const TaskSet& set, std::span<const Instant> events, Dice& dice) {
  const auto task = static_cast<std::size_t>(dice.from(0, std::ssize(phases_) - 1));
  const Task& of = set.tasks[task];
  Duration& phase = phases_[task];
  const Duration step = any_scale(of.period, dice) * (dice.one_in(2) ? 1 : -1);
  const std::int64_t move = dice.from(0, 9);
  if (move < 2) {
    phase += step;
  } else if (move < 5 && !events.empty()) {
    phase = any_of(events, dice) - Instant{} - of.jitter + (dice.one_in(2) ? 1_ns : step);
  } else if (move < 8) {
    const auto question = static_cast<std::size_t>(dice.from(0, questions - 1));
    const std::size_t who = dice.one_in(2) ? task % askers : 0;
    habits_.at(question * askers + who) = static_cast<Habit>(dice.from(0, 3));
  } else {
    for (int i = 0; i < 3; ++i) {
      any_of(whims_, dice) = dice.one_in(3) ? 0 : static_cast<std::uint8_t>(dice.from(1, 255));
    }
  }
  phase = std::max(phase, Duration{});
}

Duration Adversary::answer(std::size_t question, std::size_t who, std::int64_t which,
                           Duration least, Duration most) const {
  const std::uint64_t key = draw(seed_, question, who, which);
  const std::uint8_t whim = whims_.at(key % whims_.size());
  const Habit habit = whim != 0 ? Habit::any : habits_.at(question * askers + who % askers);
  if (habit == Habit::most || (habit == Habit::most_at_first && which == 0)) return most;
  return habit == Habit::any ? between(mix(key + whim), least, most) : least;
}

JobTimes Adversary::job_times(const TaskSet& set, std::size_t task, std::int64_t job,
                              Instant previous) const {
  const Task& of = set.tasks[task];
  Instant arrival = Scenario::job_times(set, task, job, previous).arrival;
  if (of.arrival == Arrival::sporadic && job == 0) {
    arrival = Instant{} + phases_[task];
  } else if (of.arrival == Arrival::sporadic) {
    // A chain's bounds assume that its tasks skip no period.
    const Duration latest = feeds_a_chain(set, task) ? of.period : 2 * of.period - 1_ns;
    arrival = previous + answer(gap, task, job, least_separation(of), latest);
  }
  return {arrival, arrival + answer(jitter, task, job, {}, of.jitter)};
}

Duration Adversary::execution_time(const Plan& plan, std::size_t case_index,
                                   std::int64_t job) const {
  const Case& of = plan.cases[case_index];
  const auto place = static_cast<std::int64_t>(case_index - plan.tasks[of.task].first_case);
  // A best-effort task repeats, so that a run would be all its own if it took next to no time.
  const Duration least =
      best_effort_[of.task] ? std::max(of.bcet, scaled_up(of.wcet, 0.25)) : of.bcet;
  return answer(execution, of.task, job * 64 + place, least, of.wcet);
}

Duration Adversary::delay(Delay what, Duration most, Instant at, std::size_t who) const {
  // The block scheduler numbers its questions, and one habit is to serve for them all.
  const bool numbered = who >= askers || what == Delay::block;
  return answer(first_delay + static_cast<std::size_t>(what), numbered ? 0 : who,
                at.ns + static_cast<std::int64_t>(numbered ? who << 32U : 0), {}, most);
}

// In half of all runs no job uses up its retries, which the bounds of chains assume.
bool Adversary::faults(std::size_t case_index, std::int64_t job, int retries_left) const {
  return (retries_left > 0 || seed_ % 2 == 0) &&
         answer(fault, case_index, job * 64 + retries_left, {}, 1_ns) == 1_ns;
}

}  // namespace takt::testing
