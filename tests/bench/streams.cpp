// How long the analysis and the simulation of plain streams take.
#include <fmt/core.h>

#include <chrono>

#include "support/random_streams.hpp"
#include "takt/analysis.hpp"
#include "takt/simulator.hpp"

using namespace takt;

namespace {

// Shaped tasks of distinct priorities, on a card with a channel and a level for each.
TaskSet many_tasks(std::size_t count, double load) {
  TaskSet set{.platform = *preset_platform("h100"), .policy = Policy::streams};
  set.platform.stream_channels = set.platform.stream_levels = 0;
  for (std::uint64_t seed = 0; set.tasks.size() < count; ++seed) {
    Task task = testing::random_streams(seed, {.platform = set.platform, .plain = true}).tasks[0];
    Duration wcet{};
    for (const Stage& stage : task.stages) wcet += stage.wcet;
    task.name = std::to_string(seed);
    task.deadline = task.period = scaled_up(wcet, static_cast<double>(count) / load);
    task.priority = static_cast<int>(1'000'000 - task.period.ns / 10'000);
    set.tasks.push_back(std::move(task));
  }
  return set;
}

template <class Action>
double milliseconds(Action action) {
  double least = 1e9;
  for (int run = 0; run < 3; ++run) {
    const auto start = std::chrono::steady_clock::now();
    action();
    const std::chrono::duration<double, std::milli> took = std::chrono::steady_clock::now() - start;
    least = std::min(least, took.count());
  }
  return least;
}

}  // namespace

int main() {
  fmt::print("tasks  load  analyze (ms)  simulate 1 s (ms)\n");
  for (const std::size_t count : {6, 32, 100}) {
    for (const double load : {0.1, 0.3, 0.6}) {
      const TaskSet set = many_tasks(count, load);
      fmt::print("{:5}  {:4}  {:12.2f}  {:17.1f}\n", count, load,
                 milliseconds([&] { analyze(set); }),
                 milliseconds([&] { worst_responses(set, Scenario{}, 1_s); }));
    }
  }
}
