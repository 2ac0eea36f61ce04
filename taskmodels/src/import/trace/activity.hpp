// A trace's operations divided into tasks, and each task's into jobs.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "import/trace/trace.hpp"

namespace takt::importing {

using Operations = std::vector<const Operation*>;  // in the order of launch

// One job. It has at least one operation.
struct Frame {
  Instant release{};  // the start of its range, or else its first launch
  Operations operations{};

  Instant finish() const;
  Duration busy() const;  // the sum of its operations' lengths
};

// One task. It has at least one frame.
struct Activity {
  std::string name{};
  std::vector<Frame> frames{};
  std::vector<Frame> warm_up{};

  std::vector<Instant> releases() const;
};

// The work launched inside each range called `name`, which may be followed by a frame number as in
// "ProfilerStep#7". nullopt if there is none. `rivals` names the ranges of all tasks.
std::optional<Activity> activity_in_ranges(const Trace& trace, const std::string& name,
                                           const std::vector<std::string>& rivals);

// Such as "its ranges are 'a', 'b'", for messages.
std::string range_names(const Trace& trace);

// The work of each stream that repeats, named "stream-N", with its auxiliary streams. If nothing
// repeats, all the work is one frame. `period` is what the user expects.
std::vector<Activity> activities_by_stream(const Trace& trace, std::optional<Duration> period);

// For a trace whose frames nobody has named: the profiler's own steps, or else by stream.
std::vector<Activity> default_activities(const Trace& trace, std::optional<Duration> period);

// Moves aside the first frames if they are unlike the rest, and drops a last one that is cut off.
void leave_out_warm_up(Activity& activity);

// Equal for equal sequences of names, and almost never otherwise.
std::uint64_t signature_of(std::span<const Operation* const> operations);

}  // namespace takt::importing
