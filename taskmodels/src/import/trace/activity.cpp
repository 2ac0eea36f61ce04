#include "import/trace/activity.hpp"

#include <algorithm>

namespace takt::importing {
namespace {

// The first frames that run other kernels than most frames do, and than any later one does.
std::size_t unlike_the_rest(const std::vector<Frame>& frames) {
  std::vector<std::uint64_t> signatures;
  std::map<std::uint64_t, std::size_t> uses;
  for (const Frame& frame : frames) ++uses[signatures.emplace_back(signature_of(frame.operations))];
  const auto usual = std::ranges::max_element(uses, {}, [](const auto& of) { return of.second; });
  if (usual->second * 2 <= frames.size()) return 0;
  const auto steady = std::ranges::find(signatures, usual->first);
  const std::set<std::uint64_t> later(steady, signatures.end());
  const auto recurs = std::ranges::find_if(signatures, [&](auto s) { return later.contains(s); });
  return static_cast<std::size_t>(recurs - signatures.begin());
}

// The first frames, up to a quarter of all, that each take half as long again as any later one.
std::size_t slower_than_the_rest(std::span<const Frame> frames) {
  if (frames.size() < 3) return 0;
  std::vector<Duration> worst_from(frames.size() + 1);
  for (std::size_t i = frames.size(); i-- > 0;) {
    worst_from[i] = std::max(worst_from[i + 1], frames[i].busy());
  }
  std::size_t count = 0;
  Duration quickest = frames.front().busy();
  for (std::size_t i = 0; i < std::max<std::size_t>(1, frames.size() / 4); ++i) {
    quickest = std::min(quickest, frames[i].busy());
    if (quickest * 2 > worst_from[i + 1] * 3) count = i + 1;
  }
  return count;
}

bool is_cut_off(const Frame& last, const Frame& before) {
  const std::size_t count = last.operations.size();
  return count < before.operations.size() &&
         signature_of(last.operations) == signature_of(std::span{before.operations}.first(count)) &&
         last.busy() <= before.busy();
}

}  // namespace

Instant Frame::finish() const {
  return std::ranges::max(operations, {}, [](const Operation* each) { return each->end.ns; })->end;
}

Duration Frame::busy() const {
  Duration sum;
  for (const Operation* operation : operations) sum += operation->length();
  return sum;
}

std::vector<Instant> Activity::releases() const {
  std::vector<Instant> times;
  times.reserve(frames.size());
  for (const Frame& frame : frames) times.push_back(frame.release);
  return times;
}

std::uint64_t signature_of(std::span<const Operation* const> operations) {
  std::uint64_t hash = 0xcbf29ce484222325;  // FNV-1a, a name at a time
  for (const Operation* operation : operations) hash = (hash ^ operation->name) * 0x100000001b3;
  return hash;
}

void leave_out_warm_up(Activity& activity) {
  std::vector<Frame>& frames = activity.frames;
  if (frames.size() > 2 && is_cut_off(frames.back(), frames[frames.size() - 2])) frames.pop_back();
  std::size_t count = unlike_the_rest(frames);
  count += slower_than_the_rest(std::span{frames}.subspan(count));
  const auto steady = frames.begin() + static_cast<std::ptrdiff_t>(count);
  std::move(frames.begin(), steady, std::back_inserter(activity.warm_up));
  frames.erase(frames.begin(), steady);
}

std::vector<Activity> default_activities(const Trace& trace, std::optional<Duration> period) {
  if (auto steps = activity_in_ranges(trace, "ProfilerStep", {})) return {std::move(*steps)};
  return activities_by_stream(trace, period);
}

}  // namespace takt::importing
