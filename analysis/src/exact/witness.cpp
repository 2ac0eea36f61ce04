// A witness as text, and as a scenario.
#include "takt/witness.hpp"

#include <fmt/core.h>

#include <sstream>

#include "loop/resource.hpp"
#include "takt/error.hpp"

namespace takt {
namespace {

constexpr std::string_view signature = "takt witness 1";
constexpr Instant latest_time{std::int64_t{1} << 60};

bool within(Duration time, Duration least, Duration most) {
  return least <= time && time <= most;
}

// What is wrong with the step, or nothing.
std::string_view fault_in(const TaskSet& set, const Plan& plan, const Step& step, Instant free) {
  const Case& piece = plan.cases[step.case_index];
  const Task& task = set.tasks[piece.task];
  const Supply supply = supply_of(set, plan.resources[piece.resource]);
  if (task.best_effort) return "the task is best-effort";
  if (step.woken < free || step.handoff < step.woken || step.choice < step.handoff ||
      step.start < step.choice || step.end < step.start || step.end > latest_time ||
      step.release < Instant{} || step.release > step.choice) {
    return "its times are out of order";
  }
  if (step.job < 0 || step.job > floor_div(step.end - Instant{}, task.period) ||
      !within(step.release - (Instant{} + task.offset + task.period * step.job), {}, task.jitter)) {
    return "the release is not within the job's jitter";
  }
  if (!within(step.end - step.start, piece.bcet, piece.wcet)) {
    return "the time is not between the stage's bcet and wcet";
  }
  if (step.start - step.handoff > supply.handoff || step.handoff - step.woken > supply.wake_up) {
    return "an overhead is longer than the platform's";
  }
  return {};
}

Step parse_step(const TaskSet& set, const Plan& plan, const std::string& line, Instant free) {
  std::istringstream fields(line);
  Step step;
  std::string name;
  fields >> step.case_index >> step.job >> step.release.ns >> step.woken.ns >> step.handoff.ns >>
      step.choice.ns >> step.start.ns >> step.end.ns >> std::ws;
  if (!std::getline(fields, name)) throw InputError("expected eight whole numbers and a stage");
  if (step.case_index >= plan.cases.size() || case_name(set, plan.cases[step.case_index]) != name) {
    throw InputError("this task set has no such stage at that place");
  }
  if (const std::string_view fault = fault_in(set, plan, step, free); !fault.empty()) {
    throw InputError(std::string(fault));
  }
  return step;
}

template <class Map>
typename Map::mapped_type find_or(const Map& map, const typename Map::key_type& key,
                                  typename Map::mapped_type otherwise) {
  const auto found = map.find(key);
  return found == map.end() ? otherwise : found->second;
}

}  // namespace

std::string to_text(const TaskSet& set, const Witness& witness) {
  const Plan plan = lower(set);
  std::string text = fmt::format(
      "{}\n# Times in ns: case job release woken handoff choice start end stage\n", signature);
  for (const Step& step : witness) {
    text += fmt::format("{} {} {} {} {} {} {} {} {}\n", step.case_index, step.job, step.release.ns,
                        step.woken.ns, step.handoff.ns, step.choice.ns, step.start.ns, step.end.ns,
                        case_name(set, plan.cases[step.case_index]));
  }
  return text;
}

Witness parse_witness(const TaskSet& set, std::string_view text, std::string_view origin) {
  const Plan plan = lower(set);
  Witness witness;
  std::istringstream lines{std::string(text)};
  std::string line;
  for (int number = 1; std::getline(lines, line); ++number) {
    if (line.ends_with('\r')) line.pop_back();
    try {
      if (number == 1 && line != signature) {
        throw InputError("not a schedule from takt analyze --witness");
      }
      if (number == 1 || line.empty() || line.starts_with('#')) continue;
      witness.push_back(
          parse_step(set, plan, line, witness.empty() ? Instant{} : witness.back().end));
    } catch (const InputError& error) {
      throw InputError(fmt::format("{}:{}: {}", origin, number, error.what()));
    }
  }
  if (witness.empty()) throw InputError(fmt::format("{}: the schedule has no steps", origin));
  return witness;
}

Replay::Replay(const TaskSet& set, const Witness& witness) {
  const Plan plan = lower(set);
  for (const Step& step : witness) {
    // Only a job's first step counts for its release.
    releases_.try_emplace({plan.cases[step.case_index].task, step.job}, step.release);
    times_[{step.case_index, step.job}] = step.end - step.start;
    delays_[{Delay::launch, step.woken.ns}] = step.handoff - step.woken;
    delays_[{Delay::handoff, step.handoff.ns}] = step.start - step.handoff;
    delays_[{Delay::choice, step.handoff.ns}] = step.choice - step.handoff;
    duration_ = step.end - Instant{};
  }
}

JobTimes Replay::job_times(const TaskSet& set, std::size_t task, std::int64_t job,
                           Instant previous) const {
  const Instant arrival = Scenario::job_times(set, task, job, previous).arrival;
  return {arrival, find_or(releases_, {task, job}, arrival + set.tasks[task].jitter)};
}

Duration Replay::execution_time(const Plan& plan, std::size_t case_index, std::int64_t job) const {
  return find_or(times_, {case_index, job}, plan.cases[case_index].wcet);
}

Duration Replay::delay(Delay what, Duration most, Instant at, std::size_t who) const {
  if (what == Delay::pause) return {};
  return find_or(delays_, {what, at.ns}, Scenario::delay(what, most, at, who));
}

}  // namespace takt
