#include "streams/virtual_process.hpp"

#include <algorithm>

namespace takt::streams {

VirtualProcess::VirtualProcess(const TaskSet& set, const Plan& plan, const Platform& platform,
                               int sms, const std::vector<StreamPlace>& places,
                               const Scenario& scenario)
    : set_(set),
      plan_(plan),
      scenario_(scenario),
      platform_(platform),
      gpu_(platform_, sms, places.size(), scenario) {
  for (const StreamPlace& place : places) streams_.push_back({place, {set, plan, place.task}});
  const auto channels = static_cast<std::size_t>(platform_.stream_channels);
  channels_.resize(channels == 0 ? places.size() : std::min(channels, places.size()));
}

void VirtualProcess::grant(std::size_t stream, const Grant& grant, Instant now,
                           std::deque<Turn>& turns) {
  StreamFeed& feed = streams_[stream].feed;
  feed.add(grant);
  if (const auto dropped = feed.take_dropped(now)) turns.push_back(*dropped);
}

void VirtualProcess::launch(Instant now) {
  for (std::size_t s = 0; s < streams_.size(); ++s) {
    Stream& stream = streams_[s];
    const std::optional<Grant> cases = stream.feed.take_launch();
    if (!cases) continue;
    // The host's launches come one after another.
    const auto ahead = std::ranges::count_if(
        streams_, [&](const Stream& other) { return other.reaches_gpu > now; });
    const Duration most = std::min(stream.place.launch_delay,
                                   platform_.launch_latency + platform_.launch_cost * ahead);
    stream.reaches_gpu = now + scenario_.delay(Delay::launch, most, now, stream.place.task);
    stream.ready = now;
    stream.wait = {};
    for (int i = 0; i < cases->case_count; ++i) {
      const auto case_index = static_cast<std::size_t>(cases->first_case) + i;
      channels_[s % channels_.size()].push_back({s, case_index, stream.reaches_gpu});
    }
  }
}

Instant VirtualProcess::next_launch(Instant now) const {
  Instant next = Instant::never();
  for (const Stream& stream : streams_) {
    if (stream.reaches_gpu > now) next = std::min(next, stream.reaches_gpu);
  }
  return next;
}

bool VirtualProcess::has_work(Instant now) const {
  return std::ranges::any_of(streams_, [&](const Stream& stream) {
    return stream.feed.running() != nullptr && stream.reaches_gpu <= now;
  });
}

void VirtualProcess::submit(const Launched& launched, Instant now) {
  Stream& stream = streams_[launched.stream];
  const Task& task = set_.tasks[stream.place.task];
  const Stage& stage = task.stages[plan_.cases[launched.case_index].first_stage];
  Grid grid{.stream = launched.stream, .level = stream.place.level, .load = stage.load};
  grid.time = scenario_.execution_time(plan_, launched.case_index, stream.feed.running()->job);
  // A kernel that has no company is placed as it was when its time was taken.
  if (streams_.size() > 1 && platform_.sms > 0 && stage.shape.blocks) {
    grid.blocks = stage.shape.blocks;
    grid.needs = block_needs(platform_, stage.shape);
    grid.held = occupancy(platform_, task, stage).most;
    grid.split = carveout_for(platform_, grid.needs, grid.held);
  }
  gpu_.submit(grid);
  stream.state = State::queued;
  stream.wait = grid.time;
  stream.start = now;
}

// A channel is a queue: a kernel that waits for the one before it holds up all behind it.
void VirtualProcess::dispatch(Instant now) {
  for (std::deque<Launched>& channel : channels_) {
    while (!channel.empty() && channel.front().reaches_gpu <= now) {
      const Stream& stream = streams_[channel.front().stream];
      if (stream.state != State::idle || stream.wait > Duration{}) break;
      submit(channel.front(), now);
      channel.pop_front();
    }
  }
  gpu_.dispatch(now);
  for (std::size_t s = 0; s < streams_.size(); ++s) {
    if (streams_[s].state != State::queued || !gpu_.started(s)) continue;
    streams_[s].state = State::running;
    streams_[s].start = now;
  }
}

std::optional<Duration> VirtualProcess::next_step() const {
  std::optional<Duration> next = gpu_.next_end();
  for (std::size_t s = 0; s < streams_.size(); ++s) {
    const Stream& stream = streams_[s];
    const bool in_gap = stream.state == State::idle && stream.wait > Duration{};
    if (in_gap || (stream.state == State::running && gpu_.ended(s))) {
      next = std::min(stream.wait, next.value_or(stream.wait));
    }
  }
  return next;
}

// A kernel never ends sooner than it would alone, whatever its blocks' times were rounded to.
void VirtualProcess::run(Duration time, Instant now, std::deque<Turn>& turns) {
  gpu_.advance(time);
  for (std::size_t s = 0; s < streams_.size(); ++s) {
    Stream& stream = streams_[s];
    if (stream.state != State::queued) stream.wait -= std::min(stream.wait, time);
    if (stream.state != State::running || !gpu_.ended(s) || stream.wait > Duration{}) continue;
    const Grant& running = *stream.feed.running();
    const bool faulted = scenario_.faults(running.first_case, running.job, running.retries);
    turns.push_back(stream.feed.end(stream.ready, stream.start, now, faulted));
    stream.state = State::idle;
    stream.ready = now;
    if (stream.feed.running() == nullptr) continue;
    const Duration gap = gap_on_streams(platform_);
    stream.wait = scenario_.delay(Delay::handoff, gap, now, stream.place.task);
  }
}

}  // namespace takt::streams
