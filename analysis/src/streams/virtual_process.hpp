// One process's streams in virtual time: launches, channels, and the gaps between kernels.
#pragma once

#include <deque>
#include <vector>

#include "streams/block_gpu.hpp"
#include "takt/stream_feed.hpp"
#include "takt/stream_layout.hpp"

namespace takt::streams {

// Launches take real time. All else takes time only while the process has the GPU.
class VirtualProcess {
 public:
  VirtualProcess(const TaskSet& set, const Plan& plan, const Platform& platform, int sms,
                 const std::vector<StreamPlace>& places, const Scenario& scenario);

  void grant(std::size_t stream, const Grant& grant, Instant now, std::deque<Turn>& turns);

  // Puts what the host has ready into the channels.
  void launch(Instant now);
  Instant next_launch(Instant now) const;
  bool has_work(Instant now) const;

  // Only while it has the GPU. `run` covers the `time` up to `now`, which is at most next_step().
  void dispatch(Instant now);
  std::optional<Duration> next_step() const;
  void run(Duration time, Instant now, std::deque<Turn>& turns);

 private:
  struct Launched {
    std::size_t stream = 0;
    std::size_t case_index = 0;
    Instant reaches_gpu{};
  };

  enum class State { idle, queued, running };

  struct Stream {
    StreamPlace place;
    StreamFeed feed;
    State state = State::idle;
    Duration wait{};  // idle: the rest of the gap. Otherwise: the least that the kernel has left
    Instant reaches_gpu{};
    Instant ready{};
    Instant start{};
  };

  void submit(const Launched& launched, Instant now);

  const TaskSet& set_;
  const Plan& plan_;
  const Scenario& scenario_;
  const Platform& platform_;
  BlockGpu gpu_;
  std::vector<Stream> streams_;
  std::vector<std::deque<Launched>> channels_;
};

}  // namespace takt::streams
