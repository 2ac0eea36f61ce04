// Task sets from profiler traces and system models, and the jobs that a trace shows.
// Both functions throw InputError, also in a build without the importers.
#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "takt/task_set.hpp"

namespace takt {

struct ImportOptions {
  std::vector<std::string> frames{};   // each names a range that marks one job of a task
  std::vector<Duration> periods{};     // none, one for all tasks, or one for each
  std::vector<std::string> names{};    // none, or one for each task
  std::optional<Platform> platform{};  // by default, that of the trace's card
  std::optional<double> margin{};      // the share that is added to each wcet
  Duration group = 200_us;             // short kernels are joined into stages up to this long
};

// What a reader of the result must know. Each entry is a printable sentence.
struct Remarks {
  std::vector<std::string> notes{};    // what was assumed, changed or left out
  std::vector<std::string> hazards{};  // what the application does that would break any bound
};

struct Imported {
  TaskSet set{};
  Remarks remarks{};
};

// Each file's format is told from its contents.
Imported import_files(const std::vector<std::filesystem::path>& files,
                      const ImportOptions& options = {});

// A job of an application that takt did not schedule. Times count from the start of the trace.
struct TracedJob {
  std::size_t task = 0;
  Instant arrival{};   // the latest that fits the task's period and jitter
  Instant start{};     // of its first GPU operation
  Instant finish{};    // of its last
  bool early = false;  // the next job came sooner than the period and jitter allow

  // These add up to finish - arrival.
  Duration host{};       // nothing was launched and unfinished
  Duration queueing{};   // something was launched, and nothing of the job ran
  Duration execution{};  // something of the job ran

  std::vector<std::pair<Instant, Instant>> busy{};  // when it ran

  Duration response() const { return finish - arrival; }
};

struct TracedRun {
  std::string card{};
  std::vector<TracedJob> jobs{};  // by task, each task's in order
  Remarks remarks{};
};

// Each of `frames` is RANGE or TASK=RANGE. With none, a task takes the range of its own name, or
// else the stream that has its name or its period.
TracedRun traced_run(const TaskSet& set, const std::filesystem::path& trace,
                     const std::vector<std::string>& frames = {});

}  // namespace takt
