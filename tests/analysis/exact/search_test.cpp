#include <algorithm>
#include <utility>

#include "support/check.hpp"
#include "support/periodic_sets.hpp"
#include "support/transcript.hpp"
#include "takt/spec.hpp"
#include "takt/witness.hpp"

using namespace takt;
using namespace takt::testing;

namespace {

TaskSet with_epochs(std::uint64_t seed) {
  TaskSet set = periodic_set(seed, 5, 4_ns);
  Dice dice(~seed);
  set.platform.epoch = dice.from(16_ns, 150_ns);
  set.platform.epoch_gap = dice.from({}, 4_ns);
  if (dice.one_in(4)) set.tasks[0].stages[0].bcet = {};
  return set;
}

// `low` blocks `high` only if `middle` takes less than its wcet.
TaskSet anomaly() {
  return parse_specs(R"(
platform: ideal
policy: non-preemptive
tasks:
  - {name: high, period: 20us, offset: 3us, deadline: 4us, arrival: periodic, priority: 3,
     stages: [{kernel: a, wcet: 2us, bcet: 2us}]}
  - {name: middle, period: 20us, arrival: periodic, priority: 2,
     stages: [{kernel: b, wcet: 3us, bcet: 1us}]}
  - {name: low, period: 20us, arrival: periodic, priority: 1,
     stages: [{kernel: c, wcet: 8us, bcet: 8us}]})",
                     "test.yaml")
      .front();
}

}  // namespace

TEST_CASE("no simulated job falls outside the exact range, with epochs too") {
  int searched = 0;
  for (int seed = 0; seed < 1500; ++seed) {
    const TaskSet set = with_epochs(seed);
    const Bounds bounds = analyze(set);
    if (bounds.method != Method::exact) continue;
    ++searched;
    bool inside = true;
    for (const Job& job : transcribe(set, 8_us, RandomScenario(seed)).jobs) {
      const TaskBound& bound = bounds.tasks[job.task];
      inside = inside && bound.best <= job.response() && job.response() <= bound.worst;
    }
    INFO(to_yaml(set));
    REQUIRE(inside);
  }
  CHECK(searched > 900);
}

TEST_CASE("an epoch's gap is charged once in a short busy period, not at each stage") {
  TaskSet set = anomaly();
  const Duration without = *analyze(set).tasks[2].worst;
  set.platform.epoch = 1_ms;
  set.platform.epoch_gap = 100_ns;
  CHECK(analyze(set).tasks[2].worst == without + 100_ns);
}

TEST_CASE("the terms of an exact bound add up to it") {
  for (int seed = 0; seed < 300; ++seed) {
    const TaskSet set = with_epochs(seed);
    const Bounds bounds = analyze(set);
    for (std::size_t i = 0; i < set.tasks.size(); ++i) {
      Duration sum{};
      for (const Term& term : explain(set, i).terms) sum += term.time;
      INFO(to_yaml(set), "task ", i);
      REQUIRE(sum == bounds.tasks[i].worst.value_or(Duration{}));
    }
  }
}

TEST_CASE("a witness shows a miss that worst-case times alone do not") {
  const TaskSet set = anomaly();
  CHECK(worst_responses(set, Scenario{}, 1_ms)[0] == 2_us);
  const Replay replay(set, find_witness(set).value());
  CHECK(worst_responses(set, replay, replay.duration())[0] == 10_us - 1_ns);
}

TEST_CASE(
    "every set that can miss has a witness, which survives its file and replays to the step") {
  int shown = 0;
  for (int seed = 0; seed < 1500; ++seed) {
    TaskSet set = periodic_set(seed, 5, 4_ns);
    // Without ties, which the simulator breaks only one way.
    set.order = Order::priority;
    for (Task& task : set.tasks) task.priority = static_cast<int>(&task - set.tasks.data());
    INFO(to_yaml(set));
    const auto witness = find_witness(set);
    const Bounds bounds = analyze(set, {.method = Method::exact});
    if (bounds.method == Method::exact) REQUIRE(witness.has_value() != schedulable(set, bounds));
    if (!witness) continue;
    ++shown;
    REQUIRE(parse_witness(set, to_text(set, *witness), "witness") == *witness);
    const Replay replay(set, *witness);
    const Transcript run = transcribe(set, replay.duration(), replay);
    REQUIRE(std::ranges::all_of(*witness, [&](const Step& step) {
      return std::ranges::any_of(run.turns, [&](const Turn& turn) {
        return turn.start == step.start && turn.end == step.end &&
               std::cmp_equal(turn.case_index, step.case_index);
      });
    }));
  }
  CHECK(shown > 300);
}

TEST_CASE("a witness that the set does not allow is refused with its line") {
  TaskSet set = anomaly();
  const std::string text = to_text(set, find_witness(set).value());
  const auto refusal = [&](const std::string& of) {
    return message_of([&] { parse_witness(set, of, "w.txt"); });
  };
  CHECK_CONTAINS(refusal("tasks: []"), "w.txt:1: not a schedule");
  CHECK_CONTAINS(refusal(text + "1 2 three\n"), "w.txt:6: expected eight");
  set.tasks[1].stages[0].bcet = 3_us;
  CHECK_CONTAINS(refusal(text), "w.txt:3: the time is not between");
  set.tasks[1].name = "renamed";
  CHECK_CONTAINS(refusal(text), "w.txt:3: this task set has no such stage");
}

TEST_CASE("auto says why it fell back, and exact refuses") {
  const auto check_refused = [](const TaskSet& set, const char* why) {
    const Bounds bounds = analyze(set);
    CHECK(bounds.method == Method::sporadic);
    CHECK_CONTAINS(bounds.assumptions.at(0), why);
    CHECK_CONTAINS(message_of([&] { analyze(set, {.method = Method::exact}); }), why);
  };
  TaskSet set = anomaly();
  set.tasks[2].retries = 1;
  check_refused(set, "low has retries");

  set = anomaly();
  set.tasks[0].period = 1'000'003_ns;
  set.tasks[1].period = 1'000'033_ns;
  check_refused(set, "cannot repeat before");
}

TEST_CASE("a search that explodes stops at its budget, or at its memory limit") {
  TaskSet set{.name = "wide", .policy = Policy::non_preemptive};
  for (int i = 0; i < 24; ++i) {
    set.tasks.push_back({.period = 1_s,
                         .deadline = 1_s,
                         .jitter = 1_ms,
                         .arrival = Arrival::periodic,
                         .priority = i,
                         .stages = {{.wcet = 10_us}}});
  }
  CHECK_CONTAINS(analyze(set).assumptions.at(0), "cannot be searched exactly");
  CHECK_CONTAINS(
      message_of([&] { analyze(set, {.method = Method::exact, .memory_limit = mebibytes(8)}); }),
      "memory limit of 8MiB");
}
