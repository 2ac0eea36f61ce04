#include "streams/account.hpp"

#include <algorithm>

namespace takt::streams {
namespace {

// A window that takes more steps than this to close is given up.
constexpr int most_steps = 20'000;

// Long-run demand is judged over this many of the longest period.
constexpr double long_run_periods = 2'000;

class Demand {
 public:
  Demand(const Account& account, Responses responses) : account_(account), responses_(responses) {}

  // The most time that `jobs` own jobs and all else can fill in a window of this length.
  Duration in(std::int64_t jobs, Duration length, Breakdown* parts = nullptr) const {
    const Stream& own = *account_.own;
    const double kernels = static_cast<double>(jobs) * static_cast<double>(own.kernel_runs());
    Duration total = times(account_.own_cost + own.gaps, static_cast<double>(jobs));
    for (const Rival& rival : account_.rivals) {
      Duration time = work_of(rival, length);
      if (rival.per_own_kernel) time = std::min(time, times(*rival.per_own_kernel, kernels));
      if (parts != nullptr) parts->rivals.push_back({rival.stream, 0, time});
      total += time;
    }
    total += worst_of(account_.blocking, kernels, length, parts ? &parts->blocking : nullptr);
    total += worst_of(account_.starving, kernels, length, parts ? &parts->starving : nullptr);

    if (account_.absence.length == Duration{}) return total;
    // A process that runs out of work loses the rest of its turn.
    const std::int64_t turns = ceil_div(total, account_.absence.after) + jobs * own.launches - 1;
    const Duration absences = times(account_.absence.length, static_cast<double>(turns));
    if (parts != nullptr) parts->absences = absences;
    return total + absences;
  }

  bool outgrows_time() const {
    Duration longest = *account_.own->period;
    for (const Rival& rival : account_.rivals) {
      longest = std::max(longest, rival.stream->period.value_or(Duration{}));
    }
    const Duration length = std::min(times(longest, long_run_periods), times(endless, 0.5));
    return in(floor_div(length, *account_.own->period), length) > length;
  }

 private:
  // A busy period begins with nothing pending. Any other window can begin in the middle of a job.
  Duration work_of(const Rival& rival, Duration length) const {
    const Stream& stream = *rival.stream;
    if (rival.per_job == Duration{}) return {};
    if (account_.argument == Argument::busy_period) {
      return times(rival.per_job,
                   static_cast<double>(ceil_div(length + stream.jitter, *stream.period)));
    }
    const std::optional<Duration>& response = responses_[stream.task];
    if (!response) return endless;
    const Duration reach = length + *response - std::min(*response, rival.per_job);
    const std::int64_t whole = floor_div(reach, *stream.period);
    return times(rival.per_job, static_cast<double>(whole)) +
           std::min(rival.per_job, reach - *stream.period * whole);
  }

  Duration worst_of(const std::vector<Obstacle>& obstacles, double kernels, Duration length,
                    std::vector<Share>* shares) const {
    Duration total{};
    double room = kernels;
    for (const Obstacle& obstacle : obstacles) {
      if (room <= 0) break;
      double units = std::min(room, kernels * obstacle.per_kernel);
      if (const std::optional<Duration>& response = responses_[obstacle.stream->task]) {
        const std::int64_t jobs = ceil_div(length + *response, *obstacle.stream->period);
        units = std::min(units, static_cast<double>(jobs) * obstacle.per_job);
      }
      const Duration time = times(obstacle.time, units);
      if (shares != nullptr) shares->push_back({obstacle.stream, obstacle.case_index, time});
      total = std::min(endless, total + time);
      room -= units;
    }
    return total;
  }

  const Account& account_;
  Responses responses_;
};

}  // namespace

std::optional<Window> worst_window(const Account& account, Responses responses, Duration limit) {
  const Demand demand(account, responses);
  const Stream& own = *account.own;
  Window worst;
  Duration length = 1_ns;
  std::int64_t jobs = 1;
  for (int step = 1; step < most_steps; ++step) {
    const Duration filled = demand.in(jobs, length);
    const Duration response = filled + own.jitter - *own.period * (jobs - 1);
    if (response > limit || filled >= endless) return std::nullopt;
    // Most windows close at once, so only the others are checked for overload.
    if (step == 16 && demand.outgrows_time()) return std::nullopt;
    if (filled > length) {
      length = filled;
      continue;
    }
    if (response > worst.response) worst = {response, jobs, length};
    // A window that begins at a release holds no other job of a task that the host paces.
    const bool alone = own.one_at_a_time && account.argument != Argument::busy_period;
    if (alone || response <= *own.period) return worst;
    ++jobs;
  }
  return std::nullopt;
}

Breakdown break_down(const Account& account, Responses responses, const Window& window) {
  Breakdown parts;
  Demand(account, responses).in(window.jobs, window.length, &parts);
  return parts;
}

}  // namespace takt::streams
