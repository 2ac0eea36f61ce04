#include "import/trace/drafts.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <list>

#include "import/period.hpp"
#include "import/trace/hazards.hpp"
#include "takt/error.hpp"
#include "takt/text.hpp"

namespace takt::importing {
namespace {

template <class T>
std::optional<T> within(T value, T least, T most) {
  return value >= least && value <= most ? std::optional{value} : std::nullopt;
}

Shape shape_of(const Operation& kernel) {
  if (kernel.blocks <= 0) return {};
  return {.blocks = within<std::int64_t>(kernel.blocks, 1, 1LL << 40),
          .threads = within(kernel.threads, 1, 1024),
          .shared_memory = within(kernel.size, Bytes{}, mebibytes(1)),
          .registers = within(kernel.registers, 1, 255)};
}

// What differs between frames is unknown, which the analysis takes at its worst.
template <class T>
void keep_if_equal(std::optional<T>& known, const std::optional<T>& seen) {
  if (known != seen) known.reset();
}

// The n-th launch of one kernel in a frame, over all frames.
struct Slot {
  Stage stage;
  std::size_t frames = 0;

  void add(const Operation& operation) {
    const bool kernel = operation.kind == StageKind::kernel;
    const Shape shape = kernel ? shape_of(operation) : Shape{};
    if (frames++ == 0) {
      stage.bcet = operation.length();
      stage.shape = shape;
    }
    stage.wcet = std::max(stage.wcet, operation.length());
    stage.bcet = std::min(stage.bcet, operation.length());
    if (!kernel) stage.size = std::max(stage.size, operation.size);
    keep_if_equal(stage.shape.blocks, shape.blocks);
    keep_if_equal(stage.shape.threads, shape.threads);
    keep_if_equal(stage.shape.shared_memory, shape.shared_memory);
    keep_if_equal(stage.shape.registers, shape.registers);
  }
};

// Everything that any frame ran, so that the sum is no less than any frame's.
std::vector<Stage> stages_of(const Trace& trace, const Activity& activity) {
  std::list<Slot> slots;
  std::unordered_map<NameId, std::vector<std::list<Slot>::iterator>> slots_by_name;
  for (const Frame& frame : activity.frames) {
    std::unordered_map<NameId, std::size_t> launches;
    auto next = slots.begin();
    for (const Operation* operation : frame.operations) {
      auto& known = slots_by_name[operation->name];
      const std::size_t n = launches[operation->name]++;
      if (n == known.size()) {
        const Stage stage{.name = short_name(trace.names[operation->name]),
                          .kind = operation->kind};
        known.push_back(slots.insert(next, {stage}));
      }
      known[n]->add(*operation);
      next = std::next(known[n]);
    }
  }
  std::vector<Stage> stages;
  for (Slot& slot : slots) {
    if (slot.frames < activity.frames.size()) slot.stage.bcet = {};
    stages.push_back(std::move(slot.stage));
  }
  return stages;
}

// That of its least urgent stream. CUDA counts the other way.
std::optional<int> priority_of(const Activity& activity) {
  std::optional<int> least;
  for (const Frame& frame : activity.frames) {
    for (const Operation* operation : frame.operations)
      least = std::max(least, operation->priority);
  }
  if (!least) return std::nullopt;
  return -std::clamp(*least, -1'000, 1'000);
}

// The profiler's own start-up often delays what follows the first frame.
std::vector<Instant> steady_releases(const Activity& activity) {
  std::vector<Instant> releases = activity.releases();
  if (releases.size() < 4) return releases;
  const std::vector<Duration> intervals = intervals_of(releases);
  const Duration longest_later = *std::max_element(intervals.begin() + 1, intervals.end());
  if (intervals.front() * 4 > longest_later * 5) releases.erase(releases.begin());
  return releases;
}

std::vector<Activity> activities_of(const Trace& trace, const ImportOptions& options,
                                    std::set<std::string>& frames_found) {
  if (options.frames.empty()) {
    return default_activities(
        trace, options.periods.size() == 1 ? std::optional{options.periods[0]} : std::nullopt);
  }
  std::vector<Activity> activities;
  for (const std::string& frame : options.frames) {
    if (auto activity = activity_in_ranges(trace, frame, options.frames)) {
      activities.push_back(std::move(*activity));
      frames_found.insert(frame);
    }
  }
  if (activities.empty()) {
    throw InputError(
        fmt::format("the trace has no GPU work in a range {}; {}. Give --frame once for each name "
                    "that the traces use",
                    in_quotes(options.frames.front()), range_names(trace)));
  }
  return activities;
}

}  // namespace

std::vector<Draft> drafts_of(const Trace& trace, const std::string& stem,
                             const ImportOptions& options, std::set<std::string>& frames_found,
                             Remarks& remarks) {
  std::vector<Activity> activities = activities_of(trace, options, frames_found);
  if (options.frames.empty() && activities.size() == 1) activities.front().name = stem;
  for (Activity& activity : activities) leave_out_warm_up(activity);
  review(trace, activities, remarks);
  const std::string ranges = range_names(trace);
  if (options.frames.empty() && !trace.ranges.empty()) {
    remarks.notes.push_back(
        fmt::format("The frames of {} were found without --frame; {}.", in_quotes(stem), ranges));
  }

  std::vector<Draft> drafts;
  std::map<int, std::size_t> processes;
  for (const Activity& activity : activities) {
    const std::optional<int> priority = priority_of(activity);
    const int process = activity.frames.front().operations.front()->process;
    const std::size_t nth = processes.emplace(process, processes.size()).first->second;
    drafts.push_back({.task = {.name = activity.name,
                               .priority = priority.value_or(0),
                               .process = nth == 0 ? "" : fmt::format("process-{}", nth + 1),
                               .stages = stages_of(trace, activity)},
                      .origin = stem,
                      .releases = steady_releases(activity),
                      .why_no_period = "the trace has no repetition: it shows one frame",
                      .has_priority = priority.has_value()});
  }
  return drafts;
}

}  // namespace takt::importing
