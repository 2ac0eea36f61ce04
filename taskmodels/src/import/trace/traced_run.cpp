// The jobs of a spec's tasks, as a trace of the application shows them.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "import/input.hpp"
#include "import/period.hpp"
#include "import/trace/hazards.hpp"

namespace takt {
namespace importing {
namespace {

using Matches = std::map<std::size_t, Activity>;  // by task
using Intervals = std::vector<std::pair<Instant, Instant>>;

// The range that marks each task's jobs, as far as the user has said.
std::map<std::size_t, std::string> ranges_named(const TaskSet& set,
                                                const std::vector<std::string>& frames) {
  std::map<std::size_t, std::string> ranges;
  for (const std::string& frame : frames) {
    const std::size_t sign = frame.find('=');
    if (sign != std::string::npos) {
      ranges[task_named(set, frame.substr(0, sign))] = frame.substr(sign + 1);
    } else {
      ranges[set.tasks.size() == 1 ? 0 : task_named(set, frame)] = frame;
    }
  }
  return ranges;
}

Matches match_ranges(const TaskSet& set, const Trace& trace,
                     const std::map<std::size_t, std::string>& named) {
  std::vector<std::string> names;
  names.reserve(set.tasks.size());
  for (std::size_t i = 0; i < set.tasks.size(); ++i) {
    names.push_back(named.contains(i) ? named.at(i) : set.tasks[i].name);
  }
  Matches matches;
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (auto activity = activity_in_ranges(trace, names[i], names)) {
      matches[i] = std::move(*activity);
    } else if (named.contains(i)) {
      throw InputError(fmt::format("the trace has no GPU work in a range {}; {}",
                                   in_quotes(names[i]), range_names(trace)));
    }
  }
  return matches;
}

// A match by period must be the only one both ways; a guess would hold jobs to the wrong bound.
Matches match_streams(const TaskSet& set, const Trace& trace) {
  const bool single = set.tasks.size() == 1;
  const std::vector<Activity> activities =
      default_activities(trace, single ? std::optional{set.tasks[0].period} : std::nullopt);
  if (single && activities.size() == 1) return {{0, activities.front()}};
  Matches matches;
  std::map<std::size_t, std::vector<const Activity*>> by_period;
  for (const Activity& activity : activities) {
    const auto namesake = std::ranges::find(set.tasks, activity.name, &Task::name);
    if (namesake != set.tasks.end()) {
      matches[static_cast<std::size_t>(namesake - set.tasks.begin())] = activity;
      continue;
    }
    const auto period = fitted_period(activity.releases());
    std::vector<std::size_t> near;
    for (std::size_t i = 0; period && i < set.tasks.size(); ++i) {
      if (std::abs(ratio(set.tasks[i].period, *period) - 1) <= 0.05) near.push_back(i);
    }
    if (near.size() == 1) by_period[near.front()].push_back(&activity);
  }
  for (const auto& [task, candidates] : by_period) {
    if (candidates.size() == 1) matches.emplace(task, *candidates.front());
  }
  return matches;
}

Intervals united(Intervals intervals) {
  std::ranges::sort(intervals, {}, [](const auto& each) { return each.first.ns; });
  Intervals result;
  for (const auto& [from, to] : intervals) {
    if (result.empty() || from > result.back().second) {
      result.emplace_back(from, to);
    } else {
      result.back().second = std::max(result.back().second, to);
    }
  }
  return result;
}

Duration length_of(const Intervals& intervals) {
  Duration sum;
  for (const auto& [from, to] : intervals) sum += to - from;
  return sum;
}

TracedJob job_of(const Frame& frame, Instant arrival, Duration origin) {
  Intervals running;
  Intervals pending;
  for (const Operation* operation : frame.operations) {
    running.emplace_back(operation->start - origin, operation->end - origin);
    pending.emplace_back(operation->enqueued - origin, operation->end - origin);
  }
  pending = united(std::move(pending));
  TracedJob job{.arrival = std::min(arrival - origin, pending.front().first),
                .finish = pending.back().second,
                .busy = united(std::move(running))};
  job.start = job.busy.front().first;
  job.execution = length_of(job.busy);
  job.queueing = length_of(pending) - job.execution;
  job.host = job.response() - length_of(pending);
  return job;
}

// A trace shows releases, and a bound counts from arrivals. Each arrival is put as late as its
// release and the next arrival allow, so no job is charged with lateness that it may not have had.
void add_jobs(const TaskSet& set, std::size_t index, const Activity& activity, Duration origin,
              std::vector<TracedJob>& all) {
  const Task& task = set.tasks[index];
  const Duration separation = task.released_by ? Duration{} : least_separation(task);
  std::vector<TracedJob> jobs;
  Instant next = Instant::never();
  for (std::size_t i = activity.frames.size(); i-- > 0;) {
    const Frame& frame = activity.frames[i];
    const Instant latest = std::min(frame.release, next - separation);
    const bool early = frame.release - latest > task.jitter;
    next = early ? frame.release - task.jitter : latest;
    jobs.push_back(job_of(frame, next, origin));
    jobs.back().task = index;
    jobs.back().early = early;
  }
  std::move(jobs.rbegin(), jobs.rend(), std::back_inserter(all));
}

TracedRun run_of(const TaskSet& set, const Trace& trace,
                 const std::map<std::size_t, std::string>& named) {
  Matches matches = match_ranges(set, trace, named);
  if (matches.empty()) matches = match_streams(set, trace);
  if (matches.empty()) {
    throw InputError(fmt::format(
        "no range or stream has the name or the period of a task. Say which range marks a task's "
        "jobs with --frame TASK=RANGE; {}",
        range_names(trace)));
  }
  std::vector<Activity> activities;
  Instant first = Instant::never();
  for (auto& [task, activity] : matches) {
    activity.name = set.tasks[task].name;
    leave_out_warm_up(activity);
    activities.push_back(activity);
    first = std::min(first, activity.frames.front().release - set.tasks[task].jitter);
  }
  TracedRun run{.card = printable(trace.card.name)};
  review(trace, activities, run.remarks);
  for (const auto& [task, activity] : matches) {
    add_jobs(set, task, activity, first - Instant{}, run.jobs);
  }
  if (trace.calls.empty()) {
    run.remarks.notes.emplace_back(
        "The trace has no launch calls, so queueing counts as host time, and any wait before a "
        "job's first operation is unseen.");
  }
  return run;
}

}  // namespace
}  // namespace importing

TracedRun traced_run(const TaskSet& set, const std::filesystem::path& trace,
                     const std::vector<std::string>& frames) {
  using namespace importing;
  const auto named = ranges_named(set, frames);
  return about(trace, [&] {
    const Contents contents = read_input(trace);
    if (!std::holds_alternative<Trace>(contents)) {
      throw InputError("this is not a trace from Kineto or Nsight Systems");
    }
    return run_of(set, std::get<Trace>(contents), named);
  });
}

}  // namespace takt
