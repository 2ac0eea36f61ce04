#include "import/trace/hazards.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "takt/display.hpp"
#include "takt/text.hpp"

namespace takt::importing {
namespace {

constexpr std::size_t default_channels = 8;

struct Cost {
  std::size_t count = 0;
  Duration total;
  Duration longest;

  void add(Duration time) {
    ++count;
    total += time;
    longest = std::max(longest, time);
  }
  std::string text(std::string_view noun) const {
    return fmt::format("{}, {} in all, the longest {}", counted(count, noun), display(total),
                       display(longest));
  }
};

bool starts_with_any(std::string_view name, std::initializer_list<std::string_view> prefixes) {
  return std::ranges::any_of(prefixes, [&](auto prefix) { return name.starts_with(prefix); });
}

// Why a call must not be made once jobs are running; empty if it may.
std::string_view harm_of(std::string_view call) {
  if (call.find("Async") != std::string_view::npos) return {};
  if (starts_with_any(call, {"cudaMalloc", "cudaFree", "cudaHostAlloc", "cudaHostRegister",
                             "cudaHostUnregister", "cuMemAlloc", "cuMemFree", "cuMemHostAlloc",
                             "cuMemHostRegister", "cuMemCreate", "cuMemRelease"})) {
    return "Allocating or freeing can wait for every running kernel; do it before the first job.";
  }
  if (starts_with_any(call, {"cuModuleLoad", "cuLibraryLoad"})) {
    return "Loading code can wait for every running kernel; do it before the first job.";
  }
  if (starts_with_any(call, {"cudaDeviceSynchronize", "cuCtxSynchronize"})) {
    return "It waits for the work of every other task; wait for a stream or an event instead.";
  }
  return {};
}

class Review {
 public:
  Review(const Trace& trace, const std::vector<Activity>& activities, Remarks& remarks)
      : trace_(trace), remarks_(remarks), in_a_frame_(trace.operations.size()) {
    for (const Activity& activity : activities) {
      for (const Frame& frame : activity.frames) {
        from_ = std::min(from_, frame.release);
        to_ = std::max(to_, frame.finish());
        mark(frame);
      }
      for (const Frame& frame : activity.warm_up) mark(frame);
    }
  }

  void unframed_work() {
    Cost during;
    Cost outside;
    for (std::size_t i = 0; i < in_a_frame_.size(); ++i) {
      const Operation& operation = trace_.operations[i];
      if (!in_a_frame_[i]) (is_steady(operation) ? during : outside).add(operation.length());
    }
    if (outside.count > 0) {
      remarks_.notes.push_back(
          fmt::format("Left out as set-up or tear-down: GPU work before the first frame or after "
                      "the last ({}).",
                      outside.text("operation")));
    }
    if (during.count > 0) {
      hazard("GPU work outside every frame ({}). It is in no task, but competes with them.",
             during.text("operation"));
    }
  }

  void calls() {
    std::map<std::string_view, Cost> costs;
    for (const HostSpan& call : trace_.calls) {
      const std::string_view name = trace_.names[call.name];
      if (call.start < from_ || call.start > to_ || harm_of(name).empty()) continue;
      costs[name.substr(0, name.find('_'))].add(call.end - call.start);  // without _v3020
    }
    for (const auto& [name, cost] : costs) {
      hazard("{} in the steady state ({}). {}", printable(name), cost.text("call"), harm_of(name));
    }
  }

  void streams_and_copies() {
    std::map<int, std::set<int>> streams;
    std::set<std::pair<int, int>> contexts;
    Cost on_default;
    std::map<NameId, Cost> pageable;
    for (const Operation& operation : trace_.operations) {
      if (!is_steady(operation)) continue;
      streams[operation.process].insert(operation.stream);
      contexts.emplace(operation.process, operation.context);
      if (operation.default_stream) on_default.add(operation.length());
      if (operation.pageable) pageable[operation.name].add(operation.length());
    }
    if (on_default.count > 0) {
      hazard(
          "Work on the default stream ({}). It waits for every blocking stream, and they for it; "
          "give each task a stream of its own.",
          on_default.text("operation"));
    }
    for (const auto& [name, cost] : pageable) {
      hazard(
          "{} uses pageable memory ({}). The driver stages it while the caller waits; use pinned "
          "memory.",
          in_quotes(trace_.names[name]), cost.text("transfer"));
    }
    for (const auto& [process, used] : streams) {
      if (used.size() <= default_channels) continue;
      hazard(
          "{} streams share {} channels, unless CUDA_DEVICE_MAX_CONNECTIONS is raised (to 32 at "
          "most). A stream waits for any other in its channel, whatever its priority.",
          used.size(), default_channels);
    }
    if (contexts.size() > 1) {
      hazard(
          "{} contexts use the GPU. The driver slices time between them, and priorities do not "
          "cross them.",
          contexts.size());
    }
  }

  // CUDA loads a kernel at its first launch.
  void first_launches(const std::vector<Activity>& activities) {
    std::map<NameId, const Operation*> first;
    for (const Operation& operation : trace_.operations) {
      if (operation.blocks > 0) first.emplace(operation.name, &operation);
    }
    for (const Activity& activity : activities) {
      const Operation* worst = nullptr;
      std::size_t count = 0;
      for (const Frame& frame : activity.frames) {
        for (const Operation* operation : frame.operations) {
          if (operation->blocks <= 0 || first.at(operation->name) != operation) continue;
          // A trace that starts late shows every kernel of its first frame as new.
          const bool first_traced = activity.warm_up.empty() && &frame == &activity.frames.front();
          if (first_traced && call_time(*operation) < 1_ms) continue;
          ++count;
          if (worst == nullptr || call_time(*operation) > call_time(*worst)) worst = operation;
        }
      }
      if (worst == nullptr) continue;
      hazard(
          "A late first launch in {}: {} first ran in the steady state, such as {}, whose launch "
          "took {}. Loading a kernel waits for running ones; launch each once before the first "
          "job.",
          in_quotes(activity.name), counted(count, "kernel"),
          in_quotes(short_name(trace_.names[worst->name])), display(call_time(*worst)));
    }
  }

  void priorities(const Activity& activity) {
    std::map<int, Cost> costs;
    for (const Frame& frame : activity.frames) {
      for (const Operation* operation : frame.operations) {
        if (operation->priority) costs[*operation->priority].add(operation->length());
      }
    }
    if (costs.size() < 2) return;
    hazard(
        "Mixed priorities in a frame of {}: from {} to {} in CUDA's numbering ({} at the least "
        "urgent). The job waits as its least urgent stream does, and delays others as its most "
        "urgent.",
        in_quotes(activity.name), costs.begin()->first, costs.rbegin()->first,
        costs.rbegin()->second.text("operation"));
  }

 private:
  static Duration call_time(const Operation& operation) {
    return std::max(Duration{}, operation.enqueued - operation.launched);
  }

  bool is_steady(const Operation& operation) const {
    return operation.end > from_ && operation.start < to_;
  }

  void mark(const Frame& frame) {
    for (const Operation* operation : frame.operations) {
      in_a_frame_[static_cast<std::size_t>(operation - trace_.operations.data())] = true;
    }
  }

  template <class... Values>
  void hazard(fmt::format_string<Values...> format, Values&&... values) {
    remarks_.hazards.push_back(fmt::format(format, std::forward<Values>(values)...));
  }

  const Trace& trace_;
  Remarks& remarks_;
  std::vector<bool> in_a_frame_;
  Instant from_ = Instant::never();
  Instant to_{INT64_MIN};
};

}  // namespace

void review(const Trace& trace, const std::vector<Activity>& activities, Remarks& remarks) {
  remarks.notes.insert(remarks.notes.end(), trace.notes.begin(), trace.notes.end());
  Review all(trace, activities, remarks);
  for (const Activity& activity : activities) {
    std::string note = fmt::format("{} has {}", in_quotes(activity.name),
                                   counted(activity.frames.size(), "frame"));
    if (!activity.warm_up.empty()) {
      const Frame& first = activity.warm_up.front();
      note += fmt::format(", after {} left out as warm-up (the first took {})",
                          activity.warm_up.size(), display(first.finish() - first.release));
    }
    remarks.notes.push_back(note + ".");
    all.priorities(activity);
  }
  all.streams_and_copies();
  all.calls();
  all.first_launches(activities);
  all.unframed_work();
}

}  // namespace takt::importing
