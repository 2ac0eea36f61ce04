// Failures that leave CUDA in no state to go on. `./dev gpu-test` runs these last, each in a
// process of its own.
#include <atomic>

#include "cuda/runtime.hpp"
#include "gpu/card.hpp"
#include "gpu/workloads.hpp"
#include "support/check.hpp"

using namespace takt;
using namespace takt::testing;
using cuda::DeviceArray;

TEST_CASE("fatal: a stage that never ends reaches the application but does not hang stop" *
          doctest::skip()) {
  const DeviceArray<unsigned> launches(1);
  const cuda::MappedArray<int> keep_going(1);
  *keep_going.data() = 1;
  {
    std::atomic<bool> told = false;
    Executor executor(beside_urgent("wcet: 100us"), {.stop_timeout = 200_ms});
    executor.bind("mine", "work", [&](const Call& call) {
      launch_hang(call.stream, launches.data(), 10, keep_going.data());
    });
    executor.on_error([&](const RunError&) { told = true; });
    executor.bind_synthetic();
    executor.start();
    CHECK_CONTAINS(message_of([&] { executor.run_for(5_s); }), "mine/work has not ended");
    CHECK_THROWS_AS(executor.stop(), RunError);
    CHECK(told);
  }
  *keep_going.data() = 0;
  cuda::check(cudaDeviceSynchronize(), "in the test");
}

TEST_CASE("fatal: a CUDA error reaches the application" * doctest::skip()) {
  const DeviceArray<unsigned> launches(1);
  Executor executor(beside_urgent("wcet: 100us"));
  executor.bind("mine", "work",
                [&](const Call& call) { launch_crash(call.stream, launches.data(), 10); });
  executor.bind_synthetic();
  executor.start();
  const std::string message = message_of([&] { executor.run_for(5_s); });
  CHECK_CONTAINS(message, "mine/work");
  CHECK_CONTAINS(message, "illegal");
}
