#include <fmt/core.h>

#include <algorithm>

#include "command.hpp"
#include "progress.hpp"
#include "run_json.hpp"
#include "run_output.hpp"
#include "spec_arguments.hpp"
#include "takt/display.hpp"
#include "takt/error.hpp"
#include "takt/recorder.hpp"
#include "takt/simulator.hpp"

namespace takt::cli {
namespace {

constexpr double max_simulated_cases = 2e10;

struct Options {
  SpecArguments specs;
  Duration duration{};
  bool random = false;
  std::uint64_t seed = 1;
  double faults = 0;
  bool stages = false;
  bool json = false;
  std::string output;
};

class RecorderWithProgress : public Recorder {
 public:
  RecorderWithProgress(const TaskSet& set, std::size_t kept, Duration duration)
      : Recorder(set, kept), duration_(duration) {
    close(Instant{} + duration);
  }

  void on_job(const Job& job) override {
    Recorder::on_job(job);
    if (++jobs_ % (1U << 16U) == 0 && progress_.due()) {
      progress_.show(
          fmt::format("simulated {} of {}", display(job.arrival - Instant{}), display(duration_)));
    }
  }

 private:
  Duration duration_;
  Progress progress_;
  std::uint64_t jobs_ = 0;
};

// Long enough for every task to have ten jobs.
Duration default_duration(const TaskSet& set) {
  Duration duration = 1_s;
  for (const Task& task : set.tasks) duration = std::max(duration, task.offset + task.period * 10);
  return duration;
}

void refuse_endless_work(const TaskSet& set, const Plan& plan, Duration duration) {
  double cases = 0;
  for (std::size_t i = 0; i < set.tasks.size(); ++i) {
    const Duration each =
        set.tasks[i].best_effort ? plan.cases_of(i).front().wcet : set.tasks[i].period;
    cases += ratio(duration, each) * static_cast<double>(plan.tasks[i].case_count);
  }
  if (cases > max_simulated_cases) {
    throw InputError(fmt::format(
        "{} of '{}' is {:.1e} stages, above the limit of {:.0e}; give a shorter --duration",
        display(duration), set.name, cases, max_simulated_cases));
  }
}

std::unique_ptr<Scenario> scenario_of(const Options& options) {
  if (options.random) {
    return std::make_unique<WithFaults<RandomScenario>>(options.faults, options.seed, options.seed);
  }
  return std::make_unique<WithFaults<Scenario>>(options.faults, options.seed);
}

Recording simulate_one(const TaskSet& set, const Options& options) {
  const Duration duration =
      options.duration == Duration{} ? default_duration(set) : options.duration;
  const Plan plan = lower(set);
  refuse_endless_work(set, plan, duration);
  RecorderWithProgress recorder(set, options.output.empty() ? 0 : max_kept_records, duration);
  simulate(set, plan, *scenario_of(options), duration, recorder);
  Recording run = std::move(recorder.recording());
  run.duration = duration;
  return run;
}

Exit run(const Options& options) {
  const bool saves = !options.output.empty();
  const std::vector<TaskSet> sets =
      saves ? std::vector{options.specs.load_one()} : options.specs.load();
  if (saves) options.specs.check_output(options.output);
  Exit status = Exit::ok;
  for (const TaskSet& set : sets) {
    const Recording recording = simulate_one(set, options);
    if (saves) save_run(options.output, recording);
    if (!met_deadlines(recording)) status = Exit::failed;
    if (options.json) {
      print_json(recording);
      continue;
    }
    if (&set != &sets.front()) fmt::print("\n");
    print_heading(recording);
    print_timing(recording, options.stages);
  }
  return status;
}

std::function<Exit()> declare(Arguments& arguments) {
  const auto options = std::make_shared<Options>();
  options->specs.declare(arguments);
  arguments.option("--duration", options->duration,
                   "How long jobs arrive for; by default 1 s, or ten of the longest period");
  arguments.flag("--random", options->random,
                 "Vary phasing, jitter, execution times and overheads");
  arguments.option("--seed", options->seed, "For --random and --faults");
  arguments.chance("--faults", options->faults,
                   "The chance that a stage of a task with retries faults");
  arguments.flag("--stages", options->stages, "Also show each stage's execution time");
  arguments.flag("--json", options->json, "Print one line of JSON for each task set");
  arguments.option("-o,--output", options->output, "Save the run to this file");
  return [options] { return run(*options); };
}

}  // namespace

Command simulate_command() {
  return {"simulate", "Run task sets in virtual time", declare};
}

}  // namespace takt::cli
