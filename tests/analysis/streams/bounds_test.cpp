// Bounds on plain streams against the simulator, recordings and small cases worked by hand.
#include <cstdlib>
#include <numeric>
#include <sstream>

#include "support/check.hpp"
#include "support/paths.hpp"
#include "support/random_streams.hpp"
#include "support/transcript.hpp"
#include "takt/analysis.hpp"
#include "takt/files.hpp"
#include "takt/spec.hpp"

using namespace takt;
using namespace takt::testing;

namespace {

// On a host that never stalls, so that the figures are the GPU's alone.
TaskSet example(const std::string& name) {
  TaskSet set = load_spec(source_path("examples/streams/" + name + ".yaml"));
  set.platform.signal_latency = {};
  return set;
}

TaskSet times_only(TaskSet set) {
  for (Task& task : set.tasks) {
    for (Stage& stage : task.stages) stage.shape = {}, stage.load = Load::unknown;
  }
  return set;
}

std::string joined(const std::vector<std::string>& sentences) {
  return std::accumulate(sentences.begin(), sentences.end(), std::string{});
}

struct Attack {
  int bounded = 0;
  int close = 0;  // came within a fifth of the bound

  void on(const TaskSet& set, int runs, Duration duration) {
    const Bounds bounds = analyze(set);
    std::vector<Duration> worst(set.tasks.size());
    for (int run = 0; run < runs; ++run) {
      const auto seed = static_cast<std::uint64_t>(run);
      const Transcript transcript =
          run == 0 ? transcribe(set, duration)
                   : transcribe(set, duration, WithFaults<RandomScenario>(0.5, seed, seed));
      for (const Job& job : transcript.jobs) {
        if (job.end != JobEnd::completed) continue;
        worst[job.task] = std::max(worst[job.task], job.response());
        if (job.response() < bounds.tasks[job.task].best) FAIL_CHECK("too quick in ", set.name);
      }
    }
    for (std::size_t i = 0; i < worst.size(); ++i) {
      if (!bounds.tasks[i].worst) continue;
      INFO(set.name, ", task ", i);
      CHECK(worst[i] <= *bounds.tasks[i].worst);
      ++bounded;
      close += ratio(worst[i], *bounds.tasks[i].worst) > 0.8 ? 1 : 0;
    }
  }
};

// The numbers of the list that follows `key` in a line of JSON.
std::vector<Duration> times_at(const std::string& line, const std::string& key) {
  std::istringstream list(line.substr(line.find('[', line.find(key))));
  std::vector<Duration> times;
  char before = 0;
  for (std::int64_t ns = 0; list >> before && before != ']' && list >> ns;) times.push_back({ns});
  return times;
}

}  // namespace

TEST_CASE("no simulated job on streams exceeds its bound") {
  const char* wanted = std::getenv("TAKT_RANDOM_SETS");
  const std::uint64_t sets = wanted != nullptr ? std::stoull(wanted) : 500;
  Attack attack;
  for (std::uint64_t seed = 0; seed < sets; ++seed) attack.on(random_streams(seed), 4, 100_ms);
  // The attack means something only if many bounds exist and some are nearly reached.
  CHECK(attack.bounded > 3 * sets / 2);
  CHECK(attack.close > sets / 10);
}

TEST_CASE("nor does one on a card of full size, or on any preset") {
  Attack attack;
  for (std::uint64_t seed = 0; seed < 60; ++seed) {
    TaskSet set = random_streams(seed, {.platform = preset_platform("h100")});
    attack.on(set, 2, 50_ms);
    set.platform = *preset_platform(seed % 2 == 0 ? "ideal" : "assumed");
    attack.on(seed % 2 == 0 ? set : times_only(set), 2, 50_ms);
  }
  CHECK(attack.bounded > 100);
}

TEST_CASE("no recorded job on streams exceeds its bound, with shapes or without") {
  std::istringstream lines(read_file(source_path("tests/data/h100-streams.jsonl"), mebibytes(1)));
  int bounded = 0;
  for (const TaskSet& set : load_specs(source_path("tests/data/h100-streams.yaml"))) {
    std::string line;
    std::getline(lines, line);
    const std::vector<Duration> worst = times_at(line, "observed_max_ns");
    REQUIRE(worst.size() == set.tasks.size());
    for (const Bounds& bounds : {analyze(set), analyze(times_only(set))}) {
      for (std::size_t i = 0; i < worst.size(); ++i) {
        if (!bounds.tasks[i].worst) continue;
        INFO(set.name, ", task ", i);
        CHECK(*bounds.tasks[i].worst >= worst[i]);
        ++bounded;
      }
    }
  }
  CHECK(bounded >= 30);
}

TEST_CASE("the urgent task of each example is bounded within 15% of its simulated worst") {
  for (const std::string name : {"long-blocks", "kernel-boundaries"}) {
    INFO(name);
    const TaskSet set = example(name);
    const Duration bound = analyze(set).tasks[0].worst.value();
    const Duration worst = worst_responses(set, Scenario{}, 400_ms)[0];
    CHECK(bound >= worst);
    CHECK(ratio(bound, worst) < 1.15);
  }
}

TEST_CASE("the sum of the kernels' times alone is no bound") {
  const TaskSet set = example("wasted-waves");
  Duration sum{};
  for (const Case& of : lower(set).cases) sum += of.wcet + set.platform.stream_gap;
  const Duration worst = worst_responses(set, Scenario{}, 1_ms).back();
  CHECK(ratio(worst, sum) > 1.5);
  CHECK(analyze(set).tasks.back().worst >= worst);
}

TEST_CASE("small grids are schedulable side by side at a load above 1") {
  TaskSet set = example("side-by-side");
  const Bounds bounds = analyze(set);
  CHECK(schedulable(set, bounds));
  CHECK(bounds.tasks[1].worst < scaled_up(7_ms, set.platform.compute_slowdown) + 100_us);

  set.tasks[1].stages[0].shape.blocks = 2000;
  const TaskBound crowded = analyze(set).tasks[1];
  CHECK(!crowded.worst);
  CHECK_CONTAINS(crowded.reason, "190% of the GPU");
}

TEST_CASE("streams beyond the channels have no bound, and are told what to change") {
  TaskSet set = example("channels");
  const TaskBound urgent = analyze(set).tasks.back();
  CHECK(!urgent.worst);
  CHECK_CONTAINS(urgent.reason, "9 streams share 8 channels");
  CHECK_CONTAINS(urgent.reason, "CUDA_DEVICE_MAX_CONNECTIONS=32");
  set.platform.stream_channels = 32;
  CHECK(analyze(set).tasks.back().worst.value() < 200_us);
}

TEST_CASE("times alone give a bound in any order, and the result says what it assumes") {
  TaskSet set = parse_specs(R"(
    platform: ideal
    policy: streams
    tasks:
      - {name: a, period: 10ms, stages: [{kernel: k, wcet: 1ms}]}
      - {name: b, period: 20ms, stages: [{kernel: k, wcet: 2ms}]})",
                            "test")
                    .front();
  CHECK(analyze(set).tasks[0].worst == 3_ms);
  set.platform = *preset_platform("h100");
  const Bounds bounds = analyze(set);
  CHECK(bounds.tasks[0].worst == 6_ms + set.platform.signal_latency + set.platform.launch_cost);
  CHECK_CONTAINS(joined(bounds.assumptions), "at most 2 times its wcet");

  set.tasks[1].best_effort = true;
  CHECK_CONTAINS(analyze(set).tasks[0].reason, "best-effort blocks get in");
}

TEST_CASE("an explanation names the missing fact that costs most") {
  TaskSet set = example("kernel-boundaries");
  CHECK(explain(set, 0).notes.size() == 1);
  set.tasks[1].stages[0].shape.block_time.reset();
  CHECK_CONTAINS(joined(explain(set, 0).notes), "'block_time' of bulk's kernels");
  CHECK_CONTAINS(joined(explain(times_only(set), 0).notes), "'blocks'");
}

TEST_CASE("the terms of an explanation on streams add up to the bound") {
  for (std::uint64_t seed = 0; seed < 150; ++seed) {
    const TaskSet set = random_streams(seed);
    const Bounds bounds = analyze(set);
    for (std::size_t i = 0; i < set.tasks.size(); ++i) {
      Duration sum{};
      for (const Term& term : explain(set, i).terms) sum += term.time;
      INFO(set.name, ", task ", i);
      CHECK(sum == bounds.tasks[i].worst.value_or(Duration{}));
    }
  }
}

TEST_CASE("processes are charged their work, or their turns if that is less") {
  TaskSet set = example("processes");
  const Bounds light = analyze(set);
  CHECK(schedulable(set, light));
  CHECK(light.tasks[0].worst > 15_ms);
  CHECK_CONTAINS(joined(light.assumptions), "take turns");

  // The others now never run out of work.
  for (std::size_t i = 1; i < set.tasks.size(); ++i) set.tasks[i].stages[0].wcet = 40_ms;
  set.tasks[0].stages[0].wcet = 500_us;
  const Duration bound = analyze(set).tasks[0].worst.value();
  CHECK(bound == 500_us + set.platform.launch_latency +
                     3 * (set.platform.launch_cost + set.platform.time_slice));
}

TEST_CASE("the longest times that a spec may have do not overflow on streams") {
  TaskSet set = example("kernel-boundaries");
  for (Task& task : set.tasks) task.period = task.deadline = 1'000'000_s;
  set.tasks[1].stages[0].wcet = 900'000_s;
  set.tasks[1].stages[0].shape.block_time.reset();
  const Bounds bounds = analyze(set);
  CHECK(!bounds.tasks[0].worst);
  CHECK(!bounds.tasks[1].worst);
}
