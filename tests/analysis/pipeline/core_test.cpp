// A CPU core in the simulator.
#include "specs.hpp"
#include "support/check.hpp"
#include "support/transcript.hpp"

namespace takt {
namespace {

using testing::pipeline_set;

const char* const slow_to_wake =
    "policy: preemptive\nplatform: {base: ideal, cpu_wake_up: 1ms, signal_latency: 10us}";

TEST_CASE("a core is preempted at once, and stays in use while a thread wakes") {
  const TaskSet set = pipeline_set(R"(
  - {name: high, period: 50ms, offset: 2ms, priority: 2, stages: [{cpu: a, wcet: 3ms, core: 0}]}
  - {name: low, period: 50ms, priority: 1, stages: [{cpu: a, wcet: 5ms, core: 0}]})",
                                   slow_to_wake);
  const testing::Transcript run = testing::transcribe(set, 10_ms);
  CHECK(run.jobs_of(0).front().response() == 4_ms);
  CHECK(run.jobs_of(1).front().response() == 9_ms);
  CHECK(run.jobs_of(1).front().preemptions == 1);
}

TEST_CASE("a thread that busy-waits needs no waking, and yields to its equals only") {
  TaskSet set = pipeline_set(R"(
  - name: spinner
    period: 50ms
    priority: 2
    busy_wait: true
    stages: [{cpu: a, wcet: 1ms, core: 0}, {kernel: b, wcet: 10ms}, {cpu: c, wcet: 1ms, core: 0}]
  - {name: other, period: 50ms, offset: 3ms, priority: 2, stages: [{cpu: a, wcet: 2ms, core: 0}]})",
                             slow_to_wake);
  CHECK(worst_responses(set, {}, 10_ms) == std::vector{13'030_us, 3_ms});
  set.tasks[1].priority = 1;
  CHECK(worst_responses(set, {}, 10_ms) == std::vector{13'030_us, 12'030_us});
}

TEST_CASE("a CPU stage that faults runs again until its retries are used up") {
  const TaskSet set = pipeline_set(R"(
  - {name: t, period: 50ms, retries: 2, stages: [{cpu: a, wcet: 1ms}, {kernel: b, wcet: 9ms}]})");
  const testing::Transcript run = testing::transcribe(set, 10_ms, WithFaults<Scenario>(1, 0));
  REQUIRE(run.jobs_of(0, JobEnd::failed).size() == 1);
  CHECK(run.jobs.front().retries == 2);
  CHECK(run.jobs.front().response() == 3_ms);
}

}  // namespace
}  // namespace takt
