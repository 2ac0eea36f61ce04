// The simulator attacks the bounds of random pipelines.
#include <algorithm>
#include <cstdlib>

#include "support/check.hpp"
#include "support/random_pipelines.hpp"
#include "takt/analysis.hpp"
#include "takt/chain_meter.hpp"
#include "takt/simulator.hpp"
#include "takt/spec.hpp"

namespace takt {
namespace {

using testing::RandomSetOptions;

class Extremes : public ChainMeter {
 public:
  Extremes(const TaskSet& set, Instant horizon)
      : ChainMeter(set, horizon),
        worst(set.tasks.size()),
        best(set.tasks.size(), Duration{INT64_MAX}) {}

  void on_job(const Job& job) override {
    ChainMeter::on_job(job);
    any_failed = any_failed || job.end == JobEnd::failed;
    if (job.end != JobEnd::dropped) worst[job.task] = std::max(worst[job.task], job.response());
    if (job.end == JobEnd::completed) best[job.task] = std::min(best[job.task], job.response());
  }

  std::vector<Duration> worst;
  std::vector<Duration> best;
  bool any_failed = false;
};

// Stages end early and suspensions vanish at random. Faults come often, and in every other run
// never exhaust the retries.
class Adversary : public RandomScenario {
 public:
  explicit Adversary(std::uint64_t seed) : RandomScenario(seed), seed_(seed) {}

  bool faults(std::size_t case_index, std::int64_t job, int retries_left) const override {
    return (retries_left > 0 || seed_ % 2 == 0) &&
           draw(seed_, case_index, job, retries_left) % 2 == 0;
  }

 private:
  std::uint64_t seed_;
};

struct Tally {
  int tasks = 0;
  int reached = 0;  // to within a tenth
  int chains = 0;
};

// Returns what the run exceeded, or "".
std::string attack(const TaskSet& set, const Bounds& bounds, std::uint64_t seed, Tally& tally) {
  const Duration duration = 40 * std::ranges::max(set.tasks, {}, &Task::period).period;
  Extremes run(set, Instant{} + duration);
  simulate(set, lower(set), Adversary(seed), duration, run);
  for (std::size_t i = 0; i < set.tasks.size(); ++i) {
    const TaskBound& bound = bounds.tasks[i];
    if (run.best[i] < bound.best) return "the best case of " + set.tasks[i].name;
    if (!bound.worst) continue;
    ++tally.tasks;
    if (10 * run.worst[i] >= 9 * *bound.worst) ++tally.reached;
    if (run.worst[i] > *bound.worst) {
      return set.tasks[i].name + ": " + std::to_string(run.worst[i].ns) + " > " +
             std::to_string(bound.worst->ns);
    }
  }
  if (set.chains.empty() || run.any_failed) return "";
  const ChainTimes times = run.times().front();
  const ChainBound& bound = bounds.chains.front();
  if (bound.reaction && times.outputs > 0) ++tally.chains;
  if (bound.reaction && times.reaction > *bound.reaction) return "the reaction time";
  if (bound.data_age && times.data_age > *bound.data_age) return "the data age";
  return "";
}

// TAKT_EFFORT multiplies the number of sets, for a longer hunt.
void attack_sets(int sets, const std::function<TaskSet(std::uint64_t)>& make) {
  const char* effort = std::getenv("TAKT_EFFORT");
  const std::uint64_t count = static_cast<std::uint64_t>(sets) * (effort ? std::stoull(effort) : 1);
  Tally tally;
  for (std::uint64_t seed = 0; seed < count; ++seed) {
    const TaskSet set = make(seed);
    const Bounds bounds = analyze(set);
    for (std::uint64_t run = 0; run < 2; ++run) {
      const std::string exceeded = attack(set, bounds, 2 * seed + run, tally);
      if (!exceeded.empty()) FAIL("run ", run, " exceeds ", exceeded, " in\n", to_yaml(set));
    }
  }
  // The attack means little unless most sets have bounds and some runs come close to them.
  CHECK(tally.tasks > 2 * sets);
  CHECK(tally.reached > tally.tasks / 50);
  CHECK(tally.chains > sets / 5);
}

RandomSetOptions tiny_pipelines() {
  return {.most_stages = 5, .shortest_period = 40_ns, .longest_period = 240_ns};
}

TEST_CASE("no simulated pipeline or chain exceeds its bound under the dispatch loop") {
  attack_sets(1200, [](auto seed) { return testing::random_pipelines(seed, tiny_pipelines()); });
}

TEST_CASE(
    "no simulated pipeline exceeds its bound in sets small enough to reach their worst cases") {
  RandomSetOptions options = tiny_pipelines();
  options.most_tasks = 3;
  options.most_load = 1.3;
  options.shortest_period = 12_ns;
  options.longest_period = 60_ns;
  attack_sets(1200, [&](auto seed) { return testing::random_pipelines(~seed, options); });
}

// Tasks that contend for one resource and suspend on cores of their own, with no overheads. Their
// bounds are often reached, so a slip of one job in any count shows.
TaskSet suspending_tasks(std::uint64_t seed) {
  testing::Dice dice(seed);
  TaskSet set{.name = "suspending", .policy = Policy::non_preemptive};
  const bool on_core = dice.one_in(2);
  if (!on_core && dice.one_in(2)) set.order = dice.one_in(3) ? Order::fifo : Order::edf;
  const std::int64_t tasks = dice.from(2, 3);
  for (std::int64_t i = 0; i < tasks; ++i) {
    Task task{.name = "t" + std::to_string(i), .priority = static_cast<int>(tasks - i)};
    Duration total{};
    bool shared = dice.one_in(2);
    for (std::int64_t s = dice.from(shared ? 1 : 2, 4); s > 0; --s, shared = !shared) {
      Stage stage{.name = "s" + std::to_string(s), .kind = StageKind::cpu};
      total += stage.wcet = dice.from(1_ns, 3_ns * (i + 1));
      if (shared && on_core) stage.core = 0;
      if (shared && !on_core) stage.kind = StageKind::kernel;
      task.stages.push_back(stage);
    }
    task.deadline = task.period = total * (i + 1) + dice.from(1_ns, 12_ns);
    set.tasks.push_back(task);
  }
  set.chains.push_back({.name = "chain", .tasks = {0, 1}});
  return set;
}

TEST_CASE("no simulated task that suspends exceeds its bound") {
  attack_sets(2000, suspending_tasks);
}

TEST_CASE("no simulated pipeline or chain exceeds its bound on plain streams or in partitions") {
  attack_sets(200, testing::random_stream_pipelines);
}

TEST_CASE("a pipeline's terms add up to its bound, and a missing bound has a reason") {
  for (std::uint64_t seed = 0; seed < 400; ++seed) {
    const TaskSet set = testing::random_pipelines(seed, tiny_pipelines());
    const Bounds bounds = analyze(set);
    for (std::size_t i = 0; i < set.tasks.size(); ++i) {
      if (set.tasks[i].best_effort) continue;
      CAPTURE(seed);
      Duration total{};
      for (const Term& term : explain(set, i).terms) total += term.time;
      CHECK(total == bounds.tasks[i].worst.value_or(Duration{}));
      CHECK(bounds.tasks[i].reason.empty() == bounds.tasks[i].worst.has_value());
    }
  }
}

}  // namespace
}  // namespace takt
