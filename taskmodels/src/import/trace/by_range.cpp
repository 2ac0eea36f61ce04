// An operation belongs to the range in which it was launched, wherever and whenever it then ran.
#include <fmt/format.h>

#include <algorithm>

#include "import/trace/activity.hpp"
#include "takt/text.hpp"

namespace takt::importing {
namespace {

std::string_view without_number(std::string_view name) {
  const std::size_t last = name.find_last_not_of("0123456789");
  if (last == std::string_view::npos || last + 1 == name.size()) return name;
  const std::size_t end = name.find_last_not_of("#_-:= ", last);
  return end == last || end == std::string_view::npos ? name : name.substr(0, end + 1);
}

// Ranges in the order of their starts, none inside another.
class Track {
 public:
  void add(const HostSpan& range) {
    if (ranges_.empty() || range.end > ranges_.back()->end) ranges_.push_back(&range);
  }

  const HostSpan* at(Instant time) const {
    const auto after = std::ranges::upper_bound(
        ranges_, time.ns, {}, [](const HostSpan* each) { return each->start.ns; });
    if (after == ranges_.begin()) return nullptr;
    const HostSpan* range = *(after - 1);
    return time <= range->end ? range : nullptr;
  }

 private:
  std::vector<const HostSpan*> ranges_;
};

class Marks {
 public:
  Marks(const Trace& trace, const std::vector<std::string>& names) {
    for (const HostSpan& range : trace.ranges) {
      const std::string& text = trace.names[range.name];
      if (std::ranges::count(names, text) + std::ranges::count(names, without_number(text)) == 0) {
        continue;
      }
      by_thread_[range.thread].add(range);
      if (range.thread != no_thread) by_process_[range.process].add(range);
    }
  }

  const HostSpan* on_own_thread(const Operation& operation) const {
    return lookup(by_thread_, operation.thread, operation.launched);
  }
  const HostSpan* on_any_thread(const Operation& operation) const {
    return lookup(by_process_, operation.process, operation.launched);
  }

 private:
  static const HostSpan* lookup(const std::map<std::int64_t, Track>& tracks, std::int64_t key,
                                Instant time) {
    const auto track = tracks.find(key);
    return track == tracks.end() ? nullptr : track->second.at(time);
  }

  std::map<std::int64_t, Track> by_thread_;
  std::map<std::int64_t, Track> by_process_;
};

}  // namespace

// Other threads' launches count too if they share a stream with the range's thread, as PyTorch's
// backward pass does, or if that thread launches nothing itself.
std::optional<Activity> activity_in_ranges(const Trace& trace, const std::string& name,
                                           const std::vector<std::string>& rivals) {
  const Marks marks(trace, {name});
  const Marks others(trace, rivals);
  const bool has_calls = std::ranges::any_of(
      trace.operations, [](const Operation& each) { return each.thread != no_thread; });
  const auto own_range = [&](const Operation& operation) {
    return has_calls && operation.thread == no_thread ? nullptr : marks.on_own_thread(operation);
  };
  std::set<std::pair<int, int>> streams;
  for (const Operation& operation : trace.operations) {
    if (own_range(operation) != nullptr) streams.insert(operation.queue());
  }

  std::map<const HostSpan*, Operations> work;  // in the order of trace.ranges, which is by start
  for (const Operation& operation : trace.operations) {
    const HostSpan* range = own_range(operation);
    if (range == nullptr &&
        (streams.empty() || (has_calls && streams.contains(operation.queue()))) &&
        others.on_own_thread(operation) == nullptr) {
      range = marks.on_any_thread(operation);
    }
    if (range != nullptr) work[range].push_back(&operation);
  }
  if (work.empty()) return std::nullopt;
  Activity activity{.name = name};
  for (auto& [range, operations] : work) {
    activity.frames.push_back({range->start, std::move(operations)});
  }
  return activity;
}

std::string range_names(const Trace& trace) {
  constexpr std::size_t most_listed = 8;
  std::map<std::string_view, Duration> time;
  for (const HostSpan& range : trace.ranges) {
    time[without_number(trace.names[range.name])] += range.end - range.start;
  }
  if (time.empty()) return "it has no named ranges";
  std::vector<std::pair<std::string_view, Duration>> longest(time.begin(), time.end());
  std::ranges::stable_sort(longest, {}, [](const auto& each) { return -each.second.ns; });
  std::vector<std::string> names;
  for (std::size_t i = 0; i < std::min(most_listed, longest.size()); ++i) {
    names.push_back(in_quotes(longest[i].first));
  }
  return fmt::format("its ranges include {}", fmt::join(names, ", "));
}

}  // namespace takt::importing
