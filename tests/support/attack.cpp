#include "support/attack.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <limits>

#include "support/adversary.hpp"
#include "takt/chain_meter.hpp"
#include "takt/simulator.hpp"
#include "takt/spec.hpp"

namespace takt::testing {
namespace {

// Each vector is by task, and `worst` then has the reaction time and the data age of each chain.
struct Extremes {
  std::vector<Duration> worst{};
  std::vector<Duration> best{};
  std::vector<Instant> events{};  // the first few
};

class Meter : public ChainMeter {
 public:
  Meter(const TaskSet& set, Instant horizon, Method method)
      : ChainMeter(set, horizon),
        judged_until_(method == Method::exact ? horizon : Instant::never()),
        seen_{std::vector<Duration>(set.tasks.size()),
              std::vector<Duration>(set.tasks.size(), Duration{INT64_MAX})} {
    seen_.events.reserve(most_events);
  }

  void on_turn(const Turn& turn) override {
    if (seen_.events.size() == most_events) return;
    seen_.events.push_back(turn.start);
    seen_.events.push_back(turn.end);
  }

  void on_job(const Job& job) override {
    ChainMeter::on_job(job);
    any_failed_ = any_failed_ || job.end == JobEnd::failed;
    if (job.end == JobEnd::dropped) return;
    seen_.worst[job.task] = std::max(seen_.worst[job.task], job.response());
    if (job.end == JobEnd::failed || job.finish >= judged_until_) return;
    seen_.best[job.task] = std::min(seen_.best[job.task], job.response());
  }

  // The bounds of chains assume that no job fails.
  Extremes extremes() && {
    for (const ChainTimes& chain : times()) {
      seen_.worst.push_back(any_failed_ ? Duration{} : chain.reaction);
      seen_.worst.push_back(any_failed_ ? Duration{} : chain.data_age);
    }
    return std::move(seen_);
  }

 private:
  static constexpr std::size_t most_events = 48;

  Instant judged_until_;  // exact best cases count on arrivals that never stop
  Extremes seen_;
  bool any_failed_ = false;
};

// A set with what the analysis says of it.
struct Target {
  Target(TaskSet of, const Attack& how)
      : set(std::move(of)), plan(lower(set)), bounds(how.bounds(set)) {
    for (const TaskBound& task : bounds.tasks) limits.push_back(task.worst);
    for (const ChainBound& chain : bounds.chains) {
      limits.push_back(chain.reaction);
      limits.push_back(chain.data_age);
    }
  }

  Extremes run(const Scenario& scenario, int periods) const {
    Duration duration{};
    for (const Task& task : set.tasks) {
      const int to_settle = set.chains.empty() && task.arrival == Arrival::sporadic ? 0 : 3;
      duration =
          std::max(duration, task.offset + task.jitter + task.period * (periods + to_settle));
    }
    Meter meter(set, Instant{} + duration, bounds.method);
    simulate(set, plan, scenario, duration, meter);
    return std::move(meter).extremes();
  }

  // "" if the run kept within every bound.
  std::string broken_by(const Extremes& seen) const {
    for (std::size_t i = 0; i < limits.size(); ++i) {
      const bool task = i < set.tasks.size();
      if (task && seen.best[i] < bounds.tasks[i].best) return set.tasks[i].name + " was too quick";
      if (!limits[i] || seen.worst[i] <= *limits[i]) continue;
      return fmt::format("{} took {} ns, and its bound is {} ns",
                         task ? set.tasks[i].name : "a chain", seen.worst[i].ns, limits[i]->ns);
    }
    return {};
  }

  // The share of the delay that the bound allows. With the victim's own work counted too, a climb
  // would only make that longer.
  double height_of(std::size_t victim, const Extremes& seen) const {
    Duration own{};
    if (victim < set.tasks.size()) {
      for (const Case& of : plan.cases_of(victim)) own += of.wcet;
    }
    if (own >= *limits[victim]) own = {};
    return ratio(seen.worst[victim] - own, *limits[victim] - own);
  }

  TaskSet set;
  Plan plan;
  Bounds bounds;
  std::vector<std::optional<Duration>> limits;  // in the order of Extremes::worst
};

class Climb {
 public:
  Climb(Target target, std::size_t victim, const Attack& how, Dice& dice)
      : how_(how),
        dice_(dice),
        victim_(victim),
        target_(std::move(target)),
        adversary_(target_.set, dice) {}

  double height() const { return height_; }
  Duration response() const { return seen_.worst[victim_]; }

  // Returns what the run broke, or "".
  std::string step() {
    if (how_.varies_set && has_run() && dice_.one_in(4)) return change_set();
    Adversary next = adversary_;
    for (bool more = has_run(); more; more = dice_.one_in(2)) {
      next.mutate(target_.set, seen_.events, dice_);
    }
    if (climbs(target_, next)) adversary_ = std::move(next);
    return broken_;
  }

 private:
  bool has_run() const { return !seen_.worst.empty(); }

  std::string change_set() {
    TaskSet set = target_.set;
    vary(set, dice_);
    Target next(std::move(set), how_);
    if (climbs(next, adversary_)) target_ = std::move(next);
    return broken_;
  }

  bool climbs(const Target& target, const Adversary& adversary) {
    if (!target.limits[victim_]) return false;
    Extremes seen = target.run(adversary, how_.periods);
    broken_ = target.broken_by(seen);
    if (!broken_.empty()) broken_ += ", in\n" + to_yaml(target.set);
    const double height = target.height_of(victim_, seen);
    if (height < height_) return false;
    height_ = height;
    seen_ = std::move(seen);
    return true;
  }

  const Attack& how_;
  Dice& dice_;
  std::size_t victim_;
  Target target_;
  Adversary adversary_;
  Extremes seen_;
  double height_ = std::numeric_limits<double>::lowest();
  std::string broken_;
};

void attack(const TaskSet& set, std::uint64_t seed, const Attack& how, Tally& tally) {
  Dice dice(mix(seed));
  TaskSet start = set;
  while (how.varies_set && !dice.one_in(3)) vary(start, dice);
  Target target(std::move(start), how);
  std::vector<std::size_t> victims;
  for (std::size_t i = 0; i < target.limits.size(); ++i) {
    if (target.limits[i]) victims.push_back(i);
  }
  if (victims.empty()) return;
  ++tally.sets;
  const std::size_t victim = victims[dice.from(0, std::ssize(victims) - 1)];
  tally.chains += victim >= set.tasks.size() ? 1 : 0;
  Climb climb(std::move(target), victim, how, dice);
  // A set whose victim ends up just short of its bound gets as many runs again.
  for (int i = 0; i < how.runs || (i < 2 * how.runs && climb.height() > 0.9); ++i) {
    ++tally.runs;
    const std::string broken = climb.step();
    if (broken.empty()) continue;
    if (tally.broken++ == 0) tally.first_break = fmt::format("seed {}: {}", seed, broken);
    return;
  }
  tally.close += climb.height() >= 0.9 ? 1 : 0;
  tally.reached += climb.height() == 1 ? 1 : 0;
}

}  // namespace

Tally attack_sets(std::int64_t count, std::uint64_t seed,
                  const std::function<TaskSet(std::uint64_t)>& make, const Attack& how) {
  Tally tally;
  for (std::int64_t i = 0; tally.sets < count && i < 4 * count; ++i) {
    const std::uint64_t own = draw(seed, i) >> 24U;
    attack(make(own), own, how, tally);
  }
  return tally;
}

Duration worst_found(const TaskSet& set, std::size_t task, int runs) {
  const Attack how{.varies_set = false, .bounds = [](const TaskSet& of) {
                     return Bounds{.tasks = {of.tasks.size(), TaskBound{Duration{INT64_MAX}}}};
                   }};
  Dice dice(task);
  Climb climb(Target(set, how), task, how, dice);
  for (int i = 0; i < runs; ++i) climb.step();
  return climb.response();
}

}  // namespace takt::testing
