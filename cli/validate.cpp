#include <fmt/core.h>

#include <algorithm>

#include "gpu_run.hpp"
#include "run_json.hpp"
#include "run_output.hpp"
#include "takt/error.hpp"
#include "validation_output.hpp"

namespace takt::cli {
namespace {

struct Options {
  SpecArguments specs;
  GpuRunArguments gpu;
  std::string saved;
};

// A run says nothing of the bounds of another task set, so a spec may differ from it in name only.
void check_same_set(const TaskSet& spec, const Recording& run, const std::string& file) {
  std::string part;
  if (spec.platform != run.set.platform) part = "platform";
  if (spec.policy != run.set.policy || spec.order != run.set.order || spec.idle != run.set.idle)
    part = "policy";
  if (spec.chains != run.set.chains) part = "chains";
  if (spec.tasks != run.set.tasks || spec.partitions != run.set.partitions) part = "tasks";
  if (part.empty()) return;
  throw InputError(
      fmt::format("{0} was not made from this spec: they differ in their {1}. "
                  "`takt validate {0}` holds it against the spec that it was made from",
                  file, part));
}

Recording obtain_run(const Options& options) {
  const SpecArguments& specs = options.specs;
  const bool alone =
      options.saved.empty() && specs.files.size() == 1 && is_saved_run(specs.files.front());
  if (!alone && options.saved.empty()) return options.gpu.run(specs.load_one(), specs);
  if (options.gpu.duration != Duration{} || !options.gpu.output.empty() || options.gpu.faults > 0 ||
      (alone && !(specs.policy.empty() && specs.platform.empty()))) {
    throw InputError(
        "a saved run is validated as it was made: --duration, --faults, --output, --policy and "
        "--platform cannot change it");
  }
  if (alone) return load_run(specs.files.front());
  Recording run = load_run(options.saved);
  check_same_set(specs.load_one(), run, options.saved);
  return run;
}

bool tested_every_bound(const Recording& run, const Bounds& bounds) {
  const auto bounded = [](const Task& task, const TaskBound& bound) {
    return task.best_effort || bound.worst;
  };
  return std::ranges::equal(run.set.tasks, bounds.tasks, bounded) &&
         std::ranges::any_of(run.tasks,
                             [](const TaskRecord& task) { return task.response.count() > 0; });
}

Exit run(const Options& options) {
  const Recording recording = obtain_run(options);
  const Bounds bounds = analyze(recording.set);
  const Validation validation = validate(recording, bounds);
  if (options.gpu.json) {
    print_json(recording, bounds, validation);
  } else {
    print_heading(recording);
    print_timing(recording, options.gpu.stages);
    print_breaches(recording);
    print_validation(recording, bounds, validation);
  }
  const bool valid =
      validation.holds() && tested_every_bound(recording, bounds) && met_deadlines(recording);
  return valid ? Exit::ok : Exit::failed;
}

std::function<Exit()> declare(Arguments& arguments) {
  const auto options = std::make_shared<Options>();
  options->specs.declare(arguments);
  options->gpu.declare(arguments);
  arguments.option(
      "--run", options->saved,
      "Read this saved run of SPEC instead of running it; a saved run can also be given as SPEC");
  return [options] { return run(*options); };
}

}  // namespace

Command validate_command() {
  return {"validate",
          "Run a task set on the GPU, or read a saved run, and hold every job against its bound",
          declare};
}

}  // namespace takt::cli
